import type * as z from "zod";
import type { Operation } from "../../contract/operation.js";
import { likelyOptions, mapMembers, unwrap } from "../schema/walk.js";
import { argumentOf } from "../../wire/request/arguments.js";
import { type Fields, isFields, own } from "../../base/fields.js";

/**
 * The `propertyPath` style writes an object's property as `attrs.colour`, and a map's key as
 * `attrs[colour]`. Only the schema tells the two apart, so this puts the keys of maps in brackets
 * before the request is laid out. Undefined when no argument has that style.
 */
export function mapKeyMarker(
  { parameters = [], body }: Operation,
  input: z.ZodType,
): ((wire: Fields) => Fields) | undefined {
  const inParameters = parameters.filter(({ style }) => style === "propertyPath").map(argumentOf);
  const inForm = Object.values(body?.encoding ?? {}).some(({ style }) => style === "propertyPath");
  if (inParameters.length === 0 && !inForm) return undefined;

  const isBound = (argument: string): boolean =>
    inParameters.includes(argument) ||
    own(body?.encoding, own(body?.aliases, argument) ?? argument)?.style === "propertyPath";
  return (wire) =>
    mapMembers(input, wire, (schema, value, argument) =>
      isBound(String(argument)) ? marked(schema, value) : value,
    ) as Fields;
}

function marked(schema: z.core.$ZodType | undefined, value: unknown): unknown {
  if (!schema || !(Array.isArray(value) || isFields(value))) return value;
  const { def } = unwrap(schema)._zod;
  if (def.type === "union") return marked(likelyOptions(def.options, value)[0], value);
  if (def.type === "intersection") return marked(def.right, marked(def.left, value));
  const copy = mapMembers(schema, value, marked);
  const isMap =
    def.type === "record" || (def.type === "object" && Object.keys(def.shape).length === 0);
  if (!isMap || !isFields(copy)) return copy;
  return Object.fromEntries(Object.entries(copy).map(([key, item]) => [`[${key}]`, item]));
}
