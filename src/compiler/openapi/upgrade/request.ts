import {
  defined,
  isObject,
  type JsonObject,
  listOf,
  pointerTo,
  setOwn,
  valueAtPointer,
} from "../../../base/json.js";
import { FORM_TYPE, MULTIPART_TYPE } from "../../../wire/media-type.js";
import { otherCharsetOf } from "../../../wire/request/labels.js";
import type { SpecDraft } from "../object-index.js";
import {
  type LocatedOperation,
  parameterEntries,
  pathItemsOf,
  writeParameters,
} from "../objects.js";
import type { SourceMap } from "../source.js";
import { follow, type Located } from "../walk.js";

const SCALARS = new Set<unknown>(["string", "integer", "number", "boolean"]);

/**
 * Gives Swagger-style parameters a schema, and makes `body` and `formData` ones a request body.
 * Half-converted OpenAPI 3 documents have them too. Returns whether anything changed.
 */
export function upgradeParameters(draft: SpecDraft, swagger: boolean): boolean {
  const { document, index, sourceMap } = draft;
  const parameters = index.all("parameter").filter(({ node }) => node.$ref === undefined);
  const lifted = parameters.filter(({ node }) => liftSchema(node, swagger));
  if (!swagger && lifted.length === 0 && !parameters.some(({ node }) => inBody(node))) return false;

  const copyOf = ({ node, pointer }: Located): Located => ({
    node: structuredClone(follow(document, node)),
    pointer,
  });
  const isPayload = ({ node }: Located): boolean => inBody(follow(document, node));
  const isPlain = (parameter: Located): boolean => !isPayload(parameter);

  for (const item of pathItemsOf(document)) {
    const shared = parameterEntries(item);
    for (const operation of item.operations) {
      const own = parameterEntries(operation);
      const ownPayload = own.filter(isPayload).map(copyOf);
      const overrides = ({ node }: Located): boolean =>
        ownPayload.some(
          (other) =>
            other.node.in === node.in && (node.in === "body" || other.node.name === node.name),
        );
      const inherited = shared.filter(isPayload).map(copyOf);
      const payload = [...inherited.filter((one) => !overrides(one)), ...ownPayload];
      const consumes = listOf(operation.node.consumes ?? document.consumes).map(String);
      // The document's list is for those operations that have a body, and an operation's own says that it has.
      if (payload.length === 0 && operation.node.consumes)
        operation.node["x-consumes"] = operation.node.consumes;
      delete operation.node.consumes;

      const queries = payload.filter((parameter) =>
        belongsInQuery(parameter, payload, operation, document),
      );
      for (const parameter of queries) moveToQuery(parameter, sourceMap);
      writeParameters(operation, [...own.filter(isPlain), ...queries], sourceMap);
      const rest = payload.filter((parameter) => !queries.includes(parameter));
      if (rest.length === 0 || operation.node.requestBody !== undefined) continue;
      const isForm = rest.some(({ node }) => node.in !== "body" || isUpload(node, consumes));
      const at = `${operation.pointer}/requestBody`;
      operation.node.requestBody = (isForm ? formBody : plainBody)(rest, consumes, at, sourceMap);
    }
    writeParameters(item, shared.filter(isPlain), sourceMap);
  }
  delete document.consumes;
  sourceMap.endStage();
  return true;
}

function inBody(parameter: JsonObject): boolean {
  return (
    parameter.in === "body" ||
    /^form(data)?$/i.test(String(parameter.in)) ||
    isFile(parameter.schema)
  );
}

/** A file declared as the body is a form field, unless the body's media type suits a bare file. */
function isUpload({ schema }: JsonObject, consumes: string[]): boolean {
  if (!isFile(schema)) return false;
  return (
    (schema as JsonObject).type === "array" || consumes.some((type) => /^multipart|json/.test(type))
  );
}

/** Springfox calls any parameter without an annotation a body, though Spring reads it from the query. */
function belongsInQuery(
  { node }: Located,
  payload: Located[],
  { method }: LocatedOperation,
  document: JsonObject,
): boolean {
  if (isFile(node.schema)) return false;
  const bodiless = method === "GET" || method === "HEAD";
  if (node.in !== "body") return bodiless;
  const { type, format } = follow(document, node.schema);
  return SCALARS.has(type) && format !== "binary" && (bodiless || payload.length > 1);
}

function moveToQuery({ node, pointer }: Located, sourceMap: SourceMap): void {
  sourceMap.warn(pointer, {
    code: "body-parameter",
    message: `The parameter ${JSON.stringify(node.name)} cannot be the body of this request, so it is sent in the query.`,
    fix: "Declare it with in: query. In Spring, annotate it with @RequestParam.",
  });
  node.in = "query";
}

function plainBody(
  candidates: Located[],
  consumes: string[],
  pointer: string,
  sourceMap: SourceMap,
): JsonObject {
  const required = candidates.filter(({ node }) => node.required === true);
  const bodies = required.length === 1 ? required : candidates;
  const [first] = bodies as [Located];
  if (candidates.length > 1) {
    sourceMap.warn(first.pointer, {
      code: "body-parameter",
      message: `A request has one body, and this has ${candidates.length} body parameters. ${bodies.length > 1 ? "Any one of them is accepted." : "The required one is used."}`,
      fix: "Keep one parameter with in: body.",
    });
  }
  const schemas = bodies.map(({ node }) => node.schema ?? {});
  const schema = schemas.length > 1 ? { anyOf: schemas } : schemas[0];
  const usual = isFile(schema) ? "application/octet-stream" : "application/json";
  const types = consumes.length > 0 ? consumes : [usual];
  sourceMap.moved(first.pointer, pointer);
  for (const type of types) sourceMap.moved(first.pointer, pointerTo(pointer, "content", type));
  return {
    ...(first.node.description === undefined ? {} : { description: first.node.description }),
    required: required.length > 0,
    content: Object.fromEntries(types.map((type) => [type, { schema: structuredClone(schema) }])),
  };
}

function formBody(
  fields: Located[],
  consumes: string[],
  pointer: string,
  sourceMap: SourceMap,
): JsonObject {
  // A charset matters only where it is the one way to send the form.
  const spelling = (type: string): string[] => {
    const listed = consumes.filter((other) => other.startsWith(type));
    return listed.every(otherCharsetOf) ? listed.slice(0, 1) : [type];
  };
  const declared = [FORM_TYPE, MULTIPART_TYPE].flatMap(spelling);
  const hasFile = fields.some(({ node }) => isFile(node.schema));
  const hasBytes = fields.some(({ node }) => valueAtPointer(node, "/schema/format") === "binary");
  const usual = declared.length > 0 ? declared : [hasBytes ? MULTIPART_TYPE : FORM_TYPE];
  const types = hasFile ? [spelling(MULTIPART_TYPE)[0] ?? MULTIPART_TYPE] : usual;
  const [properties, encoding] = [{}, {}];
  const required = new Set<string>();
  for (const field of fields) {
    const { name, schema, description, example, style, explode, "x-style": extra } = field.node;
    if (typeof name !== "string") continue;
    setOwn(properties, name, defined({ description, example, ...(schema as JsonObject) }));
    if (style !== undefined) setOwn(encoding, name, defined({ style, explode, "x-style": extra }));
    if (field.node.required === true) required.add(name);
    for (const type of types)
      sourceMap.moved(
        field.pointer,
        pointerTo(pointer, "content", type, "schema", "properties", name),
      );
  }
  const media = defined({
    schema: defined({
      type: "object",
      properties,
      required: required.size > 0 ? [...required] : undefined,
    }),
    encoding: Object.keys(encoding).length > 0 ? encoding : undefined,
  });
  return {
    required: required.size > 0,
    content: Object.fromEntries(types.map((type) => [type, structuredClone(media)])),
  };
}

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
function liftSchema(parameter: JsonObject, swagger: boolean): boolean {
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

function isFile(schema: unknown): boolean {
  if (!isObject(schema)) return false;
  return schema.type === "file" || schema.type === "__file" || isFile(schema.items);
}
