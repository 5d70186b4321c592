import { isObject, type JsonObject, pointerTo, valueAtPointer } from "../../base/json.js";
import { sortedBy } from "../../base/order.js";
import type {
  ContentMap,
  EncodingObject,
  SpecSchema,
  MediaTypeObject,
  OpenApiDocument,
  OperationObject,
  OrRef,
  ParameterObject,
  PathItemObject,
  ReferenceObject,
  RequestBodyObject,
  ResponseObject,
  SchemaObject,
  SecuritySchemeObject,
} from "./document.js";
import { type SpecField, FIELDS, type ObjectKind, METHODS } from "./fields.js";

export function isRef(value: unknown): value is JsonObject & ReferenceObject {
  return isObject(value) && typeof value.$ref === "string";
}

/** What a `$ref` leads to, or the object itself. It is empty for a boolean schema or for nothing. */
export function follow(document: JsonObject, value: SpecSchema | undefined): SchemaObject;
export function follow<T extends object>(document: JsonObject, value: OrRef<T>): T;
export function follow<T extends object>(document: JsonObject, value?: OrRef<T>): Partial<T>;
export function follow(document: JsonObject, value: unknown): JsonObject;
export function follow(document: JsonObject, value: unknown): JsonObject {
  let target = value;
  while (isRef(target)) target = valueAtPointer(document, target.$ref.slice(1));
  return isObject(target) ? target : {};
}

/** An object of the document, and its JSON pointer. */
export interface Located<T = JsonObject> {
  node: T;
  pointer: string;
}

export interface PathOperation {
  /** For example `GET /pets/{id}`. */
  route: string;
  /** In upper case. */
  method: string;
  path: string;
  pointer: string;
  pathItem: PathItemObject;
  operation: OperationObject;
}

/** Sorted by path and method, so that the order of a spec never decides a name. */
export function operationsOf(document: Pick<OpenApiDocument, "paths">): PathOperation[] {
  return sortedBy(Object.entries(document.paths), ([path]) => path).flatMap(([path, pathItem]) =>
    operationsAt(path, pathItem),
  );
}

/** The operations of one path item. */
export function operationsAt(path: string, pathItem: PathItemObject): PathOperation[] {
  const base = pointerTo("/paths", path);
  const locate = (key: string, operation: OperationObject, parent: string): PathOperation => {
    const method = key.toUpperCase();
    const pointer = pointerTo(parent, key);
    return { route: `${method} ${path}`, method, path, pointer, pathItem, operation };
  };
  const additional = Object.entries(pathItem["x-additionalOperations"] ?? {});
  return [
    ...METHODS.flatMap((key) => (pathItem[key] ? [locate(key, pathItem[key], base)] : [])),
    ...sortedBy(additional, ([key]) => key).map(([key, operation]) =>
      locate(key, operation, `${base}/x-additionalOperations`),
    ),
  ];
}

/**
 * The parameters of the path item and then of the operation, which replace those of the same name
 * and location. References are followed, so other operations may share the objects.
 */
export function parametersOf(
  document: OpenApiDocument,
  { pathItem, operation }: Pick<PathOperation, "pathItem" | "operation">,
): ParameterObject[] {
  const byLocation = new Map<string, ParameterObject>();
  for (const entry of [...(pathItem.parameters ?? []), ...(operation.parameters ?? [])]) {
    const parameter = follow<ParameterObject>(document, entry);
    byLocation.set(`${parameter.in} ${parameter.name}`, parameter);
  }
  return [...byLocation.values()];
}

/** The responses by status. Each may be a `$ref`. */
export function responsesOf(operation: OperationObject): [string, OrRef<ResponseObject>][] {
  return Object.entries(operation.responses ?? {}).filter(([status]) => !status.startsWith("x-"));
}

/** The media types of a request body, a response or a parameter. */
export function contentOf(
  document: OpenApiDocument,
  holder: OrRef<{ content?: ContentMap }> | undefined,
): [string, MediaTypeObject][] {
  return Object.entries(follow<{ content?: ContentMap }>(document, holder).content ?? {});
}

/** The first successful reply that has a schema. */
export function replyOf(
  document: OpenApiDocument,
  { operation }: PathOperation,
): MediaTypeObject | undefined {
  return responsesOf(operation)
    .filter(([status]) => status.startsWith("2") || status === "default")
    .flatMap(([, response]) => contentOf(document, response))
    .find(([, media]) => media.schema !== undefined)?.[1];
}

interface Visited {
  pathItem: PathItemObject;
  operation: OperationObject;
  parameter: ParameterObject;
  requestBody: RequestBodyObject;
  response: ResponseObject;
  mediaType: MediaTypeObject;
  encoding: EncodingObject;
  securityScheme: SecuritySchemeObject;
  schema: SchemaObject;
  /** Every object with a `$ref`. One that is a schema is also visited as a schema. */
  reference: ReferenceObject;
}

export type Visitor = { [K in keyof Visited]?: (node: Visited[K], pointer: string) => void };

/**
 * Visits each object once, before those inside it, which the visitor may change. It does not follow
 * references, and does not enter examples, defaults or other people's extensions.
 */
export function walk(document: OpenApiDocument, visitor: Visitor): void {
  const visit = visitor as Record<string, ((node: object, pointer: string) => void) | undefined>;
  const seen = new Set<object>();
  traverse({ node: document, kind: "document", key: "" }, (position) => {
    const { node, kind } = position;
    if (seen.has(node)) return false;
    seen.add(node);
    if (isRef(node)) visit.reference?.(node, pointerOf(position));
    if (kind === "schema" || !isRef(node)) visit[kind]?.(node, pointerOf(position));
    return true;
  });
}

/** A node and its place in the tree. Its pointer is built only on demand, by `pointerOf`. */
export interface Position {
  node: JsonObject;
  /** Absent for a list or a map. */
  kind?: ObjectKind;
  key: string | number;
  parent?: Position;
}

export type ObjectPosition = Position & { kind: ObjectKind };

export function pointerOf({ parent, key }: Position): string {
  return parent ? pointerTo(pointerOf(parent), key) : "";
}

/** Every key of a Callback Object is an expression that names a path item. */
const CALLBACK_ITEM: SpecField = { holds: "one", of: "pathItem" };

/**
 * The traversal under `walk`, which also serves documents that are not yet repaired. `enter` returns
 * whether to go inside an object. `read` gives the value of a field, and may repair it first.
 */
export function traverse(
  position: ObjectPosition,
  enter: (position: ObjectPosition, depth: number) => boolean,
  read = (owner: Position, key: string, _field: SpecField): unknown => owner.node[key],
  depth = 1,
): void {
  if (!enter(position, depth)) return;
  const { node, kind } = position;
  for (const key in node) {
    const isCallbackItem = kind === "callback" && !/^(x-|\$ref$)/.test(key);
    const field = isCallbackItem ? CALLBACK_ITEM : FIELDS[kind].get(key);
    const value = field && read(position, key, field);
    if (!field || !("of" in field) || typeof value !== "object" || value === null) continue;

    const inner = { node: value as JsonObject, key, parent: position };
    if (field.holds === "one" && !Array.isArray(value)) {
      traverse({ node: inner.node, kind: field.of, key, parent: position }, enter, read, depth + 1);
      continue;
    }
    for (const name in inner.node) {
      const member = inner.node[name];
      const isExtension = field.holds === "map" && field.extensible && name.startsWith("x-");
      if (isExtension || !isObject(member)) continue;
      traverse({ node: member, kind: field.of, key: name, parent: inner }, enter, read, depth + 1);
    }
  }
}
