import { spaceWords } from "../../base/case.js";
import { type Fields, isFields, isScalar } from "../../base/fields.js";
import { conforms } from "../../compiler/api/schema/conforms.js";
import { objectView, resolve } from "../../compiler/api/schema/inspect.js";
import type { NamedSchemas, Property, Schema } from "../../compiler/api/schema/schema.js";
import type { Server, ToolPlan } from "../../compiler/plan/server.js";
import { apiIn } from "../../wire/apis.js";
import { type DateTarget, dateTarget, offsetRule } from "../../wire/dates/convert.js";
import { plainName } from "../../wire/paging-fields.js";

/** An argument that takes one value or a list of them, or such a field inside an argument. */
export interface Leaf {
  path: string[];
  /** As the caller knows it, with dots. */
  argument: string;
  /** As the API knows it, without what it is nested in. */
  name: string;
  /** `path`, `query`, `header`, `cookie` or `body`. It is empty for a handler's own. */
  place: string;
  schema: Schema;
  /** That of its items if it is a list, and otherwise its own. */
  item: Schema;
  required: boolean;
}

const MOST_DEPTH = 3;

export function leavesOf({ input, operation }: ToolPlan, schemas: NamedSchemas): Leaf[] {
  const leaves = (
    { name: key, ...property }: Property,
    above: string[],
    isNeeded: boolean,
  ): Leaf[] => {
    const path = [...above, key];
    const required = isNeeded && property.required;
    const schema = plainSchema(property.schema, schemas);
    const inner = objectView(schema, "request", schemas)?.object.properties;
    if (inner)
      return path.length < MOST_DEPTH ? inner.flatMap((each) => leaves(each, path, required)) : [];
    const [place = "", ...wire] = operation?.origins[path[0] ?? ""]?.split(".") ?? [];
    const name = (above.length === 0 && wire.at(-1)) || key;
    const item = schema.kind === "array" ? plainSchema(schema.items, schemas) : schema;
    return [{ path, argument: path.join("."), name, place, schema, item, required }];
  };
  const needed = operation?.bodyNeeds ?? [];
  return input.properties.flatMap((each) =>
    leaves(needed.includes(each.name) ? { ...each, required: true } : each, [], true),
  );
}

/** A schema without its references, and without the null that FastAPI adds to an optional one. */
function plainSchema(given: Schema, schemas: NamedSchemas): Schema {
  const schema = resolve(given, schemas);
  const members = schema.kind === "union" ? schema.members.filter((it) => it.kind !== "null") : [];
  return members.length === 1 ? resolve(members[0]!, schemas) : schema;
}

/** A copy with one value set. Undefined takes it out. */
export function withArgument(args: Fields, [key = "", ...rest]: string[], value: unknown): Fields {
  const { [key]: inner, ...others } = args;
  const own = rest.length === 0 ? value : withArgument(isFields(inner) ? inner : {}, rest, value);
  return own === undefined ? others : { ...args, [key]: own };
}

/** A value in the type that an argument takes. Undefined if it cannot be one. */
export function asArgument(value: unknown, { schema }: Leaf, schemas: NamedSchemas): unknown {
  if (!isScalar(value) || value === "") return undefined;
  const text = String(value);
  const forms = [value, text, /^(?:true|false)$/.test(text) ? text === "true" : Number(text)];
  const exact = forms.filter((form) => String(form) === text);
  return [...exact, ...exact.map((form) => [form])].find((form) => conforms(schema, form, schemas));
}

/** A valid value that no record is likely to have. */
export function absentValue(leaf: Leaf, schemas: NamedSchemas): unknown {
  const { item } = leaf;
  const isUuid = item.kind === "string" && item.format === "uuid";
  const values = isUuid
    ? ["00000000-0000-4000-8000-000000000987"]
    : ["zqxjkv", 987_654_321, "19876543210", "zq", 97];
  const fitting = values.map((value) => asArgument(value, leaf, schemas));
  return item.kind === "enum" ? undefined : fitting.find((value) => value !== undefined);
}

const BOUNDS = {
  upper: /\b(?:end|to|until|till|before|max|lte?)\b|结束|截止|止$|最[大高]/,
  lower: /\b(?:start|begin|from|since|after|min|gte?)\b|开始|起始?|最[小低]/,
};
const spaced = ({ name }: Leaf): string =>
  spaceWords(name)
    .toLowerCase()
    .replace(/[\W_](?<!\p{L})/gu, " ");

/** Whether an argument is the lower or the upper end of a range, by its name. */
export function boundOf(leaf: Leaf): keyof typeof BOUNDS | undefined {
  return (["upper", "lower"] as const).find((side) => BOUNDS[side].test(spaced(leaf)));
}

/** What a bound is a bound of: `amount` for `minAmount`. */
export function stemOf(leaf: Leaf): string {
  return plainName(spaced(leaf).replace(BOUNDS[boundOf(leaf) ?? "lower"], ""));
}

/** The other end of the same range. */
export function partnerOf<Other extends Leaf>(leaf: Leaf, leaves: Other[]): Other | undefined {
  const isOpposite = (other: Leaf): boolean => ![undefined, boundOf(leaf)].includes(boundOf(other));
  return leaves.find((other) => isOpposite(other) && stemOf(other) === stemOf(leaf));
}

/** How the server writes an argument that is a date, or plain text that is named as one. */
export function dateTargetOf(leaf: Leaf, tool: ToolPlan, server: Server): DateTarget | undefined {
  const { item: schema, place } = leaf;
  if (schema.kind !== "string") return undefined;
  if (schema.format === "date" || schema.format === "date-time") {
    const { dates } = apiIn(server, tool.operation?.source.api) ?? {};
    return dateTarget(schema.format, schema.date ?? {}, dates, place !== "body");
  }
  // The model can follow an example, a pattern or a description that shows the form.
  const isShown = schema.format ?? schema.pattern ?? schema.examples ?? schema.default;
  if (isShown || /yy|\d{4}|unix|epoch/i.test(schema.description ?? "")) return undefined;
  const named = spaced(leaf);
  if (/\b(?:date|day)\b|日期/.test(named)) return { holds: "date" };
  return /\b(?:date)?time\b(?! zone)|^since\b|时间/.test(named)
    ? { holds: "date-time" }
    : undefined;
}

/** A local time, such as `2025-01-15T09:30:00`, as a model would give it for this target. */
export function isoDate(time: string, target: DateTarget): string {
  const rule = offsetRule(target);
  if (target.holds === "date" && rule !== "needed") return time.slice(0, 10);
  return rule === "refused" ? time : `${time}Z`;
}

/** It is recent, since services limit ranges, and past the 12th, so that its day cannot pass for a month. */
export function recentTime(leaf: Leaf): string {
  const month = new Date(Date.now() - 31 * 86_400_000).toISOString().slice(0, 7);
  return `${month}-${boundOf(leaf) === "upper" ? 20 : 15}T09:30:00`;
}
