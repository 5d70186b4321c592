import { defined, isObject, type JsonObject } from "../../base/json.js";
import type { Curation } from "./api.js";
import { textOf, textsOf } from "./node.js";

const DESCRIBING = ["x-mcp", "x-speakeasy-mcp", "x-gram"];

/** Each extension that can hide an operation, and whether a value of it does. */
const HIDING: Record<string, (value: unknown) => boolean | undefined> = {
  "x-internal": flagOf,
  "x-speakeasy-ignore": flagOf,
  "x-speakeasy-mcp": (value) => (isObject(value) ? flagOf(value.disabled) : undefined),
  "x-mcp": (value) =>
    isObject(value) ? (not(flagOf(value.enabled)) ?? flagOf(value.disabled)) : not(flagOf(value)),
};

/** `levels` are the operation and what contains it, nearest first. The nearest word on hiding wins. */
export function lowerCuration(levels: JsonObject[]): Curation | undefined {
  const hiddenBy = Object.entries(HIDING).find(([key, hides]) =>
    levels.map((level) => hides(level[key])).find((answer) => answer !== undefined),
  )?.[0];
  const [operation = {}] = levels;
  const sources = DESCRIBING.filter((key) => isObject(operation[key]));
  if (hiddenBy === undefined && sources.length === 0) return undefined;

  const said: JsonObject = Object.assign({}, ...sources.map((key) => operation[key]));
  const tags = textsOf(said.scopes);
  const settings = defined({
    title: textOf(said.title) ?? textOf(said.summary),
    description: textOf(said.description),
    tags: tags.length > 0 ? tags : undefined,
    readOnly: flagOf(said.readOnlyHint),
    destructive: flagOf(said.destructiveHint),
    idempotent: flagOf(said.idempotentHint),
  });
  return { sources, hiddenBy, name: textOf(said.name), settings };
}

/** Annotations in Java and C# can only write an extension's value as text. */
function flagOf(value: unknown): boolean | undefined {
  const text = typeof value === "string" ? value.trim().toLowerCase() : value;
  return text === true || text === "true"
    ? true
    : text === false || text === "false"
      ? false
      : undefined;
}

function not(flag: boolean | undefined): boolean | undefined {
  return flag === undefined ? undefined : !flag;
}
