import {
  isObject,
  type JsonObject,
  listOf,
  ownMember,
  pointerTo,
  valueAtPointer,
} from "../../base/json.js";
import { plainText } from "../../base/plain-text.js";
import type { Report } from "../diagnostics/diagnostic.js";
import { percentDecoded } from "../input/url.js";
import type { OpenApiDocument } from "../openapi/document.js";
import type { ApiParameter } from "./api.js";
import type { SchemaLowerer } from "./schema/lower.js";

/** What every step of lowering works with. */
export interface Lowering {
  document: OpenApiDocument;
  schemas: SchemaLowerer;
  report: Report;
  /** By their objects in the document. Operations that share one then share all later work on it. */
  parameters: Map<JsonObject, ApiParameter | undefined>;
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
  let value = keys.reduce<unknown>(ownMember, parent.value);
  let pointer = pointerTo(parent.pointer, ...keys);
  for (let hops = 0; isObject(value) && hops < LONGEST_REF_CHAIN; hops++) {
    if (typeof value.$ref !== "string") return { value, pointer };
    pointer = percentDecoded(value.$ref.slice(1));
    value = withSiblings(valueAtPointer(document, pointer), value);
  }
  return undefined;
}

function withSiblings(target: unknown, reference: JsonObject): unknown {
  if (!isObject(target) || Object.keys(reference).length === 1) return target;
  const { $ref: _, ...siblings } = reference;
  return { ...target, ...siblings };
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

/** A description or a summary, as plain text. */
export function proseOf(value: unknown): string | undefined {
  return (typeof value === "string" && plainText(value)) || undefined;
}

export function textsOf(value: unknown): string[] {
  return listOf(value).flatMap(
    (each) => textOf(typeof each === "number" ? String(each) : each) ?? [],
  );
}
