import * as z from "zod";
import { ToolError } from "../../../base/errors.js";
import type { Halt, Script } from "../../../contract/sandbox.js";
import { builtinTools } from "../../../conventions/builtins.js";
import { MIB } from "../../base/memory.js";
import { createTurns } from "../../base/turns.js";
import { authorise } from "../../core/authorise.js";
import type { Arguments, CallState, Requester } from "../../core/call.js";
import type { FeatureHost } from "../../core/capabilities/host.js";
import type { Capability, ToolCall } from "../../core/capability.js";
import { Pending } from "../../core/confirm.js";
import { RequestError, toToolError } from "../../core/failure.js";
import type { Feature } from "../../core/feature.js";
import { checkInput } from "../../core/validate.js";
import type { Outcome } from "../../shape/outcome.js";
import type { Shaped } from "../../shape/shape.js";
import { Bridge } from "./bridge.js";
import {
  type Ended,
  haltError,
  listed,
  MAX_DATA_MB,
  newState,
  park,
  questionFor,
  recordAnswer,
  type ScriptState,
  unpark,
  type Waiting,
  withWrites,
} from "./state.js";

const Input = z.strictObject({ code: z.string().max(100_000) });
const input = { input: () => Input };

/** Runs a model's script against the tools, in a sandbox. */
export function scripts(host: FeatureHost): Feature {
  return {
    tools: {
      run_read_code: (args, requester) => resolveScript(host, "run_read_code", args, requester),
      run_write_code: (args, requester) => resolveScript(host, "run_write_code", args, requester),
    },
  };
}

/** A call that answers a question goes on under its first trace. */
async function resolveScript(
  host: FeatureHost,
  name: string,
  args: Arguments,
  requester: Requester,
): Promise<ToolCall> {
  const state = (await resumed(host, name, args, requester)) ?? newState(requester.trace);
  const definition = builtinTools("list", [name])[0]!;
  const capability: Capability<Shaped> = {
    kind: "tool",
    name,
    load: async () => ({
      validate(call) {
        // Tags and scopes apply to the tools that the script calls.
        const { readOnly } = host.settings;
        authorise(name, { definition }, call.identity.caller, { readOnly, tags: undefined });
        return checkInput(input, call.args);
      },
      async run(call, { code }) {
        try {
          const { value, logs } = await runScript(host, call, code as string, state);
          const { warnings, writes } = state;
          const notes = {
            ...(logs.length > 0 && { _logs: logs }),
            ...(warnings.length > 0 && { _calls: warnings }),
            ...(writes.some(({ outcome }) => outcome !== "made") && { _writes: listed(writes) }),
          };
          const outcome: Outcome = { parts: [{ kind: "json", value }], notes };
          return await host.shape(call, outcome, { definition, isScript: true });
        } catch (error) {
          throw withWrites(error, state.writes);
        }
      },
    }),
  };
  return { capability, args, trace: state.trace };
}

async function resumed(
  { store }: FeatureHost,
  name: string,
  args: Arguments,
  { resume }: Requester,
): Promise<ScriptState | undefined> {
  try {
    const found = await resume?.({ capability: name, args });
    if (found?.memo === undefined) return undefined;
    const state = await unpark(store(), found.memo);
    // Without an answer the script waits at the same writes, and the user is asked again.
    if (found.answer) recordAnswer(state, found.answer === "accepted");
    return state;
  } catch (thrown) {
    if (thrown instanceof Pending) throw thrown;
    const { code, message, cause } = toToolError(thrown);
    const reason = message.replace(/ Call the tool again.*/, "");
    const advice =
      "The script did not go on. Any writes before its question stand, so check them before you run it again.";
    throw new RequestError(code, `${reason} ${advice}`, { retryable: false, cause });
  }
}

/** The official clients give a call up after ten round trips, and would never see the report. */
const MAX_ROUND_TRIPS = 10;
const LOOK_AHEAD_MS = 5000;

/** One caller's scripts leave threads for the others. */
const threads = createTurns(8, 4);

/** Runs a script to its end, and asks the user whenever it waits for them. Updates `state`. */
async function runScript(
  host: FeatureHost,
  call: CallState,
  code: string,
  state: ScriptState,
): Promise<Ended<"returned">> {
  const { catalog } = host;
  const limits = host.settings.code;
  const { sandbox } = await (catalog.sandbox ?? missingSandbox)();

  /** Runs the script from where it last paused, with `answer` making its calls. */
  async function runOn(bridge: Bridge, answer: Script["call"], timeoutMs: number): Promise<Halt> {
    const { signal, identity } = call;
    const [memoryBytes, dataBytes] = [limits.memoryMb * MIB, MAX_DATA_MB * MIB];
    const script = { code, paused: state.paused, call: answer, onEnd: bridge.close, signal };
    const run = (): Promise<Halt> =>
      sandbox({ ...script, limits: { timeoutMs, calls: limits.calls, memoryBytes, dataBytes } });
    return threads(identity.caller.id, signal, run).finally(() => bridge.settle());
  }

  /**
   * A loop that awaits each write would ask once for each. So the script is run on, with nothing
   * sent, for as long as it only makes such writes and does not look at their results.
   */
  async function lookAhead(waiting: Waiting[]): Promise<Waiting[]> {
    const bridge = new Bridge(host, call, state);
    await runOn(bridge, bridge.foresee, LOOK_AHEAD_MS);
    const isWhole = waiting.every(({ request }) =>
      bridge.waiting.some((each) => each.request === request),
    );
    return isWhole ? bridge.waiting : waiting;
  }

  for (;;) {
    const bridge = new Bridge(host, call, state);
    const halt = await runOn(bridge, bridge.call, limits.seconds * 1000);
    if (halt.status === "returned") return halt;
    if (halt.status !== "paused") throw haltError(halt, limits);

    state.paused = halt.paused;
    if (call.resume && state.questions++ >= MAX_ROUND_TRIPS) {
      throw new ToolError("TOO_LARGE", `A script may ask the user ${MAX_ROUND_TRIPS} times.`, {
        hint: "Read first, and then start the writes together with Promise.all, which asks once.",
      });
    }
    state.writes = state.writes.filter((write) => !bridge.held.has(write));
    const waiting = await lookAhead(bridge.waiting);
    state.asked = waiting.map(({ request }) => request);
    const answer = await call.ask?.({
      capability: call.capability,
      args: call.args,
      message: questionFor(catalog.name, waiting, state.writes),
      memo: () => park(host.store(), state),
    });
    if (typeof answer === "object") throw new Pending(answer.pending);
    recordAnswer(state, answer === "accepted");
  }
}

function missingSandbox(): never {
  throw new ToolError("NOT_IMPLEMENTED", "This server was built without the sandbox for scripts.");
}
