/** The base64 of a text's UTF-8. */
export function encodeText(text: string): string {
  return Buffer.from(text).toString("base64");
}

const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Takes either alphabet, with or without padding and line breaks. */
export function isBase64(text: string): boolean {
  const digits = text.replace(/\s+/g, "").replace(/={1,2}$/, "");
  return !/[^\w+/-]/.test(digits) && digits.length % 4 !== 1;
}

/** Undefined unless it holds text in UTF-8, which `encodeText` would give the same bytes for. */
export function decodeText(base64: string): string | undefined {
  // Node skips what it cannot decode, which would damage the text without a word.
  if (!isBase64(base64)) return undefined;
  const bytes = Buffer.from(base64, "base64");
  if (bytes.some((byte) => byte < 9 || (byte > 13 && byte < 27))) return undefined;
  try {
    return UTF8.decode(bytes);
  } catch {
    return undefined;
  }
}
