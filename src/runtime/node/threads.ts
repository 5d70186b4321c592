// jq and the workbook reader are synchronous and may take much memory, so each runs on a thread that
// has a limit and can be stopped.
import { once } from "node:events";
import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Worker } from "node:worker_threads";
import { ToolError } from "../../base/errors.js";
import { MIB, inMiB, memoryLimits } from "../base/memory.js";
import { createTurns } from "../base/turns.js";
import type { Platform, Waiter } from "../core/platform.js";

/** A filter gets a second more for each MiB of its input. */
const FILTER_MS = 10_000;
const WORKBOOK_MS = 60_000;
/** The most that this build of jq can address. */
const JQ_BYTES = 256 * MIB;
/** WebAssembly never gives memory back, so a thread that may have grown is not kept. */
const REUSABLE = { inputLength: MIB, runMs: 500 };
const IDLE_MS = 60_000;

/** Text, because a bundled server has no file of its own for a thread to start from. */
const START = `
const { parentPort, workerData } = process.getBuiltinModule("node:worker_threads");
const library = process.getBuiltinModule("node:module").createRequire(workerData)(workerData);`;

const JQ_THREAD = `${START}
// jq prints its own crash, which would be a stray line in the server's log.
console.log = console.error = () => {};
let job;
// A thread's own limits do not cover WebAssembly.
const { grow } = WebAssembly.Memory.prototype;
WebAssembly.Memory.prototype.grow = function (pages) {
  if (this.buffer.byteLength + pages * 65536 > job.maxBytes) throw new RangeError();
  return grow.call(this, pages);
};
// The library takes only text, which it then encodes. Handing it the bytes spares two copies of them.
const { encode } = TextEncoder.prototype;
TextEncoder.prototype.encode = function (text) {
  return text === "<input>" ? job.input : encode.call(this, text);
};
const loading = library.loadJq();
parentPort.on("message", async (message) => {
  job = message;
  const run = (await loading).raw("<input>", job.program, ["-r"]);
  if (run.stdout.length > job.maxOutput) throw new RangeError();
  // A program may report the same line for each row.
  parentPort.postMessage({ ...run, stderr: [...new Set(run.stderr.split("\\n"))].join("\\n") });
});`;

const WORKBOOK_THREAD = `${START}
parentPort.on("message", async (job) => parentPort.postMessage(await library.readWorkbook(job)));`;

/** One caller's slow filters leave threads for the others. */
const turns = createTurns(memoryLimits().threads, Math.floor(memoryLimits().threads / 2));
let idle: { worker: Worker; timer: NodeJS.Timeout } | undefined;

type JqRun = Awaited<ReturnType<Platform["runJq"]>>;

/** A filter first gets what its input should need. For more, it waits its turn as large work. */
export const runJq: Platform["runJq"] = async (job, waiter) => {
  const { threadBytes, replyBytes } = memoryLimits();
  const most = Math.min(threadBytes, JQ_BYTES);
  const usual = Math.min(32 * MIB + job.input.length * 12, most);
  const attempt = (maxBytes: number, maxOutput: number): Promise<JqRun | undefined> =>
    inTurn(waiter, () => runJqOnce({ ...job, maxBytes, maxOutput }, waiter.signal));

  let run = await attempt(usual, usual === most ? replyBytes : job.input.length + MIB);
  if (!run && usual < most) {
    await waiter.hold(replyBytes);
    run = await attempt(most, replyBytes);
  }
  if (run) return run;
  const message = `The filter ran out of memory (${inMiB(most)}), or nested too deeply.`;
  throw new ToolError("TOO_LARGE", message, { hint: SIMPLIFY });
};

const SIMPLIFY = "Simplify the filter, or narrow the data first with `select` or the arguments.";

/** Undefined if the memory ran out. */
async function runJqOnce(
  job: { input: Uint8Array; maxBytes: number; maxOutput: number },
  signal: AbortSignal,
): Promise<JqRun | undefined> {
  const startedAt = performance.now();
  if (job.input.length > 4 * MIB) collectGarbage();
  const worker = takeIdle() ?? startThread(JQ_THREAD, "#jq");
  const ms = FILTER_MS + Math.floor(job.input.length / MIB) * 1000;
  let run: JqRun | undefined;
  try {
    return (run = await ask<JqRun>(worker, job, signal, ms, "The filter", SIMPLIFY));
  } finally {
    const isSmall = job.input.length <= REUSABLE.inputLength;
    if (run && !idle && isSmall && performance.now() - startedAt <= REUSABLE.runMs) keep(worker);
    else await worker.terminate();
  }
}

export const readWorkbook: Platform["readWorkbook"] = (job, waiter) =>
  inTurn(waiter, async () => {
    if (job.bytes.length > MIB) collectGarbage();
    const worker = startThread(WORKBOOK_THREAD, "#workbook");
    const hint = "Narrow the export with its arguments.";
    try {
      const read = await ask<Awaited<ReturnType<typeof readWorkbook>>>(
        worker,
        job,
        waiter.signal,
        WORKBOOK_MS,
        "Reading the workbook",
        hint,
      );
      return read ?? { limit: `${inMiB(memoryLimits().threadBytes)} of memory` };
    } finally {
      await worker.terminate();
    }
  });

/** V8 does not know that a thread is about to need the memory which a large reply's copies have left. */
function collectGarbage(): void {
  if (process.versions.bun || process.versions.deno) return;
  setFlagsFromString("--expose-gc");
  runInNewContext("gc()");
}

function inTurn<Value>({ identity, signal }: Waiter, work: () => Promise<Value>): Promise<Value> {
  return turns(identity.caller.id, signal, work);
}

/** The nearest package.json maps `library` to a package or, in a built server, to its copy. */
function startThread(code: string, library: string): Worker {
  const workerData = createRequire(import.meta.url).resolve(library);
  const resourceLimits = {
    maxOldGenerationSizeMb: memoryLimits().threadBytes / MIB,
    maxYoungGenerationSizeMb: 12,
  };
  const worker = new Worker(code, {
    eval: true,
    workerData,
    env: {},
    execArgv: [],
    resourceLimits,
  });
  // A thread may fail after its job has been given up.
  return worker.on("error", () => {});
}

/** The thread's answer to a job, or undefined if its memory ran out. */
async function ask<Answer>(
  worker: Worker,
  job: object,
  signal: AbortSignal,
  ms: number,
  what: string,
  hint: string,
): Promise<Answer | undefined> {
  const deadline = AbortSignal.timeout(ms);
  try {
    worker.postMessage(job);
    const [answer] = await once(worker, "message", { signal: AbortSignal.any([signal, deadline]) });
    return answer as Answer;
  } catch (error) {
    signal.throwIfAborted();
    const message = `${what} was stopped after ${ms / 1000} s.`;
    if (deadline.aborted) throw new ToolError("TIMEOUT", message, { retryable: false, hint });
    const { name, code } = error as NodeJS.ErrnoException;
    if (/^(?:Runtime|Range)Error$/.test(name) || code === "ERR_WORKER_OUT_OF_MEMORY")
      return undefined;
    throw error;
  }
}

function takeIdle(): Worker | undefined {
  const taken = idle;
  idle = undefined;
  clearTimeout(taken?.timer);
  taken?.worker.ref();
  return taken?.worker;
}

function keep(worker: Worker): void {
  const timer = setTimeout(() => void takeIdle()?.terminate(), IDLE_MS);
  timer.unref();
  worker.unref();
  idle = { worker, timer };
}
