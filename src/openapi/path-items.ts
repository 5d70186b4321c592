import { isObject, type JsonObject, pointerTo } from "../text/json.js";
import { METHODS } from "./fields.js";
import { entriesOf } from "./objects.js";

export interface Placed {
  node: JsonObject;
  pointer: string;
}

export interface PlacedOperation extends Placed {
  /** In upper case. */
  method: string;
}

export function pathItemsOf(document: JsonObject): (Placed & { key: string })[] {
  return entriesOf(document.paths).flatMap(([key, node]) =>
    isObject(node) && !key.startsWith("x-")
      ? [{ key, node, pointer: pointerTo("/paths", key) }]
      : [],
  );
}

export function operationsOf(item: Placed): PlacedOperation[] {
  const standard = Object.entries(item.node).filter(([key]) =>
    METHODS.some((known) => known === key),
  );
  const additional = entriesOf(item.node["x-additionalOperations"]);
  const place = (entries: [string, unknown][], base: string): PlacedOperation[] =>
    entries.flatMap(([key, node]) =>
      isObject(node) ? [{ method: key.toUpperCase(), node, pointer: pointerTo(base, key) }] : [],
    );
  return [
    ...place(standard, item.pointer),
    ...place(additional, `${item.pointer}/x-additionalOperations`),
  ];
}

/** The entries of a `parameters` list, each of which may be a `$ref`. */
export function parametersOf(owner: Placed): Placed[] {
  const entries = (owner.node.parameters ?? []) as JsonObject[];
  return entries.map((node, index) => ({ node, pointer: `${owner.pointer}/parameters/${index}` }));
}
