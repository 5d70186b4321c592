import { throwOnErrors } from "../../../src/compiler/diagnostics/diagnostic.js";
import type { FileMap } from "../../../src/compiler/emit/output.js";
import type { Server } from "../../../src/compiler/plan/server.js";
import { conflictsIn, findChanges } from "../../../src/compiler/write/changes.js";
import { readLock } from "../../../src/compiler/write/lock.js";
import { withRunLock } from "../../../src/compiler/write/run-lock.js";
import { writeChanges, writeNewProject } from "../../../src/compiler/write/write.js";

export interface CommitOptions {
  force?: boolean;
  fresh?: boolean;
}

/** The steps by which `generate` writes or, with `fresh`, `create` does. */
export async function commitFiles(
  root: string,
  files: FileMap,
  server: Server,
  options: CommitOptions = {},
): Promise<{ paths?: string[]; backup?: string }> {
  if (options.fresh) {
    writeNewProject(root, files, server);
    return {};
  }
  return withRunLock(root, (assertHeld) => {
    const lock = readLock(root);
    const changes = findChanges(root, files, server, lock);
    if (!options.force) throwOnErrors(conflictsIn(changes, lock));
    assertHeld();
    return { paths: changes.map(({ path }) => path), backup: writeChanges(root, changes) };
  });
}
