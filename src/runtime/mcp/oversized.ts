import type { JSONRPCMessage } from "@modelcontextprotocol/server";
import { ToolError } from "../../base/errors.js";
import { valueAt } from "../../base/fields.js";
import type { Logger } from "../base/logger.js";
import { describeFailure } from "../core/failure.js";
import { readTrace } from "../core/trace.js";
import { failureResult } from "./failure.js";

/** Logs a message that was too long to read, and gives its answer if it was a request. */
export function refuseOversized(
  log: Logger,
  outline: unknown,
  maxBytes: number,
): JSONRPCMessage | undefined {
  const [id, method, capability] = ["id", "method", "params.name"].map((path) =>
    valueAt(outline, path),
  );
  const error = new ToolError("TOO_LARGE", `The message is over ${maxBytes / 2 ** 20} MB.`, {
    hint: "Nothing was done. Send less in one call.",
  });
  const { traceId } = readTrace(undefined, undefined);
  const fields = { capability, method, outcome: error.code, error: error.message };
  log.warn({ ...fields, traceId }, "Request refused");

  if (method === undefined || (typeof id !== "string" && typeof id !== "number")) return undefined;
  const failure = describeFailure(error, traceId);
  const message = `${error.code}: ${error.message}`;
  // Revisions before 2026-07-28 pass over `resultType`.
  return method === "tools/call"
    ? { jsonrpc: "2.0", id, result: { ...failureResult(failure), resultType: "complete" } }
    : { jsonrpc: "2.0", id, error: { code: -32_000, message, data: failure } };
}
