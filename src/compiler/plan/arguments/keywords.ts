import { resolve } from "../../api/schema/inspect.js";
import type { Schema } from "../../api/schema/schema.js";
import type { ArgumentOverride } from "../../manifest/fields.js";
import { defined } from "../../../base/json.js";
import type { Planning } from "../context.js";
import { asPlainText } from "./base64.js";

const NOTES = ["title", "description", "default", "examples", "deprecated"] as const;
const NOT_KEYWORDS: readonly string[] = [
  ...NOTES,
  "example",
  "optional",
  "value",
  "env",
  "fallback",
  "hidden",
  "from",
  "in",
  "dates",
  "segments",
  "encode",
  "enumFrom",
];
const DICTIONARY_NOTE =
  "A code from the service's dictionary. A wrong value is refused with a list of the right ones.";
const NEW_SHAPE = ["type", "enum", "const", "anyOf", "oneOf", "allOf"] as const;

/** Whether the override changes what is valid, and not only what is said about it. */
export function changesRules(override: ArgumentOverride): boolean {
  return Object.keys(override).some((key) => !["from", "example", ...NOTES].includes(key));
}

/** The schema with an override's JSON Schema keywords applied. */
export function applyKeywords(
  planning: Planning,
  schema: Schema,
  override: ArgumentOverride,
  pointer: string,
): Schema {
  const keywords = Object.fromEntries(
    Object.entries(override).filter(([key]) => !NOT_KEYWORDS.includes(key)),
  );
  let result = schema;
  // This comes first, so that the override's own keywords describe the plain text.
  if (override.encode) result = schema = asPlainText(resolve(schema, planning.schemas));
  if (Object.keys(keywords).length > 0) {
    const current = resolve(schema, planning.schemas);
    const isNew = NEW_SHAPE.some((key) => key in keywords);
    const stated = planning.lowerer.lower(
      isNew ? keywords : { type: typeOf(current), ...keywords },
      pointer,
    );
    if (stated.kind === current.kind) result = narrow(current, stated, keywords);
    else if (isNew || current.kind === "any")
      result = { description: current.description, ...defined(stated) };
    else
      result = {
        kind: "intersection",
        members: [schema, stated],
        pointer,
        description: current.description,
      };
  }
  if (override.dates) {
    const current = resolve(result, planning.schemas);
    const text =
      current.kind === "string" ? current : { pointer, description: current.description };
    const format = current.kind === "string" && current.format === "date" ? "date" : "date-time";
    result = {
      ...text,
      kind: "string",
      format,
      pattern: undefined,
      minLength: undefined,
      maxLength: undefined,
      examples: undefined,
      date: override.dates,
    };
  }
  const notes = Object.fromEntries(NOTES.map((key) => [key, override[key]]));
  const example = override.example === undefined ? {} : { examples: [override.example] };
  const noted = { ...result, ...defined(notes), ...example };
  if (!override.enumFrom) return noted;
  const { description } = resolve(noted, planning.schemas);
  return { ...noted, description: [description, DICTIONARY_NOTE].filter(Boolean).join(" ") };
}

/** Keeps each keyword of the spec that the override does not set. */
function narrow(current: Schema, stated: Schema, keywords: object): Schema {
  const kept = {
    ...(current.kind === "array" && !("items" in keywords) && { items: current.items }),
    ...(current.kind === "object" &&
      !("properties" in keywords) && { properties: current.properties }),
  };
  return { ...current, ...defined(stated), ...kept } as Schema;
}

function typeOf(schema: Schema): string | undefined {
  if (schema.kind === "number") return schema.integer ? "integer" : "number";
  return ["string", "array", "object", "boolean"].includes(schema.kind) ? schema.kind : undefined;
}
