export type Fields = Record<string, unknown>;

/** True for a JSON object, and false for arrays, exact numbers and files. */
export function isFields(value: unknown): value is Fields {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

export function isScalar(value: unknown): value is string | number | boolean {
  return typeof value === "string" || typeof value === "number" || typeof value === "boolean";
}

/** Reads an own property, so that names such as `constructor` stay data. */
export function own<Value>(
  fields: Readonly<Record<string, Value>> | undefined,
  name: string,
): Value | undefined {
  return fields !== undefined && Object.hasOwn(fields, name) ? fields[name] : undefined;
}

/** Reads a dotted path. A key that is spelt like the whole path wins. */
export function valueAt(value: unknown, path: string): unknown {
  if (!isFields(value)) return undefined;
  if (Object.hasOwn(value, path)) return value[path];
  const dot = path.indexOf(".");
  return dot < 0 ? undefined : valueAt(own(value, path.slice(0, dot)), path.slice(dot + 1));
}

/** JSON would write either as `{}`. A map whose keys cannot all be property names becomes its entries. */
export function plainCollection(collection: Map<unknown, unknown> | Set<unknown>): object {
  if (collection instanceof Set) return [...collection];
  const keys = [...collection.keys()];
  const areNames =
    keys.every((key) => ["string", "number", "bigint", "boolean"].includes(typeof key)) &&
    new Set(keys.map(String)).size === keys.length;
  return areNames ? Object.fromEntries(collection as Map<string, unknown>) : [...collection];
}

export function presentEntries(fields: Fields): [string, unknown][] {
  return Object.entries(fields).filter(([, value]) => value != null);
}

export function presentItems(items: readonly unknown[]): unknown[] {
  return items.filter((item) => item != null);
}

export function isSendableHeaderValue(value: string): boolean {
  return /^[\t\x20-\x7e\xa0-\xff]*$/.test(value);
}

/** The values at a path, which passes through lists. Absent ones and nulls are left out. */
export function valuesAlong(value: unknown, path: readonly string[]): unknown[] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesAlong(item, path));
  const [key, ...rest] = path;
  if (key === undefined) return value == null ? [] : [value];
  return isFields(value) ? valuesAlong(own(value, key), rest) : [];
}

/** The parts of `/source/flags`, or undefined for a name. */
export function patternOf(field: string): { source: string; flags: string } | undefined {
  const [, source, flags = ""] = /^\/(.+)\/([a-z]*)$/s.exec(field) ?? [];
  return source === undefined ? undefined : { source, flags };
}
