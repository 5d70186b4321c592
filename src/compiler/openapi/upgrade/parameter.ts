import { isObject, type JsonObject } from "../../../base/json.js";

/** What Swagger writes on a parameter, and OpenAPI 3 in its schema. */
export const SCHEMA_KEYWORDS = [
  "type",
  "format",
  "items",
  "default",
  "enum",
  "pattern",
  "multipleOf",
  "uniqueItems",
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
];

const STYLES = new Map<unknown, JsonObject>([
  ["csv", { style: "form", explode: false }],
  ["ssv", { style: "spaceDelimited", explode: false }],
  ["pipes", { style: "pipeDelimited", explode: false }],
  ["tsv", { style: "form", explode: false, "x-style": "tabDelimited" }],
  ["multi", { style: "form", explode: true }],
]);

const DELIMITERS = new Map<unknown, string>([
  ["ssv", " "],
  ["pipes", "|"],
  ["tsv", "\t"],
]);

/** Moves a Swagger-style parameter's keywords into a schema. Returns whether there were any. */
export function liftSchema(parameter: JsonObject, swagger: boolean): boolean {
  const keywords = SCHEMA_KEYWORDS.filter((key) => parameter[key] !== undefined);
  if (keywords.length === 0 && !swagger) return false;
  const lifted = Object.fromEntries(
    keywords.filter((key) => parameter[key] !== null).map((key) => [key, parameter[key]]),
  );
  for (const key of keywords) delete parameter[key];
  if (parameter.content !== undefined) return false;

  const own = isObject(parameter.schema) ? parameter.schema : {};
  const schema = own.$ref === undefined ? { ...lifted, ...own } : own;
  if (schema.items !== undefined) schema.type ??= "array";
  parameter.schema = schema;
  if (parameter["x-example"] !== undefined) parameter.example ??= parameter["x-example"];
  delete parameter["x-example"];
  if (schema.type === "array" && (swagger || parameter.collectionFormat !== undefined)) {
    Object.assign(parameter, styleOf(parameter, isFile(schema)));
  }
  if (parameter.in !== "body" && (swagger || parameter.collectionFormat !== undefined))
    markInnerLists(schema.items);
  delete parameter.collectionFormat;
  return true;
}

/** A style covers only the outer list. Each list inside it is joined by a format of its own. */
function markInnerLists(items: unknown): void {
  if (!isObject(items) || (items.type !== "array" && items.items === undefined)) return;
  if (!isFile(items)) items["x-delimiter"] = DELIMITERS.get(items.collectionFormat) ?? ",";
  delete items.collectionFormat;
  markInnerLists(items.items);
}

function styleOf({ collectionFormat = "csv", in: place }: JsonObject, file: boolean): JsonObject {
  // Files are separate parts whatever the format says.
  if (file || place === "body") return {};
  // `brackets` and other invented formats repeat the name, as `multi` does.
  const format = STYLES.has(collectionFormat) ? collectionFormat : "multi";
  const commas = format === "csv" || format === "multi";
  return (place === "path" || place === "header") && commas ? {} : (STYLES.get(format) ?? {});
}

export function isFile(schema: unknown): boolean {
  if (!isObject(schema)) return false;
  return schema.type === "file" || schema.type === "__file" || isFile(schema.items);
}
