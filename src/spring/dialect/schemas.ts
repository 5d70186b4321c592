import type {
  OpenApiDocument,
  ParameterObject,
  SchemaObject,
  SchemaType,
  SpecSchema,
} from "../../compiler/openapi/document.js";
import { fieldNames, schemaNameOf, schemaOf } from "../../compiler/openapi/schemas.js";

export const NOT_ASCII = /[^ -~]/;

type Schema = SpecSchema | undefined;

/** The Java class behind a schema, without its package. */
export function classOf(node: Schema): string {
  return schemaNameOf(node)?.split(".").at(-1) ?? "";
}

export function hasType(schema: SchemaObject, type: SchemaType): boolean {
  return [schema.type].flat().includes(type);
}

/** The kinds of value that Spring's binder tells apart. */
export type BindingKind = "scalar" | "list" | "bean" | "beans" | "map";

export function bindingKindOf(document: OpenApiDocument, node: Schema): BindingKind {
  const schema = schemaOf(document, node);
  if (hasType(schema, "array")) {
    return fieldNames(document, schema.items).length > 0 ? "beans" : "list";
  }
  if (fieldNames(document, schema).length > 0) return "bean";
  return schema.additionalProperties || hasType(schema, "object") ? "map" : "scalar";
}

/** A query parameter that takes over its schema's description. */
export function queryParameter(
  name: string,
  { description, ...schema }: SchemaObject,
): ParameterObject {
  return { name, in: "query", ...(description !== undefined && { description }), schema };
}
