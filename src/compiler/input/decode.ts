import { createRequire } from "node:module";
import type iconv from "iconv-lite";
import * as charset from "../../wire/charset.js";
import { lazy } from "../../base/lazy.js";
import { fail } from "../diagnostics/diagnostic.js";

/** Loaded on first need, since nearly every file is UTF-8. */
export const loadIconv = lazy(() => createRequire(import.meta.url)("iconv-lite") as typeof iconv);

/**
 * Reads a file as text, or throws a `KilnError` that names the encoding as the cause. `label` is
 * the charset that a server declared. A garbled file would garble a project, so doubt is an error.
 */
export function decodeText(bytes: Uint8Array, name: string, label?: string): charset.DecodedText {
  // UTF-16 that starts with an ASCII character has a zero among its first two bytes.
  const isUtf16 = bytes[0] === 0 || bytes[1] === 0;
  const utf8 = isUtf16 ? undefined : charset.decodeUtf8(bytes);
  const declared = isUtf16 ? "utf-16" : charset.isDefaultCharset(label) ? undefined : label;
  const decoded =
    utf8 === undefined
      ? charset.decodeText(bytes, loadIconv(), declared)
      : { text: utf8, encoding: "utf-8", guessed: false };
  if (decoded.text.slice(0, 1024).includes("\0")) {
    fail({
      code: "not-text",
      message: "This is binary data or UTF-32, not text that can be read.",
      fix: "Save it as UTF-8 text.",
      location: { file: name },
    });
  }
  if (utf8 !== undefined || !isGarbled(decoded, bytes)) return decoded;
  const encoding = decoded.guessed ? "utf-8" : decoded.encoding;
  const [sound = ""] = loadIconv().decode(bytes, encoding).split("\ufffd", 1);
  return fail({
    code: "unknown-encoding",
    message: `This is not valid ${encoding.toUpperCase()}, and its encoding (GBK, Latin-1, another, or a mix) cannot be told for certain.`,
    fix: "Save it as UTF-8. For GBK: iconv -f GB18030 -t UTF-8",
    location: { file: name, line: sound.split("\n").length },
  });
}

/** Nearly any bytes decode as GBK or Windows-1252, so a guess must also give ordinary text. */
function isGarbled({ text, encoding, guessed }: charset.DecodedText, bytes: Uint8Array): boolean {
  if (text.includes("\ufffd")) return true;
  if (!guessed) return false;
  const count = (within: string, pattern: RegExp): number => within.match(pattern)?.length ?? 0;
  const lossy = new TextDecoder().decode(bytes);
  const isMostlyUtf8 = count(lossy, /[^\p{ASCII}\ufffd]/gu) >= 2 * count(lossy, /\ufffd/g);
  if (isMostlyUtf8) return true;
  if (encoding !== "gb18030") return /[^\p{ASCII}\xa0]{4}/u.test(text);
  const characters =
    loadIconv()
      .decode(bytes, "latin1")
      .match(/[\x81-\xfe][^]/g) ?? [];
  // These rows of GBK hold its punctuation and its 3,755 everyday characters.
  const common = characters.filter((pair) => /[\xa1-\xa3\xb0-\xd7][\xa1-\xfe]/.test(pair));
  return common.length < 0.7 * characters.length;
}
