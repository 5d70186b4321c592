import { clip } from "../../base/line.js";
import { covers, type Pairing } from "./alternatives.js";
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

/** Formats that accept every value of their type. */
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

/** Removing an enum value breaks only an argument, since replies are not validated. */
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

export function comparePresence(
  before: Shape | undefined,
  after: Shape | undefined,
  isRequest: boolean,
): Finding | undefined {
  if (!after) return { kind: "removed", breaking: true, message: "was removed" };
  const need = after.required ? "required" : "optional";
  const breaking = isRequest && need === "required";
  if (!before) {
    return { kind: "added", breaking, message: isRequest ? `is new and ${need}` : "is new" };
  }
  if (Boolean(before.required) === Boolean(after.required)) return undefined;
  return { kind: "required", breaking, message: `is now ${need}` };
}

/** An argument breaks when it accepts fewer types, and a reply when it gains a new one. */
export function compareTypes(
  olds: Shape[],
  nexts: Shape[],
  { pairs, removed, added }: Pairing,
  isRequest: boolean,
): Finding[] {
  const retyped = pairs.filter(([old, next]) => old.type !== next.type);
  if (retyped.length + removed.length + added.length === 0) return [];
  const lost = [...removed, ...retyped.map(([old]) => old)];
  const gained = [...added, ...retyped.map(([, next]) => next)];
  const isRefused = (old: Shape): boolean => !nexts.some((next) => covers(next, old));
  // A reply that only becomes looser or nullable does not count as a new type.
  const isForeign = (next: Shape): boolean =>
    next.type !== "null" &&
    !olds.some((old) => old.type === next.type || covers(old, next) || covers(next, old));
  const breaking = isRequest ? lost.some(isRefused) : gained.some(isForeign);
  const parts = [
    lost.length > 0 && `can no longer be ${named(lost)}`,
    gained.length > 0 && `can now also be ${named(gained)}`,
  ];
  const message =
    pairs.length > retyped.length
      ? parts.filter(Boolean).join(", and ")
      : `changed from ${named(olds)} to ${named(nexts)}`;
  return [{ kind: "type", breaking, message }];
}

export function compareNotes(before: Shape, after: Shape): Finding[] {
  const messages: string[] = [];
  if (JSON.stringify(before.default) !== JSON.stringify(after.default)) {
    messages.push(`default changed from ${show(before.default)} to ${show(after.default)}`);
  }
  if (after.deprecated && !before.deprecated) messages.push("is now deprecated");
  return messages.map((message) => ({ kind: "setting", breaking: false, message }));
}

function named(alternatives: Shape[]): string {
  const names = alternatives.map(({ type, ref, values }) => {
    if (type === "enum") return `one of ${show(values)}`;
    return type === "object" && ref !== undefined ? ref.replace(/\/(\d+)$/, " (form $1)") : type;
  });
  return [...new Set(names)].join(" or ") || "nothing";
}

function isNarrowerFormat(before: Shape, after: Shape): boolean {
  const [old, next] = [before.format, after.format] as (string | undefined)[];
  // These two may be given as a string of digits, which a plain number may not.
  const takesDigits = (format?: string): boolean => format === "int64" || format === "decimal";
  if (takesDigits(old) && !takesDigits(next)) return true;
  return next !== undefined && !FREE_FORMATS.has(next);
}
