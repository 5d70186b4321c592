import { dateSettingProblem } from "../../../wire/dates/convert.js";
import { datePattern } from "../../../wire/dates/pattern.js";
import { defined, type JsonObject } from "../../../base/json.js";
import { backtracksExponentially } from "./backtracking.js";
import { type Lowering, lowerLimit, numberOf, type Site, upperLimit } from "./lowering.js";
import { translatePattern } from "./pattern.js";
import type { NumberSchema, Pattern, Schema, StringSchema } from "./schema.js";

const LONG_FORMATS = /^(?:u?int-?64|long|snowflake)$/i;
const DECIMAL_FORMATS = /^(?:(?:big-?)?decimal(?:128)?|money|currency)$/i;
const TEXT_MEDIA = /^text\/|[/+](?:json|xml|yaml|jwt|x-www-form-urlencoded)\b/i;

export function lowerNumber(
  { node, pointer }: Site,
  isInteger: boolean,
  context: Lowering,
): NumberSchema {
  const stated = typeof node.format === "string" ? node.format : undefined;
  const isLong = LONG_FORMATS.test(stated ?? "");
  const isDecimal = !isLong && DECIMAL_FORMATS.test(stated ?? "");
  const exact = isInteger ? "int64" : "decimal";
  if (isLong || isDecimal) context.loosen(pointer);
  const [minimum, maximum, step] = [node.minimum, node.maximum, node.multipleOf].map(numberOf);
  const isUnsigned = stated === "uint64";
  return defined({
    kind: "number",
    pointer,
    integer: isInteger,
    format: isLong || isDecimal ? exact : stated,
    minimum: node.exclusiveMinimum === true ? undefined : minimum,
    maximum:
      node.exclusiveMaximum === true ? undefined : (maximum ?? (isUnsigned ? 2 ** 64 : undefined)),
    exclusiveMinimum: node.exclusiveMinimum === true ? minimum : numberOf(node.exclusiveMinimum),
    exclusiveMaximum: node.exclusiveMaximum === true ? maximum : numberOf(node.exclusiveMaximum),
    multipleOf: step !== undefined && step > 0 ? step : undefined,
  });
}

/** Raw bytes, as opposed to text that encodes them. */
export function isBinary({ format, contentMediaType, contentEncoding }: JsonObject): boolean {
  if (format === "binary") return true;
  const isEncoded = format === "byte" || (contentEncoding ?? "binary") !== "binary";
  return typeof contentMediaType === "string" && !isEncoded && !TEXT_MEDIA.test(contentMediaType);
}

export function lowerString(site: Site, context: Lowering): Schema {
  const { node, pointer } = site;
  if (isBinary(node)) {
    context.loosen(pointer);
    return { kind: "file", pointer };
  }
  const format = typeof node.format === "string" ? node.format : undefined;
  const date = readDate(site, context);
  if (date?.format !== undefined) {
    // Any pattern or length describes the service's format, not the ISO 8601 that the model gives.
    context.loosen(pointer);
    return { kind: "string", pointer, format: dateKind(format, date.format), date };
  }
  return defined({
    kind: "string",
    pointer,
    format,
    minLength: lowerLimit(node.minLength),
    maxLength: upperLimit(node.maxLength),
    pattern:
      typeof node.pattern === "string" ? lowerPattern(node.pattern, pointer, context) : undefined,
    date,
    base64: base64Of(node),
  });
}

function base64Of({
  format,
  contentEncoding,
  contentMediaType,
}: JsonObject): StringSchema["base64"] {
  if (format !== "byte" && format !== "base64" && contentEncoding !== "base64") return undefined;
  return typeof contentMediaType === "string" && TEXT_MEDIA.test(contentMediaType) ? "text" : "any";
}

export function lowerPattern(
  source: string,
  pointer: string,
  context: Lowering,
): Pattern | undefined {
  const pattern = translatePattern(source);
  if (!pattern) {
    context.loosen(pointer, {
      code: "unsupported-pattern",
      message: `The pattern ${source} has no equivalent in JavaScript, so it is not enforced.`,
      fix: "Rewrite it in ECMAScript syntax, or leave the check to the service.",
    });
    return undefined;
  }
  if (!backtracksExponentially(pattern.source, pattern.flags)) return pattern;
  context.loosen(pointer, {
    code: "slow-pattern",
    message: `The pattern ${source} can take hours on a short text, which would stop the server, so it is not enforced.`,
    fix: "Let each repeated group match a text in one way only: (a+)* is better written a*.",
  });
  return undefined;
}

function readDate({ node, pointer }: Site, context: Lowering): StringSchema["date"] {
  const [format, zone] = [node["x-date-format"], node["x-date-zone"]].map((value) =>
    typeof value === "string" && value ? value : undefined,
  );
  if (format === undefined && zone === undefined) return undefined;
  const problem = dateSettingProblem({ format, zone });
  if (problem === undefined) return defined({ format, zone });
  context.warn(pointer, {
    code: "unsupported-date-format",
    message: `This field's date format or zone is ignored. ${problem}`,
    fix: "Correct x-date-format or x-date-zone, or describe the format in the argument's description.",
  });
  return undefined;
}

function dateKind(stated: string | undefined, format: string): string {
  if (format === "epoch-millis") return stated === "date" ? "date" : "date-time";
  const { hasDate, hasTime } = datePattern(format);
  if (!hasTime || stated === "date") return "date";
  return hasDate ? "date-time" : "time";
}
