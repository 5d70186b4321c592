/** Gives up, with undefined, as soon as the body is known to be too large. */
export async function readRequestBody(
  request: Request,
  maxBytes: number,
): Promise<ArrayBuffer | undefined> {
  const length = Number(request.headers.get("content-length") ?? Number.NaN);
  if (length > maxBytes) return undefined;
  // The HTTP server holds a body to its declared length, and reading it whole is much faster.
  if (length >= 0 || !request.body) return request.arrayBuffer();

  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const chunk of request.body.values({ preventCancel: true })) {
    size += chunk.length;
    if (size > maxBytes) break;
    chunks.push(chunk);
  }
  if (size <= maxBytes) return new Blob(chunks).arrayBuffer();
  // Discard the rest. Cancelling would reset the connection before the client reads the refusal.
  request.body.pipeTo(new WritableStream()).catch(() => {});
  return undefined;
}
