import {
  type ElicitRequestFormParams,
  type ServerContext,
  createRequestStateCodec,
  inputRequired,
  inputResponse,
} from "@modelcontextprotocol/server";
import { canonicalJson } from "../../wire/schema/values.js";
import { fingerprintOf, sha256 } from "../base/cryptography.js";
import type { Store } from "../base/store.js";
import type { Answer, Question, Resumed } from "../core/call.js";
import { ANSWER_WITHIN_MS, cannotAsk } from "../core/confirm.js";
import { RequestError } from "../core/failure.js";

const KEY = "confirm";
/** Replicas' clocks differ, and a used state must be remembered until it has expired on them all. */
const REMEMBER_MS = ANSWER_WITHIN_MS + 60_000;

type Asked = Pick<Question, "capability" | "args">;

interface State {
  nonce: string;
  /** A digest of the server, the caller, the tool and its arguments. */
  subject: string;
  memo?: string;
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
  askByRoundTrip(question: Question, callerId: string): Promise<Answer>;
  /** Reads the state and the answer of a repeated call. An answer is given out only once. */
  resume(call: Asked, context: ServerContext, callerId: string): Promise<Resumed | undefined>;
}

export async function createConfirmation(options: ConfirmationOptions): Promise<Confirmation> {
  const { serverName, secret, store } = options;
  const codec = createRequestStateCodec<State>({
    key: secret === undefined ? crypto.getRandomValues(new Uint8Array(32)) : await sha256(secret),
    ttlSeconds: ANSWER_WITHIN_MS / 1000,
  });

  const subjectOf = ({ capability, args }: Asked, callerId: string): Promise<string> =>
    fingerprintOf(canonicalJson([serverName, callerId, capability, args]));

  return {
    async askNow({ capability, message }, { mcpReq }) {
      const request = { method: "elicitation/create", params: form(message.en) } as const;
      const options = { timeout: ANSWER_WITHIN_MS, signal: mcpReq.signal };
      return mcpReq.send(request, options).then(toAnswer, (error: unknown) => {
        throw cannotAsk(capability, "brought no answer from", error);
      });
    },

    async askByRoundTrip(question, callerId) {
      const subject = await subjectOf(question, callerId);
      const memo = await question.memo?.();
      const pending = inputRequired({
        inputRequests: { [KEY]: inputRequired.elicit(form(question.message.en)) },
        requestState: await codec.mint({ nonce: crypto.randomUUID(), subject, memo }),
      });
      return { pending };
    },

    async resume(call, context, callerId) {
      const signed = context.mcpReq.requestState();
      if (typeof signed !== "string") return undefined;
      const { nonce, subject, memo } = await codec
        .verify(signed, context)
        .catch(() => refuse("is invalid or has expired"));
      if (subject !== (await subjectOf(call, callerId))) refuse("belongs to another call");
      const response = inputResponse(context.mcpReq.inputResponses, KEY);
      if (response.kind !== "elicit") return { memo };
      // The state is used up even when the user declines, so that it cannot be replayed.
      const isFirst = await store().claimOnce(`confirmation:${nonce}`, REMEMBER_MS);
      if (!isFirst) refuse("has been used, so the action may already be done");
      return { answer: toAnswer(response), memo };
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

function toAnswer(response: {
  action: string;
  content?: Record<string, unknown>;
}): "accepted" | "declined" {
  return response.action === "accept" && response.content?.[KEY] === true ? "accepted" : "declined";
}

function refuse(reason: string): never {
  throw new RequestError(
    "CONFIRMATION_REQUIRED",
    `The requestState ${reason}. Call the tool again without it, and the user will be asked anew.`,
  );
}
