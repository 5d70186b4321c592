import { createRequire } from "node:module";
import type iconv from "iconv-lite";
import { lazy } from "../../base/lazy.js";
import { byteOrderMark, decodeAs, decodeUtf8 } from "../../wire/charset.js";
import { fail } from "../diagnostics/diagnostic.js";

/** Loaded on first need, since nearly every file is UTF-8. */
export const loadIconv = lazy(() => createRequire(import.meta.url)("iconv-lite") as typeof iconv);

/** Gives the charset of a file that has no byte order mark and is not UTF-8, if something states it. */
export type OtherCharset = (bytes: Uint8Array, name: string) => string | undefined;

/** Reads a file as text, or throws a `KilnError` that names its encoding as the cause. */
export function decodeFile(bytes: Uint8Array, name: string, otherCharset?: OtherCharset): string {
  const marked = byteOrderMark(bytes);
  const utf8 = decodeUtf8(bytes);
  if (isText(utf8)) return utf8;
  const charset = marked ?? otherCharset?.(bytes, name) ?? "utf-8";
  const text = decodeAs(bytes, charset, loadIconv());
  if (isText(text)) return text;
  if (text !== undefined) {
    fail({
      code: "not-text",
      message: "This is binary data, UTF-32, or UTF-16 without a byte order mark.",
      fix: "Save it as UTF-8 text.",
      location: { file: name },
    });
  }
  const isKnown = loadIconv().encodingExists(charset);
  const [sound = ""] = loadIconv()
    .decode(bytes, isKnown ? charset : "utf-8")
    .split("\ufffd", 1);
  return fail({
    code: "unknown-encoding",
    message: `This is not valid ${charset.toUpperCase()}.`,
    fix: "Save it as UTF-8. For GBK: iconv -f GB18030 -t UTF-8. The charset of an API's source can also be given as `api.sourceCharset` in mcp.yaml.",
    location: { file: name, line: sound.split("\n").length },
  });
}

function isText(text: string | undefined): text is string {
  return text !== undefined && !text.slice(0, 1024).includes("\0");
}

/** Encodes an edited file with the byte order mark that it had, and otherwise as UTF-8. */
export function encodeLike(original: Uint8Array, text: string): Buffer {
  const marked = byteOrderMark(original);
  return marked ? loadIconv().encode(text, marked, { addBOM: true }) : Buffer.from(text);
}
