import { ToolError } from "../../../base/errors.js";
import type { Halt, Script } from "../../../contract/sandbox.js";
import { createTurns } from "../../base/turns.js";
import type { Call } from "../../core/call.js";
import { Pending } from "../../core/confirm.js";
import { Bridge, type Waiting } from "./bridge.js";
import type { FeatureHost } from "../../core/feature.js";
import { MAX_DATA_MB, errorOf, questionFor } from "./report.js";
import { type ScriptState, park, recordAnswer } from "./state.js";

const MB = 1024 * 1024;
/** The official clients give a call up after ten round trips, and would never see the report. */
const MAX_ROUND_TRIPS = 10;
const LOOK_AHEAD_MS = 5000;

/** One caller's scripts leave threads for the others. */
const threads = createTurns(8, 4);

type Returned = Extract<Halt, { status: "returned" }>;

/** Runs a script to its end, and asks the user whenever it waits for them. Updates `state`. */
export async function runScript(
  host: FeatureHost,
  call: Call,
  code: string,
  state: ScriptState,
): Promise<Returned> {
  const { catalog } = host;
  const limits = host.settings.code;
  const { sandbox } = await (catalog.sandbox ?? missingSandbox)();

  async function stretch(bridge: Bridge, host: Script["call"], timeoutMs: number): Promise<Halt> {
    const { signal, identity } = call;
    const bounds = {
      timeoutMs,
      calls: limits.calls,
      memoryBytes: limits.memoryMb * MB,
      dataBytes: MAX_DATA_MB * MB,
    };
    const script = {
      code,
      paused: state.paused,
      call: host,
      onEnd: bridge.close,
      limits: bounds,
      signal,
    };
    return threads(identity.caller.id, signal, () => sandbox(script)).finally(() =>
      bridge.settle(),
    );
  }

  /**
   * A loop that awaits each write would ask once for each. So the script is run on, with nothing
   * sent, for as long as it only makes such writes and does not look at their results.
   */
  async function lookAhead(waiting: Waiting[]): Promise<Waiting[]> {
    const bridge = new Bridge(host, call, state);
    await stretch(bridge, bridge.foresee, LOOK_AHEAD_MS);
    const isWhole = waiting.every(({ request }) =>
      bridge.waiting.some((each) => each.request === request),
    );
    return isWhole ? bridge.waiting : waiting;
  }

  for (;;) {
    const bridge = new Bridge(host, call, state);
    const halt = await stretch(bridge, bridge.call, limits.seconds * 1000);
    if (halt.status === "returned") return halt;
    if (halt.status !== "paused") throw errorOf(halt, limits);

    state.paused = halt.paused;
    if (call.resume && state.questions++ >= MAX_ROUND_TRIPS) {
      throw new ToolError("TOO_LARGE", `A script may ask the user ${MAX_ROUND_TRIPS} times.`, {
        hint: "Read first, and then start the writes together with Promise.all, which asks once.",
      });
    }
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
