import type { JsonObject } from "../../base/json.js";
import type { Server } from "../../compiler/plan/server.js";

// Nothing here may hold a value from the service or from `--set`, or a message that may quote one.

export type ToolStatus = "passed" | "failed" | "unreached" | "skipped";

export interface ToolVerdict {
  name: string;
  status: ToolStatus;
  /** Why it has that status, as a sentence. */
  reason?: string;
  /** The arguments for which an unreached tool has no real value. */
  missing?: string[];
  /** The fields that were masked in its result. */
  masked?: string[];
}

export type FindingCode =
  | "connection"
  | "credentials"
  | "envelope"
  | "ignored-argument"
  | "paging"
  | "private-field"
  | "reply-drift"
  | "date-format"
  | "lossy-edit"
  | "existing-record"
  | "left-behind"
  // These are only ever notes.
  | "extra-field"
  | "null-field"
  | "withheld-file";

export interface VerifyFinding {
  code: FindingCode;
  tool?: string;
  argument?: string;
  field?: string;
  /** Tools that share a fault have the same message. */
  message: string;
  /** What to do about it or, once it is fixed, what was written. */
  fix?: string;
  /** Whether `--fix` can mend it. */
  fixable?: boolean;
  fixed: boolean;
}

/** One change that `--fix` makes. */
export type Mend =
  /** Keys of `mcp.yaml`. With `append`, they lead to a list. */
  | { path: string[]; value: unknown; append?: true }
  /** An action of that API's overlay. */
  | { api: string | undefined; action: JsonObject & { target: string } };

/** Why a run ended before it had tried everything. */
export type StopReason = "interrupted" | "budget" | "connection" | "rate-limit";

export interface VerifyResult {
  ok: boolean;
  requests: number;
  /** The base URL of each API that was called. */
  targets: string[];
  stopped?: StopReason;
  /** The project's own mock answered for an API. */
  isMock: boolean;
  tools: ToolVerdict[];
  findings: VerifyFinding[];
  /** What is worth knowing and fails nothing, such as a field that the spec does not declare. */
  notes: VerifyFinding[];
  /** The plan, after any fix. It is not part of the JSON. */
  server: Server;
}
