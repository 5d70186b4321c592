import { promisify } from "node:util";
import { brotliDecompress, gunzip, inflate, inflateRaw } from "node:zlib";

export async function decompress(
  bytes: Uint8Array,
  coding: string,
  maxOutputLength: number,
): Promise<Uint8Array> {
  switch (coding) {
    case "gzip":
    case "x-gzip":
      // A gateway may decompress a reply and leave its header.
      return bytes[0] === 0x1f ? promisify(gunzip)(bytes, { maxOutputLength }) : bytes;
    case "deflate":
      // Some servers leave out the zlib wrapper that the standard asks for.
      return promisify(((bytes[0] ?? 0) & 0x0f) === 8 ? inflate : inflateRaw)(bytes, {
        maxOutputLength,
      });
    case "br":
      return promisify(brotliDecompress)(bytes, { maxOutputLength });
    default:
      // `identity`, or a charset in the wrong header.
      return bytes;
  }
}
