export const ERROR_CODES = [
  "INVALID_ARGUMENTS",
  "UNAUTHENTICATED",
  "FORBIDDEN",
  "NOT_FOUND",
  "CONFLICT",
  "RATE_LIMITED",
  "REJECTED",
  "TIMEOUT",
  "UPSTREAM_UNAVAILABLE",
  "UPSTREAM_ERROR",
  "CONFIRMATION_REQUIRED",
  "DECLINED",
  "TOO_LARGE",
  "NOT_IMPLEMENTED",
  "INTERNAL",
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

export interface ToolErrorOptions extends ErrorOptions {
  /** Whether the same call may succeed later. The default follows from the code. */
  retryable?: boolean;
  /** The upstream's HTTP status. */
  status?: number;
  /** What the model or the operator can do about it. */
  hint?: string;
  details?: Record<string, unknown>;
  /** How to call rightly. It joins `details` after masking, so it must hold nothing unmasked. */
  usage?: Record<string, unknown>;
  /** The failing reply's whole JSON or text. It is never shown: it tells masking what to look for. */
  reply?: unknown;
}

const RETRYABLE: ReadonlySet<ErrorCode> = new Set([
  "RATE_LIMITED",
  "TIMEOUT",
  "UPSTREAM_UNAVAILABLE",
]);

/** A failure whose message is meant for the model. Anything else thrown becomes `INTERNAL`. */
export class ToolError extends Error {
  override readonly name = "ToolError";
  readonly code: ErrorCode;
  readonly retryable: boolean;
  readonly status: number | undefined;
  readonly hint: string | undefined;
  readonly details: Record<string, unknown> | undefined;
  readonly usage: Record<string, unknown> | undefined;
  readonly reply: unknown;

  constructor(code: ErrorCode, message: string, options: ToolErrorOptions = {}) {
    super(message, options);
    this.code = code;
    this.retryable = options.retryable ?? RETRYABLE.has(code);
    this.status = options.status;
    this.hint = options.hint;
    this.details = options.details;
    this.usage = options.usage;
    this.reply = options.reply;
  }
}

/** The same failure in other words. All that `changes` leaves out is kept. */
export function reworded(
  error: ToolError,
  changes: { message?: string; hint: string | undefined; retryable?: boolean },
): ToolError {
  const { code, retryable, status, details, usage, reply } = error;
  // An internal error is logged with its cause, which must show where it was first thrown.
  const cause = error.cause ?? error;
  const { message = error.message, ...changed } = changes;
  const kept = { retryable, status, details, usage, reply, cause };
  return new ToolError(code, message, { ...kept, ...changed });
}

/** A setting that stops the server from starting. The message names the variable and the fix. */
export class SettingsError extends Error {
  override readonly name = "SettingsError";
}
