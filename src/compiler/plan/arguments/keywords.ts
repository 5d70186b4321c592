import { defined } from "../../../base/json.js";
import { resolve, requestObject } from "../../api/schema/inspect.js";
import {
  type Schema,
  type NamedSchemas,
  type Property,
  type StringSchema,
} from "../../api/schema/schema.js";
import type { ArgumentOverride } from "../../manifest/fields.js";
import type { Planning } from "../context.js";

export const BASE64_MENTION = /base[ -]?64/i;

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

/** The changed schema, or the key that was not found and the keys that exist at that level. */
export type Rewritten = { schema: Schema } | { missing: string; known: string[] };

/**
 * A copy of the schema with the property at `path` changed, or removed if `change` returns nothing.
 * Arrays and unions on the way are entered, and shared schemas are left as they are.
 */
export function rewriteProperty(
  schema: Schema,
  path: readonly string[],
  schemas: NamedSchemas,
  change: (property: Property) => Property | undefined,
  entered: ReadonlySet<string> = new Set(),
): Rewritten {
  const [key = "", ...rest] = path;
  if (schema.kind === "ref" && entered.has(schema.name)) return { missing: key, known: [] };
  const inside = schema.kind === "ref" ? new Set([...entered, schema.name]) : entered;
  const current = resolve(schema, schemas);

  if (current.kind === "array") {
    const items = rewriteProperty(current.items, path, schemas, change, inside);
    return "schema" in items ? { schema: { ...current, items: items.schema } } : items;
  }
  if (current.kind === "union" || current.kind === "intersection") {
    const results = current.members.map((member) =>
      rewriteProperty(member, path, schemas, change, inside),
    );
    const members = current.members.map((member, index) => {
      const result = results[index];
      return result && "schema" in result ? result.schema : member;
    });
    if (results.some((result) => "schema" in result)) return { schema: { ...current, members } };
    return {
      missing: key,
      known: results.flatMap((result) => ("known" in result ? result.known : [])),
    };
  }

  const properties = requestObject(current, schemas)?.object.properties ?? [];
  const property = properties.find(({ name }) => name === key);
  if (!property || current.kind !== "object")
    return { missing: key, known: properties.map(({ name }) => name) };
  const deeper =
    rest.length > 0 ? rewriteProperty(property.schema, rest, schemas, change) : undefined;
  if (deeper && !("schema" in deeper)) return deeper;
  const changed = deeper ? { ...property, schema: deeper.schema } : change(property);
  return {
    schema: {
      ...current,
      properties: properties.flatMap((each) => (each === property ? (changed ?? []) : each)),
    },
  };
}

/** The argument that the model gives in place of base64. The spec's rules describe the encoded form. */
function asPlainText(schema: Schema): StringSchema {
  const { pointer, nullable, deprecated } = schema;
  // A model that still read "must be base64" would encode the text twice.
  const clauses = (schema.description ?? "").split(/(?<=[.,;])\s+|(?<=[。，；])/);
  const kept = clauses.filter((clause) => !BASE64_MENTION.test(clause)).join(" ");
  const lead = kept.replace(/[\s.,;。，；]*$/, kept ? ". " : "");
  const description = `${lead}Plain text, never a binary file. Do not encode it: the server does.`;
  return { kind: "string", pointer, nullable, deprecated, description, encode: "base64" };
}
