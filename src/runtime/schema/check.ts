import { LosslessNumber, parse } from "lossless-json";
import type { ZodType } from "zod";
import type * as z from "zod";
import { memoize } from "../../base/lazy.js";
import type { Operation } from "../../contract/operation.js";
import { isInexact } from "../../wire/long-numbers.js";
import { markerOf } from "../../wire/schema/markers.js";
import { isRounded, ROUNDED, isDecimalText } from "../../wire/schema/numbers.js";
import { DEEPEST, forValidation, isRecord, accepts, isTooDeep } from "../../wire/schema/values.js";
import { explainIssues, invalidArguments, type Issue, plainMessage } from "./issues.js";
import { FEW_VALUES, firstIssues, hasMoreValues, tooDeep, MOST_VALUES, tooMany } from "./large.js";
import { likelyOptions, mapMembers, unwrap } from "./walk.js";

// From here on JavaScript writes an exponent: such a number is a magnitude, not an identifier.
const MAGNITUDE = 1e21;

/** The schema of a tool's or an operation's arguments, built on first use. */
export const inputSchemaOf = memoize((owner: Pick<Operation, "input">) => owner.input() as ZodType);

/**
 * The caller's own arguments, with any JSON text decoded. Throws `INVALID_ARGUMENTS`.
 * With `defaults`, which is for a handler's input, the result is what Zod makes of them.
 */
export function checkArguments(
  schema: ZodType,
  raw: unknown,
  { defaults = false }: { defaults?: boolean } = {},
): Record<string, unknown> {
  let value: unknown = raw ?? {};
  let rounded = findRounded(value);
  const isFaulty = hasMoreValues(value, FEW_VALUES) && firstIssues(schema, value).length > 0;
  let result = isFaulty ? undefined : schema.safeParse(value);
  // Text that needs decoding always fails as it stands, so a valid call pays for none of this.
  if (!result?.success) {
    value = decode(schema, value, !defaults);
    rounded = findRounded(value);
    const issues = hasMoreValues(value, FEW_VALUES) ? firstIssues(schema, value) : [];
    if (issues.length > 0) throw invalidArguments([...rounded, ...issues], true);
    result = schema.safeParse(forValidation(value), { error: plainMessage });
  }
  if (!result.success || rounded.length > 0) {
    throw invalidArguments([...rounded, ...explainIssues(result.error?.issues ?? [], schema)]);
  }
  return (defaults ? result.data : value) as Record<string, unknown>;
}

function findRounded(value: unknown, path: PropertyKey[] = [], found: Issue[] = []): Issue[] {
  if (typeof value === "number" && isRounded(value) && Math.abs(value) < MAGNITUDE) {
    found.push({ path: [...path], message: ROUNDED });
  } else if (Array.isArray(value) || isRecord(value)) {
    if (path.length > DEEPEST) throw tooDeep(path.slice(0, 1));
    for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      path.push(key);
      findRounded(member, path, found);
      path.pop();
    }
  }
  return found;
}

type ZodSchema = z.core.$ZodType;

const CONTAINERS: ReadonlySet<string> = new Set(["object", "record", "array", "tuple"]);

/**
 * Decodes JSON text wherever the schema wants an object or array and allows no string.
 * With `keepDigits`, a number that JavaScript would change becomes a `LosslessNumber`, whether it
 * stood in such text or came as a string. That suits a value bound for the wire, but not a handler.
 */
function decode(schema: ZodSchema | undefined, value: unknown, keepDigits: boolean): unknown {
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
