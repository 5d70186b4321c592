import { isObject, type JsonObject, valueAtPointer } from "../../../base/json.js";
import { memoizeByText } from "../../../base/lazy.js";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { percentDecoded } from "../../input/url.js";
import type { Schema, SchemaLookup, SchemaNotes } from "./schema.js";

export type Warning = Pick<Diagnostic, "code" | "message" | "fix">;

/** What the functions that lower single keywords need from the lowerer. */
export interface SchemaLowering {
  lower(node: unknown, pointer: string): Schema;
  /** For `not` and `if`, where accepting too much would refuse valid values: exact, or nothing. */
  lowerExactly(node: unknown, pointer: string): Schema | undefined;

  /** The named schemas, except any that is itself still being lowered. */
  targets: SchemaLookup;

  /** Whether a property that is not required may be null. */
  optionalMayBeNull(): boolean;
  /** A title or a description, as the model is to read it. */
  prose: (text: string) => string;
  follow: FollowRef;
  /** Records that the result accepts more than the spec says. */
  loosen(pointer: string, warning?: Warning): void;
  warn(pointer: string, warning: Warning): void;
  /** Says once, for the whole document, how something common is treated. */
  mention(pointer: string, note: Warning): void;
}

/** A schema object and where it stands. */
export interface Site {
  node: JsonObject;
  pointer: string;
}

/** Specs quote their numbers often enough. */
export function numberOf(value: unknown): number | undefined {
  const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : undefined;
}

// Java tools write the largest int where there is no limit.
const NO_LIMIT = 2 ** 31 - 1;

export function lowerLimit(value: unknown): number | undefined {
  const count = numberOf(value);
  return count !== undefined && count > 0 ? Math.ceil(count) : undefined;
}

export function upperLimit(value: unknown): number | undefined {
  const count = numberOf(value);
  return count !== undefined && count >= 0 && count < NO_LIMIT ? Math.floor(count) : undefined;
}

const FLAGS = ["deprecated", "readOnly", "writeOnly"] as const;
const KEYS = [
  "title",
  "description",
  "default",
  "examples",
  "mayBeNull",
  "replyTypes",
  ...FLAGS,
] as const;

/** The notes that say nothing about which values are valid. */
type Annotations = Pick<SchemaNotes, (typeof KEYS)[number]>;

export function notesOf(schema: SchemaNotes): Annotations {
  const notes: JsonObject = {};
  for (const key of KEYS) if (schema[key] !== undefined) notes[key] = schema[key];
  return notes;
}

export function readNotes(node: JsonObject, prose: (text: string) => string): Annotations {
  const notes: Annotations = {};
  const { example, examples } = node;
  for (const key of ["title", "description"] as const) {
    const text = typeof node[key] === "string" && prose(node[key]);
    if (text) notes[key] = text;
  }
  if (node.default !== undefined) notes.default = node.default;
  if (Array.isArray(examples) && examples.length > 0) notes.examples = examples;
  else if (example !== undefined) notes.examples = [example];
  const replyTypes = node["x-reply-types"];
  if (Array.isArray(replyTypes)) notes.replyTypes = replyTypes.map(String);
  for (const flag of FLAGS) if (node[flag] === true) notes[flag] = true;
  return notes;
}

export const COMPONENTS = "/components/schemas/";

/** The key of a named schema: a component's name, or else `#` and the pointer. A named API's start with `name::`. */
export function nameAt(pointer: string, apiName?: string): string {
  if (apiName !== undefined) return `${apiName}::${nameAt(pointer)}`;
  const rest = pointer.slice(COMPONENTS.length);
  if (!pointer.startsWith(COMPONENTS) || rest.includes("/")) return `#${pointer}`;
  return rest.replaceAll("~1", "/").replaceAll("~0", "~");
}

export type FollowRef = (ref: unknown) => { node: unknown; pointer: string } | undefined;

/** Finds what a `$ref` points to. Reading a source has turned anchors and other files into pointers. */
export function refFollower(document: JsonObject): FollowRef {
  const find = memoizeByText((ref) =>
    [ref.slice(1), percentDecoded(ref).slice(1)]
      .map((pointer) => ({ node: valueAtPointer(document, pointer), pointer }))
      .find(({ node }) => isObject(node) || typeof node === "boolean"),
  );
  return (ref) => (typeof ref === "string" && /^#(?:\/|$)/.test(ref) ? find(ref) : undefined);
}
