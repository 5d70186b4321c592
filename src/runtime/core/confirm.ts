import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type ElicitRequestFormParams,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
} from "@modelcontextprotocol/server";
import type { ToolListing } from "../../contract/catalog.js";
import { ToolError } from "../../contract/errors.js";
import { shrink } from "../shape/shrink.js";
import type { Call } from "./call.js";
import {
  CONFIRMATION_TTL_MS,
  issueState,
  spendState,
  verifyState,
} from "../mcp/confirmation-state.js";

/** From this revision on, a server returns its question and the client repeats the request. */
const FIRST_ROUND_TRIP_REVISION = "2026-07-28";
const KEY = "confirm";
const MAX_SHOWN_CHARACTERS = 3000;

interface Answer {
  action: string;
  content?: Record<string, unknown>;
}

/** Resolves to nothing once the user has agreed, or to the question that must go back first. */
export async function confirm(
  call: Call,
  listing: ToolListing,
): Promise<InputRequiredResult | undefined> {
  if (call.services.settings.confirm === "host") {
    call.audit.confirmedBy = "host";
    return undefined;
  }
  const { server, context } = call.incoming;
  const isRoundTrip = (server.getNegotiatedProtocolVersion() ?? "") >= FIRST_ROUND_TRIP_REVISION;
  const envelope = context.mcpReq.envelope as Record<string, ClientCapabilities> | undefined;
  const client = isRoundTrip
    ? envelope?.[CLIENT_CAPABILITIES_META_KEY]
    : server.getClientCapabilities();
  // An empty `elicitation` means forms.
  const { elicitation } = client ?? {};
  if (!elicitation || (elicitation.url && !elicitation.form)) throw cannotAsk(call, "cannot ask");

  const answer = isRoundTrip ? await returnedAnswer(call) : await ask(call, listing);
  if (!answer) {
    call.logger().info({ caller: call.caller.id, args: call.args }, "Asked for confirmation");
    return inputRequired({
      inputRequests: { [KEY]: inputRequired.elicit(question(call, listing)) },
      requestState: await issueState(call),
    });
  }
  if (answer.action !== "accept" || answer.content?.[KEY] !== true) {
    throw new ToolError(
      "DECLINED",
      `The user did not confirm ${call.capability}. Nothing was done.`,
      {
        hint: "Do not call it again unless the user asks.",
      },
    );
  }
  call.audit.confirmedBy = "user";
  return undefined;
}

/** An answer counts only beside valid state. A refusal spends the state too. */
async function returnedAnswer(call: Call): Promise<Answer | undefined> {
  const { mcpReq } = call.incoming.context;
  const signed = mcpReq.requestState();
  if (typeof signed !== "string") return undefined;
  const state = await verifyState(call, signed);
  const answer = inputResponse(mcpReq.inputResponses, KEY);
  if (answer.kind !== "elicit") return undefined;
  await spendState(call, state);
  return answer;
}

/** Older clients are asked within the call, so there is no state to protect. */
async function ask(call: Call, listing: ToolListing): Promise<Answer> {
  try {
    return await call.incoming.context.mcpReq.send(
      { method: "elicitation/create", params: question(call, listing) },
      { timeout: CONFIRMATION_TTL_MS, signal: call.signal },
    );
  } catch (error) {
    throw cannotAsk(call, "brought no answer from", error);
  }
}

function cannotAsk(call: Call, problem: string, cause?: unknown): ToolError {
  return new ToolError(
    "CONFIRMATION_REQUIRED",
    `${call.capability} needs confirmation, and this client ${problem} the user. Nothing was done. To rely on the host's own approval, the operator can set MCP_CONFIRM=host.`,
    {
      hint: "Tell the user. No argument confirms for them, and only the operator can change MCP_CONFIRM.",
      cause,
    },
  );
}

function question(call: Call, { definition, route }: ToolListing): ElicitRequestFormParams {
  // As JSON, an argument cannot pass itself off as a line of the question.
  const args = shrink(call.masker("message").mask(call.args), MAX_SHOWN_CHARACTERS);
  const action = definition.title ?? definition.description.split("\n", 1)[0];
  const lines = [
    `Allow ${call.services.catalog.name} to run ${definition.name}?`,
    route ? `${action} (${route})` : action,
    definition.annotations.destructiveHint && "This may not be reversible.",
    `Arguments: ${JSON.stringify(args.value, null, 2)}`,
    args.cuts.length > 0 && "The arguments are too long to show in full.",
  ];
  return {
    message: lines.filter(Boolean).join("\n"),
    // Required, because one host accepts a form without fields unseen.
    requestedSchema: {
      type: "object",
      properties: { [KEY]: { type: "boolean", title: "Yes, go ahead" } },
      required: [KEY],
    },
  };
}
