import type * as z from "zod";
import { ToolError } from "../../base/errors.js";
import { nearest } from "../../base/nearest.js";
import { jsonTypeOf, type Path } from "../../wire/schema/values.js";
import { namesAt } from "./walk.js";

type ZodIssue = z.core.$ZodIssue;

/** One reason to refuse a call. It never holds the refused value, which may be a secret. */
export interface Issue {
  path: Path;
  message: string;
}

const MOST_ISSUES = 10;
const MOST_NAMES = 30;
const REQUIRED = "Required";
const TYPE_NAMES: Record<string, string> = { int: "integer", record: "object", tuple: "array" };

/** `isPartial` says that the search for faults may have stopped early. */
export function invalidArguments(found: readonly Issue[], isPartial = false): ToolError {
  const byPath = new Map<string, string>();
  for (const issue of found) {
    const path = pathText(issue.path);
    if (!byPath.has(path)) byPath.set(path, issue.message);
  }
  const issues = [...byPath].slice(0, MOST_ISSUES).map(([path, message]) => ({ path, message }));
  const lines = issues.map(({ path, message }) => (path ? `${path}: ${message}` : message));
  if (byPath.size > issues.length)
    lines.push(`and ${isPartial ? "at least " : ""}${byPath.size - issues.length} more`);
  return new ToolError("INVALID_ARGUMENTS", lines.join("; "), {
    hint: "Nothing was done. Correct the arguments and call again.",
    details: { issues },
  });
}

function pathText(path: Path): string {
  const steps = path.map((key) =>
    typeof key === "number" ? `[${key}]` : `.${String(key).slice(0, 100)}`,
  );
  return steps.join("").replace(/^\./, "");
}

/** Zod's error map. Where it returns nothing, Zod's own message stands. */
export function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return REQUIRED;
  if (issue.code === "invalid_value") return oneOf(issue.values);
  if (issue.code !== "invalid_type") return undefined;
  if (issue.expected === "never") return "Is not allowed";
  const isInteger = (issue.inst as z.ZodNumber | undefined)?.isInt === true;
  return `Expected ${isInteger ? "integer" : typeName(issue.expected)}, got ${jsonTypeOf(issue.input)}`;
}

function typeName(expected: string): string {
  return TYPE_NAMES[expected] ?? expected;
}

function oneOf(values: readonly unknown[]): string {
  const texts = values.map((value) => (typeof value === "string" ? `"${value}"` : String(value)));
  return `Expected ${new Set(texts).size > 1 ? "one of " : ""}${listed(texts)}`;
}

function listed(names: readonly string[]): string {
  const distinct = [...new Set(names)];
  const rest = distinct.length - MOST_NAMES;
  return distinct.slice(0, MOST_NAMES).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

export function explainIssues(
  issues: readonly ZodIssue[],
  root: z.ZodType,
  at: Path = [],
): Issue[] {
  return issues.flatMap((issue) => {
    const path = [...at, ...issue.path];
    if (issue.code === "unrecognized_keys") {
      const names = namesAt(root, path);
      // A flood of unknown keys is not worth a search for each.
      return issue.keys.slice(0, MOST_NAMES).map((key) => unknownKey(path, key, names));
    }
    if (issue.code === "invalid_union" && issue.errors.length > 0 && issue.message !== REQUIRED) {
      return explainUnion(issue.errors, root, path);
    }
    return [{ path, message: issue.message }];
  });
}

function unknownKey(parent: Path, key: string, names: string[]): Issue {
  const what = parent.length === 0 ? "argument" : "property";
  const guess = nearest(key.slice(0, 100), names);
  const known = names.length > 0 ? `Valid names: ${listed(names)}` : "None is expected";
  const message = `Unknown ${what}. ${guess ? `Did you mean "${guess}"?` : known}`;
  return { path: [...parent, key], message };
}

/** Reports the branch that the caller most likely meant, rather than every branch. */
function explainUnion(branches: ZodIssue[][], root: z.ZodType, path: Path): Issue[] {
  const expected = branches.map(expectedType);
  const candidates = branches.filter((_branch, index) => expected[index] === undefined);
  if (candidates.length === 0) {
    return [{ path, message: `Expected ${[...new Set(expected)].join(" or ")}` }];
  }
  const tags = candidates.map(wrongTag);
  const [first] = tags;
  if (first && candidates.length > 1 && tags.every((tag) => tag && tag.path[0] === first.path[0])) {
    const values = tags.flatMap((tag) => tag?.values ?? []);
    return [{ path: [...path, ...first.path], message: oneOf(values) }];
  }
  const distance = (branch: ZodIssue[]): number => branch.length + (wrongTag(branch) ? 1000 : 0);
  const [closest = [], ...others] = candidates.toSorted((a, b) => distance(a) - distance(b));
  const issues = explainIssues(closest, root, path);
  const missing = [closest, ...others].map(missingNames);
  if (others.length > 0 && missing.every(Boolean)) {
    return [{ path, message: `Needs ${[...new Set(missing)].join(", or else ")}` }];
  }
  return issues;
}

function expectedType(branch: ZodIssue[]): string | undefined {
  const issue = branch.find(({ path }) => path.length === 0);
  if (issue?.code === "invalid_type") return typeName(issue.expected);
  if (issue?.code !== "invalid_union" || issue.errors.length === 0) return undefined;
  const inner = issue.errors.map(expectedType);
  return inner.every(Boolean) ? [...new Set(inner)].join(" or ") : undefined;
}

function wrongTag(branch: ZodIssue[]): z.core.$ZodIssueInvalidValue | undefined {
  return branch.find(
    (issue): issue is z.core.$ZodIssueInvalidValue =>
      issue.code === "invalid_value" && issue.path.length <= 1,
  );
}

/** The properties that a branch lacks, when nothing else is wrong with it. */
function missingNames(branch: ZodIssue[]): string | undefined {
  const onlyMissing = branch.every(
    ({ path, message }) => path.length === 1 && message === REQUIRED,
  );
  return onlyMissing ? branch.map(({ path }) => pathText(path)).join(" and ") : undefined;
}
