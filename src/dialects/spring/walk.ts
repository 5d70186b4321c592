import type { OpenApiDocument } from "../../openapi/source.js";
import { isObject, pointerTo, type JsonObject } from "../../text/json.js";

/** Keys under which the next level is names, not keywords. */
const NAME_MAPS = new Set([
  "properties",
  "patternProperties",
  "dependentSchemas",
  "$defs",
  "schemas",
  "responses",
  "headers",
  "encoding",
]);

/** Keys that hold a user's values, in which `type` or `$ref` mean nothing. */
const VALUES = new Set(["example", "examples", "default", "const", "enum"]);

/** Visits every object of the document that is made of keywords: schemas, parameters and so on. */
export function walk(
  document: OpenApiDocument,
  visit: (node: JsonObject, pointer: string) => void,
): void {
  const seen = new Set<object>();
  const descend = (node: unknown, pointer: string, holdsNames: boolean): void => {
    if (typeof node !== "object" || node === null || seen.has(node)) return;
    seen.add(node);
    if (!holdsNames && isObject(node)) visit(node, pointer);
    for (const [key, child] of Object.entries(node)) {
      if (typeof child !== "object" || (!holdsNames && VALUES.has(key))) continue;
      descend(child, pointerTo(pointer, key), !holdsNames && NAME_MAPS.has(key));
    }
  };
  descend(document, "", false);
}
