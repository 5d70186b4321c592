import { isObject, type JsonObject, pointerTo } from "../../base/json.js";
import { entriesOf } from "./objects.js";
import { type Located, operationsAt } from "./walk.js";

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
