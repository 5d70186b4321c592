import { isObject, pointerKeys } from "../../base/json.js";
import type { JsonSchema, OpenApiDocument, SchemaObject } from "./document.js";
import { follow, isRef } from "./walk.js";
import { listOf } from "./objects.js";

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

export interface Bean {
  properties: Map<string, SchemaObject>;
  required: Set<string>;
}

/** The fields of a schema, inherited ones included. A scalar, a list or a map has none. */
export function beanOf(document: OpenApiDocument, node: JsonSchema | undefined): Bean {
  const bean: Bean = { properties: new Map(), required: new Set() };
  const seen = new Set<SchemaObject>();
  const collect = (member: JsonSchema | undefined): void => {
    const schema = schemaOf(document, member);
    if (seen.has(schema)) return;
    seen.add(schema);
    schema.allOf?.forEach(collect);
    for (const [name, property] of Object.entries(schema.properties ?? {})) {
      bean.properties.set(name, isObject(property) ? property : {});
    }
    for (const name of listOf(schema.required)) bean.required.add(String(name));
  };
  collect(node);
  return bean;
}

export function fieldNames(document: OpenApiDocument, node: JsonSchema | undefined): string[] {
  return [...beanOf(document, node).properties.keys()];
}
