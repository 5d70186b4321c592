/**
 * The part of `iconv-lite` that we need. Callers pass it in, because it imports Node's
 * modules and large tables, which UTF-8 text should not wait for.
 */
export interface Charsets {
  decode(bytes: Uint8Array, charset: string): string;
  encode(text: string, charset: string): Uint8Array;
  encodingExists(charset: string): boolean;
}

const UTF8 = new TextDecoder("utf-8", { fatal: true });

/** The `charset` parameter of a `Content-Type`. */
export function charsetOf(contentType: string): string | undefined {
  return /charset\s*=\s*["']?([\w-]+)/i.exec(contentType)?.[1];
}

/** The charset that XML or HTML names near its start. */
export function markupCharset(bytes: Uint8Array): string | undefined {
  if (bytes[0] !== 0x3c) return undefined;
  const head = String.fromCharCode(...bytes.subarray(0, 1024));
  return /<(?:\?xml[^>]*encoding|meta[^>]*charset)=["']?(?!utf-16)([\w-]+)/i.exec(head)?.[1];
}

export function byteOrderMark(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return "utf-8";
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  return undefined;
}

/** A label as `iconv-lite` knows it. Java's own names are such as `x-windows-949` and `MS874`. */
export function charsetName(label: string): string {
  return label
    .toLowerCase()
    .replace(/^x-/, "")
    .replace(/^ms950.hkscs.*/, "big5-hkscs")
    .replace(/^ms(?:win-)?(?=\d)/, "cp");
}

/** Frameworks write these into a spec when nobody has chosen one. */
export function isDefaultCharset(label: string | undefined): boolean {
  return label === undefined || /^(?:utf-?8|iso-?8859-1|latin-?1|(?:us-)?ascii)$/i.test(label);
}

/** Undefined if the bytes are not UTF-8. */
export function decodeUtf8(bytes: Uint8Array): string | undefined {
  try {
    return UTF8.decode(bytes);
  } catch {
    return undefined;
  }
}

/** Undefined if the bytes do not fit the charset. A label that names none, such as `utf8mb4`, means UTF-8. */
export function decodeAs(bytes: Uint8Array, label: string, charsets: Charsets): string | undefined {
  // As in browsers, these labels stand for their supersets, whose characters such text often has.
  const name = charsetName(label)
    .replace(/^(?:gbk|gb_?2312.*|euc.?cn|(?:cp|windows-)936)$/, "gb18030")
    .replace(/^(?:iso-?8859-1|latin-?1)$/, "windows-1252");
  if (/^(?:utf.?8|(?:us-)?ascii)$/.test(name) || !charsets.encodingExists(name))
    return decodeUtf8(bytes);
  const text = charsets.decode(bytes, name);
  // The library puts U+FFFD for what does not fit, and only UTF-16 commonly holds that character.
  return text.includes("\ufffd") && !name.startsWith("utf") ? undefined : text;
}

/** Decodes by the byte order mark, else by the label, else as UTF-8. Undefined if the bytes do not fit. */
export async function decodeBytes(
  bytes: Uint8Array,
  label: string | undefined,
  loadCharsets: () => Promise<Charsets>,
): Promise<string | undefined> {
  const charset = byteOrderMark(bytes) ?? label ?? "utf-8";
  return /^utf-8$/i.test(charset)
    ? decodeUtf8(bytes)
    : decodeAs(bytes, charset, await loadCharsets());
}
