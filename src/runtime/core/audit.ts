import type { ToolError } from "../../base/errors.js";
import { type LogFields, type LogLevel, type LogWriter, toLoggable } from "../base/logger.js";
import { shrink } from "../shape/shrink.js";
import type { AuditFields, CallState } from "./call.js";
import { maskMessage } from "./failure.js";

const MAX_LOGGED_CHARACTERS = 8000;
const MAX_NAME_LENGTH = 128;

/** The one log line that closes a call. */
export class Audit {
  readonly #writer: LogWriter;
  readonly #fields: AuditFields;
  readonly #startedAt = performance.now();

  constructor(writer: LogWriter, fields: AuditFields) {
    this.#writer = writer;
    this.#fields = fields;
  }

  readonly note = (fields: AuditFields): void => {
    const attempts = Math.max(this.#fields.attempts ?? 0, fields.attempts ?? 0) || undefined;
    Object.assign(this.#fields, fields, { attempts });
  };

  /** `result` is logged too, unless it is undefined. */
  succeeded(call: CallState, result: unknown): void {
    this.#write(call, this.#fields.fallback === undefined ? "info" : "warn", () => ({
      outcome: call.unconfirmed.size > 0 ? "unknown" : "ok",
      result: result === undefined ? undefined : forLog(call, withoutBinaries(result)),
    }));
  }

  failed(call: CallState, error: ToolError): void {
    if (call.signal.aborted) return this.#write(call, "warn", () => ({ outcome: "CANCELLED" }));
    const isInternal = error.code === "INTERNAL";
    // What the details hold under a masked name may recur in the message.
    call.masking.observe(toLoggable(error.details));
    this.#write(call, isInternal ? "error" : "warn", () => ({
      outcome: error.code,
      status: error.status ?? this.#fields.status,
      error: shrink(maskMessage(call, "log", error, error.message), MAX_LOGGED_CHARACTERS).value,
      err: isInternal ? forLog(call, toLoggable(error.cause ?? error)) : undefined,
    }));
  }

  #write(call: CallState, level: LogLevel, fields: () => LogFields): void {
    if (!this.#writer.accepts(level)) return;
    this.#writer.write(level, {
      capability: call.capability.slice(0, MAX_NAME_LENGTH),
      kind: call.kind,
      caller: call.identity.caller.id,
      args: forLog(call, call.args),
      ...this.#fields,
      ...fields(),
      durationMs: Math.round((performance.now() - this.#startedAt) * 10) / 10,
      traceId: call.trace.traceId,
    });
  }
}

function forLog({ masking }: CallState, value: unknown): unknown {
  return shrink(masking.masker("log").mask(value), MAX_LOGGED_CHARACTERS).value;
}

/** Base64 cannot be masked. */
function withoutBinaries(result: unknown): unknown {
  const text = JSON.stringify(result, function (this: object, key, value: unknown) {
    const isBinary = (key === "data" || key === "blob") && "mimeType" in this;
    return isBinary ? "[binary]" : value;
  });
  return JSON.parse(text);
}
