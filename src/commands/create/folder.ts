import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { fail, KilnError } from "../../compiler/diagnostics/diagnostic.js";
import type { FileMap } from "../../compiler/emit/output.js";
import type { Server } from "../../compiler/plan/server.js";
import { writeNewProject, writeStamp } from "../../compiler/write/write.js";
import { LOCK, readIfPresent } from "../../compiler/write/disk.js";

const STAGING = ".mcpkiln-new-";

/** What a folder may hold and still count as empty. */
const NOT_CONTENT = new Set([".git", ".DS_Store", "Thumbs.db"]);

export function assertEmpty(root: string, shownAs: string): void {
  let content: string[];
  try {
    if (!statSync(root, { throwIfNoEntry: false })) return;
    content = readdirSync(root).filter(
      (name) => !NOT_CONTENT.has(name) && !name.startsWith(STAGING),
    );
  } catch (error) {
    cannotWrite(shownAs, error);
  }
  if (content.length === 0) return;
  fail({
    code: "folder-not-empty",
    message: `The folder is not empty: it holds ${content.slice(0, 3).join(", ")}${content.length > 3 ? " and more" : ""}.`,
    fix: content.includes("mcp.yaml")
      ? "To update this project, run `mcpkiln generate` in it."
      : "Choose a new or empty folder.",
    location: { file: shownAs },
  });
}

/** Files are staged inside the folder, which may be someone's working directory, and then moved up. */
export async function writeWhole(root: string, files: FileMap, server: Server): Promise<void> {
  const made: string[] = [];
  let firstFolder: string | undefined;
  try {
    firstFolder = mkdirSync(root, { recursive: true });
    // A run that was killed may have left its staging folder.
    for (const name of readdirSync(root))
      if (name.startsWith(STAGING)) rmSync(join(root, name), { recursive: true });
    const staging = mkdtempSync(join(root, STAGING));
    made.push(staging);
    writeNewProject(staging, files, server);
    writeStamp(staging);
    for (const name of readdirSync(staging)) {
      renameSync(join(staging, name), join(root, name));
      made.push(join(root, name));
    }
    rmdirSync(staging);
  } catch (error) {
    for (const path of made) rmSync(path, { recursive: true, force: true });
    if (firstFolder !== undefined) removeEmpty(root, dirname(firstFolder));
    if (error instanceof KilnError) throw error;
    cannotWrite(root, error);
  }
}

/** Writes a file of the repository around the project. The returned function undoes that. */
export function writeOutside(path: string, content: string): () => void {
  const folder = dirname(path);
  try {
    const before = readIfPresent(folder, basename(path));
    const firstFolder = mkdirSync(folder, { recursive: true });
    writeFileSync(path, content);
    return () => {
      if (before) writeFileSync(path, before);
      else rmSync(path);
      if (firstFolder !== undefined) removeEmpty(folder, dirname(firstFolder));
    };
  } catch (error) {
    cannotWrite(path, error);
  }
}

/** Removes `folder` and its parents below `kept`, as far as they are empty. */
function removeEmpty(folder: string, kept: string): void {
  if (folder.length <= kept.length || readdirSync(folder).length > 0) return;
  rmdirSync(folder);
  removeEmpty(dirname(folder), kept);
}

/** Records what the folder holds now. The returned function removes a project made since. */
export function prepareRollback(root: string): () => void {
  const kept = new Set(existsSync(root) ? readdirSync(root) : []);
  let existing = root;
  while (!existsSync(existing) && existing !== dirname(existing)) existing = dirname(existing);

  return () => {
    // Without the lock no project was written, so any new file is someone else's.
    if (!existsSync(join(root, LOCK))) return;
    for (const name of readdirSync(root).filter((each) => !kept.has(each)))
      rmSync(join(root, name), { recursive: true, force: true, maxRetries: 5 });
    removeEmpty(root, existing);
  };
}

function cannotWrite(folder: string, error: unknown): never {
  const { code, message } = error as NodeJS.ErrnoException;
  fail({
    code: "write-failed",
    message:
      code === "ENOTDIR" || code === "EEXIST"
        ? "This path, or a part of it, is a file and not a folder."
        : `The project cannot be written here: ${message}.`,
    fix: "Choose another folder, or check its permissions and the free space.",
    location: { file: folder },
    cause: error,
  });
}
