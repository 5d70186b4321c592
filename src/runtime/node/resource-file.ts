import { readFile } from "node:fs/promises";
import mime from "mime";
import type { Part } from "../base/content.js";
import { byteOrderMark, decodeText, decodeUtf8 } from "../../contract/charset.js";
import { ToolError } from "../../contract/errors.js";
import { projectFile } from "./project.js";

const TEXTUAL = /^text\/|[/+-](?:json|ndjson|xml|yaml|toml|sql|javascript|sh)(?:;|$)/;

/** Reads the file anew each time, so that an edit shows without a restart. */
export async function readProjectFile(
  root: string,
  path: string,
  declaredType?: string,
): Promise<Part> {
  const bytes = await readFile(projectFile(root, path)).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== "ENOENT") throw cause;
    throw new ToolError("NOT_FOUND", `The file ${path} is in neither the project nor its build.`, {
      cause,
    });
  });
  const mediaType = declaredType ?? mime.getType(path) ?? undefined;
  const text = mediaType === undefined || TEXTUAL.test(mediaType) ? await textOf(bytes) : undefined;
  if (text !== undefined) return { kind: "text", text, mediaType };
  return { kind: "binary", bytes, mediaType: mediaType ?? "application/octet-stream" };
}

/** Any bytes can be read as windows-1252, so that guess does not show that a file is text. */
async function textOf(bytes: Uint8Array): Promise<string | undefined> {
  if (bytes.includes(0) && !byteOrderMark(bytes)) return undefined;
  const utf8 = decodeUtf8(bytes);
  if (utf8 !== undefined) return utf8;
  const { text, encoding } = decodeText(bytes, (await import("iconv-lite")).default);
  return encoding === "windows-1252" ? undefined : text;
}
