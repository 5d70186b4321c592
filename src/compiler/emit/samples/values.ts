import { conforms } from "../../api/schema/conforms.js";
import { objectView, propertiesFor, resolve, ruleSchemas } from "../../api/schema/inspect.js";
import type {
  ArraySchema,
  NamedSchemas,
  ObjectSchema,
  Schema,
  StringSchema,
} from "../../api/schema/schema.js";
import type { Dates } from "../../../contract/api-settings.js";
import { encodeText } from "../../../wire/base64.js";
import { convertDate, dateTarget } from "../../../wire/dates/convert.js";
import { DateError } from "../../../wire/dates/parts.js";
import { FileValue } from "../../../wire/schema/file-value.js";
import type { DateKind } from "../../../wire/schema/markers.js";
import { canonicalJson } from "../../../wire/schema/values.js";
import { joinedText } from "../../../wire/request/text.js";
import { isObject, type JsonObject } from "../../../base/json.js";
import { formatted, numbers, strings } from "./scalars.js";

/** A value as a caller gives it, and as it goes upstream. */
export interface SampleValue<T = unknown> {
  value: T;
  wire: T;
}

/** Where a value is wanted. */
export interface SamplePlace {
  named: NamedSchemas;
  dates?: Dates;
  outsideJson: boolean;
  /** The property it is for. */
  name: string;
  /** Tells it apart from its siblings in a list. */
  n: number;
  /** The schemas being sampled around it. */
  above: Schema[];
  /** How many more schemas may be tried. It ends the search where no value exists. */
  effort: { left: number };
  /** The types of properties that a variant requires without describing. */
  known?: ReadonlyMap<string, Schema>;
}

const FILE = { filename: "sample.txt", base64: Buffer.from("sample").toString("base64") };
const MOST_ITEMS = 1000;
const MOST_VARIANTS = 8;
const DEEPEST = 30;

const plain = (value: unknown): SampleValue => ({ value, wire: value });

/** Valid values, the smallest and most plausible first. */
export function* samples(schema: Schema, outer: SamplePlace): Generator<SampleValue> {
  const target = schema.kind === "ref" ? outer.named.get(schema.name) : undefined;
  const isInReach = outer.above.length < DEEPEST && (outer.effort.left -= 1) > 0;
  if (isInReach && !(target && outer.above.includes(target))) {
    const place = { ...outer, above: [...outer.above, target ?? schema] };
    const resolved = resolve(schema, place.named);
    for (const sample of candidates(resolved, place)) {
      for (const each of refined(tagged(sample, schema), sample, resolved, place)) {
        if (conforms(resolved, each.value, place.named)) yield each;
      }
    }
  }
  if (schema.nullable || target?.nullable) yield plain(null);
}

export function firstOf<T>(values: Iterable<T>, count: number): T[] {
  const taken: T[] = [];
  for (const value of values) if (taken.push(value) === count) break;
  return taken;
}

function* candidates(schema: Schema, place: SamplePlace): Generator<SampleValue> {
  const given = [...(schema.examples ?? []), schema.default].filter(
    (each) => each !== undefined && each !== null,
  );
  switch (schema.kind) {
    case "any":
      yield* [`sample${place.n || ""}`, place.n + 1, true, {}, [], null].map(plain);
      return;
    case "never":
    case "ref":
      return;
    case "null":
      return yield plain(null);
    case "boolean":
      return yield* [place.n % 2 === 0, place.n % 2 !== 0].map(plain);
    case "file":
      return yield { value: FILE, wire: new FileValue(FILE) };
    case "number":
      yield* given.filter((each) => Math.abs(Number(each)) <= Number.MAX_SAFE_INTEGER).map(plain);
      for (const number of numbers(schema, place.name, place.n)) yield plain(number);
      return;
    case "string":
      for (const text of [...formatted(schema, place.n), ...given])
        yield* onWire(text, schema, place);
      for (const text of strings(schema, place.name, place.n)) yield* onWire(text, schema, place);
      return;
    case "enum":
      return yield* [...given, ...schema.values].map(plain);
    case "array":
      return yield* arrays(schema, place);
    case "object":
      return yield* objects(schema, place);
    case "union":
      for (const member of schema.members) yield* firstOf(samples(member, place), 2);
      return;
    case "intersection":
      return yield* joined(schema, schema.members, place);
  }
}

function* onWire(
  text: unknown,
  { format, date = {}, encode }: StringSchema,
  place: SamplePlace,
): Generator<SampleValue> {
  if (typeof text !== "string") return;
  if (encode) return yield { value: text, wire: encodeText(text) };
  if (format !== "date-time" && date.format === undefined) return yield plain(text);
  try {
    const target = dateTarget(format as DateKind, date, place.dates, place.outsideJson);
    yield { value: text, wire: convertDate(text, target) };
  } catch (error) {
    if (!(error instanceof DateError)) throw error;
  }
}

function* arrays(schema: ArraySchema, place: SamplePlace): Generator<SampleValue> {
  const { prefixItems = [], minItems = 0, maxItems = Infinity, delimiter } = schema;
  const wanted = (schema.rules ?? []).flatMap((rule) =>
    rule.kind === "contains"
      ? Array.from({ length: Math.min(rule.min, MOST_ITEMS) }, () => rule.schema)
      : [],
  );
  const length = Math.min(
    Math.max(minItems, prefixItems.length + wanted.length, 1),
    maxItems,
    MOST_ITEMS,
  );
  const items: SampleValue[] = [];
  const seen = new Set<string>();
  for (let n = 0; n < length; n += 1) {
    const own = prefixItems[n] ?? schema.items;
    const also = wanted[n - prefixItems.length];
    const item: Schema = also
      ? { kind: "intersection", pointer: own.pointer, members: [own, also] }
      : own;
    for (const sample of samples(item, { ...place, n, known: undefined })) {
      const key = canonicalJson(sample.value);
      if (schema.uniqueItems && seen.has(key)) continue;
      seen.add(key);
      items.push(sample);
      break;
    }
    if (items.length <= n) break;
  }
  const wire = items.map((item) => item.wire);
  yield {
    value: items.map(({ value }) => value),
    wire: delimiter === undefined ? wire : joinedText(wire, delimiter),
  };
}

function* objects(schema: ObjectSchema, place: SamplePlace): Generator<SampleValue> {
  const { additional, minProperties = 0 } = schema;
  const fields = new Map<string, SampleValue>();
  const add = (name: string, own: Schema): boolean => {
    const type = own.kind === "any" ? (place.known?.get(name) ?? own) : own;
    const [sample] = firstOf(samples(type, { ...place, name, known: undefined }), 1);
    if (sample) fields.set(name, sample);
    return sample !== undefined;
  };
  const properties = propertiesFor("request", schema, place.named);
  if (!properties.every(({ name, schema: own, required }) => !required || add(name, own))) return;
  const least = assemble(fields);

  // An empty object shows nothing, and vanishes from a form or a query.
  const count = Math.min(Math.max(minProperties, 1), MOST_ITEMS);
  const isNested = (own: Schema): number =>
    Number(/^(?:object|array|union)$/.test(resolve(own, place.named).kind));
  const optional = properties.filter(({ required }) => !required);
  for (const { name, schema: own } of optional.toSorted(
    (a, b) => isNested(a.schema) - isNested(b.schema),
  )) {
    if (fields.size < count) add(name, own);
  }
  const spare =
    additional === false
      ? undefined
      : (additional ?? { kind: "any" as const, pointer: schema.pointer });
  for (let index = fields.size; spare && index < count; index += 1) add(`key${index + 1}`, spare);
  yield* [assemble(fields), least];
}

export function assemble(fields: ReadonlyMap<string, SampleValue>): SampleValue<JsonObject> {
  const side = (key: keyof SampleValue): JsonObject =>
    Object.fromEntries([...fields].map(([name, sample]) => [name, sample[key]]));
  return { value: side("value"), wire: side("wire") };
}

function overlay(base: SampleValue, top: SampleValue): SampleValue {
  const merge = (a: unknown, b: unknown): unknown =>
    isObject(a) && isObject(b) ? { ...a, ...b } : b;
  return { value: merge(base.value, top.value), wire: merge(base.wire, top.wire) };
}

function knowing(schema: Schema, place: SamplePlace): SamplePlace {
  const properties = objectView(schema, "request", place.named)?.object.properties ?? [];
  return { ...place, known: new Map(properties.map(({ name, schema: own }) => [name, own])) };
}

/** Values of each member, and those values laid over one another. */
function joined(whole: Schema, members: Schema[], outer: SamplePlace): SampleValue[] {
  const place = knowing(whole, outer);
  const lists = members.map((member) => firstOf(samples(member, place), MOST_VARIANTS));
  const merged = lists.reduce((earlier, list) =>
    earlier
      .flatMap((a) => list.flatMap((b) => [overlay(a, b), overlay(b, a)]))
      .slice(0, MOST_VARIANTS ** 2),
  );
  return [...merged, ...lists.flat()];
}

function tagged(sample: SampleValue, schema: Schema): SampleValue {
  if (schema.kind !== "ref" || !schema.tag || !isObject(sample.value)) return sample;
  return overlay(sample, plain(Object.fromEntries([[schema.tag.property, schema.tag.value]])));
}

/** A candidate, then the same with what its conditional rules may ask for. */
function* refined(
  preferred: SampleValue,
  sample: SampleValue,
  schema: Schema,
  place: SamplePlace,
): Generator<SampleValue> {
  if (preferred !== sample) yield preferred;
  yield sample;
  let all = sample;
  for (const rule of schema.rules ?? []) {
    if (rule.kind !== "if" && rule.kind !== "dependent") continue;
    for (const branch of ruleSchemas(rule).slice(rule.kind === "if" ? 1 : 0)) {
      for (const extra of firstOf(samples(branch, knowing(schema, place)), 2)) {
        all = overlay(extra, all);
        yield* [overlay(sample, extra), all];
      }
    }
  }
}
