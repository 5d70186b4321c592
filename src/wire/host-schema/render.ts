import { capitalise } from "../../base/case.js";
import { listOf } from "../../base/json.js";
import { someOf } from "../../base/plural.js";
import type { Dates } from "../../contract/api-settings.js";
import type { JsonSchema } from "../../contract/catalog.js";
import { type FindRef, flatten, mergeAlternatives, recordOf, type SchemaForm } from "./forms.js";
import { ANY_VALUE, defaultHint, FILE, FILE_TEXT, hintsFor, renderScalar } from "./hints.js";

export interface SchemaSource {
  find: FindRef;
  dates?: Dates;
}

/** How much of a schema to show. */
export interface Detail {
  /** Levels of nested objects. */
  depth: number;
  /** Characters of its own description. */
  clip: number;
  /** Leaves out what is said about the properties at the last level. */
  brief?: boolean;
}

const NESTED_CLIP = 300;
const MOST_FIELDS = 12;
const LONG_ENUM = 30;
const CUT = "Not shown in full";

/** Renders one schema in the subset of JSON Schema that every host accepts. */
export class Rendering {
  /** Whether more depth would show more. */
  isCut = false;
  readonly #source: SchemaSource;
  readonly #brief: boolean;
  #allowance: number;

  /** After `allowance` schemas it cuts whatever remains, which bounds the work on a huge one. */
  constructor(source: SchemaSource, allowance: number, brief = false) {
    this.#source = source;
    this.#allowance = allowance;
    this.#brief = brief;
  }

  get isExhausted(): boolean {
    return this.#allowance < 0;
  }

  /** Undefined when the schema allows no value. A `clip` of 0 leaves out all that is only said. */
  render(
    schema: unknown,
    depth: number,
    clip: number,
    above: string[] = [],
  ): JsonSchema | undefined {
    const { notes, forms: all } = flatten(schema, this.#source.find);
    if (all.length === 0) return undefined;
    const left = (this.#allowance -= 1) < 0 ? 0 : depth;
    const forms = left > 0 ? all : withOneObject(all);
    const [main, ...others] = forms.filter(({ node }) => node.type !== "null");
    const isAlone = others.length === 0;

    const hints = main && isAlone ? hintsFor(main.node, this.#source.dates) : [];
    const remarks: string[] = [];
    const members: JsonSchema[] = [];
    for (const form of forms) {
      const rendered = isAlone
        ? this.#renderForm(form, left, clip, above, remarks)
        : this.#renderAlternative(form, left, clip, above);
      members.push(...rendered);
    }
    const distinct = members.length > 1 ? [...new Map(members.map(keyed)).values()] : members;
    const result: JsonSchema = distinct.length === 1 ? { ...distinct[0] } : { anyOf: distinct };

    const description = compose(notes, clip, [...hints, ...defaultHint(notes.default)], remarks);
    if (description) result.description = description;
    if (notes.default !== undefined && notes.default !== null) result.default = notes.default;
    if (clip > 0 && Array.isArray(notes.examples)) result.examples = notes.examples;
    return result;
  }

  /** One of several forms, which has a description of its own. */
  #renderAlternative(form: SchemaForm, depth: number, clip: number, above: string[]): JsonSchema[] {
    const remarks: string[] = [];
    const [first, ...rest] = this.#renderForm(form, depth, clip, above, remarks);
    if (!first) return [];
    const hints = hintsFor(form.node, this.#source.dates);
    const description = compose(form.node, Math.min(clip, NESTED_CLIP), hints, remarks);
    return [description ? { ...first, description } : first, ...rest];
  }

  #renderForm(
    form: SchemaForm,
    depth: number,
    clip: number,
    above: string[],
    remarks: string[],
  ): JsonSchema[] {
    const { node, refs } = form;
    const repeats = refs.some((ref) => above.includes(ref));
    if (node.type === undefined) return ANY_VALUE;
    if (node.type === "object" && node.format === "binary") {
      remarks.push(FILE_TEXT);
      return [FILE];
    }
    if (node.type === "object")
      return [this.#renderObject(form, repeats ? 0 : depth, above, remarks, repeats)];
    if (node.type === "array") return [this.#renderArray(form, depth, clip, above, repeats)];
    const values = listOf(node.enum);
    if (depth > 0 || values.length <= LONG_ENUM) return renderScalar(node, this.#source.dates);
    this.isCut = true;
    remarks.push(
      `${CUT}: one of ${values.length} values, such as ${values.slice(0, 5).join(", ")}.`,
    );
    return [{ type: node.type }];
  }

  #renderArray(
    { node, refs }: SchemaForm,
    depth: number,
    clip: number,
    above: string[],
    repeats: boolean,
  ): JsonSchema {
    // Hosts know no tuples, so each place may hold what any of them does.
    const places = [...listOf(node.prefixItems), node.items ?? (node.prefixItems ? false : true)];
    const inner = Math.min(clip, NESTED_CLIP);
    const items = this.render(repeats ? true : { anyOf: places }, depth, inner, [
      ...above,
      ...refs,
    ]);
    const array: JsonSchema = { type: "array", items: items ?? { type: "string" } };
    for (const key of ["minItems", "maxItems"]) if (node[key] !== undefined) array[key] = node[key];
    if (!items) array.maxItems = 0;
    return array;
  }

  #renderObject(
    { node, refs }: SchemaForm,
    depth: number,
    above: string[],
    remarks: string[],
    repeats: boolean,
  ): JsonSchema {
    const entries = Object.entries(recordOf(node.properties));
    const { additionalProperties: additional } = node;
    const isMap = Object.keys(recordOf(additional)).length > 0;
    const required = listOf(node.required);
    if (depth === 0) {
      if (entries.length === 0 && !isMap) return { type: "object" };
      this.isCut ||= !repeats;
      remarks.push(`${CUT}${repeats ? ": it nests itself" : ""}.${fieldList(entries, required)}`);
      return { type: "object" };
    }

    const isBrief = this.#brief && depth === 1;
    const member = (schema: unknown): JsonSchema | undefined =>
      this.render(schema, depth - 1, isBrief ? 0 : NESTED_CLIP, [...above, ...refs]);
    const shown = entries.flatMap(([name, schema]) => {
      const rendered = member(schema);
      return rendered ? [[name, rendered] as const] : [];
    });
    if (isBrief && shown.length > 0) {
      this.isCut = true;
      remarks.push(`${CUT}.`);
    }
    const object = objectWith(shown, required);
    if (additional === false) object.additionalProperties = false;
    if (isMap) object.additionalProperties = member(additional) ?? false;
    return object;
  }
}

export function objectWith(
  properties: (readonly [string, JsonSchema])[],
  required: unknown[],
): JsonSchema {
  const object: JsonSchema = { type: "object" };
  if (properties.length > 0) object.properties = Object.fromEntries(properties);
  const names = properties.map(([name]) => name).filter((name) => required.includes(name));
  if (names.length > 0) object.required = names;
  return object;
}

function keyed(schema: JsonSchema): [string, JsonSchema] {
  return [JSON.stringify(schema), schema];
}

/** Variants that are all cut would each say the same. */
function withOneObject(forms: SchemaForm[]): SchemaForm[] {
  const objects = forms.filter(({ node }) => node.type === "object" && node.format !== "binary");
  if (objects.length < 2) return forms;
  return [mergeAlternatives(objects), ...forms.filter((form) => !objects.includes(form))];
}

function fieldList(entries: [string, unknown][], required: unknown[]): string {
  const names = entries.map(([name]) => name);
  const ordered = [
    ...names.filter((name) => required.includes(name)).map((name) => `${name} (required)`),
    ...names.filter((name) => !required.includes(name)),
  ];

  return names.length > 0 ? ` Fields: ${someOf(ordered, MOST_FIELDS)}.` : "";
}

function compose(notes: JsonSchema, clip: number, hints: string[], remarks: string[]): string {
  if (clip === 0) return remarks.join(" ");
  const text = typeof notes.description === "string" ? clipped(notes.description, clip) : "";
  const joined = hints.join("; ");
  const hint = joined && (text ? `(${joined})` : capitalise(joined));
  return [notes.deprecated === true && "Deprecated.", text, hint, ...remarks]
    .filter(Boolean)
    .join(" ");
}

function clipped(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$|\s+\S{0,20}$/, "")}…`;
}
