import type { CallToolResult } from "@modelcontextprotocol/server";
import type { ErrorCode, ToolError } from "../../contract/errors.js";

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

/** Unmasked: for a call's own errors, use `maskedFailure`. */
export function describeFailure(error: ToolError, traceId: string): Failure {
  const { code, message, retryable, status, hint, details } = error;
  return { ok: false, code, error: message, retryable, status, hint, details, traceId };
}

/**
 * No `structuredContent`, and prose before the JSON: some clients check the first against the
 * `outputSchema` even in an error, and one makes the first out of text that is pure JSON.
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
