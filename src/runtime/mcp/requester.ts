import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Identity } from "../base/caller.js";
import type { Requester } from "../core/call.js";
import { readTrace } from "../core/trace.js";
import type { Confirmation } from "./confirmation.js";

/** From this revision on, a server returns its question and the client repeats the request. */
const FIRST_ROUND_TRIP_REVISION = "2026-07-28";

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

  const isRoundTrip = (server.getNegotiatedProtocolVersion() ?? "") >= FIRST_ROUND_TRIP_REVISION;
  const envelope = mcpReq.envelope as Record<string, ClientCapabilities> | undefined;
  const client = isRoundTrip
    ? envelope?.[CLIENT_CAPABILITIES_META_KEY]
    : server.getClientCapabilities();
  // An empty `elicitation` means that the client can show forms.
  if (client?.elicitation && (client.elicitation.form || !client.elicitation.url)) {
    requester.ask = async (question) =>
      isRoundTrip
        ? (await confirmation()).askByRoundTrip(question, identity.caller.id)
        : (await confirmation()).askNow(question, context);
  }
  if (isRoundTrip) {
    requester.resume = async (call) =>
      (await confirmation()).resume(call, context, identity.caller.id);
  }
  return requester;
}
