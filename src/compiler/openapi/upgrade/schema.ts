import type { JsonObject } from "../../../base/json.js";
import { ensureObject, entriesOf, listOf, setOwn } from "../objects.js";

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
export function dropRefSiblings(schema: JsonObject): boolean {
  if (typeof schema.$ref !== "string") return false;
  const hadProperties = schema.properties !== undefined;
  for (const key of Object.keys(schema))
    if (key !== "$ref" && !isAnnotation(key)) delete schema[key];
  return hadProperties;
}

/** Rewrites one schema, but not those inside it, as JSON Schema 2020-12. 3.1 specs need it too. */
export function upgradeKeywords(schema: JsonObject): void {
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
