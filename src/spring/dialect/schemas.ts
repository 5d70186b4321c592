import type {
  JsonSchema,
  OpenApiDocument,
  SchemaObject,
  SchemaType,
} from "../../compiler/openapi/document.js";
import { listOf } from "../../compiler/openapi/objects.js";
import { nameOf, schemaOf } from "../../compiler/openapi/schemas.js";
import { isObject } from "../../base/json.js";

type Schema = JsonSchema | undefined;

/** The Java class behind a schema, without its package. */
export function classOf(node: Schema): string {
  return nameOf(node)?.split(".").at(-1) ?? "";
}

export function hasType(schema: SchemaObject, type: SchemaType): boolean {
  return [schema.type].flat().includes(type);
}

export interface Bean {
  properties: Map<string, SchemaObject>;
  required: Set<string>;
}

/** The fields of a schema, inherited ones included. A scalar, a list or a map has none. */
export function beanOf(document: OpenApiDocument, node: Schema): Bean {
  const bean: Bean = { properties: new Map(), required: new Set() };
  const seen = new Set<SchemaObject>();
  const collect = (member: Schema): void => {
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

export function fieldNames(document: OpenApiDocument, node: Schema): string[] {
  return [...beanOf(document, node).properties.keys()];
}

/** The kinds of value that Spring's binder tells apart. */
export type BindingKind = "scalar" | "list" | "bean" | "beans" | "map";

export function kindOf(document: OpenApiDocument, node: Schema): BindingKind {
  const schema = schemaOf(document, node);
  if (hasType(schema, "array")) {
    return fieldNames(document, schema.items).length > 0 ? "beans" : "list";
  }
  if (fieldNames(document, schema).length > 0) return "bean";
  return schema.additionalProperties || hasType(schema, "object") ? "map" : "scalar";
}
