import { clip } from "../../text/line.js";
import { LOWER_BOUNDS, OTHER_RULES, UPPER_BOUNDS, type Shape } from "./shape.js";

export interface Finding {
  kind:
    | "added"
    | "removed"
    | "renamed"
    | "required"
    | "type"
    | "values"
    | "rule"
    | "setting"
    | "text";
  /** A call that worked before may now fail, or lack something that it returned. */
  breaking: boolean;
  message: string;
}

/** These refuse nothing that the bare type would take. */
const FREE_FORMATS = new Set(["int64", "double", "float", "decimal", "password"]);

export function show(value: unknown): string {
  return value === undefined ? "none" : clip(JSON.stringify(value), 80);
}

/** How the limits on an argument changed. */
export function compareRules(before: Shape, after: Shape): Finding[] {
  const findings: Finding[] = [];
  const note = (rule: keyof Shape, breaking: boolean): void => {
    if (JSON.stringify(before[rule]) === JSON.stringify(after[rule])) return;
    const message = `${rule} changed from ${show(before[rule])} to ${show(after[rule])}`;
    findings.push({ kind: "rule", breaking, message });
  };
  for (const rule of LOWER_BOUNDS) {
    const least = rule.startsWith("min") && rule !== "minimum" ? 0 : -Infinity;
    note(rule, Number(after[rule] ?? least) > Number(before[rule] ?? least));
  }
  for (const rule of UPPER_BOUNDS) {
    note(rule, Number(after[rule] ?? Infinity) < Number(before[rule] ?? Infinity));
  }
  for (const rule of OTHER_RULES) {
    note(rule, rule === "format" ? isNarrowerFormat(before, after) : Boolean(after[rule]));
  }
  return findings;
}

/** A reply is never refused for its values, so only an argument can break by losing one. */
export function compareValues(before: Shape, after: Shape, isRequest: boolean): Finding[] {
  const missing = (from: Shape, other: Shape): string => {
    const known = new Set(other.values?.map((value) => JSON.stringify(value)));
    const values = (from.values ?? []).filter((value) => !known.has(JSON.stringify(value)));
    return clip(values.map(show).join(", "), 200);
  };
  const [lost, gained] = [missing(before, after), missing(after, before)];
  const findings: Finding[] = [];
  if (lost)
    findings.push({ kind: "values", breaking: isRequest, message: `can no longer be ${lost}` });
  if (gained)
    findings.push({ kind: "values", breaking: false, message: `can now also be ${gained}` });
  return findings;
}

function isNarrowerFormat(before: Shape, after: Shape): boolean {
  const [old, next] = [before.format, after.format] as (string | undefined)[];
  // These two may be given as a string of digits, which a plain number may not.
  const takesDigits = (format?: string): boolean => format === "int64" || format === "decimal";
  if (takesDigits(old) && !takesDigits(next)) return true;
  return next !== undefined && !FREE_FORMATS.has(next);
}
