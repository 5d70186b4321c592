import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export interface StubRequest {
  method: string;
  /** The path and query, as they were sent. */
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface StubReply {
  status?: number;
  headers?: Record<string, string>;
  json?: unknown;
  body?: string | Uint8Array;
}

export type Responder = (request: StubRequest) => StubReply | Promise<StubReply>;

/** A stand-in for the API, on loopback. */
export interface Stub {
  url: string;
  /** What it has received since `reply` was last called. */
  requests: StubRequest[];
  reply(answer: StubReply | Responder): void;
  close(): Promise<void>;
}

export async function startStub(port = 0): Promise<Stub> {
  const requests: StubRequest[] = [];
  let respond: Responder = () => ({ json: {} });

  const server = createServer((incoming, outgoing) => {
    const answer = async (): Promise<void> => {
      const { method = "", url = "", headers } = incoming;
      const request = { method, url, headers, body: await buffer(incoming) };
      requests.push(request);
      const reply = await respond(request);
      const type = reply.json === undefined ? {} : { "content-type": "application/json" };
      outgoing.writeHead(reply.status ?? 200, { ...type, ...reply.headers });
      outgoing.end(reply.json === undefined ? reply.body : JSON.stringify(reply.json));
    };
    answer().catch(() => outgoing.destroy());
  });
  await once(server.listen(port, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    reply(answer) {
      requests.length = 0;
      respond = typeof answer === "function" ? answer : () => answer;
    },
    async close() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}
