// https://spec.openapis.org/oas/v3.2.0#style-examples
import type { Serialisation, Style } from "../../contract/operation.js";
import { isJsonType } from "../media-type.js";
import { isFields, presentEntries, presentItems } from "../../base/fields.js";
import { type Encoder, jsonText, scalarText } from "./text.js";

export type Pair = [name: string, value: string];
type Leaf = [name: string, value: unknown];

const DELIMITERS: Partial<Record<Style, string>> = {
  spaceDelimited: " ",
  pipeDelimited: "|",
  tabDelimited: "\t",
};

const PROPERTY_NAME = /^[\p{L}_$][\p{L}\d_$]*$/u;

/** A parameter with `content` is one piece of text in that media type. */
export function contentText(value: unknown, mediaType: string): string {
  return isJsonType(mediaType) ? jsonText(value) : scalarText(value);
}

/** The `simple`, `label` and `matrix` styles, of paths and headers. */
export function expand(name: string, value: unknown, how: Serialisation, encode: Encoder): string {
  if (how.mediaType !== undefined) return encode(contentText(value, how.mediaType));
  const { style = "simple", explode = false } = how;
  if (style === "matrix") {
    return toPairs(name, value, { explode }, encode)
      .map(([key, text]) => (text === "" ? `;${encode(key)}` : `;${encode(key)}=${text}`))
      .join("");
  }
  const pieces =
    explode && isFields(value)
      ? presentEntries(value).map(([key, item]) => `${encode(key)}=${encode(scalarText(item))}`)
      : flatten(value).map(encode);
  if (style === "label") return `.${pieces.join(explode ? "." : ",")}`;
  return pieces.join(delimiterOf(style, encode));
}

/** The styles of queries, cookies and forms. Values come back encoded, and names do not. */
export function toPairs(name: string, value: unknown, how: Serialisation, encode: Encoder): Pair[] {
  if (how.mediaType !== undefined) return [[name, encode(contentText(value, how.mediaType))]];
  const leaves = toLeaves(name, value, how);
  if (leaves) return leaves.map(([key, leaf]) => [key, encode(scalarText(leaf))]);
  const pieces = flatten(value).map(encode);
  return pieces.length === 0 ? [] : [[name, pieces.join(delimiterOf(how.style, encode))]];
}

/** The named values that a style spreads a value into. Undefined if it joins them into one. */
export function toLeaves(name: string, value: unknown, how: Serialisation): Leaf[] | undefined {
  const { style = "form", explode = style === "form" || style === "cookie" } = how;
  if (style === "deepObject") return deepObjectLeaves(name, value);
  if (style === "propertyPath") return propertyPathLeaves(name, value);
  if (!explode) return undefined;
  if (!isFields(value)) return repeated(name, value);
  return presentEntries(value).flatMap(([key, item]) => repeated(key, item));
}

function repeated(name: string, value: unknown): Leaf[] {
  return presentItems(Array.isArray(value) ? value : [value]).map((item) => [name, item]);
}

/** Nests to any depth, as in `items[0][price]`. An empty value is how such APIs clear a list. */
function deepObjectLeaves(name: string, value: unknown): Leaf[] {
  if (Array.isArray(value)) {
    if (value.length === 0) return [[name, ""]];
    return presentItems(value).flatMap((item, index) =>
      deepObjectLeaves(`${name}[${index}]`, item),
    );
  }
  if (!isFields(value)) return [[name, value]];
  return presentEntries(value).flatMap(([key, item]) => deepObjectLeaves(`${name}[${key}]`, item));
}

/** A key is a map's if it comes in brackets, or if no property could have that name. */
function propertyPathLeaves(name: string, value: unknown): Leaf[] {
  if (Array.isArray(value)) {
    const items = presentItems(value);
    if (!items.some((item) => isFields(item) || Array.isArray(item))) return repeated(name, items);
    return items.flatMap((item, index) => propertyPathLeaves(`${name}[${index}]`, item));
  }
  if (!isFields(value)) return [[name, value]];
  return presentEntries(value).flatMap(([key, item]) => {
    if (PROPERTY_NAME.test(key)) return propertyPathLeaves(`${name}.${key}`, item);
    return propertyPathLeaves(/^\[.*\]$/s.test(key) ? name + key : `${name}[${key}]`, item);
  });
}

function flatten(value: unknown): string[] {
  if (Array.isArray(value)) return presentItems(value).map(scalarText);
  if (!isFields(value)) return [scalarText(value)];
  return presentEntries(value).flatMap(([key, item]) => [key, scalarText(item)]);
}

function delimiterOf(style: Style | undefined, encode: Encoder): string {
  const delimiter = style && DELIMITERS[style];
  return delimiter === undefined ? "," : encode(delimiter);
}
