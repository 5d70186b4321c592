import * as z from "zod";
import { builtinTools } from "../../../contract/builtins.js";
import { authorise } from "../../core/authorise.js";
import type { Arguments, Requester } from "../../core/call.js";
import type { Capability } from "../../core/capability.js";
import { RequestError, toToolError } from "../../core/failure.js";
import { checkInput } from "../../core/validate.js";
import type { Outcome } from "../../shape/outcome.js";
import type { Shaped } from "../../shape/shape.js";
import type { Feature, FeatureHost, ToolCall } from "../../core/feature.js";
import { withWrites } from "./report.js";
import { runScript } from "./run-script.js";
import { type ScriptState, newState, recordAnswer, unpark } from "./state.js";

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
          const outcome: Outcome = {
            parts: [{ kind: "json", value }],
            notes: {
              ...(logs.length > 0 && { _logs: logs }),
              ...(state.warnings.length > 0 && { _calls: state.warnings }),
              ...(state.writes.some(({ outcome }) => outcome !== "made") && {
                _writes: state.writes,
              }),
            },
          };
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
    const { code, message, cause } = toToolError(thrown);
    const reason = message.replace(/ Call the tool again.*/, "");
    const advice =
      "The script did not go on. Any writes before its question stand, so check them before you run it again.";
    throw new RequestError(code, `${reason} ${advice}`, { retryable: false, cause });
  }
}
