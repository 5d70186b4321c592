import { spawnSync } from "node:child_process";
import { type Diagnostic, fail } from "../../compiler/diagnostics/diagnostic.js";
import type { CapabilityChange } from "../../compiler/diff/compare.js";
import { isComplete } from "../../compiler/diff/surface.js";
import { LOCK, MANIFEST } from "../../compiler/write/disk.js";
import { type Lock, parseLock } from "../../compiler/write/lock.js";

/** What makes a run fail although its input is sound. */
export interface Gates {
  /** Write nothing, and fail if there is something to write. */
  check?: boolean;
  /** Write nothing, and fail, on such a change. `risky` includes `breaking`. */
  failOn?: "breaking" | "risky";
  /** A git revision. Changes are then reported against its lock, and not against the last run's. */
  since?: string;
}

/** What changes are measured against. */
type Baseline = Pick<Lock, "state" | "surface">;

/** The lock as it was committed. Before the project's first commit, everything is new. */
export function baselineAt(root: string, revision: string): Baseline {
  const git = (...args: string[]): string | undefined => {
    const { status, stdout } = spawnSync("git", args, {
      cwd: root,
      encoding: "utf8",
      maxBuffer: Infinity,
    });
    return status === 0 ? stdout : undefined;
  };
  const commit = git("rev-parse", "--verify", "--end-of-options", `${revision}^{commit}`)?.trim();
  if (commit === undefined) {
    fail({
      code: "no-baseline",
      message: `git cannot find the revision "${revision}" here.`,
      fix: "Run this in a git checkout that has it. In CI, a shallow clone may need a greater depth.",
    });
  }
  const text = git("show", `${commit}:./${LOCK}`);
  if (text !== undefined) return parseLock(text);
  return {
    state: "valid",
    surface: { settings: {}, tools: {}, resources: {}, prompts: {}, schemas: {} },
  };
}

export function checkGates(
  { check, failOn, since }: Gates,
  isStale: boolean,
  changes: CapabilityChange[],
  { state, surface }: Baseline,
): Diagnostic[] {
  const found: Diagnostic[] = [];
  if (check && isStale) {
    found.push({
      severity: "error",
      code: "stale-output",
      message: `The generated code is out of date with ${MANIFEST} and its source.`,
      fix: 'Run "mcpkiln generate" and commit the result.',
    });
  }
  if (!failOn) return found;
  for (const kind of new Set(["breaking", failOn] as const)) {
    const names = changes.filter((change) => change[kind]).map(({ name }) => name);
    if (names.length === 0) continue;
    found.push({
      severity: "error",
      code: `${kind}-change`,
      message: `There are ${kind} changes to ${names.join(", ")}.`,
      fix: since
        ? 'Review them in the report. The CI file that "create" writes accepts them once the request has the label risk-reviewed.'
        : "To accept them, run without --fail-on and commit the result.",
    });
  }
  if (!surface) {
    found.push({
      severity: "error",
      code: "no-baseline",
      message: `Cannot tell whether anything breaks, because ${LOCK} is ${state}.`,
      fix: "Restore it from version control, or run once without --fail-on.",
    });
  } else if (failOn === "risky" && !isComplete(surface)) {
    const unrecorded = [
      ...(surface.lacksPermissions ? ["permissions", "masks"] : []),
      "success codes",
      "fixed values",
      "the top-level uses",
    ];
    found.push({
      severity: "warning",
      code: "partial-baseline",
      message: `An earlier release wrote ${LOCK} without ${unrecorded.join(", ")}, so this run cannot see changes to those.`,
      fix: "Commit the upgrade apart from other changes.",
    });
  }
  return found;
}
