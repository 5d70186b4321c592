import mime from "mime";
import { ToolError } from "../../base/errors.js";
import { byteOrderMark, charsetOf, decodeBytes, markupCharset } from "../../wire/charset.js";
import type { Part } from "../base/content.js";
import type { Platform } from "./platform.js";

const TEXTUAL = /^text\/|[/+-](?:json|ndjson|xml|yaml|toml|sql|javascript|sh)(?:;|$)/;

/** A project's file as a resource gives it: text where it is text, and otherwise bytes. */
export async function filePart(
  bytes: Uint8Array,
  path: string,
  declaredType: string | undefined,
  loadCharsets: Platform["loadCharsets"],
): Promise<Part> {
  const mediaType = declaredType ?? mime.getType(path) ?? undefined;
  const label = charsetOf(mediaType ?? "") ?? markupCharset(bytes);
  const isBinary = bytes.includes(0) && !(byteOrderMark(bytes) ?? label);
  if (!isBinary && (mediaType === undefined || TEXTUAL.test(mediaType))) {
    const text = await decodeBytes(bytes, label, loadCharsets);
    if (text !== undefined) return { kind: "text", text, mediaType };
    if (mediaType !== undefined) {
      throw new ToolError("INTERNAL", `The file ${path} is not valid ${label ?? "UTF-8"}.`, {
        hint: "The operator can save it as UTF-8, or name its charset in the resource's mimeType, as in `text/csv; charset=gbk`.",
      });
    }
  }
  return { kind: "binary", bytes, mediaType: mediaType ?? "application/octet-stream" };
}
