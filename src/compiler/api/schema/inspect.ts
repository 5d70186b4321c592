// What later stages ask about a lowered schema.

import { memoize } from "../../../base/lazy.js";
import { notesOf } from "./lowering.js";
import type { NamedSchemas, ObjectSchema, Property, Rule, Schema, SchemaLookup } from "./schema.js";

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
  const flag = side === "request" ? "readOnly" : "writeOnly";
  return object.properties.filter(({ schema }) => !isFlagged(schema, flag, named));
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

interface ObjectView {
  object: ObjectSchema;
  /** False when it has rules that its properties and `additional` alone do not state. */
  exact: boolean;
}

/**
 * The schema as one object for a request, or undefined for an array, scalar, union or free-form map.
 * The properties of variants beside its own, and of its subtypes, join it as optional ones.
 */
export function requestObject(schema: Schema, named: NamedSchemas): ObjectView | undefined {
  const view = objectView(schema, "request", named);
  if (!view) return undefined;
  const { object } = view;
  const isFreeForm =
    object.properties.length === 0 &&
    (object.patterns !== undefined ||
      (object.additional !== false && propertiesBeside(schema, named).length === 0));
  if (isFreeForm) return undefined;
  const { pointer, properties, bases } = object;
  const additional = object.patterns ? { kind: "any" as const, pointer } : object.additional;
  const plain: ObjectSchema = { ...notesOf(object), kind: "object", pointer, properties };
  if (additional !== undefined) plain.additional = additional;
  if (bases && view.exact) plain.bases = bases;
  const hasRules = object.rules ?? object.patterns ?? object.minProperties ?? object.maxProperties;
  return { object: plain, exact: view.exact && hasRules === undefined };
}

/** One object that allows all that the schema does. Undefined when it is not an object throughout. */
export function objectView(
  schema: Schema,
  side: Side,
  named: NamedSchemas,
): ObjectView | undefined {
  return VIEWS[side](resolve(schema, named), named);
}

const VIEWS = {
  request: memoizeBySchema((schema, named) => viewOf(schema, "request", named)),
  reply: memoizeBySchema((schema, named) => viewOf(schema, "reply", named)),
};

function viewOf(outer: Schema, side: Side, named: NamedSchemas): ObjectView | undefined {
  const objects = ownObjects(outer, named);
  const [first] = objects;
  if (!first) return undefined;
  if (outer.kind === "object" && !outer.rules) {
    return { object: { ...outer, properties: propertiesFor(side, outer, named) }, exact: true };
  }
  const properties = new Map<string, Property>();
  for (const property of objects.flatMap((object) => propertiesFor(side, object, named))) {
    const earlier = properties.get(property.name);
    const required = property.required || earlier?.required === true;
    const kept = earlier && property.schema.kind === "any" ? earlier : property;
    properties.set(property.name, kept.required === required ? kept : { ...kept, required });
  }
  const variants = variantsOf(outer, named);
  addVariants(properties, variants, side, named);
  const object = { ...first, ...notesOf(outer), properties: [...properties.values()] };
  const open = variants.flatMap((variant) => ownObjects(variant, named)).find((o) => o.additional);
  if (open && object.additional === undefined)
    object.additional = { kind: "any", pointer: open.pointer };
  return { object, exact: outer.kind === "object" && variants.length === 0 };
}

function propertiesBeside(schema: Schema, named: NamedSchemas): Property[] {
  return ownObjects(schema, named).flatMap((object) => object.properties);
}

/** The objects that every value of the schema satisfies. */
function ownObjects(schema: Schema, named: NamedSchemas): ObjectSchema[] {
  const resolved = resolve(schema, named);
  if (resolved.kind === "object") return [resolved];
  if (resolved.kind === "intersection") {
    return resolved.members.flatMap((member) => ownObjects(member, named));
  }
  const own = resolved.kind === "union" && resolved.isFamily ? resolved.members.at(-1) : undefined;
  return own ? ownObjects(own, named) : [];
}

/** The schemas that only some of its values satisfy. */
function variantsOf(schema: Schema, named: NamedSchemas): Schema[] {
  const resolved = resolve(schema, named);
  const conditional = (resolved.rules ?? []).flatMap((rule) => {
    if (rule.kind === "if") return ruleSchemas(rule).slice(1);
    return rule.kind === "dependent" ? [rule.schema] : [];
  });
  const members =
    resolved.kind === "union" || resolved.kind === "intersection" ? resolved.members : [];
  const direct = [...(resolved.kind === "union" ? members : []), ...conditional];
  return [...direct, ...[...members, ...conditional].flatMap((each) => variantsOf(each, named))];
}

function addVariants(
  properties: Map<string, Property>,
  variants: Schema[],
  side: Side,
  named: NamedSchemas,
): void {
  const forms = new Map<string, Map<string, Schema>>();
  for (const object of variants.flatMap((variant) => ownObjects(variant, named))) {
    for (const { name, schema } of propertiesFor(side, object, named)) {
      const own = properties.get(name);
      if (own && own.schema.kind !== "any") continue;
      const known = forms.get(name) ?? new Map<string, Schema>();
      forms.set(name, known.set(shapeOf(schema), schema));
    }
  }
  for (const [name, known] of forms) {
    // A variant that only requires a property says nothing about its type.
    const typed = [...known.values()].filter(({ kind }) => kind !== "any");
    const [first, ...others] = typed.length > 0 ? typed : known.values();
    if (!first) continue;
    const schema: Schema =
      others.length === 0 ? first : { kind: "union", pointer: first.pointer, members: typed };
    properties.set(name, { name, schema, required: properties.get(name)?.required ?? false });
  }
  describeTags(properties, variants, named);
}

function describeTags(
  properties: Map<string, Property>,
  variants: Schema[],
  named: NamedSchemas,
): void {
  const tags = variants.flatMap((each) => (each.kind === "ref" && each.tag ? [each.tag] : []));
  const property = tags[0] && properties.get(tags[0].property);
  if (!property || resolve(property.schema, named).kind !== "string") return;
  const examples = [...new Set(tags.map(({ value }) => value))];
  const hint = `Selects the variant: ${examples.join(", ")}.`;
  const description = [property.schema.description, hint].filter(Boolean).join(" ");
  properties.set(property.name, {
    ...property,
    schema: { ...property.schema, description, examples },
  });
}

function shapeOf(schema: Schema): string {
  return JSON.stringify(schema, (key, value: unknown) =>
    key === "pointer" || key === "description" ? undefined : value,
  );
}
