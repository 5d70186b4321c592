import { clip, oneLine } from "../../../base/line.js";
import type { JsonSchema } from "../../../contract/catalog.js";
import { memoizeBySchema, propertiesFor } from "../../api/schema/inspect.js";
import { conforms } from "../../api/schema/conforms.js";
import type { NamedSchemas, ObjectSchema, Schema, StringSchema } from "../../api/schema/schema.js";

/** A request's schema as plain JSON Schema, in which a `$ref` is the key of a named schema. */
export const toJsonSchema = memoizeBySchema((schema, named): JsonSchema => {
  const keywords = keywordsOf(schema, named);
  return Object.assign(schema.nullable ? { anyOf: [keywords, { type: "null" }] } : keywords, {
    description: describe(schema),
    default: schema.default,
    examples: shownExamples(schema, named),
    deprecated: schema.deprecated,
  });
});

function keywordsOf(schema: Schema, named: NamedSchemas): JsonSchema {
  const convert = (inner: Schema): JsonSchema => toJsonSchema(inner, named);
  switch (schema.kind) {
    case "any":
      return {};
    case "never":
      return { not: {} };
    case "null":
    case "boolean":
      return { type: schema.kind };
    case "file":
      return { type: "object", format: "binary" };
    case "number": {
      const { format, minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
      const type = schema.integer ? "integer" : "number";
      return { type, format, minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf };
    }
    case "string":
      return stringKeywords(schema);
    case "enum":
      return { enum: schema.values };
    case "array": {
      const { items, prefixItems, minItems, maxItems } = schema;
      return {
        type: "array",
        items: convert(items),
        prefixItems: prefixItems?.map(convert),
        minItems,
        maxItems,
      };
    }
    case "object":
      return objectKeywords(schema, named);
    case "union":
      return { anyOf: schema.members.map(convert) };
    case "intersection":
      return { allOf: schema.members.map(convert) };
    case "ref":
      return { $ref: schema.name };
  }
}

function stringKeywords({ format, minLength, maxLength, pattern, date }: StringSchema): JsonSchema {
  const isDate = format === "date-time" || date?.format !== undefined;
  // JSON Schema has no regex flags. A pattern that needs one is left out, or it would refuse valid text.
  const source = pattern && /^u?$/.test(pattern.flags) ? pattern.source : undefined;
  return {
    type: "string",
    format,
    minLength,
    maxLength,
    pattern: source,
    "x-date": isDate ? { ...date } : undefined,
  };
}

function objectKeywords(object: ObjectSchema, named: NamedSchemas): JsonSchema {
  const properties = propertiesFor("request", object, named);
  const additional = object.patterns ? undefined : object.additional;
  const isOpen = additional === undefined || (additional && additional.kind === "any");
  return {
    type: "object",
    properties: Object.fromEntries(
      properties.map(({ name, schema }) => [name, toJsonSchema(schema, named)]),
    ),
    required: properties.filter(({ required }) => required).map(({ name }) => name),
    additionalProperties: isOpen ? undefined : additional && toJsonSchema(additional, named),
  };
}

const MOST_EXAMPLES = 2;
const LONGEST_EXAMPLE = 120;
const LONGEST_LABEL = 60;

/** What the model is told about a schema: its description, and what its values stand for. */
export function describe(schema: Schema): string | undefined {
  // An ASCII title usually repeats the schema's name, but a Chinese one describes it.
  const title = /[^ -~]/.test(schema.title ?? "") ? schema.title : undefined;
  const text = schema.description ?? title;
  if (schema.kind === "ref" && schema.tag) {
    return [text, `With ${schema.tag.property} "${schema.tag.value}".`].filter(Boolean).join(" ");
  }
  if (schema.kind !== "enum" || !schema.labels) return text;
  const meanings = schema.values.flatMap((value) => {
    const label = schema.labels?.get(value);
    const addsNothing = !label || label.toLowerCase() === String(value).toLowerCase();
    return addsNothing ? [] : [`${JSON.stringify(value)}: ${clip(oneLine(label), LONGEST_LABEL)}`];
  });
  return [text, meanings.join("; ")].filter(Boolean).join(" ") || undefined;
}

/** A few short, valid examples. An enum gets none, since it lists its values. */
export function shownExamples(schema: Schema, named: NamedSchemas): unknown[] | undefined {
  if (!schema.examples || schema.kind === "enum" || schema.kind === "boolean") return undefined;
  const examples = schema.examples.filter(
    (example) =>
      example !== null &&
      JSON.stringify(example).length <= LONGEST_EXAMPLE &&
      conforms(schema, example, named),
  );
  return examples.length > 0 ? examples.slice(0, MOST_EXAMPLES) : undefined;
}
