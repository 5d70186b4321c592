import { isUtf8 } from "node:buffer";

/** Decodes by the byte order mark, then the declared charset, and otherwise by what the bytes can be. */
export function decodeText(bytes: Buffer, contentType: string): string {
  const marked = byteOrderMark(bytes);
  if (marked !== undefined) return new TextDecoder(marked).decode(bytes);
  const declared = /charset=["']?([\w-]+)/i.exec(contentType)?.[1] ?? declaredInside(bytes);
  // Servlet containers label text as Latin-1 by default, so these labels prove little.
  const isSpecific =
    declared !== undefined && !/^(?:utf-?8|iso-?8859-1|latin-?1|(?:us-)?ascii)$/i.test(declared);
  const text = isSpecific ? decodeAs(declared, bytes, false) : undefined;
  if (text !== undefined) return text;
  if (isUtf8(bytes)) return bytes.toString("utf8");

  if (declared !== undefined && /8859|latin/i.test(declared)) return bytes.toString("latin1");
  const chinese = hasHighPair(bytes) ? decodeAs("gb18030", bytes, true) : undefined;
  return chinese ?? bytes.toString(declared === undefined ? "latin1" : "utf8");
}

/** Text has no control characters but white space and escapes, unless it is UTF-16. */
export function looksBinary(bytes: Buffer): boolean {
  if (byteOrderMark(bytes) !== undefined) return false;
  return bytes.subarray(0, 1024).some((byte) => byte < 9 || (byte > 13 && byte < 27));
}

function byteOrderMark(bytes: Buffer): string | undefined {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return "utf-8";
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  return undefined;
}

/** XML and HTML name their own charset. */
function declaredInside(bytes: Buffer): string | undefined {
  if (bytes[0] !== 0x3c) return undefined;
  const head = bytes.toString("latin1", 0, 1024);
  return /<(?:\?xml[^>]*encoding|meta[^>]*charset)=["']?(?!utf-16)([\w-]+)/i.exec(head)?.[1];
}

/** Common Chinese characters take two high bytes in GBK, while accented letters stand alone. */
function hasHighPair(bytes: Buffer): boolean {
  return bytes.some((byte, index) => byte > 0xa0 && (bytes[index + 1] ?? 0) > 0xa0);
}

/** Undefined for an unknown charset, or for bytes that do not fit it when `fatal`. */
function decodeAs(charset: string, bytes: Buffer, fatal: boolean): string | undefined {
  try {
    return new TextDecoder(charset, { fatal }).decode(bytes);
  } catch {
    return undefined;
  }
}
