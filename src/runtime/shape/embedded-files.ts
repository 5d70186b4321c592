import { isBase64 } from "../../wire/base64.js";
import { imageTypeOf } from "../../wire/image-type.js";
import { BINARY_TYPE } from "../../wire/media-type.js";
import { namesPosition } from "../../wire/private-names.js";
import { isTooDeep } from "../../wire/schema/values.js";
import type { Disk } from "./oversize.js";

/** A shorter text may be a key or a signature, unless it says that it is a file. */
const MIN_LENGTH = { declared: 500, unknown: 4000 };
const MAX_SAVED = 20;
const DATA_URI = /^data:([\w.+-]+\/[\w.+-]+)?(?:;[\w=-]+)*;base64,/;
const SIGNATURES = {
  "%PDF-": "application/pdf",
  "PK\x03\x04": "application/zip",
  "\x1f\x8b\x08": "application/gzip",
};

/**
 * Puts an object in place of each file that JSON holds as base64, of which a model can make nothing.
 * Unlike a shortened text, it is refused if it is written back. Undefined when there is no such file.
 */
export async function withoutEmbeddedFiles(
  whole: unknown,
  name: string,
  disk: Disk | undefined,
): Promise<unknown> {
  const found: { standIn: { mediaType: string }; base64: string }[] = [];

  function visit(value: unknown, key: string): unknown {
    if (typeof value === "string") {
      const file = value.length >= MIN_LENGTH.declared && !namesPosition(key) && fileIn(value);
      if (!file) return value;
      const { mediaType, base64 } = file;
      const standIn = { omitted: "base64", mediaType, bytes: Buffer.byteLength(base64, "base64") };
      found.push({ standIn, base64 });
      return standIn;
    }
    if (typeof value !== "object" || value === null) return value;
    const before = found.length;
    if (Array.isArray(value)) {
      const items = value.map((item) => visit(item, key));
      return found.length > before ? items : value;
    }
    const fields = Object.entries(value).map(([field, item]) => [field, visit(item, field)]);
    return found.length > before ? Object.fromEntries(fields) : value;
  }

  // A filter that gives the text alone has asked for it.
  if (typeof whole === "string" || isTooDeep(whole)) return undefined;
  const value = visit(whole, "");
  for (const { standIn, base64 } of found.slice(0, MAX_SAVED)) {
    const saving = disk?.(name, standIn.mediaType, Buffer.from(base64, "base64"));
    // The rest of the result is still worth sending.
    Object.assign(standIn, await saving?.catch(() => ({ saved: false })));
  }
  return found.length > 0 ? value : undefined;
}

function fileIn(text: string): { mediaType: string; base64: string } | undefined {
  const [prefix = "", stated] = DATA_URI.exec(text.slice(0, 200)) ?? [];
  const base64 = text.slice(prefix.length);
  // A list with one word or id on each line has shorter lines.
  if (!/^[\w+/-]{60}/.test(base64) || base64.includes(" ") || !isBase64(base64)) return undefined;
  const head = Buffer.from(base64.slice(0, 16), "base64");
  const signed = Object.entries(SIGNATURES).find(([it]) => head.toString("latin1").startsWith(it));
  const known = imageTypeOf(head) ?? signed?.[1];
  if (prefix || known) return { mediaType: stated ?? known ?? BINARY_TYPE, base64 };
  // Digits, hex and a sequence of letters are valid base64 too.
  const isMixed = [/[g-z]/, /[G-Z]/, /\d/].every((kind) => kind.test(base64));
  return isMixed && text.length >= MIN_LENGTH.unknown
    ? { mediaType: BINARY_TYPE, base64 }
    : undefined;
}
