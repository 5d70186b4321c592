import { compareNumber, isNumber, splitNumber } from "lossless-json";
import * as z from "zod";
import { mark } from "./markers.js";

export interface Bounds {
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;
}

export const ROUNDED =
  "A number past 2^53 may already have been rounded. Give it as a string of digits, in quotes";

const WHOLE = /^-?(?:0|[1-9]\d*)$/;
const INT64_MIN = "-9223372036854775808";
const INT64_MAX = "9223372036854775807";

/** The limits keep arithmetic on the digits cheap. */
export function isDecimalText(text: string): boolean {
  return text.length <= 1000 && isNumber(text) && !/e[+-]?\d{4}/i.test(text);
}

export function isRounded(value: number): boolean {
  return Number.isInteger(value) && !Number.isSafeInteger(value);
}

/** A 64-bit integer, as a number or a string of digits. A `maximum` replaces the type's own. */
export function int64(bounds: Bounds = {}): z.ZodType<number | string> {
  return exactNumber({ type: "integer", format: "int64" }, bounds, (text) => {
    if (!WHOLE.test(text)) return "Expected an integer, or its digits in a string";
    const isTooBig = bounds.maximum === undefined && compareNumber(text, INT64_MAX) > 0;
    return isTooBig || compareNumber(text, INT64_MIN) < 0 ? "Does not fit in 64 bits" : undefined;
  });
}

/** A number whose digits matter, such as money: the string `"12.10"` is sent as `12.10`. */
export function decimal(bounds: Bounds = {}): z.ZodType<number | string> {
  return exactNumber({ type: "number", format: "decimal" }, bounds, () => undefined);
}

function exactNumber(
  keywords: { type: string; format: string },
  bounds: Bounds,
  problemOf: (text: string) => string | undefined,
): z.ZodType<number | string> {
  const schema = z.custom<number | string>().check(({ value, issues }) => {
    const text = typeof value === "number" ? String(value) : value;
    if (typeof text !== "string" || !isDecimalText(text)) {
      issues.push({ code: "invalid_type", expected: keywords.type, input: value });
      return;
    }
    const message =
      typeof value === "number" && isRounded(value)
        ? ROUNDED
        : (problemOf(text) ?? boundsProblem(text, bounds));
    if (message) issues.push({ code: "custom", message, input: value });
  });
  return mark(schema.meta({ ...keywords, ...bounds }), { kind: "digits" });
}

/** Why the number written as `text` is out of bounds, if it is. */
export function boundsProblem(text: string, bounds: Bounds): string | undefined {
  const { minimum, maximum, exclusiveMinimum: above, exclusiveMaximum: below, multipleOf } = bounds;
  if (minimum !== undefined && exceeds(text, minimum, -1)) return `Must be at least ${minimum}`;
  if (maximum !== undefined && exceeds(text, maximum, 1)) return `Must be at most ${maximum}`;
  if (above !== undefined && reaches(text, above, -1)) return `Must be more than ${above}`;
  if (below !== undefined && reaches(text, below, 1)) return `Must be less than ${below}`;
  if (multipleOf !== undefined && !isMultiple(text, multipleOf)) {
    return `Must be a multiple of ${multipleOf}`;
  }
  return undefined;
}

// A bound past 2^53 was rounded when it was read, so a value that rounds to it is let through.
function exceeds(text: string, bound: number, side: 1 | -1): boolean {
  if (isRounded(bound)) return Math.sign(Number(text) - bound) === side;
  return compareNumber(text, String(bound)) === side;
}

function reaches(text: string, bound: number, side: 1 | -1): boolean {
  return exceeds(text, bound, side) || compareNumber(text, String(bound)) === 0;
}

function isMultiple(text: string, step: number): boolean {
  const [value, unit] = [scaled(text), scaled(String(step))];
  const shift = value.power - unit.power;
  const factor = 10n ** BigInt(Math.abs(shift));
  const remainder =
    shift >= 0 ? (value.digits * factor) % unit.digits : value.digits % (unit.digits * factor);
  return remainder === 0n;
}

/** A number's size as `digits` times ten to the `power`. */
function scaled(text: string): { digits: bigint; power: number } {
  const { digits, exponent } = splitNumber(text);
  return { digits: BigInt(digits), power: exponent - digits.length + 1 };
}
