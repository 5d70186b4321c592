import { LosslessNumber, parse } from "lossless-json";
import type * as z from "zod";
import { isInexact } from "../../wire/long-numbers.js";
import { markerOf } from "../../wire/schema/markers.js";
import { isDecimalText, isRounded } from "../../wire/schema/numbers.js";
import { accepts, isTooDeep } from "../../wire/schema/values.js";
import { MOST_VALUES, tooMany } from "./large.js";
import { likelyOptions, mapMembers, unwrap } from "./walk.js";

type ZodSchema = z.core.$ZodType;

const CONTAINERS: ReadonlySet<string> = new Set(["object", "record", "array", "tuple"]);

/**
 * Decodes JSON text wherever the schema wants an object or array and allows no string.
 * With `keepDigits`, a number that JavaScript would change becomes a `LosslessNumber`, whether it
 * stood in such text or came as a string. That suits a value bound for the wire, but not a handler.
 */
export function decode(
  schema: ZodSchema | undefined,
  value: unknown,
  keepDigits: boolean,
): unknown {
  const node = schema && unwrap(schema);
  const def = node?._zod.def;
  if (def?.type === "union") return decodeUnion(def.options, value, keepDigits);
  if (def?.type === "intersection") {
    return decode(def.right, decode(def.left, value, keepDigits), keepDigits);
  }
  if (value instanceof LosslessNumber) {
    if (node && markerOf(node)?.kind === "digits") return value.value;
    return keepDigits && isInexact(value.value) ? value : numberFor(node, value, keepDigits);
  }
  if (typeof value === "string" && def?.type === "number") {
    return keepDigits && takesDigits(node, value) ? parseNumber(value) : value;
  }
  const isText = typeof value === "string" && def && CONTAINERS.has(def.type);
  return mapMembers(node, isText ? parseText(value) : value, (member, item) =>
    decode(member, item, keepDigits),
  );
}

function decodeUnion(options: readonly ZodSchema[], value: unknown, keepDigits: boolean): unknown {
  if (typeof value === "string" && options.some((option) => accepts(option, value))) return value;
  let closest = value;
  for (const option of likelyOptions(options, value)) {
    const decoded = decode(option, value, keepDigits);
    if (accepts(option, decoded)) return decoded;
    if (closest === value) closest = decoded;
  }
  return closest;
}

function isIntegerSchema(node: ZodSchema | undefined): boolean {
  return (node as z.ZodNumber | undefined)?.isInt === true;
}

/** A plain integer takes a string only where a number cannot do the job. */
function takesDigits(node: ZodSchema | undefined, text: string): boolean {
  if (!isDecimalText(text)) return false;
  return !isIntegerSchema(node) || (/^-?\d+$/.test(text) && isRounded(Number(text)));
}

function numberFor(
  node: ZodSchema | undefined,
  exact: LosslessNumber,
  keepDigits: boolean,
): unknown {
  const number = Number(exact.value);
  const isDecimal = node?._zod.def.type === "number" && !isIntegerSchema(node);
  return keepDigits && (isDecimal || isRounded(number)) ? exact : number;
}

function parseNumber(text: string): number | LosslessNumber {
  const number = Number(text);
  return String(number) === text && !isRounded(number) ? number : new LosslessNumber(text);
}

function parseText(text: string): unknown {
  if (!/^\s*[[{]/.test(text)) return text;
  // Each value but the first follows a comma or a bracket, and counting those needs no memory.
  let values = 1;
  for (const _ of text.matchAll(/[,[{]/g))
    if ((values += 1) > MOST_VALUES) throw tooMany(MOST_VALUES, "values");
  try {
    const value = parse(text, undefined, { parseNumber });
    return isTooDeep(value) ? text : value;
  } catch {
    // Left as a string, it is refused with its path.
    return text;
  }
}
