import { follow } from "../../openapi/refs/resolver.js";
import type { OpenApiDocument } from "../../openapi/source.js";
import { isObject, pointerKeys, type JsonObject } from "../../text/json.js";

export function namedSchemas(document: OpenApiDocument): JsonObject {
  const schemas = document.components?.schemas;
  return isObject(schemas) ? schemas : {};
}

/** The name of the component that a schema refers to. */
export function nameOf(node: unknown): string | undefined {
  const schema = unwrap(node);
  if (!isObject(schema) || typeof schema.$ref !== "string") return undefined;
  const [components, schemas, name, deeper] = pointerKeys(schema.$ref);
  return components === "components" && schemas === "schemas" && deeper === undefined
    ? name
    : undefined;
}

/** The Java class behind a schema, without its package. */
export function classOf(node: unknown): string {
  return nameOf(node)?.split(".").at(-1) ?? "";
}

/** Looks through the wrappers that only add a note or `null` to one schema. */
function unwrap(node: unknown): unknown {
  if (!isObject(node) || node.properties !== undefined) return node;
  const members = node.allOf ?? node.anyOf ?? node.oneOf;
  if (!Array.isArray(members)) return node;
  const real = members.filter((member) => !isObject(member) || member.type !== "null");
  return real.length === 1 ? unwrap(real[0]) : node;
}

/** What a schema comes down to, through references and wrappers. Empty when it says nothing. */
export function schemaOf(document: OpenApiDocument, node: unknown): JsonObject {
  return follow(document, unwrap(follow(document, unwrap(node))));
}

export function hasType(schema: JsonObject, type: string): boolean {
  return [schema.type].flat().includes(type);
}

export interface Bean {
  properties: Map<string, JsonObject>;
  required: Set<string>;
}

/** The fields of a schema, inherited ones included. A scalar, a list or a map has none. */
export function beanOf(document: OpenApiDocument, node: unknown): Bean {
  const bean: Bean = { properties: new Map(), required: new Set() };
  const seen = new Set<JsonObject>();
  const collect = (member: unknown): void => {
    const schema = schemaOf(document, member);
    if (seen.has(schema)) return;
    seen.add(schema);
    if (Array.isArray(schema.allOf)) schema.allOf.forEach(collect);
    if (isObject(schema.properties)) {
      for (const [name, property] of Object.entries(schema.properties)) {
        bean.properties.set(name, isObject(property) ? property : {});
      }
    }
    if (Array.isArray(schema.required)) {
      for (const name of schema.required) bean.required.add(String(name));
    }
  };
  collect(node);
  return bean;
}

export function fieldNames(document: OpenApiDocument, node: unknown): string[] {
  return [...beanOf(document, node).properties.keys()];
}

/** The kinds of value that Spring's binder tells apart. */
export type Kind = "scalar" | "list" | "bean" | "beans" | "map";

export function kindOf(document: OpenApiDocument, node: unknown): Kind {
  const schema = schemaOf(document, node);
  if (hasType(schema, "array")) {
    return fieldNames(document, schema.items).length > 0 ? "beans" : "list";
  }
  if (fieldNames(document, schema).length > 0) return "bean";
  return schema.additionalProperties || hasType(schema, "object") ? "map" : "scalar";
}
