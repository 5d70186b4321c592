import { isObject, type JsonObject, pointerTo } from "../../base/json.js";
import { entriesOf } from "./objects.js";
import { type Located, operationsAt } from "./walk.js";
import type { SourceMap } from "./source.js";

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
