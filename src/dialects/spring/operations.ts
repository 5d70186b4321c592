import { METHODS } from "../../openapi/fields.js";
import { follow } from "../../openapi/refs/resolver.js";
import type { OpenApiDocument } from "../../openapi/source.js";
import { isObject, pointerTo, type JsonObject } from "../../text/json.js";
import { sortedBy } from "../../text/order.js";

/** An operation, and where it stands in the document. */
export interface Site {
  /** For example `GET /pets/{id}`. */
  route: string;
  path: string;
  pointer: string;
  pathItem: JsonObject;
  operation: JsonObject;
}

export interface Parameter extends JsonObject {
  name: string;
  in: string;
}

/** Sorted by path, so that the order of a spec never decides a name. */
export function operationsOf(document: OpenApiDocument): Site[] {
  return sortedBy(Object.entries(document.paths), ([path]) => path).flatMap(([path, item]) =>
    sitesOf(path, item),
  );
}

function sitesOf(path: string, pathItem: JsonObject): Site[] {
  if (!isObject(pathItem)) return [];
  return METHODS.flatMap((method) => {
    const operation = pathItem[method];
    if (!isObject(operation)) return [];
    const route = `${method.toUpperCase()} ${path}`;
    return [{ route, path, pointer: pointerTo("/paths", path, method), pathItem, operation }];
  });
}

/** The operation's parameters and its path's, with references followed. They may be shared. */
export function parametersOf(document: OpenApiDocument, site: Site): Parameter[] {
  const byPlace = new Map<string, Parameter>();
  for (const node of [site.pathItem.parameters, site.operation.parameters].flat()) {
    const parameter = follow(document, node);
    if (isParameter(parameter)) byPlace.set(`${parameter.in} ${parameter.name}`, parameter);
  }
  return [...byPlace.values()];
}

function isParameter(value: JsonObject): value is Parameter {
  return typeof value.name === "string" && typeof value.in === "string";
}

/** Replaces all that `parametersOf` gives. The path's parameters move down to its operations. */
export function setParameters(document: OpenApiDocument, site: Site, list: Parameter[]): void {
  if (site.pathItem.parameters !== undefined) {
    for (const sibling of sitesOf(site.path, site.pathItem)) {
      sibling.operation.parameters = parametersOf(document, sibling);
    }
    delete site.pathItem.parameters;
  }
  if (list.length > 0) site.operation.parameters = list;
  else delete site.operation.parameters;
}

/** A query parameter that takes over its schema's description. */
export function queryParameter(name: string, described: JsonObject): Parameter {
  const { description, ...schema } = described;
  return { name, in: "query", ...(description !== undefined && { description }), schema };
}

/** The media types of a request body or a response, each with its schema and encoding. */
export function contentOf(document: OpenApiDocument, holder: unknown): [string, JsonObject][] {
  const content = follow(document, holder).content;
  if (!isObject(content)) return [];
  return Object.entries(content).filter((entry): entry is [string, JsonObject] =>
    isObject(entry[1]),
  );
}

export function responsesOf(site: Site): [string, unknown][] {
  return isObject(site.operation.responses) ? Object.entries(site.operation.responses) : [];
}

/** The schema of the first successful reply that has one. */
export function replySchema(document: OpenApiDocument, site: Site): unknown {
  return responsesOf(site)
    .filter(([status]) => status.startsWith("2") || status === "default")
    .flatMap(([, response]) => contentOf(document, response))
    .find(([, media]) => media.schema !== undefined)?.[1].schema;
}
