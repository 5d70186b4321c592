// Turns what hosts and models really send into what they meant, where only one meaning is possible.
import { LosslessNumber, parse } from "lossless-json";
import * as z from "zod";
import { words } from "../../base/case.js";
import { isFields, isScalar } from "../../base/fields.js";
import { isInexact } from "../../wire/long-numbers.js";
import { isNeverBlankFormat, markerOf } from "../../wire/schema/markers.js";
import { isDecimalText, isRounded } from "../../wire/schema/numbers.js";
import { accepts, isTooDeep, type Path } from "../../wire/schema/values.js";
import { MOST_VALUES, tooMany } from "./large.js";
import { likelyOptions, mapMembers, unwrap } from "./walk.js";

type ZodSchema = z.core.$ZodType;

/** What may be mended in one call. With none of these, only the spelling of a value is. */
export interface Leeway {
  /**
   * A number that JavaScript would change becomes a `LosslessNumber`, whether it stood in JSON text
   * or came as a string. That suits a value bound for the wire, but not a handler.
   */
  keepDigits?: boolean;
  /** The call changes nothing, so a filler or a list of one can do no harm anywhere in it. */
  isRead?: boolean;
  /** Whether `""` or null means "not given" in this argument of a write. */
  takesFiller?: (argument: string) => boolean;
  isPaging?: (name: string) => boolean;
  /** Whether the argument is sent as text, whatever its type. */
  isText?: (argument: string) => boolean;
  /** Whether a field is read-only, and so is left out. */
  isEcho?: (path: Path, value: unknown) => boolean;
}

const CONTAINERS: ReadonlySet<string> = new Set(["object", "record", "array", "tuple"]);
const WHOLE = /^-?(?:0|[1-9]\d*)(?:\.0+)?$/;
const LEFT_OUT = Symbol();

export function mend(
  schema: ZodSchema | undefined,
  value: unknown,
  leeway: Leeway,
  path: Path = [],
): unknown {
  const node = schema && unwrap(schema);
  const def = node?._zod.def;
  if (def?.type === "union") return mendUnion(def.options, value, leeway, path);
  if (def?.type === "intersection")
    return mend(def.right, mend(def.left, value, leeway, path), leeway, path);
  if (value instanceof LosslessNumber) return exactFor(node, value, leeway.keepDigits);
  const given = node && typeof value !== "object" ? mendScalar(node, value, leeway, path) : value;
  const mended = mapMembers(node, given, (member, item, key) => {
    const at = [...path, key];
    if (typeof key === "number") return mend(member, item, leeway, at);
    if (leeway.isEcho?.(at, item)) return LEFT_OUT;
    // Some hosts can only send text, even for null.
    const meant = member && item === "null" && !accepts(member, item) ? null : item;
    return member && isFiller(member, meant, leeway, at)
      ? LEFT_OUT
      : mend(member, meant, leeway, at);
  });
  if (!isFields(mended)) return mended;
  return Object.fromEntries(Object.entries(mended).filter(([, item]) => item !== LEFT_OUT));
}

/** An option that takes the value as it stands goes before one that would change it. */
function mendUnion(
  options: readonly ZodSchema[],
  value: unknown,
  leeway: Leeway,
  path: Path,
): unknown {
  const likely = likelyOptions(options, value);
  const fitting = likely.filter((option) => accepts(option, value));
  if (fitting.length > 0 && typeof value !== "object") return value;
  let closest = value;
  for (const option of fitting.length > 0 ? fitting : likely) {
    const mended = mend(option, value, leeway, path);
    if (accepts(option, mended)) return mended;
    if (closest === value) closest = mended;
  }
  return closest;
}

/** A value for an optional field that cannot take it, from a caller that fills in every field. */
function isFiller(field: ZodSchema, value: unknown, leeway: Leeway, path: Path): boolean {
  const { isRead, takesFiller, isPaging } = leeway;
  if (field._zod.optin !== "optional") return false;
  if (value === 0 || value === "0")
    return (
      Boolean(isRead && isPaging?.(String(path.at(-1)))) &&
      !accepts(field, 0) &&
      !accepts(field, "0")
    );
  if ((value !== "" && value !== null) || !(isRead || takesFiller?.(String(path[0])))) return false;
  return !accepts(field, value) || (value === "" && isNeverBlank(field));
}

/** Formats are not validated, yet no date or UUID is empty. */
export function isNeverBlank(schema: ZodSchema): boolean {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if (isNeverBlankFormat(z.globalRegistry.get(schema)?.format)) return true;
  if (def.type === "lazy") return isNeverBlank((schema as z.core.$ZodLazy)._zod.innerType);
  if (def.type === "union")
    return def.options.every((option) => !accepts(option, "") || isNeverBlank(option));
  return "innerType" in def && isNeverBlank(def.innerType);
}

function mendScalar(node: z.core.$ZodTypes, value: unknown, leeway: Leeway, path: Path): unknown {
  const { def, values } = node._zod;
  if (def.type === "enum" || def.type === "literal") {
    const spelt = (each: unknown): boolean => isScalar(each) && String(each) === String(value);
    return values?.has(value as string) ? value : ([...(values ?? [])].find(spelt) ?? value);
  }
  if (CONTAINERS.has(def.type)) {
    const decoded = typeof value === "string" ? parseText(value) : value;
    // With a comma or a bracket, it may be a list in a form of the model's own.
    const isItem =
      def.type === "array" && decoded === value && /^[^,，[\]{}]+$/.test(String(value));
    return leeway.isRead && isItem && value !== undefined ? [value] : decoded;
  }
  if (def.type === "string") {
    const isSmall = Number.isSafeInteger(value) && markerOf(node) === undefined;
    return isSmall && holdsId(path, leeway) ? String(value) : value;
  }
  if (typeof value !== "string") return value;
  if (def.type === "boolean") return /^(?:true|false)$/i.test(value) ? /^t/i.test(value) : value;
  if (def.type !== "number" || !isDecimalText(value)) return value;
  const number = Number(value);
  if (WHOLE.test(value) && Number.isSafeInteger(number) && isIntegerSchema(node)) return number;
  if (isIntegerSchema(node) && !/^-?\d+$/.test(value)) return value;
  if (leeway.keepDigits) return parseNumber(value);
  return isInexact(value) || isRounded(number) ? value : number;
}

/** As a number, a postal code or a version may have lost a zero, so in a body only an id counts. */
function holdsId(path: Path, { isText }: Leeway): boolean {
  const name = path.findLast((key) => typeof key === "string") ?? "";
  return /^ids?$/.test(words(name).at(-1) ?? "") || Boolean(isText?.(String(path[0])));
}

function isIntegerSchema(node: ZodSchema | undefined): boolean {
  return (node as z.ZodNumber | undefined)?.isInt === true;
}

function exactFor(node: ZodSchema | undefined, exact: LosslessNumber, keepDigits = false): unknown {
  if (node && markerOf(node)?.kind === "digits") return exact.value;
  const number = Number(exact.value);
  const isDecimal = node?._zod.def.type === "number" && !isIntegerSchema(node);
  return keepDigits && (isInexact(exact.value) || isDecimal || isRounded(number)) ? exact : number;
}

function parseNumber(text: string): number | LosslessNumber {
  const number = Number(text);
  return String(number) === text && !isRounded(number) ? number : new LosslessNumber(text);
}

/** Some hosts write JSON as text, and a few do so twice. */
function parseText(text: string): unknown {
  if (!/^\s*"?[[{]/.test(text)) return text;
  // Each value but the first follows a comma or a bracket, and counting those needs no memory.
  let values = 1;
  for (const _ of text.matchAll(/[,[{]/g))
    if ((values += 1) > MOST_VALUES) throw tooMany(MOST_VALUES, "values");
  try {
    const value = parse(text, undefined, { parseNumber });
    if (typeof value === "string") return parseText(value);
    return isTooDeep(value) ? text : value;
  } catch {
    // Left as a string, it is refused with its path.
    return text;
  }
}
