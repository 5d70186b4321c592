import { promisify } from "node:util";
import { brotliDecompress, gunzip, inflate, inflateRaw } from "node:zlib";
import { ToolError } from "../../../contract/errors.js";
import { MAX_REPLY_BYTES, type RawResponse, tooLarge } from "../net/transport.js";

const LIMIT = { maxOutputLength: MAX_REPLY_BYTES };

/** Undoes each of the codings in a `Content-Encoding` header, last first. */
export async function decompress({ bytes, status }: RawResponse, codings: string): Promise<Buffer> {
  let result = bytes;
  try {
    for (const coding of codings.toLowerCase().split(",").reverse()) {
      result = await undo(coding.trim(), result);
    }
    return result;
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge(status);
    // The status says more about a failure than its unreadable body does.
    if (status >= 400) return Buffer.alloc(0);
    throw new ToolError(
      "UPSTREAM_ERROR",
      `The API accepted the request, but its ${codings} reply could not be decompressed.`,
      {
        status,
        cause: error,
      },
    );
  }
}

async function undo(coding: string, bytes: Buffer): Promise<Buffer> {
  switch (coding) {
    case "gzip":
    case "x-gzip":
      // A gateway may decompress a reply and leave its header.
      return bytes[0] === 0x1f ? promisify(gunzip)(bytes, LIMIT) : bytes;
    case "deflate":
      // Some servers leave out the zlib wrapper that the standard asks for.
      return promisify(((bytes[0] ?? 0) & 0x0f) === 8 ? inflate : inflateRaw)(bytes, LIMIT);
    case "br":
      return promisify(brotliDecompress)(bytes, LIMIT);
    default:
      // `identity`, or a charset in the wrong header.
      return bytes;
  }
}
