import { ToolError, type ErrorCode } from "../../base/errors.js";
import { isFields } from "../../base/fields.js";
import type { Handled } from "../../contract/catalog.js";
import type { Operation } from "../../contract/operation.js";
import { routeOf } from "../../wire/apis.js";
import { type Outcome, toParts } from "../shape/outcome.js";
import { asTextIfLegible } from "../upstream/reply/file-type.js";
import type { Reply } from "../upstream/types.js";
import type { Sending, Upstream } from "../upstream/sending.js";
import { logScope } from "../base/log-scope.js";
import type { Arguments, CallState, ApiRequest, Review, Send, Wanted } from "./call.js";
import { Pending } from "./confirm.js";
import type { Hooks } from "./definition.js";
import type { Feature } from "./feature.js";
import { type HandlerHost, type Handling, runHandler } from "./run-handler.js";
import { failureOfCall, maskedFailure } from "./failure.js";

/** The kinds of work that a capability is made of. Arguments have been validated. */
export interface Runner {
  /** The one way to an API. */
  send: Send;
  review(request: ApiRequest): Promise<Review[]>;
  operation(
    call: CallState,
    operation: Operation,
    args: Arguments,
    wanted?: Wanted,
  ): Promise<Outcome>;
  /** `readOnly` says whether a timeout leaves the outcome in doubt. */
  handler(
    call: CallState,
    handled: Handled,
    input: Arguments,
    readOnly: boolean,
  ): Promise<Handling>;
  /** Does the work, and offers its failure to the `onFailure` hook. */
  withFallback(call: CallState, work: () => Promise<Outcome>): Promise<Outcome>;
}

export interface RunnerOptions extends Omit<HandlerHost, "send"> {
  upstream: Upstream;
  features: readonly Feature[];
  onFailure: Hooks["onFailure"];
}

export function createRunner({ upstream, features, onFailure, ...host }: RunnerOptions): Runner {
  const sendFrom = (index: number, request: ApiRequest): Promise<Reply> => {
    const feature = features[index];
    if (!feature) return sendOne(upstream, request);
    const next: Send = (it) => sendFrom(index + 1, it);
    return feature.send ? feature.send(request, next) : next(request);
  };
  const send: Send = async (request) => sendFrom(0, request);

  return {
    send,
    async review(request) {
      const reviews: Review[] = [];
      for (const feature of features) {
        const review = feature.review && (await feature.review(request));
        if (review) reviews.push(review);
      }
      return reviews;
    },
    async operation(call, operation, args, wanted = {}) {
      const reply = await send({ call, operation, args, signal: call.signal, wanted });
      return replyOutcome(call, reply, operation.select);
    },
    handler: async (call, handled, input, readOnly) => {
      // A handler may log a text of any format.
      await call.masking.readFormats();
      return runHandler({ ...host, send }, call, handled, input, readOnly);
    },
    withFallback: (call, work) => (onFailure ? withFallback(onFailure, call, work) : work()),
  };
}

async function sendOne(client: Upstream, request: ApiRequest): Promise<Reply> {
  const { call, operation, args, ...sending } = request;
  const { capability, identity } = call;
  const { traceparent, tracestate, tracer } = call.trace;
  const route = routeOf(operation);
  const note = request.isInternal ? undefined : call.note;
  request.signal.throwIfAborted();
  note?.({ route: [...call.routes.add(route)].join(", ") });
  let attempts = 0;
  try {
    const reply = await client.call(operation, args, {
      ...sending,
      ...(call.isRehearsal && { adjust: stopAtWrite(sending.adjust) }),
      onAttempt: () => note?.({ attempts: ++attempts }),
      capability,
      identity,
      traceparent,
      tracestate,
      tracer,
      hold: call.hold,
      onWrite: () => void call.writes.add(route),
      onUnconfirmed: () => void call.unconfirmed.add(route),
    });
    note?.({ status: reply.status });
    return reply;
  } catch (error) {
    // The error's message may quote a value that only the whole reply shows to be masked.
    if (error instanceof ToolError) call.masking.observe(error.reply);
    throw error;
  }
}

/** By then the request has been laid out, so every fault of its arguments has shown. */
function stopAtWrite(adjust: Sending["adjust"]): Sending["adjust"] {
  return (request, route) => {
    if (route.effect !== "read") throw new Pending(undefined);
    adjust?.(request, route);
  };
}

function replyOutcome(
  { masking, writes }: CallState,
  reply: Reply,
  select?: readonly string[],
): Outcome {
  const { status, headers, notes } = reply;
  if (reply.kind === "empty")
    return { parts: [{ kind: "json", value: { ok: true, status } }], headers, notes };
  // A bare null would look like a failure, and the model would make the change again.
  const value = reply.kind === "json" && writes.size > 0 ? reply.value : undefined;
  if (value === null || (reply.receipt && isFields(value) && !select)) {
    const said = { ok: true, status, ...reply.receipt, ...(value ?? { result: null }) };
    return { parts: [{ kind: "json", value: said }], headers, notes };
  }
  // Masking cannot find the fields of an unknown format, so where files are withheld it stays a file.
  const part = masking.refusesBinary ? reply : asTextIfLegible(reply);
  return { parts: [part], select: reply.isReport ? undefined : select, headers, notes };
}

/** A fallback for one of these would answer a caller who has been told no. */
const REFUSALS: ReadonlySet<ErrorCode> = new Set([
  "INVALID_ARGUMENTS",
  "UNAUTHENTICATED",
  "FORBIDDEN",
  "CONFIRMATION_REQUIRED",
  "DECLINED",
]);

/** Does the work of a call, and offers its failure to the `onFailure` hook. */
async function withFallback(
  onFailure: NonNullable<Hooks["onFailure"]>,
  call: CallState,
  work: () => Promise<Outcome>,
): Promise<Outcome> {
  try {
    return await work();
  } catch (thrown) {
    const error = failureOfCall(call, thrown);
    if (call.signal.aborted || REFUSALS.has(error.code)) throw error;

    const { kind, capability, signal, log } = call;
    // The hook gets a copy, so that the audit line shows what the caller sent.
    const args = structuredClone(call.args);
    const failed = { kind, capability, args, caller: call.identity.caller, log, signal };
    let value: unknown;
    try {
      value = await logScope.run(log, onFailure, error, failed);
    } catch (err) {
      log.error({ err }, "The onFailure hook failed");
    }
    if (value === undefined) throw error;

    if (error.code === "INTERNAL")
      log.error({ err: error.cause ?? error }, "A fallback hid this error");
    call.note({ fallback: error.code, status: error.status });
    const { code, error: message, hint } = maskedFailure(call, error);
    const fallback = { code, error: message, ...(call.writes.size > 0 && { hint }) };
    return { parts: toParts(value), fallback };
  }
}
