import { setMaxListeners } from "node:events";
import { runInNewContext } from "node:vm";
import {
  type RunContinuationState,
  RunError,
  createRunner,
  getHostFunctionContext,
  setMaxWorkers,
} from "run";
import { transform } from "sucrase";
import * as z from "zod";
import type { Halt, Sandbox } from "../../../contract/sandbox.js";
import { GUEST } from "./guest.js";

/** The lines that the library puts before a script. */
const LINE_OFFSET = 2;
/** The library stops a script a little before its deadline. */
const EARLY_MS = 100;
const COMPILE_MS = 2000;
/** QuickJS throws null when it has no room left for the error. */
const OUT_OF_MEMORY = /^InternalError: out of memory|^null$/;

/** The script writes this, so it is checked. */
const Logs = z.array(z.string());
const Ended = z.discriminatedUnion("status", [
  z.object({ status: z.literal("returned"), value: z.unknown().default(null), logs: Logs }),
  z.object({
    status: z.literal("threw"),
    thrown: z.object({ message: z.string(), failure: z.looseObject({}).optional() }),
    stack: z.string().catch(""),
    logs: Logs,
  }),
]);

// The caller bounds the scripts that run at once. The library would refuse some by free memory.
setMaxWorkers(32);

// The caller keeps a paused script on the server, so it needs no signature.
const runner = createRunner<RunContinuationState>({
  continuationCodec: { encode: (state) => state, decode: (state) => state },
});

interface Paused {
  continuation: RunContinuationState;
  waiting: string[];
}

/** QuickJS, compiled to WebAssembly, on a thread that can be stopped. */
export const sandbox: Sandbox = async (script) => {
  const { code, limits, signal } = script;
  const paused = script.paused as Paused | undefined;
  const lines = code.split("\n").length;
  let source: string;
  try {
    source = `${stripTypes(`async function script(tools, console) { ${code}\n}`)}\n${GUEST}`;
  } catch (error) {
    const { message, loc } = error as Error & { loc?: { line: number } };
    const text = `The script cannot be read: ${message.replace(/ \(\d+:\d+\)$/, "")}`;
    return threw(text, loc && Math.min(loc.line, lines));
  }

  const deadline = Date.now() + limits.timeoutMs - EARLY_MS;
  let ended: Halt | undefined;
  const host = {
    async call(request: unknown): Promise<string> {
      const context = getHostFunctionContext();
      // The library listens once for each call in flight, and Node would log a warning.
      setMaxListeners(0, context.abortSignal);
      if (context.requestIndex > limits.calls) {
        ended ??= { status: "stopped", limit: "calls" };
        script.onEnd();
        context.interrupt(null);
      }
      return (await script.call(String(request))) ?? context.interrupt(null);
    },
    end(text: string): void {
      script.onEnd();
      if (ended) return;
      const halt = Ended.parse(JSON.parse(text));
      if (halt.status === "returned") ended = halt;
      else if (OUT_OF_MEMORY.test(halt.thrown.message))
        ended = { status: "stopped", limit: "memory" };
      else ended = { ...halt, thrown: { ...halt.thrown, line: lineIn(halt.stack, lines) } };
    },
  };

  try {
    const result = await runner.run({
      source,
      hostFunctions: { host },
      abortSignal: signal,
      continuation: paused?.continuation,
      resolutions: paused?.waiting.map((interruptionId) => ({ interruptionId, value: true })),
      limits: {
        timeoutMs: limits.timeoutMs,
        memoryLimitBytes: limits.memoryBytes,
        // One more, to report the end.
        maxBridgeRequests: limits.calls + 1,
        maxInFlightBridgeRequests: limits.calls + 1,
        maxHostFunctionArgumentsBytes: limits.dataBytes,
        maxHostFunctionOutputBytes: limits.dataBytes,
        maxContinuationBytes: limits.dataBytes,
        // The library's own console writes to stdout, which may be the protocol's. No line fits this.
        maxConsoleOutputBytes: 1,
      },
    });
    if (ended) return ended;
    if (result.status === "completed") return threw("The script closed its own function.");
    const waiting = result.interruptions.map(({ id }) => id);
    return { status: "paused", paused: { continuation: result.continuation, waiting } };
  } catch (error) {
    if (ended) return ended;
    if (signal.aborted || !RunError.isInstance(error)) throw error;
    // The library has a fixed budget of steps too, and reports it as a timeout.
    if (error.code === "RUN_TIMEOUT")
      return { status: "stopped", limit: Date.now() < deadline ? "steps" : "time" };
    return haltOf(error, lines);
  }
};

/** Deeply nested source takes the parser exponential time, and `vm` can stop it. */
function stripTypes(source: string): string {
  const strip = (): string =>
    transform(source, { transforms: ["typescript"], disableESTransforms: true }).code;
  return runInNewContext("strip()", { strip }, { timeout: COMPILE_MS }) as string;
}

function haltOf({ code, message, stack = "" }: RunError, lines: number): Halt {
  if (code === "RUN_BRIDGE_LIMIT") return { status: "stopped", limit: "calls" };
  if (/out of memory/i.test(message)) return { status: "stopped", limit: "memory" };
  if (/exceeds the \d+ byte/.test(message)) return { status: "stopped", limit: "data" };
  return threw(message, lineIn(stack, lines, 0));
}

/** The innermost frame that is the model's. */
function lineIn(stack: string, lines: number, offset = LINE_OFFSET): number | undefined {
  return [...stack.matchAll(/run\.js:(\d+)/g)]
    .map(([, line]) => Number(line) - offset)
    .find((line) => line >= 1 && line <= lines);
}

function threw(message: string, line?: number): Halt {
  return { status: "threw", thrown: { message, line }, logs: [] };
}
