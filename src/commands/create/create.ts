import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { type Diagnostic, fail, KilnError } from "../../diagnostics/diagnostic.js";
import type { FileMap } from "../../emit/file-map.js";
import type { Server } from "../../plan/server.js";
import { commitFiles } from "../../write/commit.js";
import type { ScaffoldOptions } from "./options.js";
import { scaffoldProject, settle } from "./scaffold.js";

const STAGING = ".mcpkiln-new-";

/** What a folder may hold and still count as empty. */
const NOT_CONTENT = new Set([".git", ".DS_Store", "Thumbs.db"]);

export interface Created {
  root: string;
  server: Server;
  diagnostics: Diagnostic[];
}

/** Writes a new project, whole or not at all. It does not install. Throws `KilnError` on bad input. */
export async function createProject(options: ScaffoldOptions): Promise<Created> {
  const { root } = settle(options);
  assertEmpty(root, options.dir);
  const { files, diagnostics, server } = await scaffoldProject(options);
  if (!server) throw new KilnError(diagnostics);
  options.onProgress?.(`Writing ${files.size} files`);
  assertEmpty(root, options.dir);
  await withoutInterruption(() => writeWhole(root, files, server));
  return { root, server, diagnostics };
}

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
async function writeWhole(root: string, files: FileMap, server: Server): Promise<void> {
  const made: string[] = [];
  let firstFolder: string | undefined;
  try {
    firstFolder = mkdirSync(root, { recursive: true });
    // What a killed run left.
    for (const name of readdirSync(root))
      if (name.startsWith(STAGING)) rmSync(join(root, name), { recursive: true });
    const staging = mkdtempSync(join(root, STAGING));
    made.push(staging);
    await commitFiles(staging, files, server, { fresh: true });
    for (const name of readdirSync(staging)) {
      renameSync(join(staging, name), join(root, name));
      made.push(join(root, name));
    }
    rmdirSync(staging);
  } catch (error) {
    for (const path of made) rmSync(path, { recursive: true, force: true });
    if (firstFolder !== undefined) removeEmpty(root, firstFolder);
    if (error instanceof KilnError) throw error;
    cannotWrite(root, error);
  }
}

/** Removes `folder` and its parents up to `top`, as far as they are empty. */
function removeEmpty(folder: string, top: string): void {
  if (readdirSync(folder).length > 0) return;
  rmdirSync(folder);
  if (folder.length > top.length) removeEmpty(dirname(folder), top);
}

/** Writing is brief, so Ctrl-C waits for it rather than cut a project in half. */
async function withoutInterruption(work: () => Promise<void>): Promise<void> {
  let received: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals): void => {
    received = signal;
  };
  process.on("SIGINT", hold).on("SIGTERM", hold);
  try {
    await work();
  } finally {
    // A signal that came during synchronous work is delivered on a later turn of the loop.
    await new Promise((resolve) => setTimeout(resolve));
    await new Promise((resolve) => setImmediate(resolve));
    process.off("SIGINT", hold).off("SIGTERM", hold);
    if (received) process.kill(process.pid, received);
  }
}

function cannotWrite(folder: string, error: unknown): never {
  const { code, message } = error as NodeJS.ErrnoException;
  fail(
    {
      code: "cannot-write",
      message:
        code === "ENOTDIR" || code === "EEXIST"
          ? "This path, or a part of it, is a file and not a folder."
          : `The project cannot be written here: ${message}.`,
      fix: "Choose another folder, or check its permissions and the free space.",
      location: { file: folder },
    },
    error,
  );
}
