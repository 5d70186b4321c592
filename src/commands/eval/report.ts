import { readFileSync } from "node:fs";
import * as z from "zod";
import { fail } from "../../compiler/diagnostics/diagnostic.js";
import { decodeFile } from "../../compiler/input/decode.js";
import { clip, oneLine } from "../../base/line.js";
import { groupBy } from "../../base/order.js";
import { counted } from "../../base/plural.js";
import type { Conversation } from "./attempt.js";
import type { CaseVerdict } from "./cases.js";

export interface Attempt extends CaseVerdict, Partial<Conversation> {
  /** With --search-only, the tools that search gave. */
  found?: string[];
}

export interface CaseResult {
  ask: string;
  /** The share of its attempts that passed. */
  rate: number;
  /** The same in the run that it is compared with. */
  rateBefore?: number;
  attempts: Attempt[];
}

interface EvalReport {
  ok: boolean;
  cases: CaseResult[];
  confusions: { expected: string; chosen: string; count: number }[];
}

const SavedRun = z.object({ cases: z.array(z.object({ ask: z.string(), rate: z.number() })) });

/** The rate of each request in a saved run. */
export function readRates(file: string): Map<string, number> {
  try {
    const { cases } = SavedRun.parse(JSON.parse(decodeFile(readFileSync(file), file)));
    return new Map(cases.map(({ ask, rate }) => [ask, rate]));
  } catch (error) {
    const message = "This is not a run that `mcpkiln eval --save` wrote.";
    const fix = "Give --compare the file that --save wrote in an earlier run.";
    return fail({ code: "bad-saved-run", message, fix, location: { file }, cause: error });
  }
}

export function reportOf(
  results: Pick<CaseResult, "ask" | "attempts">[],
  before?: Map<string, number>,
): EvalReport {
  const cases = results.map(({ ask, attempts }) => ({
    ask,
    rate: attempts.filter(({ outcome }) => outcome === "passed").length / attempts.length,
    rateBefore: before?.get(ask),
    attempts,
  }));
  const pairs = cases
    .flatMap(({ attempts }) => attempts)
    .flatMap(({ expected, chosen }) => (expected && chosen ? [{ expected, chosen }] : []));
  const confusions = [...groupBy(pairs, (pair) => JSON.stringify(pair)).values()]
    .map((same) => ({ ...same[0]!, count: same.length }))
    .sort((a, b) => b.count - a.count);
  return { ok: cases.every(({ rate }) => rate === 1), cases, confusions };
}

const percent = (rate: number): string => `${Math.round(rate * 100)}%`;

export function formatEval({ cases, confusions }: EvalReport): string {
  const lines = cases.flatMap(({ ask, rate, rateBefore, attempts }) => [
    `${rate === 1 ? "pass" : "FAIL"}  ${percent(rate)}${rateBefore === undefined || rateBefore === rate ? "" : `, was ${percent(rateBefore)}`}  ${oneLine(ask)}`,
    ...Array.from(groupBy(attempts, describe), ([text, same]) => `      ${same.length}x ${text}`),
    ...costOf(attempts),
  ]);
  const confused = confusions.map(
    ({ expected, chosen, count }) =>
      `  ${chosen} in place of ${expected}: ${counted(count, "time")}`,
  );
  const changed = cases.filter(({ rate, rateBefore = rate }) => rate !== rateBefore);
  const better = changed.filter(({ rate, rateBefore = 0 }) => rate > rateBefore).length;
  const isCompared = cases.some(({ rateBefore }) => rateBefore !== undefined);
  return [
    ...lines,
    ...(confused.length > 0 ? ["", "Confused tools:", ...confused] : []),
    "",
    `${cases.filter(({ rate }) => rate === 1).length} of ${counted(cases.length, "case")} passed.${isCompared ? ` Against the saved run: ${better} better, ${changed.length - better} worse.` : ""}\n`,
  ].join("\n");
}

function describe({ outcome, expected, calls = [], found }: Attempt): string {
  const made = calls.map(
    ({ tool, args, error, heldBack }) =>
      `${tool} ${clip(JSON.stringify(args), 120)}${error ? ` (${error})` : ""}${heldBack ? " (not run)" : ""}`,
  );
  const shown = found
    ? `search gave ${found.join(", ") || "nothing"}`
    : made.join(", then ") || "no calls";
  return oneLine(`${outcome}${expected ? `, wanted ${expected}` : ""}: ${shown}`);
}

function costOf(attempts: Attempt[]): string[] {
  const mean = (of: (attempt: Attempt) => number | undefined): number =>
    Math.round((10 * attempts.reduce((sum, each) => sum + (of(each) ?? 0), 0)) / attempts.length) /
    10;
  if (!attempts[0]?.tokens) return [];
  const tokens = `${mean((each) => each.tokens?.input)} tokens in and ${mean((each) => each.tokens?.output)} out`;
  const calls = mean((each) => each.calls?.length);
  return [`      On average: ${counted(calls, "call")}, ${tokens}`];
}
