/**
 * A file's text without its byte order mark, or `undefined` if it is not text. Besides UTF-8,
 * Windows tools write UTF-16 and, in China, GB18030.
 */
export function decodeFile(bytes: Uint8Array): string | undefined {
  const mark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  if (mark === 0xfffe) return decode(bytes, "utf-16le");
  if (mark === 0xfeff) return decode(bytes, "utf-16be");
  return bytes.includes(0) ? undefined : (decode(bytes, "utf-8") ?? decode(bytes, "gb18030"));
}

function decode(bytes: Uint8Array, encoding: string): string | undefined {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
