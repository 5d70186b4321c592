import type { JsonObject } from "../../../base/json.js";
import { type Annotation, annotationsOf, named } from "../model/annotations.js";
import { isPrimitiveType, unwrapType } from "../model/library.js";
import { hierarchy, type JavaType } from "../model/types.js";
import { isDocumentedRequired } from "./docs.js";
import type { BeanProperty } from "./properties.js";

/** The Bean Validation groups that a value is checked against. Empty when it is not validated. */
export type Groups = readonly string[];

export const DEFAULT_GROUPS: Groups = ["Default"];

const PRESENCE = new Set(["NotNull", "NotEmpty", "NotBlank"]);

type Rule = (constraint: Annotation, schema: JsonObject) => JsonObject;

const size: Rule = (constraint, schema) =>
  lengths(schema, constraint.number("min"), constraint.number("max"));
const notEmpty: Rule = (_, schema) => lengths(schema, 1);
const bound =
  (inclusive: string, exclusive: string): Rule =>
  (constraint, schema) =>
    numeric(schema, {
      [constraint.boolean("inclusive") === false ? exclusive : inclusive]:
        constraint.number("value"),
    });
const sign =
  (keyword: string): Rule =>
  (_, schema) =>
    numeric(schema, { [keyword]: 0 });

const RULES = new Map<string, Rule>(
  Object.entries({
    NotNull: () => ({}),
    NotEmpty: notEmpty,
    NotBlank: notEmpty,
    Size: size,
    Length: size,
    Min: bound("minimum", "exclusiveMinimum"),
    DecimalMin: bound("minimum", "exclusiveMinimum"),
    Max: bound("maximum", "exclusiveMaximum"),
    DecimalMax: bound("maximum", "exclusiveMaximum"),
    Range: (constraint, schema) =>
      numeric(schema, {
        minimum: constraint.number("min") ?? 0,
        maximum: constraint.number("max"),
      }),
    Positive: sign("exclusiveMinimum"),
    PositiveOrZero: sign("minimum"),
    Negative: sign("exclusiveMaximum"),
    NegativeOrZero: sign("maximum"),
    Email: (_, schema) => (schema.type === "string" ? { format: "email" } : {}),
    Pattern: (constraint, schema) =>
      schema.type === "string" && !constraint.has("flags")
        ? { pattern: wholeMatch(constraint.string("regexp")) }
        : {},
  } satisfies Record<string, Rule>),
);

/** Java matches the whole text, and JSON Schema any part. Syntax that only Java has is left to the service. */
export function wholeMatch(regex: string | undefined): string | undefined {
  if (!regex || /\\[pPQAZzhR]|\(\?[a-z>-]|[+*?}]\+|&&/.test(regex)) return undefined;
  return /^\^[^|]*[^\\]\$$/.test(regex) ? regex : `^(?:${regex})$`;
}

function numeric(schema: JsonObject, keywords: JsonObject): JsonObject {
  return schema.type === "integer" || schema.type === "number" ? keywords : {};
}

function lengths(schema: JsonObject, min = 0, max?: number): JsonObject {
  const noun = { string: "Length", array: "Items", object: "Properties" }[String(schema.type)];
  if (!noun || schema.format === "byte" || schema.format === "binary") return {};
  return {
    [`min${noun}`]: Math.max(min, Number(schema[`min${noun}`] ?? 0)) || undefined,
    [`max${noun}`]: max,
  };
}

/** The groups that `@Valid` or `@Validated` on a parameter asks for. */
export function groupsOf(annotations: readonly Annotation[]): Groups {
  const listed = named(annotations, "Validated")?.types("value") ?? [];
  if (listed.length === 0)
    return annotations.some(({ name }) => name.startsWith("Valid")) ? DEFAULT_GROUPS : [];
  return [...new Set(listed.flatMap((group) => hierarchy(group).map(({ name }) => name)))];
}

/** Validation goes into a nested object only through `@Valid`. */
export function cascade({ annotations, type }: BeanProperty, groups: Groups): Groups {
  const marked = (part: JavaType): boolean =>
    named(annotationsOf(part, part.scope), "Valid") !== undefined || part.args.some(marked);
  return named(annotations, "Valid") || marked(type) ? groups : [];
}

export function activeConstraints(
  annotations: readonly Annotation[],
  groups: Groups,
): Annotation[] {
  return annotations.filter((annotation) => {
    if (!RULES.has(annotation.name)) return false;
    const own = annotation.types("groups").map(({ name }) => name);
    return (own.length > 0 ? own : DEFAULT_GROUPS).some((group) => groups.includes(group));
  });
}

export function withConstraints(
  schema: JsonObject,
  annotations: readonly Annotation[],
  groups: Groups,
): JsonObject {
  const result = { ...schema };
  for (const constraint of activeConstraints(annotations, groups)) {
    const keywords = RULES.get(constraint.name)?.(constraint, result) ?? {};
    for (const [keyword, value] of Object.entries(keywords))
      if (value !== undefined) result[keyword] = value;
  }
  return result;
}

export function demandsPresence(annotations: readonly Annotation[], groups: Groups): boolean {
  return activeConstraints(annotations, groups).some(({ name }) => PRESENCE.has(name));
}

/** Jackson reads null into a primitive as 0 or false, which the caller did not mean. */
export function refusesNull({ annotations, type }: BeanProperty, groups: Groups): boolean {
  return isPrimitiveType(type) || demandsPresence(annotations, groups);
}

export function hasPresenceConstraint({ annotations }: BeanProperty): boolean {
  return annotations.some(({ name }) => PRESENCE.has(name));
}

export function isRequired(property: BeanProperty, groups: Groups, trustsDocs = true): boolean {
  const { annotations, type, initial } = property;
  if (property.isDemanded) return true;
  // A field that starts with a value passes @NotNull when it is left out.
  if (initial && (initial.kind !== "literal" || initial.value)) {
    const isEmpty = initial.kind === "new";
    return (
      isEmpty && activeConstraints(annotations, groups).some(({ name }) => name === "NotEmpty")
    );
  }
  // Where a constraint speaks, it knows better than the docs which requests need the field.
  if (!isPrimitiveType(unwrapType(type)) && hasPresenceConstraint(property))
    return demandsPresence(annotations, groups);
  // A team's own check of a code, as in `@CheckEnum(value = Relation.class, required = true)`.
  const isDemandedCode = (each: Annotation): boolean =>
    each.name.includes("Enum") && each.boolean("required") === true;
  return (
    (groups.includes("Default") && annotations.some(isDemandedCode)) ||
    (trustsDocs && isDocumentedRequired(annotations)) ||
    named(annotations, "JsonProperty")?.boolean("required") === true
  );
}
