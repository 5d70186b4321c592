import { defined, nonEmpty, ownMember } from "../../../base/json.js";
import { conforms } from "./conforms.js";
import { notesOf, type SchemaLowering } from "./lowering.js";
import type {
  ArraySchema,
  EnumSchema,
  NumberSchema,
  ObjectSchema,
  Property,
  RefSchema,
  Schema,
  StringSchema,
  UnionSchema,
} from "./schema.js";

const MOST_PRODUCTS = 9;
// Beyond this many references deep, merging is left to Zod: two recursive schemas would never end.
const DEEPEST_MERGE = 6;

const SAYS_NOTHING: ReadonlySet<string> = new Set([
  "kind",
  "pointer",
  "nullable",
  "implied",
  "integer",
  "title",
  "description",
  "default",
  "examples",
]);

/** What both schemas allow, as one schema where that is possible. The second one's notes win. */
export function intersect(a: Schema, b: Schema, context: SchemaLowering, depth = 0): Schema {
  const [left, right] = [withoutRules(a), withoutRules(b)];
  const merged = { ...combine(left, right, context, depth), ...notesOf(a), ...notesOf(b) };
  const rules = [...(merged.rules ?? []), ...(a.rules ?? []), ...(b.rules ?? [])];
  return rules.length > 0 ? { ...merged, rules } : merged;
}

/** Like `intersect`, but where nothing could satisfy both, the second overrides the first. */
export function override(a: Schema, b: Schema, context: SchemaLowering, depth = 0): Schema {
  const merged = intersect(a, b, context, depth);
  if (merged.kind !== "never" || a.kind === "never" || b.kind === "never") return merged;
  // Authors add a part of type null to make the rest nullable.
  const beside = a.kind === "null" ? b : b.kind === "null" ? a : undefined;
  context.loosen(b.pointer, {
    code: "contradictory-schema",
    message: `No value can satisfy all the parts of this schema, so ${beside ? "null is accepted beside the rest" : "the last one is used"}.`,
    fix: "Make the types and enums of its parts agree.",
  });
  return beside ? { ...beside, nullable: true } : b;
}

function withoutRules(schema: Schema): Schema {
  if (!schema.rules) return schema;
  const { rules: _rules, ...rest } = schema;
  return rest;
}

function combine(a: Schema, b: Schema, context: SchemaLowering, depth: number): Schema {
  if (a.kind === "any" || b.kind === "never") return b;
  if (b.kind === "any" || a.kind === "never") return a;
  if (a.kind === "ref" && b.kind === "ref" && a.name === b.name) {
    return { ...b, nullable: a.nullable && b.nullable };
  }
  if (a.kind === "ref")
    return withRef(a, b, context, depth, (t) => intersect(t, b, context, depth + 1));
  if (b.kind === "ref")
    return withRef(b, a, context, depth, (t) => intersect(a, t, context, depth + 1));

  const nullable = conforms(a, null, context.targets) && conforms(b, null, context.targets);
  const { nullable: _nullable, ...merged } = combineValues(a, b, context, depth);
  if (!nullable) return merged;
  if (merged.kind === "never") return { kind: "null", pointer: merged.pointer };
  return merged.implied || merged.kind === "null" ? merged : { ...merged, nullable };
}

function combineValues(a: Schema, b: Schema, context: SchemaLowering, depth: number): Schema {
  const never: Schema = { kind: "never", pointer: b.pointer };
  const [listed, other] = b.kind === "enum" ? [b, a] : [a, b];
  if (listed.kind === "enum") {
    const values = listed.values.filter((value) => conforms(other, value, context.targets));
    return values.length > 0 ? { ...listed, values } : never;
  }
  if (a.kind === "intersection" || b.kind === "intersection") return join(a, b, context, depth);
  if (a.kind === "union") return withUnion(a, b, context, (m) => intersect(m, b, context, depth));
  if (b.kind === "union") return withUnion(b, a, context, (m) => intersect(a, m, context, depth));
  if (a.kind === b.kind) {
    const merge = (x: Schema, y: Schema): Schema => override(x, y, context, depth);
    return mergeSameKind(a, b, merge, context) ?? both(a, b);
  }
  if (a.kind === "file" && b.kind === "string") return a;
  if (a.kind === "string" && b.kind === "file") return b;
  if (a.implied && b.implied) return both(a, b);
  if (a.implied) return b;
  return b.implied ? a : never;
}

function both(a: Schema, b: Schema): Schema {
  return { kind: "intersection", pointer: b.pointer, members: [a, b] };
}

/** Whether it names a type and no more. */
function isBare(schema: Schema): boolean {
  return Object.entries(schema).every(([key, value]) => {
    if (key === "properties") return (value as unknown[]).length === 0;
    if (key === "items") return (value as Schema).kind === "any" && !(value as Schema).rules;
    return SAYS_NOTHING.has(key) || value === undefined;
  });
}

function withRef(
  ref: RefSchema,
  other: Schema,
  context: SchemaLowering,
  depth: number,
  merge: (target: Schema) => Schema,
): Schema {
  // `type: object` beside a reference repeats what its target says, and is not worth the name.
  if ((other.kind === "object" || other.kind === "array") && isBare(other)) {
    context.loosen(ref.pointer);
    return ref;
  }
  const target = depth < DEEPEST_MERGE ? context.targets.get(ref.name) : undefined;
  if (!target) return both(ref, other);
  const { usedAt: _usedAt, ...merged } = merge(
    ref.nullable ? { ...target, nullable: true } : target,
  );
  const isSameType = merged.kind === target.kind && merged.kind !== "number" && !target.implied;
  if (isBare(other) && isSameType && (merged.nullable || !target.nullable)) {
    return { ...ref, nullable: ref.nullable && merged.nullable };
  }
  if (merged.kind !== "object" || target.kind !== "object") return merged;
  const unrelated = (merged.bases ?? []).filter((name) => !target.bases?.includes(name));
  return { ...merged, bases: [...new Set([...unrelated, ref.name])] };
}

function withUnion(
  union: UnionSchema,
  other: Schema,
  context: SchemaLowering,
  merge: (member: Schema) => Schema,
): Schema {
  if (other.kind === "object" && !isBare(other)) {
    // Shared properties stay in one place, beside the variants, rather than repeat in each.
    const bare: Schema = { kind: "object", pointer: other.pointer, properties: [] };
    const variants = other.implied ? union : intersect(bare, union, context);
    return variants.kind === "union" ? both(other, variants) : merge(variants);
  }
  if (other.kind === "union" && union.members.length * other.members.length > MOST_PRODUCTS) {
    return both(union, other);
  }
  const united = unite(union.members.map(merge), union.pointer);
  return union.isFamily && united.kind === "union" ? { ...united, isFamily: true } : united;
}

/** Adds to an intersection, merging each new member into one of its own kind. */
function join(a: Schema, b: Schema, context: SchemaLowering, depth: number): Schema {
  const partsOf = (schema: Schema): Schema[] =>
    schema.kind === "intersection" ? schema.members : [schema];
  const members = [...partsOf(a)];
  for (const part of partsOf(b)) {
    const index = part.kind === "object" ? members.findIndex(({ kind }) => kind === "object") : -1;
    const peer = members[index];
    if (peer) members.splice(index, 1, ...partsOf(intersect(peer, part, context, depth)));
    else members.push(part);
  }
  return { kind: "intersection", pointer: b.pointer, members };
}

const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];

type Merge = (a: Schema, b: Schema) => Schema;

/** Two schemas of one kind as one, or undefined where their keywords cannot be combined. */
function mergeSameKind(
  a: Schema,
  b: Schema,
  merge: Merge,
  context: SchemaLowering,
): Schema | undefined {
  let merged: Schema | undefined = b;
  if (a.kind === "number" && b.kind === "number") merged = mergeNumbers(a, b);
  if (a.kind === "string" && b.kind === "string") merged = mergeStrings(a, b);
  if (a.kind === "array" && b.kind === "array") merged = mergeArrays(a, b, merge);
  if (a.kind === "object" && b.kind === "object") merged = mergeObjects(a, b, merge, context);
  if (!merged) return undefined;
  const bounds = {
    ...tighter(LOWER_BOUNDS, Math.max, a, b),
    ...tighter(UPPER_BOUNDS, Math.min, a, b),
  };
  return defined({ ...merged, ...bounds, implied: a.implied && b.implied });
}

function tighter(
  keys: string[],
  pick: (...bounds: number[]) => number,
  ...schemas: Schema[]
): object {
  const stated = keys.flatMap((key) => {
    const bounds = schemas
      .map((each) => ownMember(each, key))
      .filter((each) => typeof each === "number");
    return bounds.length > 0 ? [[key, pick(...bounds)]] : [];
  });
  return Object.fromEntries(stated);
}

function mergeNumbers(a: NumberSchema, b: NumberSchema): NumberSchema | undefined {
  if (a.multipleOf && b.multipleOf && a.multipleOf !== b.multipleOf) return undefined;
  return { ...a, ...b, integer: a.integer || b.integer };
}

function mergeStrings(a: StringSchema, b: StringSchema): StringSchema | undefined {
  if (a.pattern && b.pattern && a.pattern.source !== b.pattern.source) return undefined;
  return { ...a, ...b };
}

function mergeArrays(a: ArraySchema, b: ArraySchema, merge: Merge): ArraySchema {
  const length = Math.max(a.prefixItems?.length ?? 0, b.prefixItems?.length ?? 0);
  const itemAt = (array: ArraySchema, index: number): Schema =>
    array.prefixItems?.[index] ?? array.items;
  const prefixItems = Array.from({ length }, (_, index) =>
    merge(itemAt(a, index), itemAt(b, index)),
  );
  return { ...a, ...b, items: merge(a.items, b.items), prefixItems: nonEmpty(prefixItems) };
}

function mergeObjects(
  a: ObjectSchema,
  b: ObjectSchema,
  merge: Merge,
  context: SchemaLowering,
): ObjectSchema | undefined {
  // One side's patterns must not exempt a key from the other side's `additionalProperties`.
  const clashes = (x: ObjectSchema, y: ObjectSchema): boolean =>
    x.patterns !== undefined &&
    (y.additional !== undefined || (Boolean(x.additional) && y.properties.length > 0));
  if (clashes(a, b) || clashes(b, a)) return undefined;

  const later = new Map(b.properties.map((property) => [property.name, property]));
  const alone = (property: Property, { additional, isSealed }: ObjectSchema): Property => {
    if (isSealed)
      return { ...property, schema: { kind: "never", pointer: property.schema.pointer } };
    // To the letter, a closed part forbids the other parts' properties. No author means that.
    if (additional === false) {
      context.loosen(property.schema.pointer);
      context.mention(property.schema.pointer, {
        code: "closed-all-of",
        message:
          "additionalProperties: false in one part of an allOf allows the other parts' properties.",
      });
    }
    if (!additional || (additional.kind === "any" && !additional.rules)) return property;
    return { ...property, schema: merge(additional, property.schema) };
  };
  const properties = a.properties.map((property) => {
    const other = later.get(property.name);
    later.delete(property.name);
    if (!other) return alone(property, b);
    if (other === property) return property;
    const required = property.required || other.required;
    return { name: property.name, schema: merge(property.schema, other.schema), required };
  });
  for (const property of later.values()) properties.push(alone(property, a));

  const isClosed = a.additional === false || b.additional === false;
  const open = a.additional && b.additional ? merge(a.additional, b.additional) : undefined;
  return {
    ...a,
    ...b,
    properties,
    additional: isClosed ? false : (open ?? a.additional ?? b.additional),
    patterns: concat(a.patterns, b.patterns),
    bases: concat(a.bases, b.bases),
  };
}

function concat<T>(a: T[] | undefined, b: T[] | undefined): T[] | undefined {
  return a && b ? [...a, ...b] : (a ?? b);
}

/** The simplest schema that allows what any of the members does. */
export function unite(options: Schema[], pointer: string): Schema {
  const flat = options.flatMap((option) =>
    option.kind === "union" && Object.keys(option).length === 3 ? option.members : [option],
  );
  if (flat.some((option) => option.kind === "any" && !option.rules))
    return { kind: "any", pointer };
  const isNull = (option: Schema): boolean => option.kind === "null" && !option.rules;
  const nullable = flat.some((option) => isNull(option) || option.nullable);
  const members = joinEnums(flat.filter((option) => option.kind !== "never" && !isNull(option)));
  const [first] = members;
  if (!first) return { kind: nullable ? "null" : "never", pointer };
  const united: Schema = members.length === 1 ? first : { kind: "union", pointer, members };
  return nullable ? { ...united, nullable } : united;
}

/** A list of titled constants is how JSON Schema writes an enum whose values have names. */
function joinEnums(members: Schema[]): Schema[] {
  const enums = members.filter((each): each is EnumSchema => each.kind === "enum" && !each.rules);
  const [first] = enums;
  if (!first || enums.length === 1) return members;
  const labels = new Map<unknown, string>();
  for (const each of enums) {
    for (const [value, label] of each.labels ?? []) labels.set(value, label);
    const { title, description } = notesOf(each);
    const label = title ?? description;
    if (label && each.values.length === 1) labels.set(each.values[0], label);
  }
  const values = [...new Set(enums.flatMap((each) => each.values))];
  const joined: EnumSchema = { kind: "enum", pointer: first.pointer, values };
  if (labels.size > 0) joined.labels = labels;
  const others = new Set<Schema>(enums);
  return members.flatMap((each) => (each === first ? [joined] : others.has(each) ? [] : [each]));
}
