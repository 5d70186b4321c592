import { isObject, type JsonObject } from "../../base/json.js";
import type { OpenApiDocument, ParameterObject } from "./document.js";
import { operationsAt, parametersOf, type PathOperation } from "./walk.js";

/** Assigns a key that came from a spec: plain assignment would treat `__proto__` as the prototype. */
export function setOwn(target: object, key: string, value: unknown): void {
  if (key !== "__proto__") (target as JsonObject)[key] = value;
  else Object.defineProperties(target, Object.getOwnPropertyDescriptors({ [key]: value }));
}

/** The object under `key`, made if it is missing. */
export function ensureObject(owner: JsonObject, key: string): JsonObject {
  const existing = Object.hasOwn(owner, key) ? owner[key] : undefined;
  if (isObject(existing)) return existing;
  const created = {};
  setOwn(owner, key, created);
  return created;
}

/** Changes what an object holds while keeping its identity. */
export function replaceContents(target: JsonObject, contents: JsonObject): void {
  for (const key of Object.keys(target)) delete target[key];
  for (const [key, value] of Object.entries(contents)) setOwn(target, key, value);
}

export function entriesOf(value: unknown): [string, unknown][] {
  return isObject(value) ? Object.entries(value) : [];
}

/** `name`, or the first of `name2`, `name3`... that `taken` lacks. */
export function freeKey(taken: JsonObject, name: string): string {
  let key = name;
  for (let suffix = 2; Object.hasOwn(taken, key); suffix++) key = `${name}${suffix}`;
  return key;
}

/** Replaces all that `parametersOf` gives. The path's parameters move down to its operations. */
export function setParameters(
  document: OpenApiDocument,
  entry: PathOperation,
  list: ParameterObject[],
): void {
  if (entry.pathItem.parameters !== undefined) {
    for (const sibling of operationsAt(entry.path, entry.pathItem)) {
      sibling.operation.parameters = parametersOf(document, sibling);
    }
    delete entry.pathItem.parameters;
  }
  if (list.length > 0) entry.operation.parameters = list;
  else delete entry.operation.parameters;
}

/** Takes out some of what `parametersOf` gives, and says whether there were any. */
export function removeParameters(
  document: OpenApiDocument,
  entry: PathOperation,
  unwanted: ParameterObject[],
): boolean {
  if (unwanted.length === 0) return false;
  const kept = parametersOf(document, entry).filter((parameter) => !unwanted.includes(parameter));
  setParameters(document, entry, kept);
  return true;
}
