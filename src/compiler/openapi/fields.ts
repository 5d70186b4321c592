import { pointerKeys } from "../../base/json.js";
import type { SpecMethod } from "./document.js";

export const METHODS: readonly SpecMethod[] = [
  "get",
  "post",
  "put",
  "patch",
  "delete",
  "head",
  "options",
  "trace",
];

/** The objects of Swagger 2.0 and OpenAPI 3.0 to 3.2, which overlap enough to share one table. */
export type ObjectKind =
  | "document"
  | "info"
  | "tag"
  | "server"
  | "serverVariable"
  | "components"
  | "pathItem"
  | "operation"
  | "parameter"
  | "requestBody"
  | "mediaType"
  | "encoding"
  | "response"
  | "header"
  | "example"
  | "link"
  | "callback"
  | "securityScheme"
  | "requirement"
  | "schema";

/** `texts` is a list of strings, and `values` a list of anything. */
type Scalar = "text" | "flag" | "number" | "texts" | "values";

export type SpecField =
  | { holds: Scalar }
  | { holds: "one" | "list"; of: ObjectKind }
  | { holds: "map"; of: ObjectKind; extensible?: boolean };

/** Where under `components` each kind that a `$ref` may stand for is kept. */
export const COMPONENT_SECTIONS: Partial<Record<ObjectKind, string>> = {
  schema: "schemas",
  parameter: "parameters",
  requestBody: "requestBodies",
  response: "responses",
  header: "headers",
  example: "examples",
  link: "links",
  callback: "callbacks",
  securityScheme: "securitySchemes",
  pathItem: "pathItems",
};

type Fields = [string, SpecField][];

const scalars = (holds: Scalar, ...keys: string[]): Fields => keys.map((key) => [key, { holds }]);
const one = (of: ObjectKind, ...keys: string[]): Fields =>
  keys.map((key) => [key, { holds: "one", of }]);
const list = (of: ObjectKind, ...keys: string[]): Fields =>
  keys.map((key) => [key, { holds: "list", of }]);
const map = (of: ObjectKind, ...keys: string[]): Fields =>
  keys.map((key) => [key, { holds: "map", of }]);
const fields = (...groups: Fields[]): ReadonlyMap<string, SpecField> => new Map(groups.flat());

const PROSE = scalars("text", "summary", "description");
const MEDIA = scalars("texts", "consumes", "produces", "schemes");
const PARAMETER = fields(
  PROSE,
  scalars("text", "name", "in", "style", "collectionFormat"),
  scalars("flag", "required", "deprecated", "explode", "allowReserved"),
  one("schema", "schema", "items"),
  map("mediaType", "content"),
  map("example", "examples"),
);

/**
 * The fixed fields of each object (https://spec.openapis.org/oas/v3.2.0#objects-and-fields) that
 * mcpkiln reads. Any other field is carried along unread.
 */
export const FIELDS: Record<ObjectKind, ReadonlyMap<string, SpecField>> = {
  document: fields(
    MEDIA,
    scalars("text", "host", "basePath", "$self"),
    one("info", "info"),
    one("components", "components"),
    list("server", "servers"),
    list("tag", "tags"),
    list("requirement", "security"),
    [["paths", { holds: "map", of: "pathItem", extensible: true }]],
    map("pathItem", "webhooks", "x-ms-paths"),
    map("schema", "definitions"),
    map("parameter", "parameters"),
    map("response", "responses"),
    map("securityScheme", "securityDefinitions"),
  ),
  info: fields(PROSE, scalars("text", "title", "version")),
  tag: fields(PROSE, scalars("text", "name")),
  server: fields(PROSE, scalars("text", "url"), map("serverVariable", "variables")),
  serverVariable: fields(PROSE, scalars("text", "default"), scalars("texts", "enum")),
  components: fields(
    ...Object.entries(COMPONENT_SECTIONS).map(([kind, section]) =>
      map(kind as ObjectKind, section),
    ),
    map("mediaType", "mediaTypes"),
  ),
  pathItem: fields(
    PROSE,
    one("operation", ...METHODS, ...METHODS.map((method) => method.toUpperCase()), "query"),
    map("operation", "additionalOperations", "x-additionalOperations"),
    list("parameter", "parameters"),
    list("server", "servers"),
  ),
  operation: fields(
    PROSE,
    MEDIA,
    scalars("text", "operationId", "x-path", "x-unsupported"),
    scalars("texts", "tags"),
    scalars("flag", "deprecated"),
    list("parameter", "parameters"),
    one("requestBody", "requestBody"),
    [["responses", { holds: "map", of: "response", extensible: true }]],
    map("callback", "callbacks"),
    list("requirement", "security"),
    list("server", "servers"),
  ),
  parameter: PARAMETER,
  header: PARAMETER,
  requestBody: fields(PROSE, scalars("flag", "required"), map("mediaType", "content")),
  mediaType: fields(
    one("schema", "schema", "itemSchema", "x-itemSchema"),
    map("encoding", "encoding"),
    map("example", "examples"),
  ),
  encoding: fields(
    scalars("text", "contentType", "style"),
    scalars("flag", "explode", "allowReserved"),
    map("header", "headers"),
  ),
  response: fields(
    PROSE,
    one("schema", "schema"),
    map("mediaType", "content"),
    map("header", "headers"),
    map("link", "links"),
  ),
  example: fields(),
  link: fields(),
  callback: fields(),
  securityScheme: fields(
    PROSE,
    scalars("text", "type", "name", "in", "scheme", "flow", "authorizationUrl", "tokenUrl"),
  ),
  requirement: fields(),
  schema: fields(
    scalars("text", "title", "description", "format", "pattern", "contentMediaType"),
    scalars("flag", "nullable", "x-nullable", "readOnly", "writeOnly", "deprecated", "uniqueItems"),
    scalars("number", "minimum", "maximum", "multipleOf", "minLength", "maxLength"),
    scalars("number", "minItems", "maxItems", "minProperties", "maxProperties"),
    scalars("values", "enum"),
    one("schema", "items", "additionalItems", "unevaluatedItems", "contains", "contentSchema"),
    one("schema", "additionalProperties", "unevaluatedProperties", "propertyNames"),
    one("schema", "not", "if", "then", "else"),
    list("schema", "allOf", "anyOf", "oneOf", "prefixItems"),
    map("schema", "properties", "patternProperties", "dependentSchemas", "dependencies"),
    map("schema", "$defs", "definitions"),
  ),
};

/**
 * What belongs at a pointer: a kind, or a phrase such as `map of schema` or `text`. Undefined where
 * the table has no entry, as inside an extension.
 */
export function roleAt(pointer: string): string | undefined {
  let field: SpecField | undefined = { holds: "one", of: "document" };
  for (const key of pointerKeys(pointer)) {
    if (!field || !("of" in field)) return undefined;
    field = field.holds === "one" ? FIELDS[field.of].get(key) : { holds: "one", of: field.of };
  }
  if (!field || !("of" in field)) return field?.holds;
  return field.holds === "one" ? field.of : `${field.holds} of ${field.of}`;
}

const NUMBER = /^\s*[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?\s*$/i;

/** The value as its field should hold it, or undefined if there is no telling what was meant. */
export function coerce(value: unknown, holds: Scalar): unknown {
  switch (holds) {
    case "text":
      return asText(value);
    case "flag":
      if (typeof value === "boolean") return value;
      if (/^(true|yes|1)$/i.test(asText(value) ?? "")) return true;
      return /^(false|no|0)$/i.test(asText(value) ?? "") ? false : undefined;
    case "number": {
      const number = typeof value === "string" && NUMBER.test(value) ? Number(value) : value;
      return Number.isFinite(number) ? number : undefined;
    }
    case "texts":
      return [value].flat().flatMap((item) => asText(item) ?? []);
    case "values":
      return Array.isArray(value) ? value : undefined;
  }
}

function asText(value: unknown): string | undefined {
  if (typeof value === "string") return value;
  return typeof value === "number" || typeof value === "boolean" ? String(value) : undefined;
}
