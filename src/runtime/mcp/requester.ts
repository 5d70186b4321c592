import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Identity } from "../base/caller.js";
import type { Requester } from "../core/call.js";
import { ANSWER_WITHIN_MS } from "../core/confirm.js";
import { readTrace } from "../core/trace.js";
import type { Confirmation } from "./confirmation.js";

/** From this revision on, a server returns its question and the client repeats the request. */
const FIRST_ROUND_TRIP_REVISION = "2026-07-28";

function isRoundTrip(server: Server): boolean {
  return (server.getNegotiatedProtocolVersion() ?? "") >= FIRST_ROUND_TRIP_REVISION;
}

/** How this client's user is shown a form. Undefined when they cannot be. */
export function formsOf(
  server: Server,
  { mcpReq }: ServerContext,
): "round-trip" | "within-call" | undefined {
  const envelope = mcpReq.envelope as Record<string, ClientCapabilities> | undefined;
  const client = isRoundTrip(server)
    ? envelope?.[CLIENT_CAPABILITIES_META_KEY]
    : server.getClientCapabilities();
  // An empty `elicitation` means that the client can show forms.
  if (!client?.elicitation || (client.elicitation.url && !client.elicitation.form))
    return undefined;
  return isRoundTrip(server) ? "round-trip" : "within-call";
}

/** All that a call needs of the SDK's request. */
export function requesterOf(
  server: Server,
  context: ServerContext,
  identity: Identity,
  confirmation: () => Promise<Confirmation>,
): Requester {
  const { mcpReq } = context;
  const requester: Requester = {
    identity,
    signal: mcpReq.signal,
    trace: readTrace(mcpReq._meta, identity.header),
  };

  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken !== undefined) {
    requester.progress = (progress, total, message) =>
      mcpReq.notify({
        method: "notifications/progress",
        params: { progressToken, progress, total, message },
      });
  }

  const forms = formsOf(server, context);
  if (forms === "round-trip") {
    requester.ask = async (question) =>
      (await confirmation()).askByRoundTrip(question, identity.caller.id);
  } else if (forms) {
    requester.ask = async (question) => (await confirmation()).askNow(question, context);
    requester.fill = ({ message, schema }) =>
      mcpReq.send(
        { method: "elicitation/create", params: { message, requestedSchema: schema as never } },
        { timeout: ANSWER_WITHIN_MS, signal: mcpReq.signal },
      );
  }
  if (isRoundTrip(server)) {
    requester.resume = async (call) =>
      (await confirmation()).resume(call, context, identity.caller.id);
  }
  return requester;
}
