import { ToolError } from "../../base/errors.js";
import type { Call } from "./call.js";
import { ArgumentsError, toToolError } from "./failure.js";

class FailureAfterWrite extends ToolError {}

/** What a call failed with. After a write, it never says that nothing was done or invites a repeat. */
export function failureOfCall({ writes }: Call, thrown: unknown): ToolError {
  const error = toToolError(thrown);
  if (writes.size === 0 || error instanceof FailureAfterWrite) return error;
  const made = `The write was made: ${[...writes].join(", ")} had already succeeded. Check what was done before calling again.`;
  // The caller's own arguments passed before any write, so these are a handler's.
  if (error instanceof ArgumentsError) {
    return new FailureAfterWrite("INTERNAL", "The handler made an invalid request.", {
      hint: made,
      cause: error,
    });
  }
  const { code, message, status, details, reply, hint } = error;
  const isStillTrue = hint !== undefined && !error.retryable && !hint.startsWith("Nothing was");
  return new FailureAfterWrite(code, message, {
    retryable: false,
    status,
    details,
    reply,
    hint: isStillTrue ? `${made} ${hint}` : made,
    cause: error.cause ?? error,
  });
}
