import { createContext, runInContext } from "node:vm";
import { longestQuickText, PATTERN_TIME_MS } from "../../../wire/schema/pattern-cost.js";
import { lazy } from "../../../base/lazy.js";
import type { Pattern } from "./schema.js";

const sandbox = lazy(() => createContext());

/** For each pattern that ran out of time, the length of the text that it was given. */
const hopelessFrom = new Map<string, number>();

/** A text on which the pattern is too slow counts as no match, since the server would refuse it. */
export function matches(pattern: Pattern, text: string): boolean {
  const test = (): boolean => new RegExp(pattern.source, pattern.flags).test(text);
  if (text.length <= longestQuickText(pattern)) return test();
  if (text.length >= (hopelessFrom.get(pattern.source) ?? Infinity)) return false;
  try {
    const context = Object.assign(sandbox(), { test });
    return runInContext("test()", context, { timeout: PATTERN_TIME_MS }) as boolean;
  } catch {
    hopelessFrom.set(pattern.source, text.length);
    return false;
  }
}
