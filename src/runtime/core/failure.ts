import { type ErrorCode, SettingsError, ToolError, reworded } from "../../base/errors.js";
import { nearest } from "../../base/nearest.js";
import { toLoggable } from "../base/logger.js";
import { shrink } from "../shape/shrink.js";
import type { CallState } from "./call.js";

export interface Failure {
  ok: false;
  code: ErrorCode;
  error: string;
  retryable: boolean;
  status?: number;
  hint?: string;
  details?: Record<string, unknown>;
  traceId: string;
}

const MAX_MESSAGE_CHARACTERS = 4000;
const MAX_DETAILS_CHARACTERS = 10_000;

/** Arguments that failed validation. Its text names fields, so it is not masked by name. */
export class ArgumentsError extends ToolError {}

/** A fault of the request itself, which the protocol answers with -32602 rather than a result. */
export class RequestError extends ToolError {}

const CALLERS_FAULTS = new Set<ErrorCode>(["INVALID_ARGUMENTS", "NOT_FOUND", "FORBIDDEN"]);

/** Whether it is answered with -32602, where it is not a tool's result. */
export function isCallersFault(error: ToolError): boolean {
  return error instanceof RequestError || CALLERS_FAULTS.has(error.code);
}

export function toToolError(thrown: unknown): ToolError {
  if (thrown instanceof ToolError) return thrown;
  if (thrown instanceof SettingsError) {
    const hint = "The server's operator must correct this setting.";
    return new ToolError("INTERNAL", thrown.message, { hint, cause: thrown });
  }
  return new ToolError("INTERNAL", "The server failed while handling this call.", {
    hint: "Its log has the cause, under this traceId.",
    cause: thrown,
  });
}

export function maskMessage<Value>(
  call: CallState,
  reader: "log" | "message",
  error: ToolError,
  value: Value,
): Value {
  const masker = call.masking.masker(reader);
  return error instanceof ArgumentsError ? masker.maskValues(value) : masker.mask(value);
}

/** This does not mask. For a call's own errors, use `maskedFailure`. */
export function describeFailure(error: ToolError, traceId: string): Failure {
  const { code, message, retryable, status, hint, details } = error;
  return { ok: false, code, error: message, retryable, status, hint, details, traceId };
}

/** The error as the model may see it. */
export function maskedFailure(call: CallState, error: ToolError): Failure {
  const given = error.details && (toLoggable(error.details) as Record<string, unknown>);
  const details = maskMessage(call, "message", error, given);
  const message = maskMessage(call, "message", error, error.message);
  // Hints name variables such as API_AUTH_TOKEN, which are not secrets themselves.
  const hint = call.masking
    .masker("result")
    .mask(call.masking.masker("message").maskValues(error.hint));
  return {
    ...describeFailure(error, call.trace.traceId),
    error: shrink(message, MAX_MESSAGE_CHARACTERS).value,
    hint: shrink(hint, MAX_MESSAGE_CHARACTERS).value,
    details: shrink(details, MAX_DETAILS_CHARACTERS).value,
  };
}

export function unknownName(kind: CallState["kind"], name: string, known: string[]): string {
  const shown = name.slice(0, 100);
  const suggestion = nearest(shown, known);
  return `Unknown ${kind} "${shown}".${suggestion ? ` Did you mean ${suggestion}?` : ""}`;
}

/** Errors that already tell of the write. A call's failure may pass through here twice. */
const told = new WeakSet<ToolError>();

/** What a call failed with. After a write, it never says that nothing was done or invites a repeat. */
export function failureOfCall({ writes, unconfirmed }: CallState, thrown: unknown): ToolError {
  const error = toToolError(thrown);
  if (writes.size === 0 || told.has(error)) return error;
  const routes = [...writes].join(", ");
  const said = [...writes].some((route) => unconfirmed.has(route))
    ? `The outcome is unknown: the API had already answered ${routes}, with a code that may or may not mean success.`
    : `The write was made: ${routes} had already succeeded.`;
  const made = `${said} Check what was done before calling again.`;
  const { hint } = error;
  const isStillTrue = hint !== undefined && !error.retryable && !hint.startsWith("Nothing was");
  // The caller's own arguments passed before any write, so these are a handler's.
  const failure =
    error instanceof ArgumentsError
      ? new ToolError("INTERNAL", "The handler made an invalid request.", {
          hint: made,
          cause: error,
        })
      : reworded(error, { retryable: false, hint: isStillTrue ? `${made} ${hint}` : made });
  told.add(failure);
  return failure;
}
