import type { Dates } from "../../contract/api-settings.js";
import type { JsonSchema } from "../../contract/catalog.js";
import { DATE_EXAMPLES, dateTarget, type DateTarget, offsetRule } from "../dates/convert.js";
import type { DateKind } from "../schema/markers.js";
import { recordOf } from "./forms.js";

const LONGEST_HINT = 80;

/** How a date is converted, or undefined for one that is sent as it is given. */
function conversionOf(node: JsonSchema, dates: Dates | undefined): DateTarget | undefined {
  if (node["x-date"] === undefined) return undefined;
  const target = (outsideJson: boolean): DateTarget =>
    dateTarget(node.format as DateKind, recordOf(node["x-date"]), dates, outsideJson);
  return [target(false), target(true)].find(({ format, zone }) => format ?? zone);
}

/** The keywords that matter most, in words: some hosts drop the keywords themselves. */
export function hintsFor(node: JsonSchema, dates: Dates | undefined): string[] {
  const { type, format, pattern } = node;
  const hints: (string | false | undefined)[] = [];
  if (type === "integer" || type === "number") {
    hints.push(range(node.minimum, node.maximum, ""));
    hints.push(isShown(node.exclusiveMinimum) && `above ${node.exclusiveMinimum}`);
    hints.push(isShown(node.exclusiveMaximum) && `below ${node.exclusiveMaximum}`);
    hints.push(isShown(node.multipleOf) && `a multiple of ${node.multipleOf}`);
    hints.push(format === "int64" && !isSmall(node) && "give as a string if over 15 digits");
    hints.push(format === "decimal" && "give as a string to keep exact digits");
    hints.push(format === "unix-time" && "seconds since 1970");
  } else if (type === "string") {
    const conversion = conversionOf(node, dates);
    hints.push(
      conversion ? dateHint(conversion) : typeof format === "string" && formatHint(format),
    );
    // Nobody reaches a limit in the thousands by accident.
    const longest = Number(node.maxLength) < 1000 ? node.maxLength : undefined;
    hints.push(range(node.minLength === 1 ? undefined : node.minLength, longest, " characters"));
    hints.push(
      typeof pattern === "string" && pattern.length <= LONGEST_HINT && `matches ${pattern}`,
    );
  } else if (type === "array") {
    hints.push(range(node.minItems, node.maxItems, " items"));
  }
  return hints.filter((hint): hint is string => Boolean(hint));
}

/** Whether a number's bounds keep it where JavaScript holds every integer exactly. */
function isSmall({ minimum = 0, maximum, exclusiveMaximum }: JsonSchema): boolean {
  return [minimum, maximum ?? exclusiveMaximum].every(
    (bound) => typeof bound === "number" && Math.abs(bound) <= Number.MAX_SAFE_INTEGER,
  );
}

export function defaultHint(value: unknown): string[] {
  const text = value === undefined || value === null ? undefined : JSON.stringify(value);
  return text !== undefined && text.length <= LONGEST_HINT ? [`default ${text}`] : [];
}

/** The limits of a machine type tell the model nothing. */
function isShown(bound: unknown): bound is number {
  return typeof bound === "number" && Math.abs(bound) < 2 ** 31 - 1;
}

function range(min: unknown, max: unknown, unit: string): string | undefined {
  if (isShown(min) && isShown(max))
    return min === max ? `exactly ${min}${unit}` : `${min} to ${max}${unit}`;
  if (isShown(min)) return `at least ${min}${min === 1 ? unit.replace(/s$/, "") : unit}`;
  return isShown(max) ? `at most ${max}${unit}` : undefined;
}

function formatHint(format: string): string {
  if (format === "date") return "YYYY-MM-DD";
  if (format === "date-time") return "ISO 8601 date and time";
  return format === "byte" ? "base64" : `format ${format.slice(0, LONGEST_HINT)}`;
}

function dateHint(target: DateTarget): string {
  const { holds, zone } = target;
  const rule = offsetRule(target);
  const example = DATE_EXAMPLES[holds];
  if (rule === "needed") return `ISO 8601 with an offset, such as ${DATE_EXAMPLES["date-time"]}Z`;
  if (holds === "date") return "YYYY-MM-DD";
  if (holds === "time" || zone === undefined) return `ISO 8601 local time, such as ${example}`;
  return `ISO 8601, such as ${example}; ${zone} time unless it has an offset`;
}

const PLAIN_TYPES = ["string", "number", "boolean", "object", "null"].map((type) => ({ type }));

/** Hosts refuse `{}`, or send what it describes as text, and every array needs typed items. */
export const ANY_VALUE: JsonSchema[] = [
  ...PLAIN_TYPES,
  { type: "array", items: { anyOf: PLAIN_TYPES } },
];

export const FILE_TEXT =
  "A file: {filename, text}, {filename, base64}, or {path} in the server's files folder.";

export const FILE: JsonSchema = {
  type: "object",
  properties: Object.fromEntries(
    ["filename", "text", "base64", "path", "contentType"].map((name) => [name, { type: "string" }]),
  ),
};

const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
const LENGTHS = ["minLength", "maxLength"];

/** The formats that JSON Schema defines. A strict validator throws on any other. */
const FORMATS =
  /^(?:date-time|date|time|duration|email|hostname|ipv4|ipv6|uri|uri-reference|uuid)$/;

const DIGITS = new Map([
  ["int64", "^-?[0-9]+$"],
  ["decimal", "^-?[0-9]+(\\.[0-9]+)?$"],
]);

export function renderScalar(node: JsonSchema, dates: Dates | undefined): JsonSchema[] {
  const { type, format, pattern } = node;
  const scalar: JsonSchema = { type };
  if (node.enum !== undefined) return [{ type, enum: node.enum }];
  if (type === "string") {
    for (const key of LENGTHS) if (node[key] !== undefined) scalar[key] = node[key];
    if (typeof pattern === "string" && isPortable(pattern)) scalar.pattern = pattern;
    // These formats demand an offset, which a converted date may lack.
    const isConverted = format !== "date" && conversionOf(node, dates) !== undefined;
    if (typeof format === "string" && FORMATS.test(format) && !isConverted) scalar.format = format;
    return [scalar];
  }
  if (type !== "integer" && type !== "number") return [scalar];
  for (const key of BOUNDS) {
    const bound = node[key];
    // Zod gives every integer the safe range as its bounds.
    if (typeof bound === "number" && Math.abs(bound) < Number.MAX_SAFE_INTEGER) scalar[key] = bound;
  }
  if (format === "int64" && isSmall(node)) return [scalar];
  const digits = DIGITS.get(String(format));
  return digits ? [scalar, { type: "string", pattern: digits }] : [scalar];
}

/** Hosts compile patterns with `u`, or in engines that lack lookaround and property classes. */
function isPortable(pattern: string): boolean {
  try {
    return new RegExp(pattern, "u").source.length <= 200 && !/\(\?<?[=!]|\\[pP1-9]/.test(pattern);
  } catch {
    return false;
  }
}
