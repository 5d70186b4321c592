import mime from "mime";
import { byteOrderMark, decodeText, decodeUtf8 } from "../../wire/charset.js";
import type { Part } from "../base/content.js";
import type { Platform } from "./platform.js";

type LoadCharsets = Platform["loadCharsets"];

const TEXTUAL = /^text\/|[/+-](?:json|ndjson|xml|yaml|toml|sql|javascript|sh)(?:;|$)/;

/** A project's file as a resource gives it: text where it is text, and otherwise bytes. */
export async function filePart(
  bytes: Uint8Array,
  path: string,
  declaredType: string | undefined,
  loadCharsets: LoadCharsets,
): Promise<Part> {
  const mediaType = declaredType ?? mime.getType(path) ?? undefined;
  const text =
    mediaType === undefined || TEXTUAL.test(mediaType)
      ? await textOf(bytes, loadCharsets)
      : undefined;
  if (text !== undefined) return { kind: "text", text, mediaType };
  return { kind: "binary", bytes, mediaType: mediaType ?? "application/octet-stream" };
}

/** Any bytes can be read as windows-1252, so that guess does not show that a file is text. */
async function textOf(bytes: Uint8Array, loadCharsets: LoadCharsets): Promise<string | undefined> {
  if (bytes.includes(0) && !byteOrderMark(bytes)) return undefined;
  const utf8 = decodeUtf8(bytes);
  if (utf8 !== undefined) return utf8;
  const { text, encoding } = decodeText(bytes, await loadCharsets());
  return encoding === "windows-1252" ? undefined : text;
}
