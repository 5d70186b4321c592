import type { FileMap } from "../emit/file-map.js";
import type { Server } from "../plan/server.js";
import { sortedBy } from "../text/order.js";
import { entryAt, type Content } from "./disk.js";
import type { Lock } from "./read-lock.js";
import { SECTIONS, type Surface } from "./surface/surface.js";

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
