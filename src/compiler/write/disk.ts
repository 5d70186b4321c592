import { hash } from "node:crypto";
import { lstatSync, readFileSync, type BigIntStats } from "node:fs";
import { join } from "node:path";
import { fail } from "../diagnostics/diagnostic.js";
import type { FileMap, ProjectFile } from "../emit/file-map.js";

export type Content = string | Uint8Array;

/** Ignores the difference between CRLF and LF, which git makes without anyone editing. */
export function hashContent(content: Content): string {
  if (typeof content === "string") return hash("sha256", content.replaceAll("\r\n", "\n"));
  const bytes = bytesOf(content);
  if (!bytes.includes("\r")) return hash("sha256", bytes);
  return hash("sha256", Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));
}

export function bytesOf(content: Content): Buffer {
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

export function readIfPresent(root: string, path: string): Buffer | undefined {
  try {
    return readFileSync(join(root, path));
  } catch (error) {
    if (isAbsent(error)) return undefined;
    const isFolder = errorCode(error) === "EISDIR";
    return fail(
      {
        code: "unreadable-file",
        message: `Cannot read ${path}: ${isFolder ? "it is a folder" : (error as Error).message}.`,
        fix: isFolder ? "Move the folder elsewhere." : "Check the file's permissions.",
        location: { file: path },
      },
      error,
    );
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
