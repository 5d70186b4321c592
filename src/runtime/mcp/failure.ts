import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
} from "@modelcontextprotocol/server";
import { StepUpError } from "../base/caller.js";
import { type Failure, isCallersFault, RequestError } from "../core/failure.js";
import type { Invoked } from "../core/invoke.js";

type Failed = Extract<Invoked<unknown>, { status: "failed" }>;

/**
 * A tool's failure has no `structuredContent`, because some clients check that against the
 * `outputSchema` even in an error. Prose comes first, because one client makes structured content
 * out of any text that is pure JSON.
 */
export function failureResult(failure: Failure): CallToolResult {
  const json = JSON.stringify(failure);
  const headline = failure.error.replace(/[\r\n]+\s*/g, " ");
  return {
    isError: true,
    content: [{ type: "text", text: `${failure.code}: ${headline}\n${json}` }],
    _meta: { "mcpkiln/error": JSON.parse(json) as Failure },
  };
}

export function protocolError({ error, failure }: Failed): ProtocolError {
  const code = isCallersFault(error)
    ? ProtocolErrorCode.InvalidParams
    : ProtocolErrorCode.InternalError;
  const message = error instanceof RequestError ? failure.error : `${error.code}: ${failure.error}`;
  return new ProtocolError(code, message, failure);
}

/** The client then repeats the whole request by itself. After a write, the error is no longer of this class. */
export function offerStepUp({ error, call }: Failed): void {
  if (error instanceof StepUpError) call.identity.stepUp?.(error.needs);
}

/** For resources and prompts, which are not confirmed and have no result that can say "failed". */
export function valueOrThrow<Value>(
  invoked: Invoked<Value>,
  toError: (failed: Failed) => Error,
): Value {
  if (invoked.status === "ok") return invoked.value;
  if (invoked.status === "failed") offerStepUp(invoked);
  throw invoked.status === "failed" ? toError(invoked) : new Error("Only a tool is confirmed.");
}
