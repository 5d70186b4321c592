import type * as z from "zod";
import { isFields } from "../../base/fields.js";
import { markerOf } from "../../wire/schema/markers.js";
import { mapRecord } from "../../wire/schema/values.js";

type ZodSchema = z.core.$ZodType;

/** The schema beneath wrappers that leave the form of its input alone. */
export function unwrap(schema: ZodSchema): z.core.$ZodTypes {
  const node = schema as z.core.$ZodTypes;
  const { def } = node._zod;
  if (def.type === "lazy") return unwrap((node as z.core.$ZodLazy)._zod.innerType);
  if (def.type === "pipe") return unwrap(def.in);
  return "innerType" in def ? unwrap(def.innerType) : node;
}

/** The schema that an object or array schema gives one of its members. */
export function memberSchema(schema: ZodSchema, key: PropertyKey): ZodSchema | undefined {
  const node = unwrap(schema);
  const { def } = node._zod;
  if (typeof key === "number") {
    if (def.type === "tuple") return def.items[key] ?? def.rest ?? undefined;
    return def.type === "array" ? def.element : undefined;
  }
  if (def.type === "record") return def.valueType;
  if (def.type !== "object" || typeof key !== "string") return undefined;
  if (Object.hasOwn(def.shape, key)) return def.shape[key];
  const marker = markerOf(node);
  if (marker?.kind !== "patterns") return def.catchall;
  return marker.patterns.find(([pattern]) => pattern.test(key))?.[1] ?? marker.others;
}

/** A copy of an array or object with `change` applied to each member. Other values stay as they are. */
export function mapMembers(
  schema: ZodSchema | undefined,
  value: unknown,
  change: (schema: ZodSchema | undefined, member: unknown, key: string | number) => unknown,
): unknown {
  const visit = (member: unknown, key: string | number): unknown =>
    change(schema && memberSchema(schema, key), member, key);
  if (Array.isArray(value)) return value.map(visit);
  return isFields(value) ? mapRecord(value, visit) : value;
}

/** A union's options, those first that know most of the value's keys, less those its tag rules out. */
export function likelyOptions(options: readonly ZodSchema[], value: unknown): ZodSchema[] {
  return options
    .map((option) => ({ option, fit: fit(option, value) }))
    .filter((entry) => entry.fit >= 0)
    .sort((a, b) => b.fit - a.fit)
    .map(({ option }) => option);
}

function fit(schema: ZodSchema, value: unknown): number {
  const node = unwrap(schema);
  const { def } = node._zod;
  if (def.type === "union") return Math.max(...def.options.map((option) => fit(option, value)));
  if (def.type === "intersection") return fit(def.left, value) + fit(def.right, value);
  // Where both are allowed, "123" is the string that it seems to be.
  if (!isFields(value)) return markerOf(node)?.kind === "digits" ? 0 : 1;
  if (def.type !== "object") return 0;
  let known = 0;
  for (const [key, member] of Object.entries(value)) {
    const field = Object.hasOwn(def.shape, key) ? def.shape[key] : undefined;
    if (!field) continue;
    if (typeof member === "string" && field._zod.values?.has(member) === false) return -1;
    known += 1;
  }
  return known;
}

/** The names of the properties that the schema declares at a path. */
export function namesAt(schema: ZodSchema | undefined, path: readonly PropertyKey[]): string[] {
  if (!schema) return [];
  const { def } = unwrap(schema)._zod;
  if (def.type === "union") return def.options.flatMap((option) => namesAt(option, path));
  if (def.type === "intersection") return [...namesAt(def.left, path), ...namesAt(def.right, path)];
  const [key, ...rest] = path;
  if (key !== undefined) return namesAt(memberSchema(schema, key), rest);
  return def.type === "object" ? Object.keys(def.shape) : [];
}
