import { requestObject, resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Property, Schema } from "../../api/schema/schema.js";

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
