import type { OpenApiDocument } from "../openapi/document.js";
import { isObject, type JsonObject, valueAt } from "../../base/json.js";
import type { ApiOperation } from "./api.js";

/** The Link Objects of an operation's replies: https://spec.openapis.org/oas/v3.1.0#link-object */
export function linksOf(
  document: OpenApiDocument,
  { responses }: JsonObject,
): ApiOperation["links"] {
  const at = (reference: unknown): unknown =>
    typeof reference === "string" && reference.startsWith("#/")
      ? valueAt(document, reference.slice(1))
      : undefined;
  const object = (value: unknown): JsonObject => {
    const target = isObject(value) ? (at(value.$ref) ?? value) : undefined;
    return isObject(target) ? target : {};
  };
  const links = Object.entries(object(responses))
    .flatMap(([status, response]) =>
      status.startsWith("2") ? Object.values(object(object(response).links)) : [],
    )
    .map(object)
    .flatMap((link) => {
      const operationId = link.operationId ?? object(at(link.operationRef)).operationId;
      const parameters = Object.entries(object(link.parameters))
        .filter(([, value]) => typeof value === "string" && value.startsWith("$response."))
        .map(([name]) => name.replace(/^(?:path|query)\./, ""));
      return typeof operationId === "string" ? [{ operationId, parameters }] : [];
    });
  return links.length > 0 ? links : undefined;
}
