import type {
  JsonSchema,
  OpenApiDocument,
  ParameterObject,
  SchemaObject,
} from "../../compiler/openapi/document.js";
import { contentOf, parametersOf, type PathOperation } from "../../compiler/openapi/walk.js";

export function queryParametersOf(
  document: OpenApiDocument,
  entry: PathOperation,
): ParameterObject[] {
  return parametersOf(document, entry).filter((parameter) => parameter.in === "query");
}

/** A query parameter that takes over its schema's description. */
export function queryParameter(
  name: string,
  { description, ...schema }: SchemaObject,
): ParameterObject {
  return { name, in: "query", ...(description !== undefined && { description }), schema };
}

/** The schema of the request body's first media type. */
export function bodySchema(
  document: OpenApiDocument,
  { operation }: PathOperation,
): JsonSchema | undefined {
  return contentOf(document, operation.requestBody)[0]?.[1].schema;
}
