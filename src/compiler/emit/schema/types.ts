import type { Side } from "../../api/schema/inspect.js";
import type { ArraySchema, ObjectSchema, Schema } from "../../api/schema/schema.js";
import { docComment, typeKey } from "../code.js";
import { isPrimitive, type SchemaScope, layOut } from "./scope.js";
import { RUNTIME } from "../paths.js";

export function printType(schema: Schema, side: Side, scope: SchemaScope): string {
  const options = alternatives(schema, side, scope);
  return options.includes("unknown") ? "unknown" : options.join(" | ");
}

/** What a schema says about itself, as the text of a doc comment. */
export function docText({ description, deprecated }: Schema): string {
  return [description, deprecated && "@deprecated"].filter(Boolean).join("\n");
}

/** The type as one operand of `[]`, `?` or `&`. */
function printOperand(schema: Schema, side: Side, scope: SchemaScope): string {
  const options = alternatives(schema, side, scope);
  if (options.includes("unknown")) return "unknown";
  const text = options.join(" | ");
  return /^\w+$/.test(text) ? text : `(${text})`;
}

function alternatives(schema: Schema, side: Side, scope: SchemaScope): string[] {
  const others = (side === "reply" && schema.replyTypes) || [];
  const options = [
    ...nonNullAlternatives(schema, side, scope),
    ...others.map((type) =>
      /^(?:string|number|boolean|null)$/.test(type)
        ? type
        : type === "integer"
          ? "number"
          : "unknown",
    ),
  ];
  if (options.length === 1 && !schema.nullable) return options;
  const isNullable = schema.nullable === true || options.includes("null");
  return [
    ...new Set(options.filter((option) => option !== "null")),
    ...(isNullable ? ["null"] : []),
  ];
}

function nonNullAlternatives(schema: Schema, side: Side, scope: SchemaScope): string[] {
  switch (schema.kind) {
    case "any":
      return ["unknown"];
    case "never":
    case "null":
    case "boolean":
    case "string":
      return [schema.kind];
    case "file":
      return [
        side === "request" ? scope.file.useType("FileArgument", RUNTIME.generated) : "string",
      ];
    case "number":
      return schema.format === "int64" || schema.format === "decimal"
        ? ["number", "string"]
        : ["number"];
    case "enum":
      if (schema.typedAs) return alternatives(schema.typedAs, side, scope);
      return schema.values.map((value) =>
        isPrimitive(value) ? scope.file.literal(value) : "unknown",
      );
    case "array":
      return [printArray(schema, side, scope)];
    case "object":
      return [printObject(schema, side, scope)];
    case "union":
      return schema.members.flatMap((member) => alternatives(member, side, scope));
    case "intersection":
      return [schema.members.map((member) => printOperand(member, side, scope)).join(" & ")];
    case "ref":
      return [scope.typeName(schema.name, side)];
  }
}

function printArray(
  { items, prefixItems, minItems = 0 }: ArraySchema,
  side: Side,
  scope: SchemaScope,
): string {
  const rest = `${printOperand(items, side, scope)}[]`;
  if (!prefixItems) return rest;
  const members = prefixItems.map(
    (item, index) => printOperand(item, side, scope) + (index < minItems ? "" : "?"),
  );
  if (items.kind !== "never") members.push(`...${rest}`);
  return `[${members.join(", ")}]`;
}

function printObject(object: ObjectSchema, side: Side, scope: SchemaScope): string {
  const { bases, own } = layOut(object, side, scope.named);
  const members = own.map(({ name, schema, required }) => {
    const key = typeKey(name) + (required ? "" : "?");
    const typed = schema.mayBeNull && !required ? { ...schema, nullable: true } : schema;
    const type = printType(typed, side, scope);
    // Zod's own type for an optional field has `undefined`, which exactOptionalPropertyTypes tells apart.
    const absent = side === "request" && !required && type !== "unknown" ? " | undefined" : "";
    return `${docComment(docText(schema))}${key}: ${type}${absent};`;
  });
  const { additional, patterns } = object;
  const isEmpty = bases.length === 0 && own.length === 0;
  if (isEmpty && !patterns && additional !== undefined) {
    return `{ [key: string]: ${additional ? printType(additional, side, scope) : "never"} }`;
  }
  // An index signature also has to cover the declared properties.
  if (isEmpty || additional || patterns) members.push("[key: string]: unknown;");
  const parts = bases.map((name) => scope.typeName(name, side));
  if (members.length === 1 && !members[0]?.includes("\n")) parts.push(`{ ${members.join("")} }`);
  else if (members.length > 0) parts.push(`{\n${members.join("\n")}\n}`);
  return parts.join(" & ");
}
