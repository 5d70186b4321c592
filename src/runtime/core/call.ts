import type { Identity } from "../base/caller.js";
import type { Logger } from "../base/logger.js";
import type { Hold } from "../base/memory.js";
import type { CallMasking } from "../base/masking.js";
import type { Bilingual, PageText } from "../base/page.js";
import type { CapabilityKind } from "./definition.js";
import type { Trace } from "./trace.js";
import type { ToolError } from "../../base/errors.js";
import type { Operation } from "../../contract/operation.js";
import type { Reply } from "../upstream/types.js";
import type { Sending } from "../upstream/sending.js";

export type Arguments = Record<string, unknown>;

/** What the user is asked before a call runs. */
export interface Question {
  capability: string;
  args: Arguments;
  /** The text to show, already masked. */
  message: Bilingual;
  /** The same in one line, for a question about several calls. */
  summary?: PageText;
  /** A digest of the stored values that the question shows. An answer holds only while it stays the same. */
  basis?: string;
  /** Gives text for `resume` to bring back, if the question has to go by way of the client. */
  memo?: () => Promise<string>;
}

/** What came back with a repeated call. */
export interface Resumed {
  /** Absent when the client repeated the call without one. */
  answer?: "accepted" | "declined";
  memo?: string;
}

/** With `pending`, the question goes back to the client, which repeats the call with an answer. */
export type Answer = "accepted" | "declined" | { pending: unknown };

/** A handler's own question. */
export interface Form {
  key: string;
  message: string;
  /** Flat JSON Schema, as the protocol allows. */
  schema: Record<string, unknown>;
}

export interface FormAnswer {
  action: string;
  content?: Record<string, unknown>;
}

/** Who makes a call, and the ways to reach them while it runs. A protocol adapter supplies this. */
export interface Requester {
  identity: Identity;
  signal: AbortSignal;
  trace: Trace;
  /** The call is only being checked, and ends as `Pending` where it would send a write. */
  isRehearsal?: boolean;
  /** Absent when the client did not ask for progress. */
  progress?: (done: number, total?: number, message?: string) => Promise<void>;
  /** Absent when the client cannot ask its user. */
  ask?: (question: Question) => Promise<Answer>;
  /** Resolves when the user has answered. Absent when the client cannot show a form. */
  fill?: (form: Form) => Promise<FormAnswer>;
  /** Takes the answer that came with this request, if any. Absent where the user is asked within the call. */
  resume?: (call: Pick<Question, "capability" | "args">) => Promise<Resumed | undefined>;
}

/** Fields of the audit line that become known while a call runs. */
export interface AuditFields {
  /** The executor that the call came through. */
  via?: string;
  confirmedBy?: "user" | "host";
  /** The upstream routes that were called, as templates. */
  route?: string;
  /** The upstream's last HTTP status. */
  status?: number;
  /** The most times that any one request was tried. */
  attempts?: number;
  /** The code of the failure that a fallback stood in for. */
  fallback?: string;
  /** Of the writes in `each`, how many were made, and how many were not started. */
  made?: number;
  notRun?: number;
}

/** One use of a tool, resource or prompt. */
export interface CallState extends Readonly<Requester> {
  readonly kind: CapabilityKind;
  readonly capability: string;
  /** As the caller sent them. */
  readonly args: Readonly<Arguments>;
  readonly masking: CallMasking;
  /** Masks with what this call has seen. */
  readonly log: Logger;
  /** Waits for room in the budget for large data, which the call then keeps until it ends. */
  readonly hold: Hold;
  /** The routes that have been called so far. */
  readonly routes: Set<string>;
  /** The writes that the API has taken so far, such as `PUT /members/{id}`. */
  readonly writes: Set<string>;
  /** The routes that answered with a code which is not known to mean success. */
  readonly unconfirmed: Set<string>;
  readonly note: (fields: AuditFields) => void;
}

/** Tells a client that asked for it how far a call has come. A failure to do so is only logged. */
export async function reportProgress(
  { progress, log }: CallState,
  done: number,
  total: number | undefined,
  message: string | undefined,
): Promise<void> {
  await progress?.(done, total, message).catch((err: unknown) =>
    log.debug({ err }, "Progress was not delivered"),
  );
}

/** What a caller asks of a result, through an executor's arguments or a tool's settings. */
export interface Wanted {
  select?: string[];
  /** A jq program. */
  filter?: string;
  allPages?: boolean;
  rows?: boolean;
  /** The result goes whole to a script. */
  uncut?: boolean;
  /** The result is one of several, which are cut together. */
  isItem?: boolean;
}

/** A call of one operation. Its arguments have been validated. */
export interface ApiRequest extends Sending {
  call: CallState;
  operation: Operation;
  args: Arguments;
  signal: AbortSignal;
  /** Absent when a handler makes the request, since its author is then in charge of the reply. */
  wanted?: Wanted;
}

export type Send = (request: ApiRequest) => Promise<Reply>;

/** What a feature has to say before a tool runs. */
export interface Review {
  /** Makes the call need the user's own agreement, and is thrown where they cannot be asked. */
  refusal?: ToolError;
  /** Gives masked lines for the question. It runs only if the user is asked. */
  describe?: () => PageText[] | Promise<PageText[]>;
  /** After `describe`, the masked facts that an agreement rests on. If they change, the user is asked again. */
  basis?: () => string;
}
