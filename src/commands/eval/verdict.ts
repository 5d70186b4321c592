import { isLosslessNumber } from "lossless-json";
import { isObject, type JsonObject } from "../../base/json.js";
import type { Case } from "./cases.js";

export interface MadeCall {
  tool: string;
  args: JsonObject;
  /** The code that it failed with. */
  error?: string;
  /** It is a write that was not let through. */
  heldBack?: true;
}

export interface Verdict {
  outcome:
    | "passed"
    | "forbidden-tool"
    | "wrong-tool"
    | "no-call"
    | "wrong-argument"
    | "tool-failed"
    | "not-found";
  /** The tool that the case wanted, and the one that was called in its place. */
  expected?: string;
  chosen?: string;
}

/** These find tools, and are no choice among them. */
const LOOKUPS = new Set(["search_tools", "describe_tool"]);

/** The expected calls must each succeed, in their order. Other calls may come between. */
export function judge({ calls: expected = [], never = [] }: Case, made: MadeCall[]): Verdict {
  const forbidden = made.find(({ tool }) => never.includes(tool));
  if (forbidden)
    return { outcome: "forbidden-tool", expected: expected[0]?.tool, chosen: forbidden.tool };

  let rest = made;
  for (const { tool, args = {} } of expected) {
    const own = rest.filter((call) => call.tool === tool);
    const fitting = own.filter(
      (call) => holds(call.args, args) && call.error !== "INVALID_ARGUMENTS",
    );
    const good = fitting.find(({ error }) => error === undefined);
    if (good) rest = rest.slice(rest.indexOf(good) + 1);
    else if (own.length > 0)
      return { outcome: fitting.length > 0 ? "tool-failed" : "wrong-argument", expected: tool };
    else {
      const other = rest.find(
        (call) => !LOOKUPS.has(call.tool) && !expected.some((each) => each.tool === call.tool),
      );
      return { outcome: other ? "wrong-tool" : "no-call", expected: tool, chosen: other?.tool };
    }
  }
  return { outcome: "passed" };
}

/** Objects may have further keys. A number may be given as its digits, as a long one must be. */
function holds(given: unknown, wanted: unknown): boolean {
  if (Array.isArray(wanted))
    return (
      Array.isArray(given) &&
      given.length === wanted.length &&
      wanted.every((item, at) => holds(given[at], item))
    );
  if (typeof wanted === "number" || isLosslessNumber(wanted))
    return given === Number(wanted) || given === String(wanted);
  if (isObject(wanted))
    return (
      isObject(given) && Object.entries(wanted).every(([key, value]) => holds(given[key], value))
    );
  return given === wanted;
}
