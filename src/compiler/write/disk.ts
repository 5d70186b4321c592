import { hash } from "node:crypto";
import { type BigIntStats, existsSync, lstatSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fail } from "../diagnostics/diagnostic.js";
import type { FileMap, ProjectFile } from "../emit/output.js";
import { GENERATED_FOLDERS } from "../emit/paths.js";

export const MANIFEST = "mcp.yaml";
export const LOCK = "mcpkiln.lock";
/** Backups and the state of a run. Git ignores it. */
export const STATE_FOLDER = ".mcpkiln";

export function snapshotPath(apiName?: string): string {
  return apiName === undefined ? "openapi.snapshot.json" : `openapi.${apiName}.snapshot.json`;
}

export function isSnapshot(path: string): boolean {
  return /^openapi\.(?:\w+\.)?snapshot\.json$/.test(path);
}

/** A relative path that means the same on every system. Windows drops a final dot or space. */
function isPlainPath(path: string): boolean {
  return path.split("/").every((part) => part !== "" && !/[\\:\p{Cc}]|[. ]$/u.test(part));
}

/** Only these may be deleted as stale, whatever a lock claims. */
export function isGeneratedPath(path: string): boolean {
  return (
    isPlainPath(path) &&
    (isSnapshot(path) || GENERATED_FOLDERS.some((top) => path.startsWith(`${top}/`)))
  );
}

/** Stops unless `path` is in the project and no symbolic link could carry a write elsewhere. */
export function assertWritable(root: string, path: string): void {
  assertPlain(path);
  const parts = path.split("/");
  for (let length = 1; length <= parts.length; length++) {
    const step = parts.slice(0, length).join("/");
    const entry = lstatSync(join(root, step), { throwIfNoEntry: false });
    if (!entry) return;
    if (entry.isSymbolicLink()) {
      fail({
        code: "unsafe-path",
        message: `${step} is a symbolic link, and mcpkiln does not write or delete through links.`,
        fix: "Replace the link with a real file or folder, or remove it.",
        location: { file: step },
      });
    }
    if (length < parts.length && !entry.isDirectory()) {
      fail({
        code: "path-taken",
        message: `${step} is a file, but ${path} needs it to be a folder.`,
        fix: "Move the file elsewhere.",
        location: { file: step },
      });
    }
  }
}

export function assertPlain(path: string): void {
  if (isPlainPath(path)) return;
  fail({
    code: "unsafe-path",
    message: `Refusing to write ${JSON.stringify(path)}: it is not a plain path inside the project.`,
    fix: 'Use a relative path with "/" and without "..".',
  });
}

export type FileContent = string | Uint8Array;

/** Ignores the difference between CRLF and LF, which git makes without anyone editing. */
export function hashContent(content: FileContent): string {
  if (typeof content === "string") return hash("sha256", content.replaceAll("\r\n", "\n"));
  const bytes = bytesOf(content);
  if (!bytes.includes("\r")) return hash("sha256", bytes);
  return hash("sha256", Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));
}

export function bytesOf(content: FileContent): Buffer {
  return Buffer.isBuffer(content) ? content : Buffer.from(content);
}

/** Hashing, comparing and writing a text would each encode it again. */
export function encoded(files: FileMap): Map<string, ProjectFile & { content: Buffer }> {
  return new Map(
    Array.from(files, ([path, { content, owner }]) => [path, { content: bytesOf(content), owner }]),
  );
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

const isAbsent = (error: unknown): boolean =>
  errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR";

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

export function readIfPresent(root: string, path: string): Buffer | undefined {
  try {
    return readFileSync(join(root, path));
  } catch (error) {
    if (isAbsent(error)) return undefined;
    const isFolder = errorCode(error) === "EISDIR";
    return fail({
      code: "unreadable-file",
      message: `Cannot read ${path}: ${isFolder ? "it is a folder" : (error as Error).message}.`,
      fix: isFolder ? "Move the folder elsewhere." : "Check the file's permissions.",
      location: { file: path },
      cause: error,
    });
  }
}

/** What stands at a path. A link counts, even one that leads nowhere. */
export function entryAt(root: string, path: string): BigIntStats | undefined {
  try {
    return lstatSync(join(root, path), { bigint: true });
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

export function failToWrite(path: string, error: unknown): never {
  return fail({
    code: "write-failed",
    message: `Cannot write ${path}: ${(error as Error).message}`,
    fix: "Check permissions and free space, then run the command again. It carries on from here.",
    location: { file: path },
    cause: error,
  });
}
