import { isObject, type JsonObject } from "../../base/json.js";

/** One place where something was left out. */
export interface Cut {
  path: string;
  kept: number;
  total: number;
  unit: "items" | "characters" | "fields";
  /** The first of the fields that were left out. */
  omitted?: string[];
}

/** An object whose fields would get less than this, or with more fields to cut, loses whole fields. */
const MIN_SHARE = 200;
const MAX_CUT_FIELDS = 8;
const MAX_NAMES_LENGTH = 100;

interface Field {
  key: string;
  value: unknown;
  size: number;
  /** The size of the key and its punctuation. */
  label: number;
}

const join = (path: string, key: string): string => (path ? `${path}.${key}` : key);

interface Fitting {
  /** The size of a value as JSON. For one that is far too long, it is just more than the limit. */
  sizeOf: (value: unknown) => number;
  cuts: Cut[];
}

/** Makes a value's JSON fit `limit`, keeping its shape and types. The unit is characters by default. */
export function shrink<Value>(
  value: Value,
  limit: number,
  measure = (text: string): number => text.length,
): { value: Value; cuts: Cut[] } {
  const cuts: Cut[] = [];
  // Writing out a large value just to learn that it is too long would copy it at each level.
  const sizeOf = (item: unknown): number =>
    roomAfter(item, limit) < 0 ? limit + 1 : measure(JSON.stringify(item) ?? "");
  return { value: fit(value, limit, "", { sizeOf, cuts }) as Value, cuts };
}

/** What is left of `room`, at most, after the JSON of a value. It stops counting below zero. */
function roomAfter(value: unknown, room: number): number {
  if (typeof value === "string") return room - value.length;
  if (typeof value !== "object" || value === null) return room - (value === undefined ? 0 : 1);
  let left = room - 1;
  for (const item of Array.isArray(value) ? value : Object.values(value))
    if ((left = roomAfter(item, left)) < 0) break;
  return left;
}

function fit(value: unknown, budget: number, path: string, fitting: Fitting): unknown {
  if (fitting.sizeOf(value) <= budget) return value;
  if (typeof value === "string") return fitText(value, budget, path, fitting);
  if (Array.isArray(value)) return fitArray(value, budget, path, fitting);
  return typeof value === "object" && value !== null
    ? fitObject(value, budget, path, fitting)
    : value;
}

function fitText(text: string, budget: number, path: string, fitting: Fitting): string {
  const { sizeOf, cuts } = fitting;
  const room = Math.max(budget - (sizeOf("…") - sizeOf("")), sizeOf(""));
  let kept = text.slice(0, room);
  // Escapes make JSON longer than the text.
  for (let size = sizeOf(kept); size > room; size = sizeOf(kept)) {
    kept = kept.slice(0, Math.floor((kept.length * room) / size));
  }
  kept = kept.replace(/[\ud800-\udbff]$/, "");
  cuts.push({ path, kept: kept.length, total: text.length, unit: "characters" });
  return `${kept}…`;
}

/** Whole items, so that none looks complete without being so. */
function fitArray(items: unknown[], budget: number, path: string, fitting: Fitting): unknown[] {
  const { sizeOf, cuts } = fitting;
  let room = budget - "[]".length;
  const whole = items.findIndex((item) => (room -= sizeOf(item) + 1) < 0);
  const count = whole === 0 && budget >= MIN_SHARE ? 1 : whole;
  if (count < items.length) cuts.push({ path, kept: count, total: items.length, unit: "items" });
  return items
    .slice(0, count)
    .map((item) => fit(item, budget - "[]".length, `${path}[0]`, fitting));
}

/** Small fields, such as a total or a cursor, stay whole. The large ones share what is left. */
function fitObject(object: object, budget: number, path: string, fitting: Fitting): object {
  const { sizeOf } = fitting;
  const fields = Object.entries(object).map(([key, value]: [string, unknown]) => ({
    key,
    value,
    size: sizeOf(value),
    label: sizeOf(key) + ":,".length,
  }));
  let room = budget - "{}".length - fields.reduce((sum, { label }) => sum + label, 0);
  let large = fields.length;
  for (const { size } of fields.toSorted((a, b) => a.size - b.size)) {
    if (size > room / large) break;
    room -= size;
    large--;
  }
  const share = Math.floor(room / large);
  if (share >= MIN_SHARE && large <= MAX_CUT_FIELDS) {
    return Object.fromEntries(
      fields.map(({ key, value }) => [key, fit(value, share, join(path, key), fitting)]),
    );
  }

  return dropFields(fields, budget, path, fitting);
}

/** Keeps the fields that fit whole. If those leave most of the room, the first other one is cut to it. */
function dropFields(fields: Field[], budget: number, path: string, fitting: Fitting): object {
  const { cuts } = fitting;
  let room = budget - "{}".length;
  const dropped = fields.filter(({ size, label }) => {
    if (size + label > room) return true;
    room -= size + label;
    return false;
  });
  const left = room - (dropped[0]?.label ?? 0);
  const partial = left >= Math.max(budget / 2, MIN_SHARE) ? dropped.shift() : undefined;
  if (dropped.length > 0) {
    let length = 0;
    const omitted = dropped.flatMap(({ key, label }) =>
      (length += label) <= MAX_NAMES_LENGTH ? key : [],
    );
    const total = fields.length;
    cuts.push({ path, kept: total - dropped.length, total, unit: "fields", omitted });
  }
  const gone = new Set(dropped);
  return Object.fromEntries(
    fields
      .filter((field) => !gone.has(field))
      .map(({ key, value }) => [
        key,
        key === partial?.key ? fit(value, left, join(path, key), fitting) : value,
      ]),
  );
}

/** Past this many gaps in an object, the rest of it is given whole, which repeats some fields. */
const MAX_RANGES = 10;
const LAST_INDEX = 2 ** 32 - 1;
/** JavaScript puts keys that are integers first, in numeric order, and jq does not. */
const IN_OUR_ORDER = `sort_by(.key|if test("^(0|[1-9][0-9]*)$") then [tonumber,${LAST_INDEX}]|min else ${LAST_INDEX} end)|`;
const ENDS_IN_SLICE = /^((?:[^#]*\|)?\s*\.[\w.]*)\[(\d+):\]$/;

/**
 * The jq filter that gives what `shown` lacks of `whole`. `source` is the filter that gives `whole`,
 * and is empty for the input itself. Several gaps come as one object, keyed by their paths.
 */
export function filterForRest(source: string, whole: unknown, shown: unknown): string | undefined {
  const gaps = gapsIn(whole, shown, "");
  const [first] = gaps;
  if (!first) return undefined;
  if (gaps.length > 1) {
    const members = gaps.map(({ path, rest }) => `${JSON.stringify(path || ".")}:(${rest})`);
    return piped(source, `{${members.join(",")}}`);
  }
  // Slices add up, so the filter stays as short on the hundredth call as on the first.
  const [, start] = /^\.\[(\d+):\]$/.exec(first.rest) ?? [];
  if (start === undefined) return piped(source, first.rest);
  const [, before, earlier] = ENDS_IN_SLICE.exec(source) ?? [];
  if (before !== undefined) return `${before}[${Number(earlier) + Number(start)}:]`;
  return /^\.\w+$/.test(source) ? `${source}[${start}:]` : piped(source, first.rest);
}

function piped(source: string, next: string): string {
  return source === "" ? next : `${source} | ${next}`;
}

function gapsIn(whole: unknown, shown: unknown, path: string): { path: string; rest: string }[] {
  if (whole === shown) return [];
  const at = path || ".";
  // jq counts code points, and the last one shown is the ellipsis.
  if (typeof shown === "string") return [{ path, rest: `${at}[${Array.from(shown).length - 1}:]` }];
  if (Array.isArray(whole) && Array.isArray(shown)) {
    const inside = shown.flatMap((item, index) => gapsIn(whole[index], item, `${at}[${index}]`));
    const after = shown.length < whole.length ? [{ path, rest: `${at}[${shown.length}:]` }] : [];
    return [...inside, ...after];
  }
  if (!isObject(whole) || !isObject(shown)) return [];
  const inside = Object.keys(shown).flatMap((key) => {
    const step = /^[A-Za-z_]\w*$/.test(key) ? `${path}.${key}` : `${at}[${JSON.stringify(key)}]`;
    return gapsIn(whole[key], shown[key], step);
  });
  const rest = droppedFields(whole, shown);
  return rest === undefined ? inside : [...inside, { path, rest: piped(path, rest) }];
}

/** By position, since a map's names may be as long as the result itself. */
function droppedFields(whole: JsonObject, shown: JsonObject): string | undefined {
  const keys = Object.keys(whole);
  const isDropped = keys.map((key) => !Object.hasOwn(shown, key));
  const slices: string[] = [];
  for (let start = isDropped.indexOf(true); start >= 0;) {
    const end = slices.length < MAX_RANGES ? isDropped.indexOf(false, start) : -1;
    slices.push(`.[${start}:${end < 0 ? "" : end}]`);
    start = end < 0 ? -1 : isDropped.indexOf(true, end);
  }
  if (slices.length === 0) return undefined;
  const order = /^\d+$/.test(keys[0] ?? "") ? IN_OUR_ORDER : "";
  return `to_entries|${order}${slices.join("+")}|from_entries`;
}
