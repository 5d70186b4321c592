import { createContext, runInContext } from "node:vm";
import { isObject, type JsonObject } from "../../../base/json.js";
import { lazy } from "../../../base/lazy.js";
import { boundsProblem, isRounded } from "../../../wire/schema/numbers.js";
import { longestQuickText, PATTERN_TIME_MS } from "../../../wire/schema/pattern-cost.js";
import { canonicalJson, jsonTypeOf } from "../../../wire/schema/values.js";
import type {
  ArraySchema,
  NumberSchema,
  ObjectSchema,
  Rule,
  Schema,
  StringSchema,
  Pattern,
  SchemaLookup,
} from "./schema.js";
import { isReadOnlySchema } from "./inspect.js";

// Only a degenerate cycle of references goes deeper.
const DEEPEST = 200;
// Unions that share their members can take exponential time.
const EFFORT = 100_000;

/** Whether a request may hold the value. For judging defaults, examples and samples. */
export function conforms(
  schema: Schema,
  value: unknown,
  named: SchemaLookup,
  depth = 0,
  effort = { left: EFFORT },
): boolean {
  if (depth > DEEPEST || (effort.left -= 1) < 0 || (value === null && schema.nullable)) return true;
  const test: Test = (inner, member) => conforms(inner, member, named, depth + 1, effort);
  const isOtherType = schema.implied === true && jsonTypeOf(value) !== schema.kind;
  return (
    (isOtherType || hasForm(schema, value, named, test)) &&
    (schema.rules ?? []).every((rule) => obeys(rule, value, test))
  );
}

type Test = (schema: Schema, value: unknown) => boolean;

function within(count: number, min = 0, max = Infinity): boolean {
  return count >= min && count <= max;
}

function hasForm(schema: Schema, value: unknown, named: SchemaLookup, test: Test): boolean {
  switch (schema.kind) {
    case "any":
      return true;
    case "never":
      return false;
    case "null":
    case "boolean":
      return jsonTypeOf(value) === schema.kind;
    case "file":
      return isObject(value) && typeof (value.text ?? value.base64 ?? value.path) === "string";
    case "number":
      return fitsNumber(schema, value);
    case "string":
      return typeof value === "string" && fitsString(schema, value);
    case "enum":
      if (typeof value !== "object") return schema.values.includes(value);
      return schema.values.map(canonicalJson).includes(canonicalJson(value));
    case "array":
      return Array.isArray(value) && fitsArray(schema, value, test);
    case "object":
      return isObject(value) && fitsObject(schema, value, named, test);
    case "union":
      return schema.members.some((member) => test(member, value));
    case "intersection":
      return schema.members.every((member) =>
        test(member, lessOthersKeys(value, member, schema.members, named)),
      );
    case "ref": {
      const target = named.get(schema.name);
      return !target || test(target, value);
    }
  }
}

/** As in the emitted Zod, a closed part of an intersection allows the keys that another part takes. */
function lessOthersKeys(
  value: unknown,
  part: Schema,
  parts: Schema[],
  named: SchemaLookup,
): unknown {
  if (part.kind !== "object" || part.additional !== false || !isObject(value)) return value;
  const others = parts.filter((each) => each !== part);
  const isKept = (key: string): boolean =>
    declares(part, key, named) || !others.some((other) => declares(other, key, named));
  return part.isSealed
    ? value
    : Object.fromEntries(Object.entries(value).filter(([key]) => isKept(key)));
}

function declares(schema: Schema, key: string, named: SchemaLookup): boolean {
  const reached = new Set<Schema | undefined>([schema]);
  for (const each of reached) {
    if (each?.kind === "object" && each.properties.some(({ name }) => name === key)) return true;
    if (each?.kind === "ref") reached.add(named.get(each.name));
    if (each && "members" in each) for (const member of each.members) reached.add(member);
  }
  return false;
}

function fitsNumber(schema: NumberSchema, value: unknown): boolean {
  const text = String(value);
  // A spec's own long numbers are kept as their digits.
  const isValid =
    typeof value === "string"
      ? /^-?[1-9]\d{15,18}$/.test(text) && isRounded(Number(text))
      : (schema.integer ? Number.isSafeInteger : Number.isFinite)(value);
  return isValid && boundsProblem(text, schema) === undefined;
}

function fitsString({ minLength, maxLength, pattern }: StringSchema, text: string): boolean {
  return (
    within(Array.from(text).length, minLength, maxLength) && (!pattern || matches(pattern, text))
  );
}

function fitsArray(schema: ArraySchema, items: unknown[], test: Test): boolean {
  return (
    within(items.length, schema.minItems, schema.maxItems) &&
    (!schema.uniqueItems || new Set(items.map(canonicalJson)).size === items.length) &&
    items.every((item, index) => test(schema.prefixItems?.[index] ?? schema.items, item))
  );
}

function fitsObject(
  schema: ObjectSchema,
  object: JsonObject,
  named: SchemaLookup,
  test: Test,
): boolean {
  const isMissing = schema.properties.some(
    (property) =>
      property.required &&
      !Object.hasOwn(object, property.name) &&
      !isReadOnlySchema(property.schema, named),
  );
  const entries = Object.entries(object);
  if (isMissing || !within(entries.length, schema.minProperties, schema.maxProperties))
    return false;
  return entries.every(([key, member]) => {
    const binding = [
      ...schema.properties.filter(({ name }) => name === key),
      ...(schema.patterns ?? []).filter(({ pattern }) => matches(pattern, key)),
    ];
    if (binding.length > 0) return binding.every((each) => test(each.schema, member));
    return schema.additional !== false && (!schema.additional || test(schema.additional, member));
  });
}

function obeys(rule: Rule, value: unknown, test: Test): boolean {
  switch (rule.kind) {
    case "not":
      return !test(rule.schema, value);
    case "if": {
      const branch = test(rule.schema, value) ? rule.met : rule.unmet;
      return !branch || test(branch, value);
    }
    case "dependent":
      return !isObject(value) || !Object.hasOwn(value, rule.name) || test(rule.schema, value);
    case "propertyNames":
      return !isObject(value) || Object.keys(value).every((key) => test(rule.schema, key));
    case "contains":
      return (
        !Array.isArray(value) ||
        within(value.filter((item) => test(rule.schema, item)).length, rule.min, rule.max)
      );
  }
}

const sandbox = lazy(() => createContext());

/** For each pattern that ran out of time, the length of the text that it was given. */
const hopelessFrom = new Map<string, number>();

/** A text on which the pattern is too slow counts as no match, since the server would refuse it. */
export function matches(pattern: Pattern, text: string): boolean {
  const test = (): boolean => new RegExp(pattern.source, pattern.flags).test(text);
  if (text.length <= longestQuickText(pattern)) return test();
  if (text.length >= (hopelessFrom.get(pattern.source) ?? Infinity)) return false;
  try {
    const context = Object.assign(sandbox(), { test });
    return runInContext("test()", context, { timeout: PATTERN_TIME_MS }) as boolean;
  } catch {
    hopelessFrom.set(pattern.source, text.length);
    return false;
  }
}
