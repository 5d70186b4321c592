import { defined, isObject, listOf, nonEmpty, objectOf, pointerTo } from "../../../base/json.js";
import { lowerLimit, type SchemaLowering, type Site, upperLimit } from "./lowering.js";
import { lowerPattern } from "./scalars.js";
import type { ArraySchema, ObjectSchema, Property, Schema } from "./schema.js";

export function lowerArray({ node, pointer }: Site, context: SchemaLowering): ArraySchema {
  const [prefixKey, restKey] = Array.isArray(node.items)
    ? ["items", "additionalItems"]
    : ["prefixItems", "items"];
  const prefixItems = listOf(node[prefixKey]).map((item, index) =>
    context.lower(item, `${pointer}/${prefixKey}/${index}`),
  );
  return defined({
    kind: "array",
    pointer,
    items: context.lower(node[restKey], `${pointer}/${restKey}`),
    prefixItems: nonEmpty(prefixItems),
    minItems: lowerLimit(node.minItems),
    maxItems: upperLimit(node.maxItems),
    uniqueItems: node.uniqueItems === true || undefined,
    delimiter: typeof node["x-delimiter"] === "string" ? node["x-delimiter"] : undefined,
  });
}

export function lowerObject(site: Site, context: SchemaLowering): ObjectSchema {
  const { node, pointer } = site;
  const patterns = lowerPatterns(site, context);
  // Without one of its patterns, there is no telling which keys are additional.
  const isKnown = patterns.length === Object.keys(objectOf(node.patternProperties)).length;
  const additional = isKnown ? lowerAdditional(site, context) : undefined;

  const required = new Set(listOf(node.required).map(String));
  const properties = Object.entries(objectOf(node.properties)).map(([name, child]): Property => {
    const schema = context.lower(child, pointerTo(pointer, "properties", name));
    // Draft 3 put the flag on the property itself, and people still do.
    const isFlagged = isObject(child) && child.required === true;
    if (name === "__proto__") context.loosen(schema.pointer);
    const isRequired = required.delete(name) || isFlagged;
    const takesNull = !isRequired && context.optionalMayBeNull() && lacksOnlyNull(schema, child);
    return {
      name,
      schema: takesNull ? { ...schema, mayBeNull: true } : schema,
      required: isRequired,
    };
  });
  for (const name of required) {
    const isTyped = additional && patterns.length === 0;
    if (additional !== undefined && !isTyped) context.loosen(pointer);
    properties.push({
      name,
      schema: isTyped ? additional : { kind: "any", pointer },
      required: true,
    });
  }

  return defined({
    kind: "object",
    pointer,
    properties,
    additional,
    patterns: nonEmpty(patterns),
    minProperties: lowerLimit(node.minProperties),
    maxProperties: upperLimit(node.maxProperties),
  });
}

function lacksOnlyNull({ kind, nullable }: Schema, node: unknown): boolean {
  const isSettled = nullable === true || ["any", "never", "null", "file"].includes(kind);
  return !isSettled && objectOf(node)["x-not-null"] !== true;
}

function lowerAdditional(
  { node, pointer }: Site,
  context: SchemaLowering,
): Schema | false | undefined {
  const value = node.additionalProperties;
  if (value === undefined || value === null) return undefined;
  const schema = context.lower(value, `${pointer}/additionalProperties`);
  return schema.kind === "never" ? false : schema;
}

function lowerPatterns(
  { node, pointer }: Site,
  context: SchemaLowering,
): NonNullable<ObjectSchema["patterns"]> {
  return Object.entries(objectOf(node.patternProperties)).flatMap(([source, child]) => {
    const at = pointerTo(pointer, "patternProperties", source);
    const pattern = lowerPattern(source, at, context);
    return pattern ? [{ pattern, schema: context.lower(child, at) }] : [];
  });
}
