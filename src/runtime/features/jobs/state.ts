import { isFields, isScalar, valueAt } from "../../../base/fields.js";
import type { Polling } from "../../../contract/operation.js";
import { type ReplyField, fieldsIn, nameOf, plainName } from "../../../wire/paging-fields.js";
import { readableOf } from "../../shape/outcome.js";
import type { Reply } from "../../upstream/types.js";

/** `unclear` is a reply whose meaning is not known. */
type JobState = "running" | "done" | "failed" | "unclear";

const MAX_REPORT_LENGTH = 1000;
const STATE_FIELD =
  /^(?:(?:job|task|runtime|provisioning|operation|export|import|lifecycle)?(?:status|state)|phase|(?:is)?(?:done|finished|completed?)|(?:任务)?状态)$/;
/** These say how a job ended, beside a state that only says that it has. */
const ENDING_FIELD = /^(?:conclusion|outcome|result(?:state)?)$/;
const PROGRESS_FIELD = /^(?:progress|percent(?:age|complete|done)?|进度)$/;
/** A wrapper says these of the poll itself. */
const WRAPPER_WORD = /^(?:ok|success|0|200)$/i;

const WORDS: [JobState, RegExp][] = [
  [
    "running",
    /^(?:accepted|cancell?ing|created|creating|deleting|enqueued|executing|inprogress|new|notstarted|pending|processing|provisioning|queued|retry(?:ing)?|running|scheduled|start(?:ed|ing)|submitted|updating|waiting|working|false|\p{Script=Han}{2}中|待(?:处理|执行)|未(?:开始|完成))$/u,
  ],
  [
    "done",
    /^(?:(?:job)?completed?|done|finished|ok|ready|succeeded|success(?:ful)?|true|(?:处理|执行|生成|导出|导入)?已?(?:完成|成功))$/,
  ],
  [
    "failed",
    /^(?:aborted|cancell?ed|dead|error(?:ed)?|expired|failed|failure|rejected|terminated|timedout|timeout|已取消|(?:处理|执行|生成|导出|导入)?失败)$/,
  ],
];

const meaningOf = (value: unknown): JobState | undefined =>
  WORDS.find(([, pattern]) => pattern.test(plainName(String(value))))?.[0];

const fieldsNamed = (body: unknown, name: RegExp): ReplyField[] =>
  fieldsIn(body).filter((field) => isScalar(field.value) && name.test(nameOf(field)));

/** The job's own state is the outermost, since what it has made may have a state too. */
function statesIn(body: unknown): unknown[] {
  // `completed: 40` counts rows.
  const fields = fieldsNamed(body, STATE_FIELD).filter(
    (field) => field.kind !== "number" || /stat|状态/.test(nameOf(field)),
  );
  const isOfPoll = ({ keys, value }: ReplyField): boolean =>
    WRAPPER_WORD.test(String(value)) || (value === true && keys.at(-1) === "status");
  const outermost = fields.find((field) => !isOfPoll(field)) ?? fields.at(-1);
  return fields
    .filter(({ keys }) => keys.length === outermost?.keys.length)
    .map(({ value }) => value);
}

/** A sentence or a short piece of XML is a report on the job, and not the file that it has made. */
const speaksOfJob = ({ text, mediaType }: { text: string; mediaType: string }): boolean =>
  text.length < MAX_REPORT_LENGTH &&
  (/xml|html/.test(mediaType) || (mediaType === "text/plain" && !text.trim().includes("\n")));

/** What a reply from a status address says about its job. `wasAccepted` is true if that address last answered 202. */
export function jobStateOf(reply: Reply, polling: Polling, wasAccepted: boolean): JobState {
  if (reply.status === 202) return "running";
  const body = readableOf(reply);
  const isWord = isScalar(body) && /^[\p{L}\d %_-]{1,30}\s*$/u.test(String(body));
  const found = polling.state === undefined ? statesIn(body) : [valueAt(body, polling.state)];
  const stated = isWord ? [body] : found.filter(isScalar);
  if (stated.length === 0) {
    // A file, a list, or the end of a run of 202s is what the job has made. Any other reply may be a report.
    const isList =
      Array.isArray(body) && !body.flatMap(statesIn).map(meaningOf).includes("running");
    const isMade = wasAccepted || reply.status !== 200 || isList;
    const isFile = reply.kind === "binary" || (reply.kind === "text" && !speaksOfJob(reply));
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
  const hasData = isFields(body) && Object.values(body).some(isFields);
  const isWrapper = /^ok$/i.test(stated.join()) && hasData;
  // Progress may be given out of 1 or out of 100.
  const isPartWay = fieldsNamed(body, PROGRESS_FIELD).some(
    ({ value }) => value !== 1 && Number(value) > 0 && Number(value) < 100,
  );
  if (isWrapper || isPartWay || !states.every((state) => state === "done")) return "unclear";
  // Google's operations end with `done: true`, and GitHub's runs with `completed`, even if they failed.
  const hasError =
    (stated.includes(true) && valueAt(body, "error")) || valueAt(body, "success") === false;
  const endings = fieldsNamed(body, ENDING_FIELD).filter(({ keys }) => keys.length < 3);
  return hasError || endings.some(({ value }) => meaningOf(value) === "failed") ? "failed" : "done";
}
