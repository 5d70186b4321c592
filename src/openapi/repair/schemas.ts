import { isObject, type JsonObject } from "../../text/json.js";
import { listOf } from "../objects.js";
import { pointerOf, type Site, type Survey } from "../object-index.js";
import type { Trail } from "../source-map.js";
import { dropRefSiblings, upgradeKeywords } from "../upgrade/schema.js";
import { coerce } from "./scalars.js";

const TYPES = new Set<unknown>([
  "string",
  "number",
  "integer",
  "boolean",
  "object",
  "array",
  "null",
]);

/** Names from programming languages, and formats written where the type belongs. */
const ALIASES: [RegExp, type: string, format?: string][] = [
  [/^(_*file|binary|multipartfile)$/, "string", "binary"],
  [/^(int|int32|short)$/, "integer", "int32"],
  [/^(long|int64)$/, "integer", "int64"],
  [/^(float|double)$/, "number"],
  [/^(big)?decimal$/, "number", "decimal"],
  [/^bool$/, "boolean"],
  [/^(str|text|char)$/, "string"],
  [/^(local)?date$/, "string", "date"],
  [/^(local)?date-?time$/, "string", "date-time"],
  [/^[gu]uid$/, "string", "uuid"],
  [/^(list|set)$/, "array"],
  [/^(map|dict)$/, "object"],
];

/** Every `$ref` is a pointer by now, and an `$id` would change what it is relative to. */
const IDENTIFIERS = ["$id", "$anchor"];

/** Makes every schema well-formed JSON Schema 2020-12. `legacy` is true before OpenAPI 3.1. */
export function repairSchemas(survey: Survey, legacy: boolean, trail: Trail): void {
  // Outer schemas come first, so a property finds its owner's `required` already a list.
  for (const site of survey.all("schema")) {
    const { node } = site;
    if (node.required !== undefined) repairRequired(site);
    if (legacy && node.$ref !== undefined && dropRefSiblings(node)) {
      trail.warn(pointerOf(site), {
        code: "ref-siblings",
        message:
          "Properties beside a $ref have no effect before OpenAPI 3.1, so they are left out.",
        fix: "Put the $ref and the properties in an allOf.",
      });
    }
    if (node.type === null || node.type === "") delete node.type;
    if (node.type !== undefined && !TYPES.has(node.type)) repairType(site, trail);
    for (const key of IDENTIFIERS) if (node[key] !== undefined) delete node[key];
    if (node.$ref !== undefined && typeof node.$ref !== "string") delete node.$ref;
    if (node.example === null) delete node.example;
    repairExclusiveBound(node, "exclusiveMinimum");
    repairExclusiveBound(node, "exclusiveMaximum");
  }
  // Apart, because it may wrap a schema, which would part a property from its owner.
  for (const { node } of survey.all("schema")) upgradeKeywords(node);
}

/** Draft 3, and many hands, write `required: true` on the property itself. */
function repairRequired({ node, key, parent }: Site): void {
  const flag = coerce(node.required, "flag");
  if (flag === undefined && node.required !== null && !isObject(node.required)) {
    node.required = [...new Set(coerce(node.required, "texts") as string[])];
    return;
  }
  delete node.required;
  const owner = parent?.key === "properties" && !parent.kind ? parent.parent?.node : undefined;
  if (flag && owner) owner.required = [...new Set([...listOf(owner.required), key])];
}

function repairExclusiveBound(schema: JsonObject, key: string): void {
  const value = schema[key];
  if (value === undefined || typeof value === "number" || typeof value === "boolean") return;
  schema[key] = coerce(value, "number") ?? coerce(value, "flag");
  if (schema[key] === undefined) delete schema[key];
}

function repairType(site: Site, trail: Trail): void {
  const { node } = site;
  const written = node.type;

  // In YAML, an unquoted null in a list of types is the value rather than the name.
  const names = [written]
    .flat()
    .map((name) => (typeof name === "string" ? name.toLowerCase() : JSON.stringify(name)));
  const types = names.map((name) => {
    if (TYPES.has(name)) return name;
    const [, type, format] = ALIASES.find(([pattern]) => pattern.test(name)) ?? [];
    if (format === "binary") node.format = format;
    else if (format !== undefined) node.format ??= format;
    return type;
  });
  if (types.length > 0 && !types.includes(undefined)) {
    node.type = Array.isArray(written) ? [...new Set(types)] : types[0];
    return;
  }
  delete node.type;
  node["x-unresolved"] = true;
  trail.warn(`${pointerOf(site)}/type`, {
    code: "invalid-type",
    message: `${JSON.stringify(written).slice(0, 80)} is not a type, so any type is accepted there.`,
    fix: "Use string, number, integer, boolean, array or object, or a $ref.",
  });
}
