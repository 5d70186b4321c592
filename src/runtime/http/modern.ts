import { createMcpHandler, type McpHttpHandler } from "@modelcontextprotocol/server";
import type { App } from "../mcp/app.js";
import { type Exchange, identityOf, requestsIn, toAuthInfo } from "./exchange.js";

export interface ModernHandler {
  serve(exchange: Exchange): Promise<Response>;
  endSubscriptions(): void;
  close(): Promise<void>;
}

/** Serves the 2026-07-28 protocol, in which every request stands alone. */
export function createModernHandler(app: App): ModernHandler {
  const createHandler = (): McpHttpHandler =>
    createMcpHandler(() => app.createServer(identityOf), {
      legacy: "reject",
      onerror: (error) => app.log.debug({ reason: error.message }, "Protocol error"),
    });
  // Subscriptions have their own handler, so that they can be closed while calls are draining.
  const calls = createHandler();
  let subscriptions = createHandler();

  return {
    async serve({ request, identity, body, end }) {
      const handler =
        requestsIn(body)[0]?.method === "subscriptions/listen" ? subscriptions : calls;
      const authInfo = toAuthInfo(identity);
      const response = await handler.fetch(request, { authInfo, parsedBody: body });
      if (response.headers.get("content-type") !== "text/event-stream" || !response.body) {
        end();
        return response;
      }
      // The SDK asks to keep the connection alive, which is for the socket's owner to decide.
      response.headers.delete("connection");
      const { status, headers } = response;
      const { readable, writable } = new TransformStream();
      // The pipe fails only when the client has gone, which the SDK sees for itself.
      response.body.pipeTo(writable, { signal: request.signal }).then(end, end);
      return new Response(readable, { status, headers });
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
