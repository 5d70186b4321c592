import { valueAt } from "../../../base/fields.js";
import type { Polling } from "../../../contract/jobs.js";
import { fieldsIn, plainName } from "../../../wire/paging-fields.js";
import { readableOf } from "../../shape/outcome.js";
import type { Reply } from "../../upstream/types.js";

/** `unclear` is a reply whose meaning is not known. */
type JobState = "running" | "done" | "failed" | "unclear";

const STATE_FIELD =
  /^(?:(?:job|task|runtime|provisioning|operation|export|import|lifecycle)?(?:status|state)|phase|(?:is)?(?:done|finished|completed?)|(?:任务)?状态)$/;
/** These say how a job ended, beside a state that only says that it has. */
const ENDING_FIELD = /^(?:conclusion|outcome|result(?:state)?)$/;
/** A wrapper says these of the poll itself. */
const WRAPPER_WORD = /^(?:ok|success|0|200)$/i;

const WORDS: [JobState, RegExp][] = [
  [
    "running",
    /^(?:accepted|cancell?ing|created|creating|deleting|enqueued|executing|inprogress|new|notstarted|pending|processing|provisioning|queued|retry(?:ing)?|running|scheduled|start(?:ed|ing)|submitted|updating|waiting|working|false|(?:处理|执行|进行|运行|排队|等待|生成|导出|导入)中|待(?:处理|执行))$/,
  ],
  [
    "done",
    /^(?:(?:job)?completed?|done|finished|ok|ready|succeeded|success(?:ful)?|true|已?完成|(?:处理|执行)?成功)$/,
  ],
  [
    "failed",
    /^(?:aborted|cancell?ed|dead|error(?:ed)?|expired|failed|failure|rejected|terminated|timedout|timeout|已取消|(?:处理|执行)?失败)$/,
  ],
];

const isScalar = (value: unknown): boolean =>
  ["string", "number", "boolean"].includes(typeof value);

const meaningOf = (value: unknown): JobState | undefined =>
  WORDS.find(([, pattern]) => pattern.test(plainName(String(value))))?.[0];

const fieldsNamed = (body: unknown, name: RegExp): ReturnType<typeof fieldsIn> =>
  fieldsIn(body).filter(
    ({ keys, value }) => isScalar(value) && name.test(plainName(keys.at(-1) ?? "")),
  );

/** The job's own state is the outermost, since what it has made may have a state too. */
function statesIn(body: unknown): unknown[] {
  // `completed: 40` counts rows.
  const fields = fieldsNamed(body, STATE_FIELD).filter(
    ({ keys, kind }) => kind !== "number" || /stat|状态/i.test(keys.at(-1) ?? ""),
  );
  const outermost = fields.find(({ value }) => !WRAPPER_WORD.test(String(value))) ?? fields.at(-1);
  return fields
    .filter(({ keys }) => keys.length === outermost?.keys.length)
    .map(({ value }) => value);
}

/** What a reply from a status address says about its job. `wasAccepted` is true if that address last answered 202. */
export function jobStateOf(reply: Reply, polling: Polling, wasAccepted: boolean): JobState {
  if (reply.status === 202) return "running";
  const body = readableOf(reply);
  const isWord = isScalar(body) && /^[\p{L}\d %_-]{1,30}\s*$/u.test(String(body));
  const found = polling.state === undefined ? statesIn(body) : [valueAt(body, polling.state)];
  const stated = isWord ? [body] : found.filter(isScalar);
  if (stated.length === 0) {
    // A file, a list, or the end of a run of 202s is what the job has made. Any other reply may be a report.
    const isMade = wasAccepted || reply.status !== 200 || Array.isArray(body);
    const isFile = reply.kind === "binary" || reply.kind === "text";
    return isFile || (isMade && polling.state === undefined) ? "done" : "unclear";
  }

  const isListed = (list: unknown[] = []): boolean =>
    stated.some((value) => list.some((each) => String(each) === String(value)));
  if (isListed(polling.failed)) return "failed";
  if (isListed(polling.done)) return "done";
  const states = stated.map(meaningOf);
  if (states.includes("failed") && !polling.failed) return "failed";
  if (polling.done || states.includes("running")) return "running";
  // A wrapper's `status: ok` beside data that has no known state says nothing of the job.
  const isWrapper = /^ok$/i.test(stated.join()) && valueAt(body, "data") !== undefined;
  if (isWrapper || !states.every((state) => state === "done")) return "unclear";
  // Google's operations end with `done: true`, and GitHub's runs with `completed`, even if they failed.
  const hasError = stated.includes(true) && valueAt(body, "error");
  const endings = fieldsNamed(body, ENDING_FIELD).filter(({ keys }) => keys.length < 3);
  return hasError || endings.some(({ value }) => meaningOf(value) === "failed") ? "failed" : "done";
}
