import type { Report } from "../diagnostics/diagnostic.js";
import type { OpenApiDocument } from "../source/source.js";
import { isObject, type JsonObject, pointerTo, valueAt } from "../text/json.js";
import type { SchemaLowerer } from "./schema/lower.js";

/** What every step of lowering works with. */
export interface Lowering {
  document: OpenApiDocument;
  schemas: SchemaLowerer;
  report: Report;
}

/** An object of the document, and where it stands. */
export interface SpecNode {
  value: JsonObject;
  pointer: string;
}

const LONGEST_REF_CHAIN = 32;

/** The object under `keys`, through any `$ref`. What stands beside a `$ref` wins over its target. */
export function child(
  document: OpenApiDocument,
  parent: SpecNode,
  ...keys: (string | number)[]
): SpecNode | undefined {
  const relative = pointerTo("", ...keys);
  let value = valueAt(parent.value, relative);
  let pointer = parent.pointer + relative;
  for (let hops = 0; isObject(value) && hops < LONGEST_REF_CHAIN; hops++) {
    const { $ref, ...siblings } = value;
    if (typeof $ref !== "string") return { value, pointer };
    pointer = decodePointer($ref.slice(1));
    const target = valueAt(document, pointer);
    value = isObject(target) ? { ...target, ...siblings } : undefined;
  }
  return undefined;
}

/** The objects in the list or map under `key`, with their indexes or names. */
export function children(
  document: OpenApiDocument,
  parent: SpecNode,
  key: string,
): [string, SpecNode][] {
  const members = parent.value[key];
  if (typeof members !== "object" || members === null) return [];
  return Object.keys(members).flatMap((name): [string, SpecNode][] => {
    const member = child(document, parent, key, name);
    return member ? [[name, member]] : [];
  });
}

export function textOf(value: unknown): string | undefined {
  return (typeof value === "string" && value.trim()) || undefined;
}

export function textsOf(value: unknown): string[] {
  if (!Array.isArray(value)) return [];
  return value.flatMap((each) => textOf(typeof each === "number" ? String(each) : each) ?? []);
}

function decodePointer(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}
