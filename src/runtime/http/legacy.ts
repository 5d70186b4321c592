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
import type { Sessions } from "./sessions.js";

export const SESSION_HEADER = "mcp-session-id";

const MAX_BATCH = 100;

/** Serves the protocols up to 2025-11-25. The SDK has classified the body, so it is well formed. */
export async function serveLegacy(app: App, sessions: Sessions, exchange: Exchange): Promise<void> {
  const { request, response, identity, body } = exchange;
  const messages = (Array.isArray(body) ? body : [body]) as JSONRPCMessage[];
  if (messages.length > MAX_BATCH) throw invalid(`A batch may hold ${MAX_BATCH} messages at most.`);

  if (messages.some((message) => "method" in message && message.method === "initialize")) {
    if (messages.length > 1) throw invalid("initialize must be sent alone.");
    if (!isInitializeRequest(messages[0])) {
      throw invalid("initialize needs protocolVersion, capabilities and clientInfo.");
    }
    const { id, transport } = sessions.open(identity.caller.id);
    await app.createServer(identityOf).connect(transport);
    response.setHeader(SESSION_HEADER, id);
    return transport.receive(messages, exchange);
  }

  const version = headerOf(request, "mcp-protocol-version");
  if (version !== undefined && !SUPPORTED_PROTOCOL_VERSIONS.includes(version)) {
    throw invalid(`MCP-Protocol-Version must be one of ${SUPPORTED_PROTOCOL_VERSIONS.join(", ")}.`);
  }

  const id = headerOf(request, SESSION_HEADER);
  if (id !== undefined) return sessions.use(identity.caller.id, id).receive(messages, exchange);

  // Without a session, as from curl, all works but confirmation.
  const transport = new SessionTransport();
  await app.createServer(identityOf).connect(transport);
  transport.receive(messages, exchange);
  response.once("close", () => void transport.close());
}

function invalid(message: string): Refusal {
  return new Refusal(400, "INVALID_ARGUMENTS", message, {
    rpcCode: ProtocolErrorCode.InvalidRequest,
  });
}
