import { isObject, type JsonObject, listOf } from "../../../base/json.js";
import { withConstants, withSoundValues } from "./constants.js";
import { lowerArray, lowerObject } from "./containers.js";
import type { Families } from "./families.js";
import { override, unite } from "./intersect.js";
import { readNotes, type SchemaLowering, type Site } from "./lowering.js";
import { lowerRules, lowerUnevaluated } from "./rules.js";
import { isBinary, lowerNumber, lowerString } from "./scalars.js";
import type { Schema } from "./schema.js";

const COMBINING = new Set([
  "$ref",
  "allOf",
  "anyOf",
  "oneOf",
  "unevaluatedItems",
  "unevaluatedProperties",
]);

export interface Composing extends SchemaLowering {
  families: Families;
  /** A reference to the schema at `target`, which becomes a named one. */
  refer(target: string, from: string): Schema;
  /** Lowers a parent without its variants. */
  lowerOwnFields(parent: Site): Schema;
}

/** One schema object: its own keywords, merged with all that it refers to and combines. */
export function compose(site: Site, context: Composing): Schema {
  const { node, pointer } = site;
  const own = withConstants(lowerTypes(site, context), site, context);
  const whole = hasParts(node) ? withParts(own, site, context) : own;
  const schema = withSubtypes(whole, site, context);

  const result: Schema = Object.assign({}, schema, readNotes(node, context.prose), { pointer });
  const rules = lowerRules(site, context);
  if (rules.length > 0) result.rules = [...(schema.rules ?? []), ...rules];
  // To the letter an enum or a part must allow null too, but authors mean it to be allowed.
  const saysNullable = node.nullable === true || typesOf(node).includes("null");
  if (saysNullable && result.kind !== "null" && result.kind !== "any" && !result.nullable) {
    result.nullable = true;
    context.loosen(pointer);
  }
  const isUnknown = node["x-unresolved"] === true;
  if (isUnknown || result.readOnly || (result.nullable && result.rules)) context.loosen(pointer);
  return node.default === undefined && !result.examples ? result : withSoundValues(result, context);
}

function hasParts(node: Site["node"]): boolean {
  for (const keyword in node) if (COMBINING.has(keyword)) return true;
  return false;
}

function withParts(own: Schema, site: Site, context: Composing): Schema {
  const { node, pointer } = site;
  const parts = listOf(node.allOf).map((member, index) => {
    const inherited = isObject(member) ? inheritedFields(member.$ref, pointer, context) : undefined;
    return inherited ?? context.lower(member, `${pointer}/allOf/${index}`);
  });
  if (node.$ref !== undefined) parts.push(lowerRef(site, context));
  const variants = (["anyOf", "oneOf"] as const).flatMap((keyword) =>
    lowerVariants(keyword, site, context),
  );
  // Generators write `type: object` for "any value", even beside variants that are no objects.
  const isNominal =
    node.type === "object" &&
    !KEYWORDS.some(([type, keywords]) => type === "object" && suggests(node, type, keywords)) &&
    variants.some((variant) => hasOtherType(variant, context));
  if (isNominal) context.loosen(pointer);
  else if (own.kind !== "any") parts.push(own);
  parts.push(...variants);
  parts.push(...lowerUnevaluated(site, context));
  return parts.length === 0 ? own : parts.reduce((a, b) => override(a, b, context));
}

function hasOtherType(schema: Schema, context: Composing, depth = 0): boolean {
  const target = schema.kind === "ref" ? context.targets.get(schema.name) : schema;
  if (target?.kind === "union" && depth < 3)
    return target.members.some((member) => hasOtherType(member, context, depth + 1));
  return !target?.implied && /^(?:string|number|boolean|enum|array)$/.test(target?.kind ?? "");
}

function lowerRef({ node, pointer }: Site, context: Composing): Schema {
  const inherited = node.properties ? inheritedFields(node.$ref, pointer, context) : undefined;
  if (inherited) return inherited;
  const target = context.follow(node.$ref);
  if (target) return context.refer(target.pointer, pointer);
  context.loosen(pointer, {
    code: "dangling-ref",
    message: `The reference ${JSON.stringify(node.$ref)} leads nowhere, so any value is accepted here.`,
    fix: "Add the schema, or correct the $ref.",
  });
  return { kind: "any", pointer };
}

/** A parent's own fields, when the schema at `pointer` is one of its variants. */
function inheritedFields(ref: unknown, pointer: string, context: Composing): Schema | undefined {
  const target = context.follow(ref);
  if (!target || !isObject(target.node)) return undefined;
  const parent = { node: target.node, pointer: target.pointer };
  const child = pointer.replace(/(?:\/(?:allOf|anyOf)\/\d+)+$/, "");
  return context.families.isVariant(child, parent) ? context.lowerOwnFields(parent) : undefined;
}

function lowerVariants(keyword: "anyOf" | "oneOf", site: Site, context: Composing): Schema[] {
  const { node, pointer } = site;
  const listed = listOf(node[keyword]);
  if (listed.length === 0) return [];
  const members = listed.map((member, index): Schema => {
    const target = isObject(member) ? context.follow(member.$ref) : undefined;
    // A parent that lists itself allows a value with its own fields alone.
    if (target?.pointer === pointer) return { kind: "any", pointer };
    const schema = context.lower(member, `${pointer}/${keyword}/${index}`);
    return target ? tagged(schema, target.pointer, site, context) : schema;
  });
  // Real branches overlap more often than their authors know, and services accept such values.
  if (keyword === "oneOf" && members.length > 1) context.loosen(pointer);
  const united = unite(members, pointer);
  if (keyword === "oneOf" && node.discriminator === undefined && mayOverlap(united)) {
    context.mention(pointer, {
      code: "one-of-overlap",
      message: "oneOf is checked like anyOf: a value that fits several branches is accepted.",
    });
  }
  return [united];
}

function mayOverlap(schema: Schema): boolean {
  if (schema.kind !== "union") return false;
  return new Set(schema.members.map(({ kind }) => kind)).size < schema.members.length;
}

function tagged(schema: Schema, target: string, parent: Site, context: Composing): Schema {
  const tag = context.families.tag(parent, target);
  return tag && schema.kind === "ref" ? { ...schema, tag } : schema;
}

function withSubtypes(own: Schema, site: Site, context: Composing): Schema {
  const subtypes = context.families
    .subtypes(site)
    .map((target) => tagged(context.refer(target, site.pointer), target, site, context));
  if (subtypes.length === 0) return own;
  return { kind: "union", pointer: site.pointer, members: [...subtypes, own], isFamily: true };
}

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

function typesOf({ type }: JsonObject): unknown[] {
  if (type === undefined) return [];
  // An unquoted `null` in a YAML list is the value, not the name.
  return Array.isArray(type) ? type.map((name: unknown) => name ?? "null") : [type];
}

/** The schema's `type`, with the keywords that belong to each type. */
function lowerTypes(site: Site, context: SchemaLowering): Schema {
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

function lowerType(type: unknown, site: Site, context: SchemaLowering): Schema {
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
