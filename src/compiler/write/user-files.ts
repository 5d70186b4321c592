import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { FileMap } from "../emit/file-map.js";
import type { Server } from "../plan/server.js";
import { sortedBy } from "../../base/order.js";
import { entryAt, readIfPresent, type Content } from "./disk.js";
import type { Lock } from "./read-lock.js";
import { SECTIONS, type Surface } from "../diff/surface.js";

const HANDLERS = "src/handlers";

/**
 * The write-once files to write now. The server cannot do without a handler, so a missing one comes
 * back. Its test comes only with a handler that is new.
 */
export function newUserFiles(
  root: string,
  files: FileMap,
  server: Server,
  lock: Lock,
): [path: string, content: Content][] {
  const planned = plannedHandlers(server);
  const settled = lock.surface
    ? recordedHandlers(lock.surface)
    : planned.filter((handler) => entryAt(root, handler));
  const offered = new Set(settled.map(testOf));
  const missing = [...files]
    .filter(([path, file]) => file.owner === "user" && !offered.has(path) && !entryAt(root, path))
    .map(([path, file]): [string, Content] => [path, file.content]);
  // Handlers go last: without a lock, a handler on disk is the sign that its test was offered.
  return sortedBy(missing, ([path]) => `${Number(planned.includes(path))}${path}`);
}

/** Handler files that no capability uses. Other modules that users keep beside them do not count. */
export function orphanedHandlers(root: string, server: Server, lock: Lock): string[] {
  if (!entryAt(root, HANDLERS)?.isDirectory()) return [];
  const planned = new Set(plannedHandlers(server));
  const recorded = new Set(lock.surface && recordedHandlers(lock.surface));
  const looksLikeHandler = (path: string): boolean => {
    const text = readIfPresent(root, path)?.toString() ?? "";
    return (
      /^export default\b/m.test(text) && /\bHandler\b[^;]*from ["']\.\.\/generated\//.test(text)
    );
  };
  return sortedBy(readdirSync(join(root, HANDLERS)), String)
    .map((name) => `${HANDLERS}/${name}`)
    .filter((path) => !planned.has(path) && path.endsWith(".ts") && entryAt(root, path)?.isFile())
    .filter((path) => recorded.has(path) || looksLikeHandler(path));
}

function plannedHandlers(server: Server): string[] {
  return SECTIONS.flatMap((section) => server[section].flatMap((each) => each.handler?.file ?? []));
}

function recordedHandlers(surface: Surface): string[] {
  return SECTIONS.flatMap((section) =>
    Object.values(surface[section]).flatMap((record) => record.handler ?? []),
  );
}

function testOf(handler: string): string {
  return handler.replace(/^src\/handlers\/(.*)\.ts$/, "test/$1.test.ts");
}
