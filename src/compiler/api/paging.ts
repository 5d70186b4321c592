import { IN_LAST_ITEM } from "../../wire/paging-fields.js";
import { isObject, type JsonObject } from "../../base/json.js";
import type { StatedPaging } from "./api.js";
import { textOf } from "./node.js";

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
  const given = Array.isArray(inputs) ? inputs.filter(isObject) : [];
  const input = (role: string): string | undefined =>
    textOf(given.find((each) => each.type === role)?.name);
  const { results, nextCursor, nextUrl } = isObject(outputs) ? outputs : {};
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
