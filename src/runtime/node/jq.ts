import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { ToolError } from "../../base/errors.js";
import { createTurns } from "../base/turns.js";
import type { Platform } from "../core/platform.js";
import type { Jq } from "../core/platform.js";

const TIME_LIMIT_MS = 10_000;
const MAX_THREADS = 8;
/** One caller's slow filters leave threads for the others. */
const MAX_THREADS_PER_CALLER = 4;
/** WebAssembly never gives memory back, so a thread that may have grown is not kept. */
const REUSABLE = { inputLength: 1024 * 1024, runMs: 500 };
const IDLE_MS = 60_000;

/** Text, because a bundled server has no file of its own for a thread to start from. */
const THREAD = `
const { parentPort, workerData } = process.getBuiltinModule("node:worker_threads");
const require = process.getBuiltinModule("node:module").createRequire(workerData);
// jq prints its own crash, which would be a stray line in the server's log.
console.log = console.error = () => {};
const loading = require(workerData).loadJq();
parentPort.on("message", async ({ program, input }) => {
  const run = (await loading).raw(input, program, ["-c"]);
  // A program may report the same line for each row.
  parentPort.postMessage({ ...run, stderr: [...new Set(run.stderr.split("\\n"))].join("\\n") });
});`;

const turns = createTurns(MAX_THREADS, MAX_THREADS_PER_CALLER);
let idle: { worker: Worker; timer: NodeJS.Timeout } | undefined;

/** jq is synchronous, so each filter runs on a thread that can be stopped. */
export const runJq: Platform["runJq"] = (job, caller, signal) =>
  turns(caller, signal, () => runOnThread(job, signal));

async function runOnThread(job: Parameters<Jq>[0], signal: AbortSignal): ReturnType<Jq> {
  const deadline = AbortSignal.timeout(TIME_LIMIT_MS);
  const startedAt = performance.now();
  let worker: Worker | undefined;
  try {
    worker = takeThread();
    worker.postMessage(job);
    const [output] = await once(worker, "message", { signal: AbortSignal.any([signal, deadline]) });
    const isSmall = job.input.length <= REUSABLE.inputLength;
    if (!idle && isSmall && performance.now() - startedAt <= REUSABLE.runMs) {
      keep(worker);
      worker = undefined;
    }
    return output as Awaited<ReturnType<Jq>>;
  } catch (error) {
    signal.throwIfAborted();
    throw limitError(error, deadline.aborted) ?? error;
  } finally {
    void worker?.terminate();
  }
}

function takeThread(): Worker {
  if (idle) {
    const { worker, timer } = idle;
    idle = undefined;
    clearTimeout(timer);
    worker.ref();
    return worker;
  }
  // The nearest package.json maps `#jq` to the library or, in a built server, to its copy.
  const workerData = createRequire(import.meta.url).resolve("#jq");
  const worker = new Worker(THREAD, { eval: true, workerData, env: {}, execArgv: [] });
  // A thread may fail after its filter has been given up.
  return worker.on("error", () => {});
}

function keep(worker: Worker): void {
  const timer = setTimeout(() => {
    idle = undefined;
    void worker.terminate();
  }, IDLE_MS);
  timer.unref();
  worker.unref();
  idle = { worker, timer };
}

function limitError(cause: unknown, isLate: boolean): ToolError | undefined {
  const hint = "Simplify the filter, or narrow the data first with `select` or the arguments.";
  if (isLate) {
    const message = `The filter was stopped after ${TIME_LIMIT_MS / 1000} s.`;
    return new ToolError("TIMEOUT", message, { retryable: false, hint });
  }
  if (!/^(?:Runtime|Range)Error$/.test((cause as Error).name)) return undefined;
  const message = "The filter ran out of memory (256 MiB), or nested too deeply.";
  return new ToolError("TOO_LARGE", message, { hint, cause });
}
