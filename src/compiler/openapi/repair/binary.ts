import { isObject, type JsonObject } from "../../../base/json.js";
import type { ObjectIndex } from "../object-index.js";
import { follow } from "../walk.js";

const TEXTUAL = /^text\/|json|xml|yaml|javascript|graphql|x-www-form-urlencoded|^multipart\//i;
const NOT_A_FILE = ["string", "number", "boolean", "object", "array"];

/**
 * Marks binary content with `format: binary`, which 3.1 only implies. `emptyPartIsFile` is 3.1's
 * rule that a multipart field with an empty schema is a file. Earlier, it meant any value.
 */
export function markBinaries(
  document: JsonObject,
  index: ObjectIndex,
  emptyPartIsFile: boolean,
): void {
  for (const { node: media, key, parent } of index.all("mediaType")) {
    const type = String(key);
    const holder = parent?.parent?.kind;
    if (holder !== "requestBody" && holder !== "response") continue;
    if (holder === "requestBody" && /^multipart\//i.test(type)) {
      // A schema that also describes a JSON body must keep its meaning there.
      const shared = Object.keys(parent?.node ?? {}).some((other) => other.includes("json"));
      for (const part of partsOf(document, media.schema)) {
        if (isRawContent(part)) markBinary(part);
        else if (shared || !isEmpty(part)) continue;
        else if (emptyPartIsFile) markBinary(part);
        else part.type = [...NOT_A_FILE];
      }
    } else if (
      !TEXTUAL.test(type) ||
      follow(document, media.schema).contentMediaType !== undefined
    ) {
      const schema = follow(document, media.schema);
      const implied = isEmpty(schema) && !/^(\*|application)\/\*/.test(type);
      if (!implied && !(isRawContent(schema) && !/json/i.test(type))) continue;
      media.schema = markBinary({ ...schema });
    }
  }
}

/** The schemas of a multipart body's fields, and of their items and alternatives. */
function partsOf(document: JsonObject, body: unknown): JsonObject[] {
  const reach = (roots: unknown[], keys: string[]): JsonObject[] => {
    const found = new Set(roots.filter(isObject).map((root) => follow(document, root)));
    for (const schema of found) {
      const inner = keys.flatMap((key) => schema[key]).filter(isObject);
      for (const member of inner) found.add(follow(document, member));
    }
    return [...found];
  };
  const objects = reach([body], ["allOf", "anyOf", "oneOf"]);
  const fields = objects.flatMap(({ properties }) => Object.values(properties ?? {}));
  return reach(fields, ["items", "anyOf", "oneOf"]);
}

/** `contentMediaType` with no `contentEncoding` is raw content, unless it is a JSON or text field. */
function isRawContent(schema: JsonObject): boolean {
  const { contentMediaType, contentEncoding, contentSchema, type, format } = schema;
  if (typeof contentMediaType !== "string" || format !== undefined || contentSchema !== undefined)
    return false;
  if (contentEncoding !== undefined && contentEncoding !== "binary") return false;
  if (type === undefined) return true;
  return [type].flat().includes("string") && !TEXTUAL.test(contentMediaType);
}

function isEmpty(schema: JsonObject): boolean {
  return Object.keys(schema).every((key) => key === "title" || key === "description");
}

function markBinary(schema: JsonObject): JsonObject {
  schema.type ??= "string";
  schema.format = "binary";
  return schema;
}
