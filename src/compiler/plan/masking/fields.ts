import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import { childrenOf } from "../../api/schema/traverse.js";

export interface SchemaField {
  name: string;
  schema: Schema;
}

/** The properties of every object that these schemas reach. */
export function fieldsIn(roots: Iterable<Schema>, named: NamedSchemas): SchemaField[] {
  const fields: SchemaField[] = [];
  // Iterating a Set also visits what is added meanwhile.
  const reached = new Set(roots);
  for (const schema of reached) {
    const target = schema.kind === "ref" ? named.get(schema.name) : undefined;
    for (const inner of target ? [target] : childrenOf(schema)) reached.add(inner);
    if (schema.kind === "object") fields.push(...schema.properties);
  }
  return fields;
}

/** Whether it holds text or a number, or a list of these. A flag or a closed set holds nobody's data. */
export function holdsValue(schema: Schema): boolean {
  if (schema.kind === "array") return holdsValue(schema.items);
  return ["string", "number", "any"].includes(schema.kind);
}
