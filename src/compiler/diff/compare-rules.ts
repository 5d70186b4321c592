import { covers, type Pairing } from "./alternatives.js";
import { changedMeanings, LOWER_BOUNDS, OTHER_RULES, UPPER_BOUNDS, type Shape } from "./shape.js";

export interface RuleChange {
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
  /** The server can do or show more, or a code means something else. */
  risky?: boolean;
  /** An argument takes more than it did. Whether that is risky depends on its operation. */
  widens?: boolean;
  message: string;
}

/** Formats that accept every value of their type. */
const FREE_FORMATS = new Set(["int64", "double", "float", "decimal", "password"]);

/** Limits on how much a call does. A longer text does no more than a shorter one. */
const AMOUNT = /imum$|^maxItems$/;

export function show(value: unknown): string {
  // Such a number was rounded when it was read, so its last digits are not the spec's.
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER)
    return `about ${Number(value.toPrecision(3)).toExponential()}`;
  return value === undefined ? "none" : JSON.stringify(value);
}

/** A bound at the end of an integer's own range refuses nothing. Some tools write it, and others do not. */
function withoutOwnRange(shape: Shape): Shape {
  if (shape.type !== "integer") return shape;
  const end = shape.format === "int32" ? 2 ** 31 : 2 ** 63;
  const { minimum, maximum } = shape;
  return {
    ...shape,
    minimum: Number(minimum) <= -end ? undefined : minimum,
    maximum: Number(maximum) >= end - 1 ? undefined : maximum,
  };
}

/** How the limits on an argument changed. */
export function compareRules(old: Shape, next: Shape): RuleChange[] {
  const [before, after] = [withoutOwnRange(old), withoutOwnRange(next)];
  const findings: RuleChange[] = [];
  const note = (rule: keyof Shape, breaking: boolean): void => {
    if (JSON.stringify(before[rule]) === JSON.stringify(after[rule])) return;
    const message = `${rule} changed from ${show(before[rule])} to ${show(after[rule])}`;
    const widens = rule === "pattern" ? Boolean(before.pattern) : !breaking && AMOUNT.test(rule);
    findings.push({ kind: "rule", breaking, widens, message });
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
export function compareValues(before: Shape, after: Shape, isRequest: boolean): RuleChange[] {
  const missing = (from: Shape, other: Shape): string => {
    const known = new Set(other.values?.map((value) => JSON.stringify(value)));
    const values = (from.values ?? []).filter((value) => !known.has(JSON.stringify(value)));
    return values.map(show).join(", ");
  };
  const [lost, gained] = [missing(before, after), missing(after, before)];
  const findings: RuleChange[] = [];
  if (lost)
    findings.push({ kind: "values", breaking: isRequest, message: `can no longer be ${lost}` });
  if (gained)
    findings.push({
      kind: "values",
      breaking: false,
      widens: true,
      message: `can now also be ${gained}`,
    });
  return findings;
}

export function comparePresence(
  before: Shape | undefined,
  after: Shape | undefined,
  isRequest: boolean,
): RuleChange | undefined {
  if (!after) return { kind: "removed", breaking: true, message: "was removed" };
  const need = after.required ? "required" : "optional";
  const breaking = isRequest && need === "required";
  if (!before) {
    return {
      kind: "added",
      breaking,
      widens: true,
      message: isRequest ? `is new and ${need}` : "is new",
    };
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
): RuleChange[] {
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
  // A list of choices that becomes free text, a body that gains another form, or one value that may be many.
  const widens = gained.some(
    (next) =>
      ["object", "array"].includes(next.type) ||
      (next.type !== "null" && olds.some(({ type }) => type === "enum")),
  );
  return [{ kind: "type", breaking, widens, message }];
}

export function compareNotes(before: Shape, after: Shape): RuleChange[] {
  const findings: RuleChange[] = [];
  if (JSON.stringify(before.default) !== JSON.stringify(after.default)) {
    const message = `default changed from ${show(before.default)} to ${show(after.default)}`;
    // The same call now does something else, as when `dryRun` was on by default.
    const widens = before.default !== undefined && after.default !== undefined;
    findings.push({ kind: "setting", breaking: false, widens, message });
  }
  if (after.deprecated && !before.deprecated)
    findings.push({ kind: "setting", breaking: false, message: "is now deprecated" });
  return findings;
}

/** Each list holds a field's own shape, and then its alternatives, since either may have the legend. */
export function compareMeanings(olds: Shape[], nexts: Shape[]): RuleChange[] {
  const [before, after] = [olds, nexts].map((shapes) =>
    Object.fromEntries(
      shapes.toReversed().flatMap(({ meanings = {} }) => Object.entries(meanings)),
    ),
  );
  const changed = changedMeanings(before, after).join("; ");
  if (!changed) return [];
  return [
    { kind: "values", breaking: false, risky: true, message: `changed its codes: ${changed}` },
  ];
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
