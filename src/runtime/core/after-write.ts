import { reworded, ToolError } from "../../base/errors.js";
import type { CallState } from "./call.js";
import { ArgumentsError, toToolError } from "./failure.js";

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
