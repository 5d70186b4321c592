import type { ErrorCode } from "../../base/errors.js";
import { logScope } from "../base/log-scope.js";
import { failureOfCall } from "./after-write.js";
import type { CallState } from "./call.js";
import type { Hooks } from "./definition.js";
import { maskedFailure } from "./failure.js";
import { type Outcome, toParts } from "../shape/outcome.js";

/** A fallback for one of these would answer a caller who has been told no. */
const REFUSALS: ReadonlySet<ErrorCode> = new Set([
  "INVALID_ARGUMENTS",
  "UNAUTHENTICATED",
  "FORBIDDEN",
  "CONFIRMATION_REQUIRED",
  "DECLINED",
]);

/** Does the work of a call, and offers its failure to the `onFailure` hook. */
export async function withFallback(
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
