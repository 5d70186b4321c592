import type * as z from "zod";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { suggest } from "../diagnostics/suggest.js";
import { isObject } from "../../base/json.js";
import type { KeyPath, YamlTree } from "./yaml-tree.js";

type Issue = z.core.$ZodIssue;

/** The message of an issue whose schema gave none of its own. */
const UNEXPLAINED = "unexplained";

const KINDS: Record<string, string> = {
  object: "a mapping of keys to values",
  record: "a mapping of names to values",
  array: "a list",
  string: "text",
  int: "a whole number",
  number: "a number",
  boolean: "true or false",
};

/** For a bare value where a mapping belongs: the key that it was probably meant for, by its place. */
const IMPLIED_KEYS: [place: RegExp, key: string][] = [
  [/^api$/, "source"],
  [/^api\.auth$/, "type"],
  [/^api\.dates$/, "format"],
  [/^api\.headers\./, "value"],
  [/^\w+\.\w+\.(input|output)\./, "type"],
];

export interface Checked<T> {
  /** Absent when a fault other than an unknown key was found. */
  value?: T;
  diagnostics: Diagnostic[];
}

/** Checks one part of the manifest. Unknown keys are reported and dropped, so later checks still run. */
export function checkPart<T>(
  schema: z.ZodType<T>,
  value: unknown,
  base: KeyPath,
  tree: YamlTree,
  otherKeys: readonly string[] = [],
): Checked<T> {
  const result = schema.safeParse(value, { error: noteKnownKeys });
  if (result.success) return { value: result.data, diagnostics: [] };

  const diagnostics: Diagnostic[] = [];
  for (const issue of result.error.issues.flatMap(likeliestBranch)) {
    const path = [...base, ...issue.path];
    const found = valueIn(value, issue.path);
    if (issue.code !== "unrecognized_keys") {
      const problem = explain(issue, found, dotted(path));
      diagnostics.push({
        severity: "error",
        code: "invalid-value",
        ...problem,
        location: tree.locate(path, "value"),
      });
      continue;
    }
    const known = [...issue.message.split(","), ...(path.length === 0 ? otherKeys : [])];
    for (const key of issue.keys) {
      diagnostics.push({
        severity: "error",
        code: "unknown-key",
        message: `Unknown key "${key}"${path.length > 0 ? ` in ${dotted(path)}` : ""}.`,
        fix: suggest(key, known),
        location: tree.locate([...path, key]),
      });
      if (isObject(found)) delete found[key];
    }
  }
  return { value: schema.safeParse(value).data, diagnostics };
}

/** Zod drops an issue's schema once it is finished, so the known keys are stored in its message. */
function noteKnownKeys(issue: z.core.$ZodRawIssue): string {
  if (issue.code !== "unrecognized_keys") return UNEXPLAINED;
  return Object.keys((issue.inst as z.ZodObject).shape).join(",");
}

/** Picks the union branch whose type matches the value, since its issues explain the mistake best. */
function likeliestBranch(issue: Issue): Issue[] {
  if (issue.code === "invalid_key") {
    return issue.issues.map((inner) => ({ ...inner, path: issue.path }));
  }
  if (issue.code !== "invalid_union" || issue.errors.length === 0) return [issue];
  const branches = issue.errors.map((branch) => branch.flatMap(likeliestBranch));
  const rank = ([first]: Issue[]): number => {
    if (!first || first.path.length > 0 || first.code === "unrecognized_keys") return Infinity;
    return first.code === "invalid_value" ? first.values.length : 0;
  };
  const best = branches.reduce((a, b) => (rank(b) > rank(a) ? b : a));
  return best.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] }));
}

function explain(issue: Issue, found: unknown, where: string): Pick<Diagnostic, "message" | "fix"> {
  const choices = choicesOf(issue);
  const wanted = issue.message === UNEXPLAINED ? expectation(issue, choices) : issue.message;
  if (found === undefined) return { message: `${where} is missing.`, fix: `Add it, as ${wanted}.` };
  const message = `${where} must be ${wanted}.`;
  if (choices && typeof found === "string") return { message, fix: suggest(found, choices) };
  if (wanted === KINDS.string && found !== null && !Array.isArray(found)) {
    return { message, fix: "Put the value in quotes." };
  }
  if (wanted === KINDS.array && typeof found === "string") {
    return { message, fix: `Write it as [${JSON.stringify(found)}].` };
  }
  if (typeof found === "string" && isLiteral(found, wanted)) {
    return { message, fix: "Remove the quotes." };
  }
  return { message, fix: wanted === KINDS.object ? mappingFix(found, where) : undefined };
}

function isLiteral(text: string, wanted: string): boolean {
  if (wanted === KINDS.boolean) return text === "true" || text === "false";
  return (
    (wanted === KINDS.int || wanted === KINDS.number) &&
    /^-?(0|[1-9]\d*)(\.\d+)?$/.test(text) &&
    Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER
  );
}

function mappingFix(found: unknown, where: string): string | undefined {
  if (found === null) return "Indent its keys under it, or write {} for none.";
  if (found === "object" && /\.(input|output)\.type$/.test(where)) {
    return "List the fields themselves, as in `name: { type: string }`, with no `type` or `properties` around them.";
  }
  const [, key] = IMPLIED_KEYS.find(([place]) => place.test(where)) ?? [];
  return key && typeof found !== "object"
    ? `Write it as { ${key}: ${JSON.stringify(found)} }.`
    : undefined;
}

function choicesOf(issue: Issue): string[] | undefined {
  if (issue.code === "invalid_value") return issue.values.map(String);
  if ("options" in issue && Array.isArray(issue.options)) return issue.options.map(String);
  return undefined;
}

function expectation(issue: Issue, choices: string[] | undefined): string {
  if (choices) return choices.length > 1 ? `one of ${choices.join(", ")}` : choices.join("");
  switch (issue.code) {
    case "invalid_type":
      return KINDS[issue.expected] ?? issue.expected;
    case "too_small":
      if (issue.origin !== "number") return "filled in";
      return `${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    case "too_big":
      return `at most ${issue.maximum}`;
    default:
      return "in one of the forms that the manifest reference lists";
  }
}

function valueIn(root: unknown, path: KeyPath): unknown {
  return path.reduce((value, key) => (value as Record<PropertyKey, unknown> | null)?.[key], root);
}

function dotted(path: KeyPath): string {
  return path.map(String).join(".") || "The manifest";
}
