import * as z from "zod";
import type { NamedSchemas, Schema } from "../api/schema/schema.js";
import { sortedBy } from "../../base/order.js";
import { memoize } from "../../base/lazy.js";
import { type Meanings, meaningsOf } from "./meanings.js";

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
    return Object.fromEntries(sortedBy(shapes, ([name]) => name));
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
