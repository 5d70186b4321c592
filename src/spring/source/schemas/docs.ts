import type { JsonObject } from "../../../base/json.js";
import { type Annotation, named } from "../model/annotations.js";
import type { Constant } from "../model/constants.js";

/** The swagger 2 and 3 annotations that speak of a value, with the attributes that describe it. */
const DESCRIBING = new Map([
  ["Parameter", ["description"]],
  ["Schema", ["description", "title"]],
  ["ApiParam", ["value"]],
  ["ApiImplicitParam", ["value"]],
  ["ApiModelProperty", ["value", "notes"]],
  ["ApiModel", ["description"]],
  ["SwaggerRequestBody", ["description"]],
  ["JsonPropertyDescription", ["value"]],
]);

function documenting(annotations: readonly Annotation[]): Annotation[] {
  return annotations.filter(({ name }) => DESCRIBING.has(name));
}

export function documentationOf(
  annotations: readonly Annotation[],
  javadoc?: string,
): string | undefined {
  const texts = documenting(annotations).map((annotation) =>
    annotation.string(...(DESCRIBING.get(annotation.name) ?? [])),
  );
  return [...texts, javadoc].find(Boolean)?.trim();
}

export function isHidden(annotations: readonly Annotation[]): boolean {
  return (
    named(annotations, "Hidden", "ApiIgnore") !== undefined ||
    documenting(annotations).some((annotation) => annotation.boolean("hidden"))
  );
}

export function isDeprecated(annotations: readonly Annotation[]): boolean {
  return annotations.some(
    (annotation) => annotation.name === "Deprecated" || annotation.boolean("deprecated"),
  );
}

export function isDocumentedRequired(annotations: readonly Annotation[]): boolean {
  return documenting(annotations).some(
    (annotation) =>
      annotation.boolean("required") || annotation.choice("requiredMode") === "REQUIRED",
  );
}

export function isDocumentedReadOnly(annotations: readonly Annotation[]): boolean {
  return documenting(annotations).some(
    (annotation) =>
      annotation.boolean("readOnly") || annotation.choice("accessMode") === "READ_ONLY",
  );
}

/** Adds the description, example and allowed values that the annotations or the Javadoc give. */
export function withDocs(
  schema: JsonObject,
  annotations: readonly Annotation[],
  javadoc?: string,
): JsonObject {
  const notes = documenting(annotations).flatMap((annotation) => [
    annotation,
    ...annotation.nested("schema"),
  ]);
  const example = notes
    .map((note) => typedValue(note.string("example"), schema))
    .find((value) => value !== undefined);
  // Swagger 3 lists them. Swagger 2 has one text, which may also be a range.
  const allowed = notes
    .flatMap((note) => note.strings("allowableValues").flatMap((text) => text.split(/\s*,\s*/)))
    .map((text) => (/range|[[\]()]/.test(text) ? undefined : typedValue(text, schema)));
  const hasEnum = allowed.length > 0 && !allowed.includes(undefined);
  return {
    ...schema,
    description:
      [documentationOf(annotations, javadoc), schema.description, textFormat(schema, annotations)]
        .filter(Boolean)
        .join("\n") || undefined,
    enum: schema.enum ?? (hasEnum ? [...new Set(allowed)] : undefined),
    examples: example === undefined ? schema.examples : [example],
    deprecated: isDeprecated(annotations) || undefined,
  };
}

/** Spring ignores a date pattern on a `String`, but its author meant that format. */
function textFormat(schema: JsonObject, annotations: readonly Annotation[]): string | undefined {
  if (schema.type !== "string" || schema.format || schema.pattern) return undefined;
  const pattern = named(annotations, "DateTimeFormat", "JsonFormat")?.string("pattern");
  return pattern && `Format: ${pattern}.`;
}

/** Annotations give every value as text. Undefined if it does not suit the schema. */
export function typedValue(value: Constant | undefined, schema: JsonObject): Constant | undefined {
  if (value === undefined) return undefined;
  const text = String(value);
  if (schema.type === "boolean")
    return text === "true" || text === "false" ? text === "true" : undefined;
  if (schema.type === "integer") return /^-?\d{1,15}$/.test(text) ? Number(text) : undefined;
  if (schema.type === "number")
    return /^-?\d{1,15}(?:\.\d+)?$/.test(text) ? Number(text) : undefined;
  // A model gives dates in ISO 8601, and the annotation has them in the service's format.
  const isDate = schema.format === "date-time" || schema["x-date-format"] !== undefined;
  const isListed = !Array.isArray(schema.enum) || schema.enum.includes(text);
  return schema.type === "string" && !isDate && isListed ? text : undefined;
}
