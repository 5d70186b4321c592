import { plainCollection } from "../../base/fields.js";
import { LOG_LEVELS } from "../../conventions/variables.js";

export type LogLevel = (typeof LOG_LEVELS)[number];
export type LogFields = Record<string, unknown>;

export interface LogMethod {
  (message: string): void;
  (fields: object, message?: string): void;
}

/** Called as pino is: `log.warn({ attempt }, "Retrying")`. Fields and message are masked. */
export interface Logger extends Record<Exclude<LogLevel, "silent">, LogMethod> {
  child(fields: LogFields): Logger;
}

export interface LogDestination {
  write(line: string): void;
}

/** Writes records as JSON lines, as they are given. */
export class LogWriter {
  readonly #destination: LogDestination;
  readonly #threshold: number;

  constructor(destination: LogDestination, level: LogLevel) {
    this.#destination = destination;
    this.#threshold = LOG_LEVELS.indexOf(level);
  }

  accepts(level: LogLevel): boolean {
    return LOG_LEVELS.indexOf(level) >= this.#threshold;
  }

  write(level: LogLevel, record: LogFields): void {
    const line = JSON.stringify({ time: new Date().toISOString(), level, ...record });
    this.#destination.write(`${line}\n`);
  }
}

/** `labels` go on every line unmasked, so that no pattern can hide a trace id. */
export function createLogger(
  writer: LogWriter,
  mask: (fields: LogFields) => LogFields,
  labels: LogFields = {},
  inherited: LogFields = {},
): Logger {
  const method =
    (level: LogLevel): LogMethod =>
    (first: string | object, second?: string | object) => {
      if (!writer.accepts(level)) return;
      const [fields, msg] = typeof first === "string" ? [second, first] : [first, second];
      const given =
        typeof fields === "string" || fields instanceof Error ? { err: fields } : fields;
      const record = toLoggable({ ...inherited, ...given, msg }, []) as LogFields;
      writer.write(level, { ...mask(record), ...labels, level });
    };
  return {
    trace: method("trace"),
    debug: method("debug"),
    info: method("info"),
    warn: method("warn"),
    error: method("error"),
    fatal: method("fatal"),
    child: (fields) => createLogger(writer, mask, labels, { ...inherited, ...fields }),
  };
}

const MAX_DEPTH = 20;

/** Plain JSON for anything a program may log: errors, cycles, big integers, bytes. */
export function toLoggable(value: unknown, parents: readonly object[] = []): unknown {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return value;
  if (parents.includes(value) || parents.length > MAX_DEPTH) return "[omitted]";
  if (ArrayBuffer.isView(value)) return `[${value.byteLength} bytes]`;
  const inner = (item: unknown): unknown => toLoggable(item, [...parents, value]);
  if (value instanceof Error) {
    const { name, message, stack, cause, code } = value as NodeJS.ErrnoException;
    return { type: name, message, code: inner(code), stack, cause: inner(cause) };
  }
  if ("toJSON" in value && typeof value.toJSON === "function") return inner(value.toJSON());
  if (value instanceof Map || value instanceof Set) return inner(plainCollection(value));
  if (Array.isArray(value)) return value.map(inner);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item)]));
}
