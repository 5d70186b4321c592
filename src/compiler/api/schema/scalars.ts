import { defined, type JsonObject } from "../../../base/json.js";
import { dateSettingProblem } from "../../../wire/dates/convert.js";
import { datePattern } from "../../../wire/dates/pattern.js";
import { backtracksExponentially } from "./backtracking.js";
import { type SchemaLowering, lowerLimit, numberOf, type Site, upperLimit } from "./lowering.js";
import type { NumberSchema, Pattern, Schema, StringSchema } from "./schema.js";

const LONG_FORMATS = /^(?:u?int-?64|long|snowflake)$/i;
const DECIMAL_FORMATS = /^(?:(?:big-?)?decimal(?:128)?|money|currency)$/i;
const TEXT_MEDIA = /^text\/|[/+](?:json|xml|yaml|jwt|x-www-form-urlencoded)\b/i;

export function lowerNumber(
  { node, pointer }: Site,
  isInteger: boolean,
  context: SchemaLowering,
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

export function lowerString(site: Site, context: SchemaLowering): Schema {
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
  context: SchemaLowering,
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

function readDate({ node, pointer }: Site, context: SchemaLowering): StringSchema["date"] {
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

/** Java's and POSIX's named classes, as the inside of a character class. */
const NAMED_CLASSES = new Map([
  ["alpha", "a-zA-Z"],
  ["alnum", "a-zA-Z0-9"],
  ["digit", "0-9"],
  ["lower", "a-z"],
  ["upper", "A-Z"],
  ["xdigit", "0-9a-fA-F"],
  ["space", "\\s"],
  ["blank", " \\t"],
  ["word", "\\w"],
  ["punct", "!-\\/:-@\\[-`{-~"],
  ["graph", "!-~"],
  ["print", " -~"],
  ["cntrl", "\\x00-\\x1f\\x7f"],
]);

const ANCHORS = new Map([
  ["\\A", "^"],
  ["\\z", "$"],
  ["\\Z", "(?=\\n?$)"],
]);

const TOKEN =
  /\\Q[^]*?(?:\\E|$)|\\[pPxu]\{[^}]*\}|\\[pP][A-Z]|\\[^]|\[:[a-z]+:\]|\(\?(?:P?<(?![=!])|[>:=!]|<[=!])|\{\d+(?:,\d*)?\}|&&|[^]/gu;
const SYNTAX = /[$()*+./?[\\\]^{|}]/;
const QUANTIFIER = /^(?:[*+?]|\{\d.*)$/;
const CLASS_ESCAPE = /^\\[dDsSwWpP]/;

/** A spec's pattern as a JavaScript one that refuses nothing more, or undefined if there is none. */
export function translatePattern(original: string): Pattern | undefined {
  const literal = /^\/(\^.*|.*\$)\/([gimsu]*)$/s.exec(original);
  const [inline = "", inlineFlags = ""] = /^\^?\(\?([ims]+)\)/.exec(original) ?? [];
  const body = literal?.[1] ?? (inline.startsWith("^") ? "^" : "") + original.slice(inline.length);
  const flags = ["i", "m", "s"].filter((flag) => (literal?.[2] ?? inlineFlags).includes(flag));
  const source = rewrite(body);
  if (source === undefined) return undefined;
  // Without `u`, a property class would compile and mean its own letters.
  const needsUnicode = /\\[pPu]\{/.test(source);
  return (
    compiled(source, `${flags.join("")}u`) ??
    (needsUnicode ? undefined : compiled(source, flags.join("")))
  );
}

function compiled(source: string, flags: string): Pattern | undefined {
  try {
    return { source: new RegExp(source, flags).source, flags };
  } catch {
    return undefined;
  }
}

function rewrite(source: string): string | undefined {
  const tokens = source.match(TOKEN) ?? [];
  let result = "";
  let inClass = false;
  let hasInnerBracket = false;
  for (const [index, token] of tokens.entries()) {
    const [before = "", after = ""] = [tokens[index - 1], tokens[index + 1]];
    let text: string | undefined = token;
    if (token.startsWith("\\")) text = rewriteEscape(token, inClass);
    else if (inClass) {
      if (token === "&&") return undefined;
      if (token.startsWith("[:")) text = NAMED_CLASSES.get(token.slice(2, -2));
      if (token === "-" && (CLASS_ESCAPE.test(before) || CLASS_ESCAPE.test(after))) text = "\\-";
      // Elsewhere, a bracket that comes first in a class is one of its characters.
      const isFirst = before === "[" || (before === "^" && tokens[index - 2] === "[");
      hasInnerBracket ||= token === "[" || (token === "]" && isFirst);
      inClass = token !== "]";
    } else if (token === "[") inClass = true;
    // Java nests classes, where JavaScript would read a class and then a bracket.
    else if (token === "]") text = hasInnerBracket ? undefined : "\\]";
    else if (token === "(?P<") text = "(?<";
    // Atomic groups and possessive quantifiers only ever match less.
    else if (token === "(?>") text = "(?:";
    else if (token === "+" && QUANTIFIER.test(before)) text = "";
    // Newer versions of Node know inline flags, but the server must run on all of them.
    else if (token === "(" && after === "?") return undefined;
    else if (token === "{" && after === ",") return undefined;
    else if (token === "{" || token === "}") text = `\\${token}`;
    if (text === undefined) return undefined;
    result += text;
  }
  return result;
}

function rewriteEscape(token: string, inClass: boolean): string | undefined {
  const letter = token.slice(1);
  if (token.startsWith("\\Q")) {
    return token.replace(/^\\Q|\\E$/g, "").replace(new RegExp(SYNTAX, "g"), "\\$&");
  }
  if (/^\\[xu]\{/.test(token)) return `\\u${token.slice(2)}`;
  if (/^\\[pP]./.test(token)) return rewriteProperty(token, inClass);
  if (ANCHORS.has(token)) return inClass ? undefined : ANCHORS.get(token);
  if (/^[A-Za-z]$/.test(letter)) return /[bBcdDfknrsStuvwWx]/.test(letter) ? token : undefined;
  const isNeeded = SYNTAX.test(letter) || /\d/.test(letter) || (inClass && letter === "-");
  return isNeeded ? token : letter;
}

function rewriteProperty(token: string, inClass: boolean): string | undefined {
  const name = token.slice(2).replace(/^\{|\}$/g, "");
  const isNegated = token[1] === "P";
  const ascii = NAMED_CLASSES.get(name.toLowerCase());
  if (ascii && !compiled(token, "u")) {
    if (!inClass) return `[${isNegated ? "^" : ""}${ascii}]`;
    return isNegated ? undefined : ascii;
  }
  const bare = name.replace(/^(?:Is|script=)/, "");
  return [name, bare, `Script=${bare}`]
    .map((candidate) => `${token.slice(0, 2)}{${candidate}}`)
    .find((candidate) => compiled(candidate, "u"));
}
