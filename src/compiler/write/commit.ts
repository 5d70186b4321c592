import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { throwOnErrors } from "../diagnostics/diagnostic.js";
import type { FileMap } from "../emit/file-map.js";
import type { Server } from "../plan/server.js";
import { findChanges } from "./changes.js";
import { conflictsIn } from "./conflicts.js";
import { encoded } from "./disk.js";
import { lockFile } from "./lock.js";
import { assertPlain, LOCK } from "./paths.js";
import { readLock } from "./read-lock.js";
import { withRunLock } from "./run-lock.js";
import { failToWrite, writeChanges } from "./write.js";

export interface CommitOptions {
  /** Replace edited generated files, after saving a copy. */
  force?: boolean;
  /** `root` is an empty folder that the caller discards on failure, so there is nothing to protect. */
  fresh?: boolean;
}

export interface Commit {
  /** What was written or deleted. */
  paths: string[];
  /** The folder with the copies of edited files. */
  backup?: string;
}

/** Brings the disk in line with `files`, and writes the lock. Throws on an edited generated file. */
export async function commitFiles(
  root: string,
  files: FileMap,
  server: Server,
  options: CommitOptions = {},
): Promise<Commit> {
  if (options.fresh) return { paths: writeFresh(root, files, server) };
  return withRunLock(root, (assertHeld) => {
    const lock = readLock(root);
    const changes = findChanges(root, files, server, lock);
    if (!options.force) throwOnErrors(conflictsIn(changes, lock));
    assertHeld();
    return { paths: changes.map(({ path }) => path), backup: writeChanges(root, changes) };
  });
}

function writeFresh(root: string, files: FileMap, server: Server): string[] {
  const all: FileMap = encoded(files);
  all.set(LOCK, { content: lockFile(all, server), owner: "generated" });
  const folders = new Set<string>();
  for (const [path, { content }] of all) {
    assertPlain(path);
    const target = join(root, path);
    try {
      if (!folders.has(dirname(target))) mkdirSync(dirname(target), { recursive: true });
      folders.add(dirname(target));
      writeFileSync(target, content, { flag: "wx" });
    } catch (error) {
      failToWrite(path, error);
    }
  }
  return [...all.keys()];
}
