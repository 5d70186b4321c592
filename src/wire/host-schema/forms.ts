import { isFields } from "../../base/fields.js";
import { listOf } from "../../base/json.js";
import { groupBy } from "../../base/order.js";
import type { JsonSchema } from "../../contract/catalog.js";
import { jsonTypeOf } from "../schema/values.js";

/** Finds the target of a `$ref`. */
export type FindRef = (ref: string) => unknown;

/** One alternative of a schema, with no reference, combinator or list of types at its top. */
export interface SchemaForm {
  node: JsonSchema;
  /** The references followed to reach it. */
  refs: string[];
}

export interface Flattened {
  /** What is said of the schema as a whole. */
  notes: JsonSchema;
  forms: SchemaForm[];
}

const NOTES = ["description", "default", "examples", "deprecated"];

export function recordOf(value: unknown): JsonSchema {
  return isFields(value) ? value : {};
}

/** A schema as a flat list of alternatives. An empty list allows nothing. */
export function flatten(schema: unknown, find: FindRef, refs: string[] = []): Flattened {
  const node = recordOf(schema);
  if (schema === false || (isFields(node.not) && Object.keys(node.not).length === 0)) {
    return { notes: {}, forms: [] };
  }
  const { notes, forms } = split(node, find, refs);
  for (const key of NOTES) if (node[key] !== undefined) notes[key] = node[key];
  return { notes, forms };
}

function split(node: JsonSchema, find: FindRef, refs: string[]): Flattened {
  const { $ref, allOf, type } = node;
  if (typeof $ref === "string") {
    return refs.includes($ref)
      ? { notes: {}, forms: [] }
      : flatten(find($ref), find, [...refs, $ref]);
  }
  if (Array.isArray(allOf)) return allOf.map((part) => flatten(part, find, refs)).reduce(combine);

  const members = node.anyOf ?? node.oneOf;
  if (Array.isArray(members)) {
    const parts = members.map((member) => flatten(member, find, refs));
    const [main, ...others] = parts.filter(({ forms }) =>
      forms.some((form) => form.node.type !== "null"),
    );
    // What is said of the only real alternative is said of the whole.
    if (others.length === 0)
      return { notes: main?.notes ?? {}, forms: parts.flatMap(({ forms }) => forms) };
    const forms = parts.flatMap(({ notes, forms: own }) =>
      own.map((form, index) => (index > 0 ? form : { ...form, node: { ...form.node, ...notes } })),
    );
    return { notes: {}, forms };
  }

  if (typeof type === "string" && node.enum === undefined && node.const === undefined) {
    return { notes: {}, forms: [{ node, refs }] };
  }
  const bare = Object.fromEntries(Object.entries(node).filter(([key]) => !NOTES.includes(key)));
  const values = node.const === undefined ? node.enum : [node.const];
  const nodes = Array.isArray(values)
    ? typedEnums(values)
    : [type].flat().map((each) => ({ ...bare, type: each }));
  return { notes: {}, forms: nodes.map((each) => ({ node: each, refs })) };
}

function typedEnums(values: unknown[]): JsonSchema[] {
  return [...new Set(values.map(jsonTypeOf))].map((type) => {
    const own = values.filter((value) => jsonTypeOf(value) === type);
    if (type === "null") return { type };
    return { type: own.every(Number.isInteger) ? "integer" : type, enum: own };
  });
}

/** Two parts of an `allOf`, as something that allows at least what both do. */
function combine(a: Flattened, b: Flattened): Flattened {
  const notes = { ...a.notes, ...b.notes };
  const isObject = ({ node }: SchemaForm): boolean => node.type === "object";
  const [left, right] = [a.forms.filter(isObject), b.forms.filter(isObject)];
  if (left.length === 0 || right.length === 0) {
    const isUntyped = a.forms.some(({ node }) => node.type === undefined);
    return { notes, forms: isUntyped ? b.forms : a.forms };
  }
  const [x, y] = [mergeAlternatives(left), mergeAlternatives(right)];
  const properties = new Map(Object.entries(recordOf(x.node.properties)));
  for (const [name, schema] of Object.entries(recordOf(y.node.properties))) {
    properties.set(name, properties.has(name) ? { allOf: [properties.get(name), schema] } : schema);
  }
  const node = {
    type: "object",
    properties: Object.fromEntries(properties),
    required: [...new Set([...listOf(x.node.required), ...listOf(y.node.required)])],
  };
  const nulls = a.forms.filter((form) => form.node.type === "null");
  return { notes, forms: [{ node, refs: [...x.refs, ...y.refs] }, ...nulls] };
}

/** Several object forms as one that allows all that any of them does. */
export function mergeAlternatives(forms: SchemaForm[]): SchemaForm {
  const [first] = forms;
  if (first && forms.length === 1) return first;
  const entries = forms.flatMap(({ node }) => Object.entries(recordOf(node.properties)));
  const properties = Object.fromEntries(
    Array.from(
      groupBy(entries, ([name]) => name),
      ([name, own]) => [name, { anyOf: own.map(([, schema]) => schema) }],
    ),
  );
  const required = listOf(first?.node.required).filter((name) =>
    forms.every(({ node }) => listOf(node.required).includes(name)),
  );
  return {
    node: { type: "object", properties, required },
    refs: forms.flatMap(({ refs }) => refs),
  };
}
