import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  /** JSON, unless `headers` says otherwise. Text is sent as it is. */
  body?: unknown;
  /** The request is never answered. */
  hang?: boolean;
}

export interface Received {
  method?: string;
  url?: string;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface Api {
  url: string;
  /** Sets the replies, of which the last repeats, and gives the list that their requests will fill. */
  answer(...replies: Reply[]): Received[];
  close(): Promise<void>;
}

/** The API on loopback. The runtime's own stub is among the things under test, so it is not used. */
export async function startApi(): Promise<Api> {
  let replies: Reply[] = [];
  let received: Received[] = [];

  const server = createServer((request, response) => {
    void buffer(request).then((bytes) => {
      const { method, url, headers } = request;
      const reply = replies[received.length] ?? replies.at(-1) ?? {};
      received.push(withoutBoundary({ method, url, headers, body: bytes.toString("latin1") }));
      if (reply.hang) return;
      const { status = 200, body } = reply;
      response.writeHead(status, { "content-type": "application/json", ...reply.headers });
      response.end(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    answer(...next) {
      replies = next;
      return (received = []);
    },
    async close() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}

/** A multipart boundary is random, and the body's length depends on it. */
function withoutBoundary(request: Received): Received {
  const { "content-type": type = "", "content-length": _length, ...headers } = request.headers;
  const boundary = /boundary=(.+)/.exec(type)?.[1];
  if (!boundary) return request;
  return {
    ...request,
    headers: { ...headers, "content-type": type.replace(boundary, "boundary") },
    body: request.body.replaceAll(boundary, "boundary"),
  };
}
