import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isLosslessNumber } from "lossless-json";
import * as z from "zod";
import { isObject, type JsonObject } from "../../base/json.js";
import { type Diagnostic, fail, KilnError } from "../../compiler/diagnostics/diagnostic.js";
import { suggest } from "../../compiler/diagnostics/suggest.js";
import type { CapabilityChange } from "../../compiler/diff/compare.js";
import { decodeFile } from "../../compiler/input/decode.js";
import { checkPart } from "../../compiler/manifest/issues.js";
import { readYamlTree, type YamlTree } from "../../compiler/manifest/yaml-tree.js";
import { isFile } from "../../compiler/write/disk.js";

export const EVALS = "evals.yaml";

const Case = z.strictObject({
  ask: z.string().min(1),
  calls: z
    .array(z.strictObject({ tool: z.string(), args: z.record(z.string(), z.unknown()).optional() }))
    .optional(),
  never: z.array(z.string()).optional(),
});
export type Case = z.infer<typeof Case>;

const Evals = z.strictObject({ cases: z.array(Case).min(1) });

export interface Cases {
  cases: Case[];
  locate: YamlTree["locate"];
}

export function readCases(file: string): Cases {
  if (!isFile(file)) {
    fail({
      code: "no-evals",
      message: "There is no such file.",
      fix: "Write it with `cases:`, each with an `ask` and its `calls: [{ tool: <name> }]`.",
      location: { file },
    });
  }
  const tree = readYamlTree(decodeFile(readFileSync(file), file), file);
  const { value, diagnostics } = checkPart(Evals, tree.value, [], tree);
  const problems = [...tree.diagnostics, ...diagnostics];
  if (!value || problems.length > 0) throw new KilnError(problems);
  return { cases: value.cases, locate: tree.locate };
}

/** Each mention of a tool, with its place. */
function toolsIn({ cases, locate }: Cases): (Pick<Diagnostic, "location"> & { tool: string })[] {
  return cases.flatMap(({ calls = [], never = [] }, index) =>
    [...calls.map(({ tool }) => tool), ...never].map((tool) => ({
      tool,
      location: locate(["cases", index]),
    })),
  );
}

/** A misspelt tool would fail its case for ever, and under `never` would pass it for ever. */
export function checkTools(cases: Cases, known: string[]): void {
  const problems = toolsIn(cases)
    .filter(({ tool }) => !known.includes(tool))
    .map(({ tool, location }) => ({
      severity: "error" as const,
      code: "unknown-tool",
      message: `The server has no tool "${tool}".`,
      fix: suggest(tool, known),
      location,
    }));
  if (problems.length > 0) throw new KilnError(problems);
}

/** Names the cases that a generation leaves without their tool. The file is the user's, so it is not edited. */
export function checkEvals(root: string, changes: CapabilityChange[]): Diagnostic[] {
  const [removed = [], added = []] = ["removed", "added"].map((kind) =>
    changes.filter(({ section, change }) => section === "tools" && change === kind),
  );
  let cases: Cases;
  try {
    if (removed.length === 0) return [];
    cases = readCases(join(root, EVALS));
  } catch (error) {
    // A project need not have evals, and `eval` reports those that are malformed.
    if (error instanceof KilnError) return [];
    throw error;
  }
  return toolsIn(cases).flatMap(({ tool, location }): Diagnostic[] => {
    const old = removed.find(({ name }) => name === tool);
    if (!old) return [];
    const heir = added.find(({ route }) => route !== undefined && route === old.route);
    return [
      {
        severity: "warning",
        code: "stale-eval",
        message: `This case names ${tool}, which ${heir ? `is now ${heir.name}` : "is gone"}.`,
        fix: heir ? `Write ${heir.name} here.` : "Name another tool, or remove the case.",
        location: { ...location, file: EVALS },
      },
    ];
  });
}

export interface MadeCall {
  tool: string;
  args: JsonObject;
  /** The code that it failed with. */
  error?: string;
  /** It is a write that was not let through. */
  heldBack?: true;
}

export interface CaseVerdict {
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
export function judge({ calls: expected = [], never = [] }: Case, made: MadeCall[]): CaseVerdict {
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
