import { promisify } from "node:util";
import { brotliDecompress, constants, gunzip, inflate, inflateRaw } from "node:zlib";

export async function decompress(
  bytes: Uint8Array,
  coding: string,
  maxOutputLength: number,
  isCut = false,
): Promise<Uint8Array> {
  // Flushing gives what a cut stream holds. Without it, a missing end is an error.
  const flush = coding === "br" ? constants.BROTLI_OPERATION_FLUSH : constants.Z_SYNC_FLUSH;
  const options = { maxOutputLength, ...(isCut && { finishFlush: flush }) };
  switch (coding) {
    case "gzip":
    case "x-gzip":
      // A gateway may decompress a reply and leave its header.
      return bytes[0] === 0x1f ? promisify(gunzip)(bytes, options) : bytes;
    case "deflate":
      // Some servers leave out the zlib wrapper that the standard asks for.
      return promisify(((bytes[0] ?? 0) & 0x0f) === 8 ? inflate : inflateRaw)(bytes, options);
    case "br":
      return promisify(brotliDecompress)(bytes, options);
    default:
      // `identity`, or a charset in the wrong header.
      return bytes;
  }
}
