import type { JsonObject } from "../../../base/json.js";
import type { Notes } from "./schema.js";

const FLAGS = ["deprecated", "readOnly", "writeOnly"] as const;
const KEYS = ["title", "description", "default", "examples", "mayBeNull", ...FLAGS] as const;

/** The notes that say nothing about which values are valid. */
export type Annotations = Pick<Notes, (typeof KEYS)[number]>;

export function notesOf(schema: Notes): Annotations {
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
  for (const flag of FLAGS) if (node[flag] === true) notes[flag] = true;
  return notes;
}
