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
  /** The size of a value as JSON. */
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
  const sizeOf = (item: unknown): number => measure(JSON.stringify(item) ?? "");
  return { value: fit(value, limit, "", { sizeOf, cuts }) as Value, cuts };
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
