import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { SettingsError, ToolError } from "../../contract/errors.js";
import { toLoggable } from "../base/logger.js";
import { type Failure, describeFailure } from "../mcp/failure.js";
import { shrink } from "../shape/shrink.js";
import type { Call } from "./call.js";

const MAX_MESSAGE_CHARACTERS = 4000;
const MAX_DETAILS_CHARACTERS = 10_000;

/** Arguments that failed validation. Its text names fields, so it is not masked by name. */
export class ArgumentsError extends ToolError {}

/** A fault of the request itself, which the protocol answers with -32602 rather than a result. */
export class RequestError extends ToolError {}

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
  call: Call,
  reader: "log" | "message",
  error: ToolError,
  value: Value,
): Value {
  const masker = call.masker(reader);
  return error instanceof ArgumentsError ? masker.maskValues(value) : masker.mask(value);
}

/** The error as the model may see it. */
export function maskedFailure(call: Call, error: ToolError): Failure {
  const given = error.details && (toLoggable(error.details) as Record<string, unknown>);
  const details = maskMessage(call, "message", error, given);
  const message = maskMessage(call, "message", error, error.message);
  // Hints name variables such as API_AUTH_TOKEN, which are not secrets themselves.
  const hint = call.masker("result").mask(call.masker("message").maskValues(error.hint));
  return {
    ...describeFailure(error, call.trace.traceId),
    error: shrink(message, MAX_MESSAGE_CHARACTERS).value,
    hint: shrink(hint, MAX_MESSAGE_CHARACTERS).value,
    details: shrink(details, MAX_DETAILS_CHARACTERS).value,
  };
}

const CALLERS_FAULTS = new Set(["INVALID_ARGUMENTS", "NOT_FOUND", "FORBIDDEN"]);

/** For resources and prompts, which have no result that can say "failed". */
export function protocolError(call: Call, error: ToolError): ProtocolError {
  const failure = maskedFailure(call, error);
  const isCallers = error instanceof RequestError || CALLERS_FAULTS.has(error.code);
  const code = isCallers ? ProtocolErrorCode.InvalidParams : ProtocolErrorCode.InternalError;
  const message = error instanceof RequestError ? failure.error : `${error.code}: ${failure.error}`;
  return new ProtocolError(code, message, failure);
}
