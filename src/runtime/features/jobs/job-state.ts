import { valueAt } from "../../../base/fields.js";
import type { Polling } from "../../../contract/jobs.js";
import type { Reply } from "../../upstream/types.js";

/** `unclear` is a state that has a value, whose meaning is not known. */
export type JobState = "running" | "done" | "failed" | "unclear";

const STATE_FIELDS = [
  "properties.provisioningState",
  "runtimeStatus",
  "jobStatus",
  "taskStatus",
  "status",
  "state",
  "phase",
  "done",
  "finished",
  "completed",
].flatMap((path) => [path, `data.${path}`, `job.${path}`, `task.${path}`]);

const WORDS: [JobState, RegExp][] = [
  [
    "running",
    /^(?:accepted|cancell?ing|created|creating|deleting|enqueued|executing|inprogress|new|notstarted|pending|processing|provisioning|queued|retry(?:ing)?|running|scheduled|start(?:ed|ing)|submitted|updating|waiting|working|false|(?:处理|执行|进行|运行|排队|等待|生成|导出|导入)中|待(?:处理|执行))$/,
  ],
  [
    "done",
    /^(?:completed?|done|finished|ok|ready|succeeded|success(?:ful)?|true|已?完成|(?:处理|执行)?成功)$/,
  ],
  [
    "failed",
    /^(?:aborted|cancell?ed|error(?:ed)?|expired|failed|failure|rejected|terminated|timedout|timeout|已取消|(?:处理|执行)?失败)$/,
  ],
];

const isScalar = (value: unknown): value is string | number | boolean =>
  ["string", "number", "boolean"].includes(typeof value);

/** What a reply from a status address says about its job. */
export function jobStateOf(reply: Reply, polling: Polling): JobState {
  if (reply.status === 202) return "running";
  const body = reply.kind === "json" ? reply.value : undefined;
  const paths = polling.state === undefined ? STATE_FIELDS : [polling.state];
  const stated = paths.map((path) => valueAt(body, path)).filter(isScalar);
  // A reply with no state is what the job has made.
  if (stated.length === 0)
    return polling.state !== undefined && body !== undefined ? "unclear" : "done";

  const isListed = (list: unknown[] = []): boolean =>
    stated.some((value) => list.some((each) => String(each) === String(value)));
  if (isListed(polling.failed)) return "failed";
  if (isListed(polling.done)) return "done";

  const states = stated.map((value) => {
    const word = String(value)
      .toLowerCase()
      .replace(/[\s_-]/g, "");
    return WORDS.find(([, pattern]) => pattern.test(word))?.[0];
  });
  if (states.includes("failed") && !polling.failed) return "failed";
  // A wrapper's `status: ok` may stand beside the job's own state, so one field cannot say "done".
  if (polling.done || states.includes("running")) return "running";
  if (!states.every((state) => state === "done")) return "unclear";
  // Google's operations end with `done: true` whether or not they failed.
  return stated.includes(true) && valueAt(body, "error") ? "failed" : "done";
}
