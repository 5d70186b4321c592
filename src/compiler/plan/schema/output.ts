import { objectView, resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import type { JsonSchema } from "../../../contract/catalog.js";
import { LISTED_BYTES } from "../../../wire/host-schema/fit.js";
import { clip } from "../../../base/line.js";
import { describe } from "./json-schema.js";

const DEPTHS = [3, 2];
const LONGEST_DESCRIPTION = 160;
const MOST_VALUES = 12;

/**
 * An object root whose fields have their types in words. `properties` and `items` bind only values
 * of their own type, so with no `type` or `required` below the root, any result is valid.
 */
export function lenientOutput(schema: Schema, named: NamedSchemas): JsonSchema {
  const isWrapped = !isObjectThroughout(schema, named);
  const at = (depth: number): JsonSchema => ({
    type: "object",
    properties: isWrapped
      ? { result: field(schema, depth, named) }
      : (fieldsOf(schema, depth, named) ?? {}),
  });
  for (const depth of DEPTHS) {
    const output = at(depth);
    if (Buffer.byteLength(JSON.stringify(output)) <= LISTED_BYTES) return output;
  }
  return at(1);
}

function isObjectThroughout(schema: Schema, named: NamedSchemas): boolean {
  const resolved = resolve(schema, named);
  if (resolved.kind === "union")
    return resolved.members.every((each) => isObjectThroughout(each, named));
  return resolved.kind === "any" || objectView(resolved, "reply", named) !== undefined;
}

function fieldsOf(schema: Schema, depth: number, named: NamedSchemas): JsonSchema | undefined {
  const resolved = resolve(schema, named);
  const variants = resolved.kind === "union" ? resolved.members : [resolved];
  const properties = variants.flatMap(
    (each) => objectView(each, "reply", named)?.object.properties ?? [],
  );
  if (properties.length === 0) return undefined;
  return Object.fromEntries(
    properties.map((each) => [each.name, field(each.schema, depth - 1, named)]),
  );
}

function field(schema: Schema, depth: number, named: NamedSchemas): JsonSchema {
  const resolved = resolve(schema, named);
  const text = describe(resolved);
  const type = typeText(resolved, named);
  const description = text ? `${clip(text, LONGEST_DESCRIPTION)} (${type})` : type;
  if (depth === 0) return { description };
  const isList = resolved.kind === "array";
  const properties = fieldsOf(isList ? resolved.items : resolved, depth, named);
  if (!properties) return { description };
  return isList ? { description, items: { properties } } : { description, properties };
}

function typeText(schema: Schema, named: NamedSchemas, isNested = false): string {
  const resolved = resolve(schema, named);
  const text = kindText(resolved, named, isNested);
  return resolved.nullable && !isNested ? `${text} or null` : text;
}

function kindText(schema: Schema, named: NamedSchemas, isNested: boolean): string {
  switch (schema.kind) {
    case "number":
      if (schema.format === "int64") return "integer, or its digits as a string";
      return schema.integer ? "integer" : "number";
    case "enum": {
      const shown = schema.values.slice(0, MOST_VALUES).map((value) => JSON.stringify(value));
      return `one of ${shown.join(", ")}${schema.values.length > MOST_VALUES ? ", …" : ""}`;
    }
    case "array":
      return isNested ? "array" : `array of ${typeText(schema.items, named, true)}`;
    case "union":
      return [...new Set(schema.members.map((each) => typeText(each, named, true)))].join(" or ");
    case "intersection":
      return objectView(schema, "reply", named) ? "object" : "any value";
    case "file":
      return "string";
    case "any":
    case "never":
    case "ref":
      return "any value";
    default:
      return schema.kind;
  }
}
