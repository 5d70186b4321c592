import type { JsonObject } from "../../../base/json.js";
import { lowerArray, lowerObject } from "./containers.js";
import type { Lowering, Site } from "./lowering.js";
import { isBinary, lowerNumber, lowerString } from "./scalars.js";
import type { Schema } from "./schema.js";
import { unite } from "./unite.js";

/** The keywords that suggest each type, in a schema that states none. */
const KEYWORDS = Object.entries({
  object: [
    "properties",
    "required",
    "additionalProperties",
    "patternProperties",
    "minProperties",
    "maxProperties",
  ],
  array: ["items", "prefixItems", "minItems", "maxItems", "uniqueItems"],
  string: ["minLength", "maxLength", "pattern", "x-date-format"],
  number: ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
});

export function typesOf({ type }: JsonObject): unknown[] {
  if (type === undefined) return [];
  // An unquoted `null` in a YAML list is the value, not the name.
  return Array.isArray(type) ? type.map((name: unknown) => name ?? "null") : [type];
}

/** The schema's `type`, with the keywords that belong to each type. */
export function lowerTypes(site: Site, context: Lowering): Schema {
  const { node, pointer } = site;
  const types = typesOf(node);
  if (types.length === 1) return lowerType(types[0], site, context);
  if (types.length > 1)
    return unite(
      types.map((type) => lowerType(type, site, context)),
      pointer,
    );
  if (isBinary(node)) return lowerString(site, context);
  if (node.$ref !== undefined && Object.keys(node).length === 1) return { kind: "any", pointer };

  const members = KEYWORDS.filter(([type, keywords]) => suggests(node, type, keywords)).map(
    ([type]): Schema => ({ ...lowerType(type, site, context), implied: true }),
  );
  if (members.length > 1) return { kind: "intersection", pointer, members };
  return members[0] ?? { kind: "any", pointer };
}

function suggests(node: JsonObject, type: string, keywords: string[]): boolean {
  if (type === "string" && node.format === "date-time") return true;
  return keywords.some(
    (keyword) =>
      node[keyword] !== undefined && (keyword !== "required" || Array.isArray(node.required)),
  );
}

function lowerType(type: unknown, site: Site, context: Lowering): Schema {
  const { node, pointer } = site;
  const name = typeof type === "string" ? type.toLowerCase() : "";
  switch (name) {
    case "string":
      return lowerString(site, context);
    case "integer":
    case "number":
      return lowerNumber(site, name === "integer", context);
    case "boolean":
    case "null":
      return { kind: name, pointer };
    case "array":
      return lowerArray(site, context);
    case "object":
      return lowerObject(site, context);
  }
  context.loosen(pointer, {
    code: "unknown-type",
    message: `${JSON.stringify(type)} is not a JSON Schema type, so any type is accepted here.`,
    fix: "Use string, number, integer, boolean, array, object or null.",
  });
  return lowerTypes({ node: { ...node, type: undefined }, pointer }, context);
}
