import * as z from "zod";
import { memoize, memoizeByText } from "../../base/lazy.js";
import { sortedBy, sortedRecord } from "../../base/order.js";
import type { NamedSchemas, Schema } from "../api/schema/schema.js";

export const LOWER_BOUNDS = [
  "minimum",
  "exclusiveMinimum",
  "minLength",
  "minItems",
  "minProperties",
] as const;
export const UPPER_BOUNDS = [
  "maximum",
  "exclusiveMaximum",
  "maxLength",
  "maxItems",
  "maxProperties",
] as const;
/** Rules that cannot be ranked: any new value may refuse what the old one allowed. */
export const OTHER_RULES = ["format", "pattern", "multipleOf", "uniqueItems"] as const;

const FLAGS = ["nullable", "readOnly", "writeOnly", "deprecated"] as const;
const RULES = [...LOWER_BOUNDS, ...UPPER_BOUNDS, ...OTHER_RULES, "default"] as const;

/** A schema as the lock records it: what it accepts, without its prose or its place in the spec. */
export interface Shape extends Partial<
  Record<(typeof RULES)[number] | (typeof FLAGS)[number], unknown>
> {
  type: string;
  /** As a property of its parent. */
  required?: boolean;
  ref?: string;
  values?: unknown[];
  meanings?: Meanings;
  items?: Shape;
  prefixItems?: Shape[];
  members?: Shape[];
  properties?: Record<string, Shape>;
  additional?: Shape | false;
}

export const Shape: z.ZodType<Shape> = z.lazy(() => ShapeFields);

export const ShapeFields = z.object({
  type: z.string(),
  ref: z.string().optional(),
  values: z.array(z.unknown()).optional(),
  meanings: z.record(z.string(), z.string()).optional(),
  items: Shape.optional(),
  prefixItems: z.array(Shape).optional(),
  members: z.array(Shape).optional(),
  properties: z.record(z.string(), Shape).optional(),
  additional: z.union([z.literal(false), Shape]).optional(),
});

/** Turns schemas into shapes, and remembers the named schemas that they reach. */
export class ShapeRecorder {
  readonly #schemas: NamedSchemas;
  readonly #reached = new Set<string>();

  constructor(schemas: NamedSchemas) {
    this.#schemas = schemas;
  }

  readonly shape = memoize((schema: Schema): Shape => {
    const isInteger = schema.kind === "number" && schema.integer;
    const shape: Shape = { type: isInteger ? "integer" : schema.kind };
    const rules: Partial<Record<(typeof RULES)[number], unknown>> = schema;
    for (const flag of FLAGS) if (schema[flag]) shape[flag] = true;
    for (const rule of RULES) if (rules[rule] !== undefined) shape[rule] = rules[rule];
    if (schema.kind !== "object") shape.meanings = meaningsOf(schema);
    return Object.assign(shape, this.#parts(schema));
  });

  /** Call last. */
  named(): Record<string, Shape> {
    const shapes: [string, Shape][] = [];
    // The set grows while it is read, which follows references without recursion.
    for (const name of this.#reached) {
      const schema = this.#schemas.get(name);
      if (schema) shapes.push([name, this.shape(schema)]);
    }
    return sortedRecord(shapes);
  }

  #parts(schema: Schema): Partial<Shape> {
    switch (schema.kind) {
      case "ref":
        this.#reached.add(schema.name);
        return { ref: schema.name };
      case "string":
        return { pattern: schema.pattern?.source };
      case "enum":
        return { values: sortedBy(schema.values, (value) => JSON.stringify(value)) };
      case "array":
        return {
          items: this.shape(schema.items),
          prefixItems: schema.prefixItems?.map((item) => this.shape(item)),
        };
      case "union":
      case "intersection":
        return { members: schema.members.map((member) => this.shape(member)) };
      case "object":
        return {
          additional: schema.additional && this.shape(schema.additional),
          properties: Object.fromEntries(
            sortedBy(schema.properties, ({ name }) => name).map((property) => [
              property.name,
              { ...this.shape(property.schema), required: property.required || undefined },
            ]),
          ),
        };
      default:
        return {};
    }
  }
}

/** What each code stands for, by the code as text. */
type Meanings = Record<string, string>;

/** A number, or a few capitals and digits such as `Y` or `A01`. Longer names explain themselves. */
const CODE = String.raw`-?\d{1,6}|[A-Z]\d{0,3}|[A-Z]{2}\d?`;
/** `1: Active`, `"A" = Active`, `1 - Active`, `1(Active)`, or in Chinese `1、正常` and `1正常`. */
const ENTRY = new RegExp(
  String.raw`(?<![\w.-])["'\x60]?(${CODE})["'\x60]?\s*(?:(?:=>|->|[-–—=:：、(（]|\.\s)\s*(?=[^\s\d])|(?=\p{Script=Han}))`,
  "gu",
);

/**
 * The meanings of a field's codes, from its enum's labels or from a legend in its description, such
 * as `状态（0正常 1停用）`. One code alone is no legend.
 */
export function meaningsOf(schema: Schema): Meanings | undefined {
  if (schema.kind === "enum" && schema.labels) return Object.fromEntries(schema.labels);
  return legendIn(`${schema.title ?? ""}\n${schema.description ?? ""}`);
}

const legendIn = memoizeByText((text): Meanings | undefined => {
  const entries = [...text.matchAll(ENTRY)];
  const meanings = entries.map(({ 0: head, 1: code = "", index }, position) => {
    const rest = text.slice(index + head.length, entries[position + 1]?.index);
    return [
      code,
      rest
        .split(/[\n;；,，。、|)）\]]|\.\s/, 1)
        .join()
        .replace(/[\s.*/-]+$/, ""),
    ];
  });
  return new Set(meanings.map(([, label]) => label)).size > 1
    ? Object.fromEntries(meanings)
    : undefined;
});

/** The codes that now stand for something else. A name such as `ACTIVE` counts only if it took another's label. */
export function changedMeanings(before: Meanings = {}, after: Meanings = {}): string[] {
  const plain = (label: string): string => label.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const taken = new Set(Object.values(before).map(plain));
  return Object.entries(before).flatMap(([code, old]) => {
    const next = Object.hasOwn(after, code) ? after[code] : undefined;
    if (next === undefined || plain(next) === plain(old)) return [];
    const isOpaque = !/[a-z]{3}/i.test(code);
    return isOpaque || taken.has(plain(next)) ? `${code} now means ${next}, not ${old}` : [];
  });
}
