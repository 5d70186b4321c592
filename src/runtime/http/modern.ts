import type { IncomingMessage, ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createMcpHandler, type McpHttpHandler } from "@modelcontextprotocol/server";
import type { App } from "../mcp/app.js";
import { type Exchange, identityOf, requestsIn, toAuthInfo } from "./exchange.js";

export interface ModernHandler {
  serve(exchange: Exchange): Promise<void>;
  endSubscriptions(): void;
  close(): Promise<void>;
}

/** All that the SDK reads. Copying every header would cost time and hand it the token. */
const PROTOCOL_HEADER = /^(?:mcp-|content-type$|accept$)/;

/** Serves the 2026-07-28 protocol, in which every request stands alone. */
export function createModernHandler(app: App): ModernHandler {
  const createHandler = (): McpHttpHandler =>
    createMcpHandler(() => app.createServer(identityOf), {
      legacy: "reject",
      onerror: (error) => app.log.debug({ reason: error.message }, "Protocol error"),
    });
  // A subscription never ends by itself. On a handler of its own, it can be closed while calls drain.
  const calls = createHandler();
  let subscriptions = createHandler();

  return {
    async serve({ request, response, identity, body }) {
      const handler =
        requestsIn(body)[0]?.method === "subscriptions/listen" ? subscriptions : calls;
      const reply = await handler.fetch(toWebRequest(request, response), {
        authInfo: toAuthInfo(identity),
        parsedBody: body,
      });
      await sendWebResponse(reply, response);
    },
    endSubscriptions() {
      void subscriptions.close();
      subscriptions = createHandler();
    },
    async close() {
      await Promise.all([calls.close(), subscriptions.close()]);
    },
  };
}

/** The body is left out, since it has been parsed. The signal fires when the client hangs up. */
function toWebRequest(request: IncomingMessage, response: ServerResponse): Request {
  const hangUp = new AbortController();
  response.once("close", () => {
    if (!response.writableEnded) hangUp.abort();
  });
  const headers = Object.entries(request.headers)
    .filter(([name]) => PROTOCOL_HEADER.test(name))
    .map(([name, value]): [string, string] => [name, String(value)]);
  return new Request("http://localhost/mcp", { method: "POST", headers, signal: hangUp.signal });
}

async function sendWebResponse(reply: Response, response: ServerResponse): Promise<void> {
  response.statusCode = reply.status;
  for (const [name, value] of reply.headers) {
    if (name !== "connection") response.setHeader(name, value);
  }
  if (!reply.body) return void response.end();
  if (reply.headers.get("content-type") !== "text/event-stream") {
    return void response.end(Buffer.from(await reply.arrayBuffer()));
  }
  response.flushHeaders();
  // It fails only when the client has gone, and the abort signal has reported that.
  await pipeline(Readable.fromWeb(reply.body), response).catch(() => {});
}
