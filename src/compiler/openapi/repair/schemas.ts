import { isObject, type JsonObject } from "../../../base/json.js";
import { coerce } from "../fields.js";
import type { ObjectIndex } from "../object-index.js";
import { entriesOf, listOf } from "../objects.js";
import type { SourceMap } from "../source-map.js";
import { dropRefSiblings, upgradeKeywords } from "../upgrade/schema.js";
import { pointerOf, type Position } from "../walk.js";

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
export function repairSchemas(index: ObjectIndex, legacy: boolean, sourceMap: SourceMap): void {
  // Outer schemas come first, so a property finds its owner's `required` already a list.
  for (const position of index.all("schema")) {
    const { node } = position;
    if (node.required !== undefined) repairRequired(position);
    if (legacy && node.$ref !== undefined && dropRefSiblings(node)) {
      sourceMap.warn(pointerOf(position), {
        code: "ref-siblings",
        message:
          "Properties beside a $ref have no effect before OpenAPI 3.1, so they are left out.",
        fix: "Put the $ref and the properties in an allOf.",
      });
    }
    if (node.type === null || node.type === "") delete node.type;
    if (node.type !== undefined && !TYPES.has(node.type)) repairType(position, sourceMap);
    for (const key of IDENTIFIERS) if (node[key] !== undefined) delete node[key];
    if (node.$ref !== undefined && typeof node.$ref !== "string") delete node.$ref;
    if (node.discriminator !== undefined) repairDiscriminator(node);
    if (node.example === null) delete node.example;
    repairExclusiveBound(node, "exclusiveMinimum");
    repairExclusiveBound(node, "exclusiveMaximum");
  }
  // This is a second pass because it may wrap a schema in `anyOf`, which moves its `required` list.
  for (const { node } of index.all("schema")) upgradeKeywords(node);
}

/** JSON Schema draft 3 puts `required: true` on the property itself, and many authors still do. */
function repairRequired({ node, key, parent }: Position): void {
  const flag = coerce(node.required, "flag");
  if (flag === undefined && node.required !== null && !isObject(node.required)) {
    node.required = [...new Set(coerce(node.required, "texts") as string[])];
    return;
  }
  delete node.required;
  const owner = parent?.key === "properties" && !parent.kind ? parent.parent?.node : undefined;
  if (flag && owner) owner.required = [...new Set([...listOf(owner.required), key])];
}

/** Swagger gives only the property's name. */
function repairDiscriminator(schema: JsonObject): void {
  const given = schema.discriminator;
  if (typeof given === "string") schema.discriminator = { propertyName: given };
  else if (!isObject(given) || typeof given.propertyName !== "string") delete schema.discriminator;
  else if (!isObject(given.mapping)) delete given.mapping;
  else
    for (const [value, ref] of entriesOf(given.mapping))
      if (typeof ref !== "string") delete given.mapping[value];
}

function repairExclusiveBound(schema: JsonObject, key: string): void {
  const value = schema[key];
  if (value === undefined || typeof value === "number" || typeof value === "boolean") return;
  schema[key] = coerce(value, "number") ?? coerce(value, "flag");
  if (schema[key] === undefined) delete schema[key];
}

function repairType(position: Position, sourceMap: SourceMap): void {
  const { node } = position;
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
  sourceMap.warn(`${pointerOf(position)}/type`, {
    code: "invalid-type",
    message: `${JSON.stringify(written).slice(0, 80)} is not a type, so any type is accepted there.`,
    fix: "Use string, number, integer, boolean, array or object, or a $ref.",
  });
}
