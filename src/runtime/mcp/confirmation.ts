import {
  type ElicitRequestFormParams,
  type ServerContext,
  createRequestStateCodec,
  inputRequired,
  inputResponse,
} from "@modelcontextprotocol/server";
import type { Store } from "../base/store.js";
import type { Answer, Question } from "../core/call.js";
import { cannotAsk } from "../core/confirm.js";
import { RequestError } from "../core/failure.js";

const KEY = "confirm";
const TTL_MS = 10 * 60_000;
/** Replicas' clocks differ, and a used state must be remembered until it has expired on them all. */
const REMEMBER_MS = TTL_MS + 60_000;

interface State {
  nonce: string;
  /** A digest of the server, the caller, the tool and its arguments. */
  subject: string;
}

export interface ConfirmationOptions {
  serverName: string;
  /** Signs the state. Without it, a random key lasts for this process. */
  secret: string | undefined;
  store: () => Store;
}

export interface Confirmation {
  /** Clients of the 2025 revisions are asked within the call, so there is no state to protect. */
  askNow(question: Question, context: ServerContext): Promise<Answer>;
  /** Later clients are sent the question with a signed state, and repeat the call with both. */
  askByRoundTrip(question: Question, context: ServerContext, callerId: string): Promise<Answer>;
}

export async function createConfirmation(options: ConfirmationOptions): Promise<Confirmation> {
  const { serverName, secret, store } = options;
  const codec = createRequestStateCodec<State>({
    key: secret === undefined ? crypto.getRandomValues(new Uint8Array(32)) : await sha256(secret),
    ttlSeconds: TTL_MS / 1000,
  });

  return {
    async askNow({ capability, message }, { mcpReq }) {
      const request = { method: "elicitation/create", params: form(message) } as const;
      const options = { timeout: TTL_MS, signal: mcpReq.signal };
      return mcpReq.send(request, options).then(toAnswer, (error: unknown) => {
        throw cannotAsk(capability, "brought no answer from", error);
      });
    },

    async askByRoundTrip({ capability, args, message }, context, callerId) {
      const call = JSON.stringify([serverName, callerId, capability, args], sortKeys);
      const subject = Buffer.from(await sha256(call)).toString("base64url");
      const signed = context.mcpReq.requestState();
      if (typeof signed === "string") {
        const state = await codec
          .verify(signed, context)
          .catch(() => refuse("is invalid or has expired"));
        if (state.subject !== subject) refuse("belongs to another call");
        const response = inputResponse(context.mcpReq.inputResponses, KEY);
        if (response.kind === "elicit") {
          // The state is used up even when the user declines, so that it cannot be replayed.
          const isFirst = await store().claimOnce(`confirmation:${state.nonce}`, REMEMBER_MS);
          if (!isFirst) refuse("has been used, so the action may already be done");
          return toAnswer(response);
        }
      }
      const pending = inputRequired({
        inputRequests: { [KEY]: inputRequired.elicit(form(message)) },
        requestState: await codec.mint({ nonce: crypto.randomUUID(), subject }),
      });
      return { pending };
    },
  };
}

function form(message: string): ElicitRequestFormParams {
  return {
    message,
    // The field is required, because one host accepts a form without fields unseen.
    requestedSchema: {
      type: "object",
      properties: { [KEY]: { type: "boolean", title: "Yes, go ahead" } },
      required: [KEY],
    },
  };
}

function toAnswer(response: { action: string; content?: Record<string, unknown> }): Answer {
  return response.action === "accept" && response.content?.[KEY] === true ? "accepted" : "declined";
}

function refuse(reason: string): never {
  throw new RequestError(
    "CONFIRMATION_REQUIRED",
    `The requestState ${reason}. Call the tool again without it, and the user will be asked anew.`,
  );
}

async function sha256(text: string): Promise<Uint8Array> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)));
}

/** A client may write the same arguments in another order when it repeats the request. */
function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
