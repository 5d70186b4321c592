export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Appends keys to a JSON pointer, escaping them. The root pointer is the empty string. */
export function pointerTo(base: string, ...keys: (string | number)[]): string {
  let pointer = base;
  for (const key of keys) pointer += `/${typeof key === "number" ? key : escaped(key)}`;
  return pointer;
}

function escaped(key: string): string {
  return /[~/]/.test(key) ? key.replaceAll("~", "~0").replaceAll("/", "~1") : key;
}

export function pointerKeys(pointer: string): string[] {
  const keys = pointer.split("/").slice(1);
  if (!pointer.includes("~")) return keys;
  return keys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** Follows own keys only, so that `/__proto__` or `/constructor` in a spec finds nothing. */
export function valueAtPointer(root: unknown, pointer: string): unknown {
  return pointerKeys(pointer).reduce(ownMember, root);
}

export function ownMember(value: unknown, key: string | number): unknown {
  const isOwn = typeof value === "object" && value !== null && Object.hasOwn(value, key);
  return isOwn ? (value as JsonObject)[key] : undefined;
}

/** A copy without the properties that are undefined, so that spreading it erases nothing. */
export function defined<T extends object>(object: T): T {
  const result: Partial<T> = {};
  for (const key in object) if (object[key] !== undefined) result[key] = object[key];
  return result as T;
}

export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

/** Undefined for an empty list or object, which is then left out of what is printed. */
export function nonEmpty<Data extends object>(data: Data | undefined): Data | undefined {
  return data && Object.keys(data).length > 0 ? data : undefined;
}

/** Assigns a key that came from a spec: plain assignment would treat `__proto__` as the prototype. */
export function setOwn(target: object, key: string, value: unknown): void {
  if (key !== "__proto__") (target as JsonObject)[key] = value;
  else Object.defineProperties(target, Object.getOwnPropertyDescriptors({ [key]: value }));
}

export function entriesOf(value: unknown): [string, unknown][] {
  return isObject(value) ? Object.entries(value) : [];
}
