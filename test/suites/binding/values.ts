// Makes arguments from a tool's input schema, with no knowledge of the Java behind it.

export interface Schema {
  type?: string | string[];
  writeOnly?: boolean;
  format?: string;
  const?: unknown;
  enum?: unknown[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  items?: Schema;
  description?: string;
  oneOf?: Schema[];
  anyOf?: Schema[];
  $ref?: string;
  $defs?: Record<string, Schema>;
}

export interface Sample {
  args: Record<string, unknown>;
  /** Each value that must arrive, as text. */
  sent: string[];
}

/** Each text and number is different from every other, so that one cannot stand in for another. */
export function sampleOf(root: Schema, fields: "all" | "required"): Sample {
  const sent: string[] = [];
  const leaf = (value: unknown): unknown => {
    sent.push(String(value));
    return value;
  };
  const make = (schema: Schema): unknown => {
    const choices = (schema.oneOf ?? schema.anyOf)?.filter(({ type }) => type !== "null");
    const inner = schema.$ref
      ? root.$defs?.[schema.$ref.replace(/.*\//, "")]
      : (choices?.find(({ type }) => type === "integer") ?? choices?.at(-1));
    if (inner && !schema.properties) return make(inner);
    // A constant names a subclass, and is no value of it.
    if (schema.const !== undefined) return schema.const;
    if (schema.enum) return schema.enum.length === 1 ? schema.enum[0] : leaf(schema.enum.at(-1));
    const next = 100 + sent.length;
    // A 64-bit integer may also be given as text.
    const types = [schema.type].flat();
    switch (types.includes("integer") ? "integer" : types[0]) {
      case "string":
        return leaf(schema.format === "date" ? "2031-02-03" : `text${next}`);
      case "integer":
        return leaf(next);
      case "number":
        return leaf(next + 0.5);
      case "boolean":
        return leaf(true);
      case "array": {
        // A tuple's places are in its description, as in `[name: string, depth: integer]`.
        const places = schema.description?.match(/(?<=\w: )\w+(?=[,\]])/g);
        return (places?.map((type) => ({ type })) ?? [schema.items ?? {}]).map(make);
      }
      case "object": {
        const { properties, additionalProperties: others, required = [] } = schema;
        const entries = Object.entries(properties ?? {}).filter(
          ([name]) => fields === "all" || required.includes(name),
        );
        if (typeof others === "object") entries.push(["key", others]);
        return Object.fromEntries(entries.map(([name, each]) => [name, make(each)]));
      }
      default:
        throw new Error(`The schema does not say what to send: ${JSON.stringify(schema)}`);
    }
  };
  return { args: make(root) as Sample["args"], sent };
}
