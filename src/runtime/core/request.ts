import { ToolError } from "../../contract/errors.js";
import type { Operation } from "../../contract/operation.js";
import type { Reply } from "../upstream/types.js";
import type { Call } from "./call.js";
import { type Outcome, readableOf, replyOutcome } from "../shape/outcome.js";

/** The one way to the upstream. `args` have been checked. */
export async function request(
  call: Call,
  operation: Operation,
  args: Record<string, unknown>,
  signal: AbortSignal,
): Promise<Reply> {
  const upstream = await call.services.upstream();
  signal.throwIfAborted();
  const { traceparent, tracestate } = call.trace;
  const { capability, incoming } = call;
  try {
    const reply = await upstream.call(operation, args, {
      capability,
      identity: incoming.identity,
      signal,
      traceparent,
      tracestate,
    });
    call.audit.status = reply.status;
    return reply;
  } catch (error) {
    // The error's message may quote a value that only the whole reply shows to be masked.
    if (error instanceof ToolError) call.observe(error.reply);
    throw error;
  }
}

export async function runOperation(
  call: Call,
  operation: Operation,
  args: Record<string, unknown>,
): Promise<Outcome> {
  const reply = await request(call, operation, args, call.signal);
  // Before `select`, which may drop the field that tells what else to mask.
  if (call.services.masking.redacts) call.observe(readableOf(reply));
  return replyOutcome(reply, operation.select);
}
