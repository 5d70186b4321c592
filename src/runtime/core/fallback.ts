import type { ErrorCode } from "../../contract/errors.js";

import { logScope } from "../base/log-scope.js";
import type { Call } from "./call.js";
import { maskedFailure, toToolError } from "./failure.js";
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
export async function withFallback<Result>(
  call: Call,
  work: () => Promise<Result>,
): Promise<Result | Outcome> {
  try {
    return await work();
  } catch (thrown) {
    const { onFailure } = call.services.hooks;
    const error = toToolError(thrown);
    if (!onFailure || call.signal.aborted || REFUSALS.has(error.code)) throw error;

    const { kind, capability, args, caller, signal } = call;
    const log = call.logger();

    let value: unknown;
    try {
      value = await logScope.run(log, onFailure, error, {
        kind,
        capability,
        args,
        caller,
        log,
        signal,
      });
    } catch (err) {
      log.error({ err }, "The onFailure hook failed");
    }
    if (value === undefined) throw error;

    if (error.code === "INTERNAL")
      log.error({ err: error.cause ?? error }, "A fallback hid this error");
    call.audit.fallback = error.code;
    call.audit.status = error.status;
    const { code, error: message } = maskedFailure(call, error);
    return { parts: toParts(value), fallback: { code, error: message } };
  }
}
