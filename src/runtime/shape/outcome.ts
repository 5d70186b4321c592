import { LosslessNumber } from "lossless-json";
import { isObject, type JsonObject } from "../../base/json.js";
import { Content, type Part } from "../base/content.js";
import { plainCollection } from "../../base/fields.js";
import type { Fallback, Notes } from "../../contract/notes.js";
import { isModelImageType } from "../../wire/image-type.js";

/** What a capability produced, not yet masked or shaped for the protocol. */
export interface Outcome {
  parts: Part[];
  /** The reply's headers that a model may see. */
  headers?: Record<string, string>;
  /** The dotted paths that the manifest keeps. */
  select?: readonly string[];
  fallback?: Fallback;
  notes?: Notes;
  /** The project's own code made it. */
  isHandled?: boolean;
}

export const FALLBACK_NOTE = "This is a fallback, not the service's answer: the call failed.";

/** Plain JSON, as the client will see it: dates and big integers become strings. */
export function toJson(value: unknown): unknown {
  const text = JSON.stringify(value, (_key, item: unknown) => {
    if (item instanceof Content) {
      throw new TypeError("Content cannot be nested in JSON. Return it on its own or in an array.");
    }
    if (item instanceof Map || item instanceof Set) return plainCollection(item);
    return typeof item === "bigint" || item instanceof LosslessNumber ? String(item) : item;
  });
  return JSON.parse(text ?? "null");
}

export function toPart(value: unknown): Part {
  if (value instanceof Content) return value.part;
  if (typeof value === "string") return { kind: "text", text: value };
  if (value instanceof Uint8Array) {
    return { kind: "binary", bytes: value, mediaType: "application/octet-stream" };
  }
  return { kind: "json", value: value === undefined ? { ok: true } : toJson(value) };
}

/** The parts of whatever the user's code returned. */
export function toParts(value: unknown): Part[] {
  const isSeveral = Array.isArray(value) && value.some((item) => item instanceof Content);
  return isSeveral ? value.map(toPart) : [toPart(value)];
}

/** What a part holds that could be masked. */
export function readableOf(part: Part | { kind: "empty" }): unknown {
  if (part.kind === "json") return part.value;
  return part.kind === "text" ? part.text : undefined;
}

export function partText(part: Exclude<Part, { kind: "binary" }>): string {
  return part.kind === "text" ? part.text : JSON.stringify(part.value);
}

/** The kind of block that shows a binary to the model, where there is one. */
export function playableKind(mediaType: string): "image" | "audio" | undefined {
  if (isModelImageType(mediaType)) return "image";
  return mediaType.startsWith("audio/") ? "audio" : undefined;
}

/** A result is an object, so any other value goes under `result`. */
export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : { result: value };
}

/** Adds notes of ours to a result, each under a longer key if the reply has that one. */
export function withNotes(object: JsonObject, notes: Notes): JsonObject {
  let result = object;
  for (const [name, note] of Object.entries(notes)) {
    let key = name;
    while (Object.hasOwn(result, key)) key = `_${key}`;
    result = { ...result, [key]: note };
  }
  return result;
}
