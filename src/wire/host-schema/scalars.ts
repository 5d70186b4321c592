import type { Dates } from "../../contract/api-settings.js";
import type { JsonSchema } from "../../contract/catalog.js";
import { conversionOf, isSmall } from "./hints.js";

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
