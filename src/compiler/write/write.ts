import * as fs from "node:fs";
import { dirname, join, basename, posix } from "node:path";
import { STAMP, stampOf } from "../../conventions/stamp.js";
import { fail, KilnError } from "../diagnostics/diagnostic.js";
import type { FileMap } from "../emit/output.js";
import type { Server } from "../plan/server.js";
import type { FileChange } from "./changes.js";
import {
  encoded,
  assertPlain,
  LOCK,
  entryAt,
  errorCode,
  failToWrite,
  hashContent,
  readIfPresent,
  type FileContent,
  assertWritable,
  isGeneratedPath,
  STATE_FOLDER,
} from "./disk.js";
import { lockFile, JOURNAL, readJournal } from "./lock.js";

/** Writes a project and its lock into an empty folder, which the caller discards on failure. */
export function writeNewProject(root: string, files: FileMap, server: Server): void {
  const all: FileMap = encoded(files);
  all.set(LOCK, { content: lockFile(all, server), owner: "generated" });
  const folders = new Set<string>();
  for (const [path, { content }] of all) {
    assertPlain(path);
    const target = join(root, path);
    try {
      if (!folders.has(dirname(target))) fs.mkdirSync(dirname(target), { recursive: true });
      folders.add(dirname(target));
      fs.writeFileSync(target, content, { flag: "wx" });
    } catch (error) {
      failToWrite(path, error);
    }
  }
}

const STAGING = `${STATE_FOLDER}/staging`;
const BACKUPS = `${STATE_FOLDER}/backups`;

/**
 * Applies changes in order, so that stopping at any point leaves whole files which the next run
 * recognises. All content is staged first: a full disk changes nothing. Call it under the run lock.
 * Returns the folder that edited files were copied to.
 */
export function writeChanges(root: string, changes: FileChange[]): string | undefined {
  const staging = join(root, STAGING);
  let current = STAGING;
  try {
    for (const path of [STAGING, JOURNAL]) assertWritable(root, path);
    fs.rmSync(staging, { recursive: true, force: true });
    if (changes.length === 0) {
      fs.rmSync(join(root, JOURNAL), { force: true });
      return undefined;
    }

    fs.mkdirSync(staging, { recursive: true });
    for (const [index, change] of changes.entries()) {
      current = change.path;
      stage(root, change, join(staging, String(index)));
    }
    for (const change of changes) assertUnchanged(root, change);
    current = BACKUPS;
    const backup = backUp(root, changes);
    current = JOURNAL;
    extendJournal(root, changes);
    for (const [index, change] of changes.entries()) {
      current = change.path;
      if (change.action === "delete") remove(root, change.path);
      else move(join(staging, String(index)), join(root, change.path));
    }
    current = JOURNAL;
    fs.rmSync(join(root, JOURNAL));
    fs.rmdirSync(staging);
    return backup;
  } catch (error) {
    if (error instanceof KilnError) throw error;
    return failToWrite(current, error);
  }
}

function stage(root: string, { path, owner, before, after }: FileChange, staged: string): void {
  if (after === undefined) return;
  // What cannot be generated again must survive a power cut as well.
  fs.writeFileSync(staged, after, { flush: owner === "user" });
  if (before) fs.chmodSync(staged, fs.statSync(join(root, path)).mode);
}

/** Someone may have saved a file since it was compared. */
function assertUnchanged(root: string, { path, owner, before }: FileChange): void {
  const isSame = before
    ? readIfPresent(root, path)?.equals(before)
    : owner === "generated" || !entryAt(root, path);
  if (isSame) return;
  fail({
    code: "changed-meanwhile",
    message: `${path} changed while mcpkiln was running. Nothing was written.`,
    fix: "Run the command again.",
    location: { file: path },
  });
}

function backUp(root: string, changes: FileChange[]): string | undefined {
  const edited = changes.filter((change) => change.edited || change.converted);
  if (edited.length === 0) return undefined;
  assertWritable(root, BACKUPS);
  fs.mkdirSync(join(root, BACKUPS), { recursive: true });
  // A copy may hold secrets, and the project's own .gitignore is the user's to change.
  fs.writeFileSync(join(root, BACKUPS, ".gitignore"), "*\n");
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
  const folder = fs.mkdtempSync(join(root, BACKUPS, `${time}-`));
  for (const { path, before = "" } of edited) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), before, { flush: true, mode: 0o600 });
  }
  return `${BACKUPS}/${basename(folder)}`;
}

function extendJournal(root: string, changes: FileChange[]): void {
  const journal = readJournal(root);
  for (const { path, after } of changes) {
    if (after !== undefined && isGeneratedPath(path)) journal.push([path, hashContent(after)]);
  }
  replaceFile(join(root, STAGING, "journal"), join(root, JOURNAL), JSON.stringify(journal));
}

function replaceFile(temporary: string, target: string, content: FileContent): void {
  fs.writeFileSync(temporary, content, { flag: "wx" });
  fs.renameSync(temporary, target);
}

function move(staged: string, target: string): void {
  fs.mkdirSync(dirname(target), { recursive: true });
  try {
    fs.renameSync(staged, target);
  } catch (error) {
    if (errorCode(error) !== "EXDEV") throw error;
    // The folder is a mount of its own, as src/ often is in a container.
    const neighbour = `${target}.mcpkiln-tmp`;
    fs.rmSync(neighbour, { force: true });
    replaceFile(neighbour, target, fs.readFileSync(staged));
    fs.rmSync(staged);
  }
}

function remove(root: string, path: string): void {
  fs.rmSync(join(root, path), { force: true });
  for (let folder = posix.dirname(path); isGeneratedPath(folder); folder = posix.dirname(folder)) {
    if (fs.readdirSync(join(root, folder)).length > 0) return;
    fs.rmdirSync(join(root, folder));
  }
}

/** Notes which manifest the code was made from, so that a build can tell when it is stale. */
export function writeStamp(root: string): void {
  assertWritable(root, STAMP);
  try {
    fs.mkdirSync(join(root, STATE_FOLDER), { recursive: true });
    fs.writeFileSync(join(root, STAMP), JSON.stringify(stampOf(root)));
  } catch (error) {
    failToWrite(STAMP, error);
  }
}
