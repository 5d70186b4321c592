import type * as z from "zod";
import { ToolError } from "../../base/errors.js";
import { isFields } from "../../base/fields.js";
import { DEEPEST, forValidation, isTooDeep, type Path } from "../../wire/schema/values.js";
import { explainIssues, invalidArguments, type Issue, plainMessage } from "./issues.js";
import { memberSchema, unwrap } from "./walk.js";

/** In one call's arguments. */
export const MOST_VALUES = 500_000;
const MOST_NAMES = 20_000;
/** In a value that is checked whole, although it is large. */
const MOST_UNSPLIT_VALUES = 100_000;
/** Zod keeps every fault that it finds, and those of this many values are cheap to keep. */
export const FEW_VALUES = 2000;
const ENOUGH_ISSUES = 100;

/** Whether a value and all that is inside it come to more than `limit` values. */
export function hasMoreValues(value: unknown, limit: number): boolean {
  const pending = [value];
  let count = 1;
  while (pending.length > 0) {
    const members = membersOf(pending.pop());
    count += members.length;
    if (count > limit) return true;
    for (const member of members) if (typeof member === "object") pending.push(member);
  }
  return false;
}

/** Why a call's arguments must not be looked into at all, if they must not. */
export function excessOf(args: Record<string, unknown>): ToolError | undefined {
  if (hasMoreValues(args, FEW_VALUES)) {
    if (hasMoreValues(args, MOST_VALUES)) return tooMany(MOST_VALUES, "values");
    if (countNames(args) > MOST_NAMES) return tooMany(MOST_NAMES, "different property names");
  }
  const deep = Object.keys(args).find((name) => isTooDeep(args[name], 1));
  return deep === undefined ? undefined : tooDeep([deep]);
}

function countNames(value: unknown): number {
  const names = new Set<string>();
  const all = [value];
  // The list grows while it is read.
  for (const next of all) {
    if (isFields(next)) for (const name of Object.keys(next)) names.add(name);
    if (names.size > MOST_NAMES) break;
    for (const member of membersOf(next)) if (typeof member === "object") all.push(member);
  }
  return names.size;
}

function membersOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : isFields(value) ? Object.values(value) : [];
}

export function tooDeep(path: Path): ToolError {
  return invalidArguments([{ path, message: `Is nested more than ${DEEPEST} levels deep` }]);
}

export function tooMany(limit: number, what: string): ToolError {
  return new ToolError(
    "TOO_LARGE",
    `The arguments hold more than ${limit.toLocaleString("en")} ${what}.`,
    { hint: "Nothing was done. Send them in several smaller calls." },
  );
}

/** The first faults inside a large value, found a member at a time so that they need little memory. */
export function firstIssues(root: z.ZodType, whole: unknown): Issue[] {
  const found: Issue[] = [];
  const visit = (schema: z.core.$ZodType, value: unknown, path: Path): void => {
    const { type } = unwrap(schema)._zod.def;
    if (type === "any" || type === "unknown") return;
    const isSplit = Array.isArray(value) ? /^(?:array|tuple)$/ : /^(?:object|record)$/;
    if (isSplit.test(type) && hasMoreValues(value, FEW_VALUES)) {
      const members = Array.isArray(value) ? value.entries() : Object.entries(value as object);
      for (const [key, member] of members) {
        const inner = memberSchema(schema, key);
        if (inner) visit(inner, member, [...path, key]);
        if (found.length >= ENOUGH_ISSUES) return;
      }
      return;
    }
    if (hasMoreValues(value, MOST_UNSPLIT_VALUES))
      throw tooMany(MOST_UNSPLIT_VALUES, "values in one anyOf, oneOf or allOf");
    const params = { error: plainMessage, abortEarly: hasMoreValues(value, FEW_VALUES) };
    const { error } = (schema as z.ZodType).safeParse(forValidation(value), params);
    if (error) found.push(...explainIssues(error.issues, root, path).slice(0, ENOUGH_ISSUES));
  };
  visit(root, whole, []);
  return found;
}
