import { defined, isObject, type JsonObject, listOf, nonEmpty, objectOf } from "../../base/json.js";
import { IN_LAST_ITEM } from "../../wire/paging-fields.js";
import type { Curation, StatedPaging } from "./api.js";
import { textOf, textsOf } from "./node.js";

const DESCRIBING = ["x-mcp", "x-speakeasy-mcp", "x-gram"];

const FERN_METHOD = "x-fern-sdk-method-name";
const INSIDERS = /internal|private|hidden|staff|employee|deprecated/i;

/** Each extension that can hide an operation, and whether a value of it does. */
const HIDING: Record<string, (value: unknown) => boolean | undefined> = {
  "x-internal": flagOf,
  "x-speakeasy-ignore": flagOf,
  "x-fern-ignore": flagOf,
  // Audiences have free names, such as `customers` or `beta`, and any one of them is enough to be listed.
  "x-fern-audiences": (value) => {
    const audiences = textsOf([value].flat());
    return audiences.length > 0 ? audiences.every((name) => INSIDERS.test(name)) : undefined;
  },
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
  const method = textOf(operation[FERN_METHOD]);
  if (hiddenBy === undefined && sources.length === 0 && !method) return undefined;

  const said: JsonObject = Object.assign({}, ...sources.map((key) => operation[key]));

  const settings = defined({
    title: textOf(said.title) ?? textOf(said.summary),
    description: textOf(said.description),
    tags: nonEmpty(textsOf(said.scopes)),
    readOnly: flagOf(said.readOnlyHint),
    destructive: flagOf(said.destructiveHint),
    idempotent: flagOf(said.idempotentHint),
  });
  const group = textsOf([operation["x-fern-sdk-group-name"]].flat());
  const fern = method && { sources: [...sources, FERN_METHOD], sdkName: { group, method } };
  return { sources, hiddenBy, name: textOf(said.name), settings, ...fern };
}

/** Annotations in Java and C# can only write an extension's value as text. */
function flagOf(value: unknown): boolean | undefined {
  const text = typeof value === "string" ? value.trim().toLowerCase() : value;
  if (text === true || text === "true") return true;
  return text === false || text === "false" ? false : undefined;
}

function not(flag: boolean | undefined): boolean | undefined {
  return flag === undefined ? undefined : !flag;
}

/** Reads the paging extension of Speakeasy, Fern or AutoRest. */
export function statedPaging(operation: JsonObject): StatedPaging | undefined {
  const {
    "x-speakeasy-pagination": speakeasy,
    "x-fern-pagination": fern,
    "x-ms-pageable": autorest,
  } = operation;
  if (isObject(speakeasy)) return fromSpeakeasy(speakeasy);
  if (isObject(fern)) return fromFern(fern);
  if (!isObject(autorest)) return undefined;
  const items = textOf(autorest.itemName) ?? "value";
  return { by: "link", items, next: textOf(autorest.nextLinkName) };
}

function fromSpeakeasy({ type, inputs, outputs }: JsonObject): StatedPaging {
  const given = listOf(inputs).filter(isObject);
  const input = (role: string): string | undefined =>
    textOf(given.find((each) => each.type === role)?.name);
  const { results, nextCursor, nextUrl } = objectOf(outputs);
  const by = (["cursor", "page", "offset"] as const).find(input);
  return {
    by: type === "url" ? "link" : by,
    argument: type === "url" ? undefined : by && input(by),
    sizeArgument: input("limit"),
    items: dotted(results),
    next: dotted(type === "url" ? nextUrl : nextCursor),
  };
}

function fromFern(extension: JsonObject): StatedPaging {
  const { cursor, offset, step, results, next_cursor, next_uri, next_path } = extension;
  const url = next_uri ?? next_path;
  return {
    // Its `offset` is a page number as often as not, which the argument's name then shows.
    by: cursor ? "cursor" : url ? "link" : undefined,
    argument: dotted(cursor ?? offset),
    sizeArgument: dotted(step),
    items: dotted(results),
    next: dotted(next_cursor ?? url),
    more: dotted(extension["has-next-page"]),
  };
}

/** A JSONPath, or Fern's `$response.x`, as a dotted path. Undefined for one that does more than name a field. */
function dotted(expression: unknown): string | undefined {
  const path = textOf(expression)
    ?.replace(/\[(['"])(.+?)\1\]/g, ".$2")
    .replace(/^\$(?:request|response)?\.?|\[\*\]$/g, "");
  const [, inLast] = /\[(?:-1:?|\(@\.length-1\))\]\.(.+)$/.exec(path ?? "") ?? [];
  if (inLast !== undefined) return IN_LAST_ITEM + inLast;
  return path === undefined || /[[*(]/.test(path) ? undefined : path;
}
