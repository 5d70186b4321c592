import { defined } from "../../../base/json.js";
import type { Lowering } from "./lowering.js";
import type {
  ArraySchema,
  NumberSchema,
  ObjectSchema,
  Property,
  Schema,
  StringSchema,
} from "./schema.js";

type Merge = (a: Schema, b: Schema) => Schema;

/** Two schemas of one kind as one, or undefined where their keywords cannot be combined. */
export function mergeSameKind(
  a: Schema,
  b: Schema,
  merge: Merge,
  context: Lowering,
): Schema | undefined {
  let merged: Schema | undefined = b;
  if (a.kind === "number" && b.kind === "number") merged = mergeNumbers(a, b);
  if (a.kind === "string" && b.kind === "string") merged = mergeStrings(a, b);
  if (a.kind === "array" && b.kind === "array") merged = mergeArrays(a, b, merge);
  if (a.kind === "object" && b.kind === "object") merged = mergeObjects(a, b, merge, context);
  return merged && defined({ ...merged, implied: a.implied && b.implied });
}

function tighter(
  pick: (a: number, b: number) => number,
  a?: number,
  b?: number,
): number | undefined {
  return a === undefined || b === undefined ? (a ?? b) : pick(a, b);
}

function mergeNumbers(a: NumberSchema, b: NumberSchema): NumberSchema | undefined {
  if (a.multipleOf && b.multipleOf && a.multipleOf !== b.multipleOf) return undefined;
  return {
    ...a,
    ...b,
    integer: a.integer || b.integer,
    minimum: tighter(Math.max, a.minimum, b.minimum),
    maximum: tighter(Math.min, a.maximum, b.maximum),
    exclusiveMinimum: tighter(Math.max, a.exclusiveMinimum, b.exclusiveMinimum),
    exclusiveMaximum: tighter(Math.min, a.exclusiveMaximum, b.exclusiveMaximum),
  };
}

function mergeStrings(a: StringSchema, b: StringSchema): StringSchema | undefined {
  if (a.pattern && b.pattern && a.pattern.source !== b.pattern.source) return undefined;
  return {
    ...a,
    ...b,
    minLength: tighter(Math.max, a.minLength, b.minLength),
    maxLength: tighter(Math.min, a.maxLength, b.maxLength),
  };
}

function mergeArrays(a: ArraySchema, b: ArraySchema, merge: Merge): ArraySchema {
  const length = Math.max(a.prefixItems?.length ?? 0, b.prefixItems?.length ?? 0);
  const itemAt = (array: ArraySchema, index: number): Schema =>
    array.prefixItems?.[index] ?? array.items;
  const prefixItems = Array.from({ length }, (_, index) =>
    merge(itemAt(a, index), itemAt(b, index)),
  );
  return {
    ...a,
    ...b,
    items: merge(a.items, b.items),
    prefixItems: length > 0 ? prefixItems : undefined,
    minItems: tighter(Math.max, a.minItems, b.minItems),
    maxItems: tighter(Math.min, a.maxItems, b.maxItems),
  };
}

function mergeObjects(
  a: ObjectSchema,
  b: ObjectSchema,
  merge: Merge,
  context: Lowering,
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
    minProperties: tighter(Math.max, a.minProperties, b.minProperties),
    maxProperties: tighter(Math.min, a.maxProperties, b.maxProperties),
  };
}

function concat<T>(a: T[] | undefined, b: T[] | undefined): T[] | undefined {
  return a && b ? [...a, ...b] : (a ?? b);
}
