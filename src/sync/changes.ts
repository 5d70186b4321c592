import { existsSync, readdirSync } from "node:fs";
import { join, sep } from "node:path";
import type { FileMap } from "../emit/file-map.js";
import type { Server } from "../plan/server.js";
import { sortedBy } from "../text/order.js";
import { entryAt, hashContent, readIfPresent, type Content } from "./disk.js";
import { readJournal } from "./journal.js";
import { lockFile } from "./lock.js";
import { assertPlain, assertWritable, GENERATED_FOLDERS, LOCK } from "./paths.js";
import type { Lock } from "./read-lock.js";
import { newUserFiles } from "./user-files.js";

export interface FileChange {
  path: string;
  action: "create" | "update" | "delete";
  owner: "user" | "generated";
  /** Someone changed this generated file, or put it there. */
  edited: boolean;
  before?: Buffer;
  after?: Content;
}

const BANNER = /^\/[/*][^\n]*\b(?:generated|copied) by mcpkiln\b/i;

/**
 * What must happen to bring the disk in line with `files`, in the order to do it: deletions first,
 * so that a name can change its case, and the lock last. Reads only.
 */
export function findChanges(
  root: string,
  files: FileMap,
  server: Server,
  lock: Lock,
): FileChange[] {
  for (const path of files.keys()) assertPlain(path);
  const wanted = new Map(
    sortedBy(files, ([path]) => path)
      .filter(([path, file]) => file.owner === "generated" && path !== LOCK)
      .map(([path, file]) => [path, file.content]),
  );
  const recorded = [...lock.files, ...readJournal(root)];
  const ours = new Set(recorded.map(([path, hash]) => `${hash} ${path.toLowerCase()}`));
  const isEdited = (path: string, bytes: Buffer): boolean =>
    !ours.has(`${hashContent(bytes)} ${path.toLowerCase()}`);

  const changes: FileChange[] = [];
  const known = new Set(recorded.map(([path]) => path));
  if (lock.state !== "valid") for (const path of filesWithBanner(root)) known.add(path);
  const leaving = new Map<string, string>();
  for (const path of sortedBy(known, String)) {
    if (wanted.has(path) || entryAt(root, path)?.isDirectory()) continue;
    const before = readIfPresent(root, path);
    if (!before) continue;
    leaving.set(path.toLowerCase(), path);
    changes.push({
      path,
      action: "delete",
      owner: "generated",
      edited: isEdited(path, before),
      before,
    });
  }

  for (const [path, after] of wanted) {
    // On a disk that ignores case, the file found under the new name is the one being deleted.
    const twin = leaving.get(path.toLowerCase());
    const isTwin = twin !== undefined && entryAt(root, twin)?.ino === entryAt(root, path)?.ino;
    changes.push(
      ...replacement(path, isTwin ? undefined : readIfPresent(root, path), after, isEdited),
    );
  }
  for (const [path, after] of newUserFiles(root, files, server, lock)) {
    changes.push({ path, action: "create", owner: "user", edited: false, after });
  }
  changes.push(
    ...replacement(LOCK, readIfPresent(root, LOCK), lockFile(files, server), () => false),
  );

  for (const { path } of changes) assertWritable(root, path);
  return changes;
}

function replacement(
  path: string,
  before: Buffer | undefined,
  after: Content,
  isEdited: (path: string, bytes: Buffer) => boolean,
): FileChange[] {
  if (!before) return [{ path, action: "create", owner: "generated", edited: false, after }];
  if (before.equals(Buffer.from(after)) || hashContent(before) === hashContent(after)) return [];
  const edited = isEdited(path, before);
  return [{ path, action: "update", owner: "generated", edited, before, after }];
}

/** Without a lock, only its first line tells a stale file from one that the user put there. */
function filesWithBanner(root: string): string[] {
  return GENERATED_FOLDERS.filter((top) => existsSync(join(root, top)))
    .flatMap((top) =>
      readdirSync(join(root, top), { recursive: true, encoding: "utf8" }).map(
        (name) => `${top}/${name.replaceAll(sep, "/")}`,
      ),
    )
    .filter((path) => path.endsWith(".ts") && entryAt(root, path)?.isFile())
    .filter((path) => BANNER.test(readIfPresent(root, path)?.toString("utf8", 0, 200) ?? ""));
}
