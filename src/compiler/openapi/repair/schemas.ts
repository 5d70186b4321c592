import { entriesOf, isObject, type JsonObject, listOf, setOwn } from "../../../base/json.js";
import { coerce } from "../fields.js";
import type { SpecDraft } from "../object-index.js";
import { ensureObject } from "../objects.js";
import type { SourceMap } from "../source.js";
import { follow, pointerOf, type Position } from "../walk.js";

const TYPES = new Set<unknown>([
  "string",
  "number",
  "integer",
  "boolean",
  "object",
  "array",
  "null",
]);

/** Names from programming languages, and formats written where the type belongs. */
const ALIASES: [RegExp, type: string, format?: string][] = [
  [/^(_*file|binary|multipartfile)$/, "string", "binary"],
  [/^(int|int32|short)$/, "integer", "int32"],
  [/^(long|int64)$/, "integer", "int64"],
  [/^(float|double)$/, "number"],
  [/^(big)?decimal$/, "number", "decimal"],
  [/^bool$/, "boolean"],
  [/^(str|text|char)$/, "string"],
  [/^(local)?date$/, "string", "date"],
  [/^(local)?date-?time$/, "string", "date-time"],
  [/^[gu]uid$/, "string", "uuid"],
  [/^(list|set)$/, "array"],
  [/^(map|dict)$/, "object"],
];

/** Every `$ref` is a pointer by now, and an `$id` would change what it is relative to. */
const IDENTIFIERS = ["$id", "$anchor"];

/** Makes every schema well-formed JSON Schema 2020-12. `legacy` is true before OpenAPI 3.1. */
export function repairSchemas({ index, sourceMap }: SpecDraft, legacy: boolean): void {
  // Outer schemas come first, so a property finds its owner's `required` already a list.
  for (const position of index.all("schema")) {
    const { node } = position;
    if (node.required !== undefined) repairRequired(position);
    if (legacy && node.$ref !== undefined && dropRefSiblings(node)) {
      sourceMap.warn(pointerOf(position), {
        code: "ref-siblings",
        message:
          "Properties beside a $ref have no effect before OpenAPI 3.1, so they are left out.",
        fix: "Put the $ref and the properties in an allOf.",
      });
    }
    if (node.type === null || node.type === "") delete node.type;
    if (node.type !== undefined && !TYPES.has(node.type)) repairType(position, sourceMap);
    for (const key of IDENTIFIERS) if (node[key] !== undefined) delete node[key];
    if (node.$ref !== undefined && typeof node.$ref !== "string") delete node.$ref;
    if (node.discriminator !== undefined) repairDiscriminator(node);
    if (node.example === null) delete node.example;
    repairExclusiveBound(node, "exclusiveMinimum");
    repairExclusiveBound(node, "exclusiveMaximum");
  }
  // This is a second pass because it may wrap a schema in `anyOf`, which moves its `required` list.
  for (const { node } of index.all("schema")) upgradeKeywords(node);
}

/** JSON Schema draft 3 puts `required: true` on the property itself, and many authors still do. */
function repairRequired({ node, key, parent }: Position): void {
  const flag = coerce(node.required, "flag");
  if (flag === undefined && node.required !== null && !isObject(node.required)) {
    node.required = [...new Set(coerce(node.required, "texts") as string[])];
    return;
  }
  delete node.required;
  const owner = parent?.key === "properties" && !parent.kind ? parent.parent?.node : undefined;
  if (flag && owner) owner.required = [...new Set([...listOf(owner.required), key])];
}

/** Swagger gives only the property's name. */
function repairDiscriminator(schema: JsonObject): void {
  const given = schema.discriminator;
  if (typeof given === "string") schema.discriminator = { propertyName: given };
  else if (!isObject(given) || typeof given.propertyName !== "string") delete schema.discriminator;
  else if (!isObject(given.mapping)) delete given.mapping;
  else
    for (const [value, ref] of entriesOf(given.mapping))
      if (typeof ref !== "string") delete given.mapping[value];
}

function repairExclusiveBound(schema: JsonObject, key: string): void {
  const value = schema[key];
  if (value === undefined || typeof value === "number" || typeof value === "boolean") return;
  schema[key] = coerce(value, "number") ?? coerce(value, "flag");
  if (schema[key] === undefined) delete schema[key];
}

function repairType(position: Position, sourceMap: SourceMap): void {
  const { node } = position;
  const written = node.type;

  // In YAML, an unquoted null in a list of types is the value rather than the name.
  const names = [written]
    .flat()
    .map((name) => (typeof name === "string" ? name.toLowerCase() : JSON.stringify(name)));
  const types = names.map((name) => {
    if (TYPES.has(name)) return name;
    const [, type, format] = ALIASES.find(([pattern]) => pattern.test(name)) ?? [];
    if (format === "binary") node.format = format;
    else if (format !== undefined) node.format ??= format;
    return type;
  });
  if (types.length > 0 && !types.includes(undefined)) {
    node.type = Array.isArray(written) ? [...new Set(types)] : types[0];
    return;
  }
  delete node.type;
  node["x-unresolved"] = true;
  sourceMap.warn(`${pointerOf(position)}/type`, {
    code: "invalid-type",
    message: `${JSON.stringify(written).slice(0, 80)} is not a type, so any type is accepted there.`,
    fix: "Use string, number, integer, boolean, array or object, or a $ref.",
  });
}

/** Keywords that say something about a value without ruling any out. */
const ANNOTATIONS = new Set([
  "title",
  "description",
  "default",
  "example",
  "examples",
  "deprecated",
  "readOnly",
  "writeOnly",
  "nullable",
  "xml",
  "externalDocs",
  "$comment",
  "$defs",
  "definitions",
]);
const BOUNDS = [
  ["exclusiveMinimum", "minimum"],
  ["exclusiveMaximum", "maximum"],
] as const;

/**
 * Before 3.1, keywords beside a `$ref` had no effect, so all but annotations are dropped.
 * Returns whether properties were among what was dropped.
 */
function dropRefSiblings(schema: JsonObject): boolean {
  if (typeof schema.$ref !== "string") return false;
  const hadProperties = schema.properties !== undefined;
  for (const key of Object.keys(schema))
    if (key !== "$ref" && !isAnnotation(key)) delete schema[key];
  return hadProperties;
}

/** Rewrites one schema, but not those inside it, as JSON Schema 2020-12. 3.1 specs need it too. */
function upgradeKeywords(schema: JsonObject): void {
  for (const [exclusive, bound] of BOUNDS) {
    if (typeof schema[exclusive] !== "boolean") continue;
    if (schema[exclusive] && schema[bound] !== undefined) {
      schema[exclusive] = schema[bound];
      delete schema[bound];
    } else {
      delete schema[exclusive];
    }
  }
  if (Array.isArray(schema.items)) {
    schema.prefixItems = schema.items;
    if (schema.additionalItems === undefined) delete schema.items;
    else schema.items = schema.additionalItems;
  }
  if (schema.additionalItems !== undefined) delete schema.additionalItems;
  if (schema.dependencies !== undefined) splitDependencies(schema);
  if (schema.example !== undefined) {
    if (!Array.isArray(schema.examples)) schema.examples = [schema.example];
    delete schema.example;
  }
  if (schema.nullable !== undefined || schema["x-nullable"] !== undefined) {
    const nullable = schema.nullable === true || schema["x-nullable"] === true;
    delete schema.nullable;
    delete schema["x-nullable"];
    if (nullable) allowNull(schema);
  }
}

function splitDependencies(schema: JsonObject): void {
  for (const [name, dependency] of entriesOf(schema.dependencies)) {
    const keyword = Array.isArray(dependency) ? "dependentRequired" : "dependentSchemas";
    setOwn(ensureObject(schema, keyword), name, dependency);
  }
  delete schema.dependencies;
}

/** Reads `nullable` as its authors mean it, also where 3.0 strictly gives it no effect. */
function allowNull(schema: JsonObject): void {
  if (["$ref", "allOf", "oneOf", "not", "const"].some((key) => schema[key] !== undefined)) {
    const rules = Object.entries(schema).filter(([key]) => !isAnnotation(key));
    for (const [key] of rules) delete schema[key];
    schema.anyOf = [Object.fromEntries(rules), { type: "null" }];
    return;
  }
  if (schema.type !== undefined) schema.type = [...new Set([schema.type, "null"].flat())];
  if (Array.isArray(schema.enum) && !schema.enum.includes(null)) schema.enum.push(null);
  if (schema.anyOf !== undefined) schema.anyOf = [...listOf(schema.anyOf), { type: "null" }];
}

function isAnnotation(key: string): boolean {
  return ANNOTATIONS.has(key) || key.startsWith("x-");
}

const TEXTUAL = /^text\/|json|xml|yaml|javascript|graphql|x-www-form-urlencoded|^multipart\//i;
const NOT_A_FILE = ["string", "number", "boolean", "object", "array"];

/**
 * Marks binary content with `format: binary`, which 3.1 only implies. `emptyPartIsFile` is 3.1's
 * rule that a multipart field with an empty schema is a file. Earlier, it meant any value.
 */
export function markBinaries({ document, index }: SpecDraft, emptyPartIsFile: boolean): void {
  for (const { node: media, key, parent } of index.all("mediaType")) {
    const type = String(key);
    const holder = parent?.parent?.kind;
    if (holder !== "requestBody" && holder !== "response") continue;
    if (holder === "requestBody" && /^multipart\//i.test(type)) {
      // A schema that also describes a JSON body must keep its meaning there.
      const shared = Object.keys(parent?.node ?? {}).some((other) => other.includes("json"));
      for (const part of partsOf(document, media.schema)) {
        if (isRawContent(part)) markBinary(part);
        else if (shared || !isEmpty(part)) continue;
        else if (emptyPartIsFile) markBinary(part);
        else part.type = [...NOT_A_FILE];
      }
    } else if (
      !TEXTUAL.test(type) ||
      follow(document, media.schema).contentMediaType !== undefined
    ) {
      const schema = follow(document, media.schema);
      const implied = isEmpty(schema) && !/^(\*|application)\/\*/.test(type);
      if (!implied && !(isRawContent(schema) && !/json/i.test(type))) continue;
      media.schema = markBinary({ ...schema });
    }
  }
}

/** The schemas of a multipart body's fields, and of their items and alternatives. */
function partsOf(document: JsonObject, body: unknown): JsonObject[] {
  const reach = (roots: unknown[], keys: string[]): JsonObject[] => {
    const found = new Set(roots.filter(isObject).map((root) => follow(document, root)));
    for (const schema of found) {
      const inner = keys.flatMap((key) => schema[key]).filter(isObject);
      for (const member of inner) found.add(follow(document, member));
    }
    return [...found];
  };
  const objects = reach([body], ["allOf", "anyOf", "oneOf"]);
  const fields = objects.flatMap(({ properties }) => Object.values(properties ?? {}));
  return reach(fields, ["items", "anyOf", "oneOf"]);
}

/** `contentMediaType` with no `contentEncoding` is raw content, unless it is a JSON or text field. */
function isRawContent(schema: JsonObject): boolean {
  const { contentMediaType, contentEncoding, contentSchema, type, format } = schema;
  if (typeof contentMediaType !== "string" || format !== undefined || contentSchema !== undefined)
    return false;
  if (contentEncoding !== undefined && contentEncoding !== "binary") return false;
  if (type === undefined) return true;
  return [type].flat().includes("string") && !TEXTUAL.test(contentMediaType);
}

function isEmpty(schema: JsonObject): boolean {
  return Object.keys(schema).every((key) => key === "title" || key === "description");
}

function markBinary(schema: JsonObject): JsonObject {
  schema.type ??= "string";
  schema.format = "binary";
  return schema;
}
