import type { ToolError } from "../../contract/errors.js";
import { type LogFields, type LogLevel, toLoggable } from "../base/logger.js";
import { shrink } from "../shape/shrink.js";
import type { Call } from "./call.js";
import { maskMessage, toToolError } from "./failure.js";

const MAX_LOGGED_CHARACTERS = 8000;
const MAX_NAME_LENGTH = 128;

function forLog(call: Call, value: unknown): unknown {
  return shrink(call.masker("log").mask(value), MAX_LOGGED_CHARACTERS).value;
}

function write(call: Call, level: LogLevel, fields: () => LogFields): void {
  const { logWriter } = call.services;
  if (!logWriter.accepts(level)) return;
  logWriter.write(level, {
    capability: call.capability.slice(0, MAX_NAME_LENGTH),
    kind: call.kind,
    caller: call.caller.id,
    args: forLog(call, call.args),
    ...call.audit,
    ...fields(),
    durationMs: Math.round((performance.now() - call.startedAt) * 10) / 10,
    traceId: call.trace.traceId,
  });
}

/** Base64 cannot be masked. */
function withoutBinaries(result: unknown): unknown {
  const text = JSON.stringify(result, function (this: object, key, value: unknown) {
    const isBinary = (key === "data" || key === "blob") && "mimeType" in this;
    return isBinary ? "[binary]" : value;
  });
  return JSON.parse(text);
}

export function auditSuccess(call: Call, result: unknown): void {
  const isFallback = call.audit.fallback !== undefined;
  write(call, isFallback ? "warn" : "info", () => ({
    outcome: "ok",
    result: call.services.settings.logResults ? forLog(call, withoutBinaries(result)) : undefined,
  }));
}

/** Logs whatever a call threw, and gives it as the error that the caller may see. */
export function auditFailure(call: Call, thrown: unknown): ToolError {
  const error = toToolError(thrown);
  if (call.signal.aborted) {
    write(call, "warn", () => ({ outcome: "CANCELLED" }));
    return error;
  }
  const isInternal = error.code === "INTERNAL";
  // What the details hold under a masked name may recur in the message.
  call.observe(toLoggable(error.details));
  write(call, isInternal ? "error" : "warn", () => ({
    outcome: error.code,
    status: error.status ?? call.audit.status,
    error: shrink(maskMessage(call, "log", error, error.message), MAX_LOGGED_CHARACTERS).value,
    err: isInternal ? forLog(call, toLoggable(error.cause ?? error)) : undefined,
  }));
  return error;
}
