import { memoize } from "../../../base/lazy.js";
import { notesOf } from "./lowering.js";
import type { NamedSchemas, ObjectSchema, Property, Rule, Schema } from "./schema.js";

/** Finds named schemas. One that is not there allows anything. */
export interface SchemaLookup {
  get(name: string): Schema | undefined;
}

/** Follows references to the schema itself. What an outer one says about itself wins. */
export function resolve(schema: Schema, named: NamedSchemas): Schema {
  if (schema.kind !== "ref") return schema;
  const target = resolve(named.get(schema.name) ?? { kind: "any", pointer: schema.pointer }, named);
  const notes = notesOf(schema);
  // The same object each time lets what is worked out about it be remembered.
  if (Object.keys(notes).length === 0 && !schema.nullable && !schema.rules) return target;
  const resolved: Schema = { ...target, ...notes };
  if (schema.nullable) resolved.nullable = true;
  if (schema.rules) resolved.rules = [...(target.rules ?? []), ...schema.rules];
  return resolved;
}

/** Remembers what a function gives for each schema of a finished API. */
export function memoizeBySchema<Value>(
  create: (schema: Schema, named: NamedSchemas) => Value,
): (schema: Schema, named: NamedSchemas) => Value {
  const among = memoize((named: NamedSchemas) =>
    memoize((schema: Schema) => create(schema, named)),
  );
  return (schema, named) => among(named)(schema);
}

export function isOnlyNull(schema: Schema, named: NamedSchemas): boolean {
  const target = schema.kind === "ref" ? resolve(schema, named) : schema;
  return target.kind === "null" || (target.kind === "never" && target.nullable === true);
}

export function isReadOnlySchema(schema: Schema, named: SchemaLookup): boolean {
  return isFlagged(schema, "readOnly", named);
}

function isWriteOnly(schema: Schema, named: SchemaLookup): boolean {
  return isFlagged(schema, "writeOnly", named);
}

function isFlagged(schema: Schema, flag: "readOnly" | "writeOnly", named: SchemaLookup): boolean {
  if (schema.kind !== "ref") return schema[flag] === true;
  const seen = new Set<Schema>();
  for (let at: Schema | undefined = schema; at && !seen.has(at);) {
    if (at[flag] !== undefined) return at[flag];
    seen.add(at);
    at = at.kind === "ref" ? named.get(at.name) : undefined;
  }
  return false;
}

export type Side = "request" | "reply";

/** The properties that travel in one direction. */
export function propertiesFor(side: Side, object: ObjectSchema, named: SchemaLookup): Property[] {
  const isHidden = side === "request" ? isReadOnlySchema : isWriteOnly;
  return object.properties.filter(({ schema }) => !isHidden(schema, named));
}

/** The schemas that a rule refers to. */
export function ruleSchemas(rule: Rule): Schema[] {
  const all = rule.kind === "if" ? [rule.schema, rule.met, rule.unmet] : [rule.schema];
  return all.filter((schema) => schema !== undefined);
}

/** The schemas directly inside this one, less those of its rules. */
export function childrenOf(schema: Schema): Schema[] {
  if (schema.kind === "union" || schema.kind === "intersection") return schema.members;
  if (schema.kind === "array") return [...(schema.prefixItems ?? []), schema.items];
  if (schema.kind !== "object") return [];
  const members = [...schema.properties, ...(schema.patterns ?? [])].map((each) => each.schema);
  return schema.additional ? [...members, schema.additional] : members;
}
