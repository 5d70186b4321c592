import { isObject, pointerKeys } from "../../base/json.js";
import type { JsonSchema, OpenApiDocument, SchemaObject } from "./document.js";
import { follow, isRef } from "./walk.js";

type Schema = JsonSchema | undefined;

export function namedSchemas(document: OpenApiDocument): Record<string, JsonSchema> {
  return document.components?.schemas ?? {};
}

/** The name of the component that a schema refers to. */
export function nameOf(node: Schema): string | undefined {
  const schema = unwrap(node);
  if (!isRef(schema)) return undefined;
  const [components, schemas, name, deeper] = pointerKeys(schema.$ref);
  return components === "components" && schemas === "schemas" && deeper === undefined
    ? name
    : undefined;
}

/** Removes the `allOf`, `anyOf` or `oneOf` that only adds a description or `null` to one schema. */
function unwrap(node: Schema): Schema {
  if (!isObject(node) || node.properties !== undefined) return node;
  const members = node.allOf ?? node.anyOf ?? node.oneOf ?? [];
  const real = members.filter((member) => !isObject(member) || member.type !== "null");
  return real.length === 1 ? unwrap(real[0]) : node;
}

/** The schema behind any references and wrappers. It is empty for a boolean schema or for none. */
export function schemaOf(document: OpenApiDocument, node: Schema): SchemaObject {
  return follow(document, unwrap(follow(document, unwrap(node))));
}
