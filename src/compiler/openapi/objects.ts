import { entriesOf, isObject, type JsonObject, pointerTo, setOwn } from "../../base/json.js";
import type { OpenApiDocument, ParameterObject } from "./document.js";
import type { SourceMap } from "./source.js";
import { type Located, operationsAt, parametersOf, type PathOperation } from "./walk.js";

/** The object under `key`, made if it is missing. */
export function ensureObject(owner: JsonObject, key: string): JsonObject {
  const existing = Object.hasOwn(owner, key) ? owner[key] : undefined;
  if (isObject(existing)) return existing;
  const created = {};
  setOwn(owner, key, created);
  return created;
}

/** Changes what an object holds while keeping its identity. */
export function replaceContents(target: JsonObject, contents: JsonObject): void {
  for (const key of Object.keys(target)) delete target[key];
  for (const [key, value] of Object.entries(contents)) setOwn(target, key, value);
}

/** Replaces all that `parametersOf` gives. The path's parameters move down to its operations. */
export function setParameters(
  document: OpenApiDocument,
  entry: PathOperation,
  list: ParameterObject[],
): void {
  if (entry.pathItem.parameters !== undefined) {
    for (const sibling of operationsAt(entry.path, entry.pathItem)) {
      sibling.operation.parameters = parametersOf(document, sibling);
    }
    delete entry.pathItem.parameters;
  }
  if (list.length > 0) entry.operation.parameters = list;
  else delete entry.operation.parameters;
}

/** Takes out some of what `parametersOf` gives, and says whether there were any. */
export function removeParameters(
  document: OpenApiDocument,
  entry: PathOperation,
  unwanted: ParameterObject[],
): boolean {
  if (unwanted.length === 0) return false;
  const kept = parametersOf(document, entry).filter((parameter) => !unwanted.includes(parameter));
  setParameters(document, entry, kept);
  return true;
}

export interface LocatedOperation extends Located {
  /** In upper case. */
  method: string;
}

export interface LocatedPathItem extends Located {
  key: string;
  operations: LocatedOperation[];
}

/** The path items of a document that is indexed but not yet repaired, in the order of the spec. */
export function pathItemsOf(document: JsonObject): LocatedPathItem[] {
  return entriesOf(document.paths).flatMap(([key, node]) => {
    if (!isObject(node) || key.startsWith("x-")) return [];
    const operations = operationsAt(key, node).map(({ method, operation, pointer }) => ({
      method,
      node: operation,
      pointer,
    }));
    return [{ key, node, pointer: pointerTo("/paths", key), operations }];
  });
}

/** The entries of a `parameters` list, each of which may be a `$ref`. */
export function parameterEntries(owner: Located): Located[] {
  const entries = (owner.node.parameters ?? []) as JsonObject[];
  return entries.map((node, at) => ({ node, pointer: `${owner.pointer}/parameters/${at}` }));
}

/** Replaces a `parameters` list, and records where each entry came from. */
export function writeParameters(owner: Located, entries: Located[], sourceMap: SourceMap): void {
  for (const [index, { pointer }] of entries.entries()) {
    const to = `${owner.pointer}/parameters/${index}`;
    if (pointer !== to) sourceMap.moved(pointer, to);
  }
  if (entries.length > 0) owner.node.parameters = entries.map(({ node }) => node);
  else if (owner.node.parameters) delete owner.node.parameters;
}
