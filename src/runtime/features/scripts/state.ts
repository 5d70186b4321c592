// What a script has done so far: how that is kept across a question, and how it is reported.
import { ERROR_CODES, ToolError } from "../../../base/errors.js";
import { isObject, type JsonObject } from "../../../base/json.js";
import { counted } from "../../../base/plural.js";
import type { Halt } from "../../../contract/sandbox.js";
import { randomId } from "../../base/cryptography.js";
import { SealedRecords } from "../../base/sealed-records.js";
import type { Bilingual } from "../../base/page.js";
import type { CodeLimits } from "../../base/settings.js";
import type { Store } from "../../base/store.js";
import type { Question } from "../../core/call.js";
import { ANSWER_WITHIN_MS, joinTexts, Pending } from "../../core/confirm.js";
import { toToolError } from "../../core/failure.js";
import type { Trace } from "../../core/trace.js";

export type Ended<Status> = Extract<Halt, { status: Status }>;

/** A write that a script attempted. `unknown` means that it may have been made. */
export interface Write {
  tool: string;
  /** Masked, and cut short. */
  arguments: unknown;
  /** The API `refused` it, or it was `unsent` because of a guard, a limit or the script's end. */
  outcome: "made" | "refused" | "unsent" | "unknown";
  /** The error that the script got for it. */
  code?: string;
}

/** All that a script needs to go on after a question. It is plain JSON. */
export interface ScriptState {
  trace: Trace;
  /** The sandbox's own record. */
  paused?: unknown;
  questions: number;
  /** The requests that the user is being asked about. */
  asked: string[];
  /** The requests that the user has agreed to. Each is taken out as it is made. */
  approved: string[];
  isDeclined: boolean;
  writes: Write[];
  /** The notes that mark a result which the script used as partial or as a stand-in. */
  warnings: JsonObject[];
}

export function newState(trace: Trace): ScriptState {
  return {
    trace,
    questions: 0,
    asked: [],
    approved: [],
    isDeclined: false,
    writes: [],
    warnings: [],
  };
}

export function recordAnswer(state: ScriptState, isAccepted: boolean): void {
  state.approved = isAccepted ? state.asked : [];
  state.isDeclined = !isAccepted;
  state.asked = [];
}

/**
 * Keeps a script while the client asks its user, and gives the memo that finds it again. The state
 * holds the API's replies, so the store gets it encrypted, and only the memo has the key.
 */
export async function park(store: Store, state: ScriptState): Promise<string> {
  const [id, key] = [randomId(), randomId()];
  const sealed = await new SealedRecords(store.records, key).seal("script", state);
  await store.keep(`script:${id}`, sealed, ANSWER_WITHIN_MS);
  return `${id}.${key}`;
}

export async function unpark(store: Store, memo: string): Promise<ScriptState> {
  const [id, key = ""] = memo.split(".");
  const sealed = await store.take(`script:${id}`);
  const state = await new SealedRecords(store.records, key).open<ScriptState>("script", sealed);
  if (!state) {
    throw new ToolError(
      "CONFIRMATION_REQUIRED",
      "This server does not hold the paused script: it has gone on already, or the server has restarted, or another replica paused it and MCP_REDIS_URL is not set.",
    );
  }
  return state;
}

/** The replies that a script may receive, and the arguments and result that it may give, in all. */
export const MAX_DATA_MB = 32;
const MAX_LISTED_WRITES = 100;

export function questionFor(serverName: string, waiting: Waiting[], writes: Write[]): Bilingual {
  const [only] = waiting;
  const lines =
    only && waiting.length === 1
      ? [only.question.message]
      : [
          {
            en: `Allow ${serverName} to make these ${waiting.length} changes? They may not be reversible.`,
            zh: `允许 ${serverName} 做出这 ${waiting.length} 项更改吗？它们可能无法撤销。`,
          },
          ...waiting.map(({ question }, index) =>
            joinTexts([`${index + 1}.`, question.summary], " "),
          ),
        ];
  const { en, zh } = tally(writes);
  const earlier = { en: `Earlier in this script: ${en}.`, zh: `此脚本之前的写入：${zh}。` };
  return joinTexts([...lines, writes.length > 0 && earlier]);
}

export function haltError(halt: Ended<"threw" | "stopped">, limits: CodeLimits): ToolError {
  if (halt.status === "stopped") return limitError(halt, limits);
  const { message, line, failure = {} } = halt.thrown;
  const code = ERROR_CODES.find((each) => each === failure.code);
  const { inputSchema, ...details } = isObject(failure.details) ? failure.details : {};
  return new ToolError(code ?? "INVALID_ARGUMENTS", line ? `Line ${line}: ${message}` : message, {
    retryable: failure.retryable === true,
    status: typeof failure.status === "number" ? failure.status : undefined,
    hint: typeof failure.hint === "string" ? failure.hint : undefined,
    details: { ...details, ...(halt.logs.length > 0 && { logs: halt.logs }) },
    usage: inputSchema === undefined ? undefined : { inputSchema },
  });
}

function limitError({ limit }: Ended<"stopped">, limits: CodeLimits): ToolError {
  const [amount, variable] = {
    time: [`${limits.seconds} s`, "MCP_CODE_SECONDS"],
    steps: ["about 100 million steps"],
    memory: [`${limits.memoryMb} MB of memory`, "MCP_CODE_MEMORY_MB"],
    calls: [`${limits.calls} calls`, "MCP_CODE_MAX_CALLS"],
    data: [`${MAX_DATA_MB} MB of replies and arguments`],
  }[limit];
  const raise = variable ? ` The operator can raise ${variable}.` : "";
  const code = limit === "time" || limit === "steps" ? "TIMEOUT" : "TOO_LARGE";
  return new ToolError(code, `The script was stopped at its limit of ${amount}.`, {
    retryable: false,
    hint: `Do less in one script, or narrow a call with its second argument: { filter }.${raise}`,
  });
}

/** Nothing is undone, so a failure says what has been done. */
export function withWrites(thrown: unknown, writes: Write[]): unknown {
  if (writes.length === 0 || thrown instanceof Pending) return thrown;
  const error = toToolError(thrown);
  const isUntouched = writes.every(({ outcome }) => outcome === "refused" || outcome === "unsent");
  const advice =
    "Nothing was undone. Do not run the same script again: leave out what `writes` lists as made, and check what is unknown.";
  // A single call's error may say this of itself, which would be wrong of the script.
  const own = (text = ""): string => text.replace(/ ?Nothing was (?:done|run)\./, "");
  const message = `The script stopped after ${tally(writes).en}. ${own(error.message)}`;
  return new ToolError(error.code, message, {
    retryable: isUntouched && error.retryable,
    status: error.status,
    hint: isUntouched ? error.hint : `${advice} ${own(error.hint)}`.trim(),
    details: { writes: listed(writes), ...error.details },
    usage: error.usage,
    cause: error.cause,
  });
}

/** Every write. In a long list, later ones that were not sent are only counted, by tool and cause. */
export function listed(writes: Write[]): object[] {
  const unsent = new Map<string, Omit<Write, "arguments"> & { count: number }>();
  const shown = writes.filter(({ tool, outcome, code }, index) => {
    if (index < MAX_LISTED_WRITES || outcome !== "unsent") return true;
    const count = (unsent.get(`${tool} ${code}`)?.count ?? 0) + 1;
    unsent.set(`${tool} ${code}`, { tool, outcome, code, count });
    return false;
  });
  return [...shown, ...unsent.values()];
}

function tally(writes: Write[]): Bilingual {
  const count = (outcome: Write["outcome"]): number =>
    writes.filter((write) => write.outcome === outcome).length;
  const some = (outcome: Write["outcome"], en: string, zh: string): Bilingual | false =>
    count(outcome) > 0 && { en: `, ${count(outcome)} ${en}`, zh: `，${count(outcome)} 项${zh}` };

  const made = { en: `${counted(count("made"), "write")} made`, zh: `${count("made")} 项已完成` };
  const rest = [
    some("refused", "refused", "被拒绝"),
    some("unsent", "not sent", "未发送"),
    some("unknown", "of unknown outcome", "结果未知"),
  ];
  return joinTexts([made, ...rest], "");
}

/** A write that waits for the user. `request` is what approval is tied to. */
export interface Waiting {
  request: string;
  question: Question;
}
