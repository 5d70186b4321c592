import {
  isInitializeRequest,
  type JSONRPCMessage,
  ProtocolErrorCode,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import type { App } from "../mcp/app.js";
import { type Exchange, headerOf, identityOf } from "./exchange.js";
import { Refusal } from "./refusal.js";
import { SessionTransport } from "./session-transport.js";
import { type SessionLimits, Sessions } from "./sessions.js";

export const SESSION_HEADER = "mcp-session-id";

const MAX_BATCH = 100;

export interface LegacyHandler {
  serve(exchange: Exchange): Promise<Response>;
  endSession(caller: string, id: string): void;
  failPendingRequests(): void;
  close(): void;
}

/** Serves the protocols up to 2025-11-25. The SDK has classified the body, so it is well formed. */
export function createLegacyHandler(app: App, limits: SessionLimits): LegacyHandler {
  const sessions = new Sessions(limits);
  const sessionless = new Set<SessionTransport>();

  async function serve(exchange: Exchange): Promise<Response> {
    const { request, identity, body } = exchange;
    const messages = (Array.isArray(body) ? body : [body]) as JSONRPCMessage[];
    if (messages.length > MAX_BATCH) {
      throw invalid(`A batch may hold ${MAX_BATCH} messages at most.`);
    }

    if (messages.some((message) => "method" in message && message.method === "initialize")) {
      if (messages.length > 1) throw invalid("initialize must be sent alone.");
      if (!isInitializeRequest(messages[0])) {
        throw invalid("initialize needs protocolVersion, capabilities and clientInfo.");
      }
      const { id, transport } = sessions.open(identity.caller.id);
      await app.createServer(identityOf).connect(transport);
      const response = await transport.receive(messages, exchange);
      response.headers.set(SESSION_HEADER, id);
      return response;
    }

    const version = headerOf(request, "mcp-protocol-version");
    if (version !== undefined && !SUPPORTED_PROTOCOL_VERSIONS.includes(version)) {
      const supported = SUPPORTED_PROTOCOL_VERSIONS.join(", ");
      throw invalid(`MCP-Protocol-Version must be one of ${supported}.`);
    }

    const id = headerOf(request, SESSION_HEADER);
    if (id !== undefined) return sessions.use(identity.caller.id, id).receive(messages, exchange);

    // Without a session, as from curl, everything works except confirmation.
    const transport = new SessionTransport();
    await app.createServer(identityOf).connect(transport);
    function end(): void {
      sessionless.delete(transport);
      // The transport is still in the middle of sending.
      queueMicrotask(() => void transport.close());
      exchange.end();
    }
    const response = transport.receive(messages, { ...exchange, end });
    if (transport.isBusy) sessionless.add(transport);
    return response;
  }

  return {
    serve,
    endSession: (caller, id) => sessions.end(caller, id),
    failPendingRequests: () => sessions.failPendingRequests(),
    close() {
      sessions.close();
      for (const transport of sessionless) void transport.close();
    },
  };
}

function invalid(message: string): Refusal {
  return new Refusal(400, "INVALID_ARGUMENTS", message, {
    rpcCode: ProtocolErrorCode.InvalidRequest,
  });
}
