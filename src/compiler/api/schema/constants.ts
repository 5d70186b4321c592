import { listOf } from "../../../base/json.js";
import { plainText } from "../../../base/plain-text.js";
import { isRounded } from "../../../wire/schema/numbers.js";
import { jsonTypeOf } from "../../../wire/schema/values.js";
import { conforms } from "./conforms.js";
import { intersect, unite } from "./intersect.js";
import type { SchemaLowering, Site } from "./lowering.js";
import type { EnumSchema, Schema } from "./schema.js";

const LABEL_KEYS = ["x-enum-descriptions", "x-enum-varnames", "x-enumNames"];

/** Narrows `typed`, the schema's type and bounds, to its `enum` and `const`. */
export function withConstants(typed: Schema, site: Site, context: SchemaLowering): Schema {
  const { node } = site;
  let schema = typed;
  if (Array.isArray(node.enum)) schema = withValues(schema, node.enum, site, context);
  if (node.const !== undefined) schema = withValues(schema, [node.const], site, context);
  return schema;
}

function withValues(typed: Schema, listed: unknown[], site: Site, context: SchemaLowering): Schema {
  const { pointer } = site;
  const mend = (message: string): void =>
    context.loosen(pointer, {
      code: "contradictory-enum",
      message,
      fix: "Make its enum and type agree.",
    });
  if (listed.length === 0) {
    mend("The enum is empty, so it is ignored.");
    return typed;
  }
  if (typed.kind === "number" && listed.some((value) => isRounded(Number(value)))) {
    mend("The enum holds a number past 2^53, so it is not enforced.");
    return typed;
  }
  if (
    typed.kind === "array" &&
    !listed.some(Array.isArray) &&
    listed.some((value) => value !== null)
  ) {
    mend("The enum of an array lists single values, so it is applied to the items.");
    if (typed.items.kind === "enum" || typed.items.kind === "ref") return typed;
    return { ...typed, items: withValues(typed.items, listed, site, context) };
  }

  const values = listed.map((value) => retyped(value, typed));
  if (values.some((value, index) => value !== listed[index])) {
    mend(`The enum's values are not of its type, so they are read as ${typed.kind}s.`);
  }
  const narrowed = intersect(typed, enumOf(values, site), context);
  if (narrowed.kind === "never") {
    mend("No value of the enum fits the rest of the schema, so either is accepted.");
    return unite([enumOf(values, site), typed], pointer);
  }
  if (site.node["x-codes"] === true && narrowed.kind === "enum")
    return { ...narrowed, typedAs: typed };
  // Many specs list null without making the type nullable.
  if (!values.includes(null) || narrowed.nullable || narrowed.kind === "null") return narrowed;
  if (typed.kind !== "any") context.loosen(pointer);
  return { ...narrowed, nullable: true };
}

function enumOf(values: unknown[], { node, pointer }: Site): Schema {
  const others = [...new Set(values)].filter((value) => value !== null);
  if (others.length === 0) return { kind: "null", pointer };
  const schema: EnumSchema = { kind: "enum", pointer, values: others };
  if (values.includes(null)) schema.nullable = true;
  const names = LABEL_KEYS.map((key) => listOf(node[key])).find(
    (list) => list.length === values.length,
  );
  if (names)
    schema.labels = new Map(values.map((value, index) => [value, plainText(String(names[index]))]));
  return schema;
}

/** The value in the schema's type, where it plainly stands for one: `"10"` for an integer. */
function retyped(value: unknown, schema: Schema): unknown {
  if (schema.implied) return value;
  const kind = schema.kind === "enum" ? jsonTypeOf(schema.values[0]) : schema.kind;
  if (kind === "string" && (typeof value === "number" || typeof value === "boolean"))
    return String(value);
  if (typeof value !== "string") return value;
  if (kind === "boolean" && /^(?:true|false)$/i.test(value)) return value.toLowerCase() === "true";
  const isNumber = /^-?\d+(?:\.\d+)?$/.test(value) && !isRounded(Number(value));
  return kind === "number" && isNumber ? Number(value) : value;
}

/** Mends or drops a default, and mends examples, so that the model is not shown a wrong value. */
export function withSoundValues(schema: Schema, context: SchemaLowering): Schema {
  const examples = schema.examples?.map((example) => retyped(example, schema));
  const mended = examples ? { ...schema, examples } : schema;

  const { default: given, ...rest } = mended;
  if (given === undefined || conforms(schema, given, context.targets)) return mended;
  // These are how tools say that there is no default.
  if (given === null || given === "") return rest;

  const target = schema.kind === "ref" ? (context.targets.get(schema.name) ?? schema) : schema;
  const candidates = [retyped(given, target)];
  if (target.kind === "array" && given !== "[]") candidates.push([retyped(given, target.items)]);
  const fitting = candidates.find((candidate) => conforms(schema, candidate, context.targets));
  const outcome = fitting === undefined ? "left out" : `read as ${JSON.stringify(fitting)}`;
  context.warn(schema.pointer, {
    code: "contradictory-default",
    message: `The default ${JSON.stringify(given)} does not fit its schema, so it is ${outcome}.`,
    fix: "Make the default a valid value.",
  });
  return fitting === undefined ? rest : { ...rest, default: fitting };
}
