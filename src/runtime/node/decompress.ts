import type { Transform } from "node:stream";
import * as zlib from "node:zlib";
import { memoryLimits } from "../base/memory.js";
import type { Deadline } from "../upstream/net/deadline.js";
import { type RawResponse, UnreadReply, bodyOf, tooLarge } from "../upstream/net/transport.js";

/** Undoes each of the codings in `Content-Encoding`, last first, as far as the budget and the limit allow. */
export async function decompressed(
  response: RawResponse,
  deadline: Deadline,
): Promise<RawResponse> {
  const { "content-encoding": codings = "", ...headers } = response.headers;
  const { status, unfinished } = response;
  let { bytes } = response;
  try {
    for (const coding of String(codings).toLowerCase().split(",").reverse()) {
      const decoder = decoderFor(coding.trim(), bytes, unfinished !== undefined);
      if (!decoder) continue;
      const chunks: Uint8Array[] = [];
      let size = 0;
      for await (const chunk of decoder.end(bytes) as AsyncIterable<Uint8Array>) {
        if ((size += chunk.length) > memoryLimits().replyBytes) throw tooLarge(status);
        chunks.push(chunk);
        await deadline.hold(chunk.length);
      }
      bytes = bodyOf(chunks, status);
    }
    return { ...response, headers, bytes };
  } catch (cause) {
    if (cause instanceof UnreadReply) throw cause;
    // The status says more about a failure than its unreadable body does.
    if (status >= 300) return { ...response, headers, bytes: new Uint8Array() };
    const message = `The API accepted the request, but its ${String(codings)} reply could not be decompressed.`;
    throw new UnreadReply("UPSTREAM_ERROR", message, { status, cause });
  }
}

/** Undefined for `identity`, and for a charset in the wrong header. */
function decoderFor(
  coding: string,
  [first = 0]: Uint8Array,
  isCut: boolean,
): Transform | undefined {
  // Flushing gives what a cut stream holds. Without it, a missing end is an error.
  const { BROTLI_OPERATION_FLUSH, Z_SYNC_FLUSH } = zlib.constants;
  const finishFlush = coding === "br" ? BROTLI_OPERATION_FLUSH : Z_SYNC_FLUSH;
  const options = { chunkSize: 64 * 1024, ...(isCut && { finishFlush }) };
  if (coding === "br") return zlib.createBrotliDecompress(options);
  // Some servers leave out the zlib wrapper that the standard asks for.
  if (coding === "deflate")
    return (first & 0x0f) === 8 ? zlib.createInflate(options) : zlib.createInflateRaw(options);
  // A gateway may decompress a reply and leave its header.
  return /^(?:x-)?gzip$/.test(coding) && first === 0x1f ? zlib.createGunzip(options) : undefined;
}
