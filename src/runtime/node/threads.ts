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
import type { Workbook } from "../base/workbook.js";
import type { Platform } from "../core/platform.js";

type JqRun = Awaited<ReturnType<Platform["runJq"]>>;

/** A filter gets a second more for each MiB of its input. */
const FILTER_SECONDS = 10;
const WORKBOOK_SECONDS = 60;
/** The most that this build of jq can address. */
const JQ_BYTES = 256 * MIB;
/** WebAssembly never gives memory back, so a thread that has grown past this is not kept. */
const REUSABLE_BYTES = 32 * MIB;
const IDLE_MS = 60_000;

/** Text, because a bundled server has no file of its own for a thread to start from. */
const START = `
const { parentPort, workerData } = process.getBuiltinModule("node:worker_threads");
const library = process.getBuiltinModule("node:module").createRequire(workerData)(workerData);`;

// The library has no option for a memory limit or for bytes as input, so its thread changes two builtins.
// Its version is pinned, and threads.test.ts fails if either change no longer has its effect.
const JQ_THREAD = `${START}
// jq prints its own crash, which would be a stray line in the server's log.
console.log = console.error = () => {};
let job;
let grownTo = 0;
// A thread's own limits do not cover WebAssembly.
const { grow } = WebAssembly.Memory.prototype;
WebAssembly.Memory.prototype.grow = function (pages) {
  const bytes = this.buffer.byteLength + pages * 65536;
  if (bytes > job.maxBytes) throw new RangeError();
  grownTo = bytes;
  return grow.call(this, pages);
};
// The library takes only text, which it then encodes. Handing it the bytes spares two copies of them.
const { encode } = TextEncoder.prototype;
TextEncoder.prototype.encode = function (text) {
  if (text !== "<input>") return encode.call(this, text);
  job.wasRead = true;
  return job.input;
};
const loading = library.loadJq();
parentPort.on("message", async (message) => {
  job = message;
  const run = (await loading).raw("<input>", job.program, ["-r"]);
  if (!job.wasRead) throw new Error("This version of jq-wasm did not take its input as bytes.");
  if (run.stdout.length > job.maxOutput) throw new RangeError();
  // A program may report the same line for each row.
  const stderr = [...new Set(run.stderr.split("\\n"))].join("\\n");
  parentPort.postMessage({ ...run, stderr, grownTo });
});`;

const WORKBOOK_THREAD = `${START}
parentPort.on("message", async (job) => parentPort.postMessage(await library.readWorkbook(job)));`;

/** A kind of work. The nearest package.json maps `library` to a package or, in a built server, to its copy. */
interface Task {
  code: string;
  library: string;
  name: string;
  hint: string;
}

const FILTER: Task = {
  code: JQ_THREAD,
  library: "#jq",
  name: "The filter",
  hint: "Simplify the filter, or narrow the data first with `select` or the arguments.",
};
const WORKBOOK: Task = {
  code: WORKBOOK_THREAD,
  library: "#workbook",
  name: "Reading the workbook",
  hint: "Narrow the export with its arguments.",
};

/** One caller's slow filters leave threads for the others. */
const turns = createTurns(memoryLimits().threads, Math.floor(memoryLimits().threads / 2));
let idle: { worker: Worker; timer: NodeJS.Timeout } | undefined;

/** A filter first gets what its input should need. For more, it waits its turn as large work. */
export const runJq: Platform["runJq"] = async (job, waiter) => {
  const { identity, signal } = waiter;
  const { threadBytes, replyBytes } = memoryLimits();
  const size = job.input.length;
  const most = Math.min(threadBytes, JQ_BYTES);
  const usual = Math.min(32 * MIB + size * 12, most);
  const seconds = FILTER_SECONDS + Math.floor(size / MIB);

  const attempt = (maxBytes: number, maxOutput: number): Promise<JqRun | undefined> =>
    turns(identity.caller.id, signal, async () => {
      if (size > 4 * MIB) collectGarbage();
      const worker = takeIdle() ?? startThread(FILTER);
      const run = await ask<JqRun & { grownTo: number }>(
        FILTER,
        worker,
        { ...job, maxBytes, maxOutput },
        seconds,
        signal,
      );
      if (run && size <= MIB && run.grownTo <= REUSABLE_BYTES && !idle) keep(worker);
      else await worker.terminate();
      return run;
    });

  let run = await attempt(usual, usual === most ? replyBytes : size + MIB);
  if (!run && usual < most) {
    await waiter.hold(replyBytes);
    run = await attempt(most, replyBytes);
  }
  if (run) return run;
  const message = `The filter ran out of memory (${inMiB(most)}), or nested too deeply.`;
  throw new ToolError("TOO_LARGE", message, { hint: FILTER.hint });
};

export const readWorkbook: Platform["readWorkbook"] = (job, { identity, signal }) =>
  turns(identity.caller.id, signal, async () => {
    if (job.bytes.length > MIB) collectGarbage();
    const worker = startThread(WORKBOOK);
    const workbook = await ask<Workbook>(WORKBOOK, worker, job, WORKBOOK_SECONDS, signal);
    await worker.terminate();
    return workbook ?? { limit: `${inMiB(memoryLimits().threadBytes)} of memory` };
  });

/**
 * V8 does not know that a thread is about to need the memory which a large reply's copies have left.
 * If a release of Node ignored the flag, `gc` would not be defined and the call would fail.
 */
function collectGarbage(): void {
  if (process.versions.bun || process.versions.deno) return;
  setFlagsFromString("--expose-gc");
  runInNewContext("gc()");
}

function startThread({ code, library }: Task): Worker {
  const worker = new Worker(code, {
    eval: true,
    workerData: createRequire(import.meta.url).resolve(library),
    env: {},
    execArgv: [],
    resourceLimits: {
      maxOldGenerationSizeMb: memoryLimits().threadBytes / MIB,
      maxYoungGenerationSizeMb: 12,
    },
  });
  // A thread may fail after its job has been given up.
  return worker.on("error", () => {});
}

/** The thread's answer to a job, or undefined if its memory ran out. A thread that gives none is ended. */
async function ask<Answer>(
  { name, hint }: Task,
  worker: Worker,
  job: object,
  seconds: number,
  signal: AbortSignal,
): Promise<Answer | undefined> {
  const deadline = AbortSignal.timeout(seconds * 1000);
  try {
    worker.postMessage(job);
    const [answer] = await once(worker, "message", { signal: AbortSignal.any([signal, deadline]) });
    return answer as Answer;
  } catch (error) {
    const isLate = deadline.aborted;
    await worker.terminate();
    signal.throwIfAborted();
    const message = `${name} was stopped after ${seconds} s.`;
    if (isLate) throw new ToolError("TIMEOUT", message, { retryable: false, hint });
    const { name: kind, code } = error as NodeJS.ErrnoException;
    if (/^(?:Runtime|Range)Error$/.test(kind) || code === "ERR_WORKER_OUT_OF_MEMORY")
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
