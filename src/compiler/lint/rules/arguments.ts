import { snakeCase } from "../../../base/case.js";
import { someOf } from "../../../base/plural.js";
import { resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Property, Schema } from "../../api/schema/schema.js";
import type { Server, ToolPlan } from "../../plan/server.js";
import { about, argumentKey, type RawFinding } from "../finding.js";

const DATE_NAME = /(?:^|_)(?:date|time|datetime|birthday)$|^date_/;
const SHOWS_FORMAT = /yyyy|\d{4}[-/年]?\d\d|ISO[ -]?8601|RFC ?\d{3,4}|timestamp|epoch|时间戳/i;

export function* lintArguments({ tools, schemas }: Server): Iterable<RawFinding> {
  for (const tool of tools) {
    const bare = tool.input.properties
      .filter(({ name, schema }) => !isExplained(schema, name, schemas))
      .map(({ name }) => name);
    const [first] = bare;
    if (first === undefined) continue;
    const key = argumentKey(tool);
    yield about(tool, {
      at: [key, first],
      code: "undescribed-argument",
      message: `has no description for ${bare.length === 1 ? "the argument" : "the arguments"} ${someOf(bare)}.`,
      fix: `Give the meaning and an example, as \`${key}: { <argument>: { description: ... } }\`.`,
    });
  }
}

function* argumentsOf({ tools, schemas }: Server): Iterable<Property & { tool: ToolPlan }> {
  for (const tool of tools)
    for (const each of tool.input.properties)
      yield { ...each, tool, schema: resolve(each.schema, schemas) };
}

/** A service that compares such text with its own format finds nothing, and reports no error. */
export function* checkDateTexts(server: Server): Iterable<RawFinding> {
  for (const { tool, name, schema } of argumentsOf(server)) {
    if (schema.kind !== "string" || schema.format || schema.pattern || schema.examples) continue;
    if (!DATE_NAME.test(snakeCase(name)) || SHOWS_FORMAT.test(schema.description ?? "")) continue;
    yield about(tool, {
      at: [argumentKey(tool), name],
      severity: "info",
      code: "unknown-date-format",
      message: `takes ${name} as plain text. If it is a date, a model must guess its format, and a wrong one may silently find nothing.`,
      fix: tool.operation
        ? `Add \`args: { ${name}: { dates: { format: yyyy-MM-dd } } }\`, with the service's own pattern.`
        : "Give it `format: date` or `format: date-time`.",
    });
  }
}

/** A closed set, a file and an object with named fields say enough by themselves. */
function isExplained(given: Schema, name: string, named: NamedSchemas, depth = 2): boolean {
  const schema = resolve(given, named);
  // Springfox and others repeat the name where the author wrote nothing.
  const text = schema.description?.trim().toLowerCase();
  if (text && text !== name.toLowerCase()) return true;
  if (schema.kind === "enum" || schema.kind === "file") return true;
  if (schema.kind === "object") return schema.properties.length > 0;
  if (depth === 0) return false;
  const explains = (part: Schema): boolean => isExplained(part, name, named, depth - 1);
  if (schema.kind === "array") return explains(schema.items);
  return "members" in schema && schema.members.some(explains);
}

const LONGEST_READ = 2000;
/** A list that starts later in a description than this is usually about something else. */
const LATEST_LEAD = 100;

/** Words after which the choices follow. */
const LEAD =
  /\b(?:one of|(?:allowed|valid|possible|supported|accepted) (?:values|options)(?: are)?)(?: the following)?(?: values)?\s*:?\s*|(?:可选值?|可用值|取值|枚举值?|只能[是为])[为有是]?\s*[:：]?\s*/i;
/** These may also introduce things other than values, as in "either name or email". */
const LOOSE_LEAD = /\b(?:either|(?:can|must) be)\s+(?:either\s+)?|[:：(（]\s*(?=[^:：(（]*$)/i;
const SEPARATOR = /\s*(?:,\s*(?:or|and)\s|\s(?:or|and)\s|或者?|[,，、|/;；])\s*/;
const CHOICE = /^[`"'“]?([\w-]{1,30}|\p{Script=Han}{1,6})[`"'”]?$/u;

/** `0正常 1停用`, `0->关闭；1->开启`, `1 = active, 2 = closed`. */
const CODE =
  /(?<![\w.~-])(-?\d{1,2})(?:\s*(?:->|=>?|[:：]|-(?=\S))\s*(?=\p{L})|\s?(?![个位天年月日时分秒次条元岁到至或和与页字])(?=\p{Script=Han}))/gu;

/** The values are only samples, or several may be joined. */
const OPEN_ENDED =
  /\be\.g\b|\b(?:such as|for example|examples?|etc|separated|also)\b|\.\.\.|…|例如|比如|[，（(]如|示例|等[。）)]?$|分隔|隔开/i;

const SET_NAME = /^(?:status|state|gender|sex|priority|severity|direction|sort_?order)$/i;

const LIKELY_SET_NAME = /(?:type|kind|mode|level|format|order|sort|scope|unit|status)$/i;

export function* checkClosedSets(server: Server): Iterable<RawFinding> {
  for (const { tool, name, schema } of argumentsOf(server)) {
    if (!isOpen(schema)) continue;
    const key = argumentKey(tool);
    const values = choicesIn(schema.description ?? "", name);
    const isListed = values.length > 1;
    if (!isListed && !(schema.kind === "string" && SET_NAME.test(name))) continue;
    if (schema.kind === "number" && values.some((value) => Number.isNaN(Number(value)))) continue;
    const printed = values.map((value) =>
      schema.kind === "string" && !/^\p{L}/u.test(value) ? `"${value}"` : value,
    );
    yield about(tool, {
      at: [key, name],
      severity: isListed ? "warning" : "info",
      code: isListed ? "missing-enum" : "possible-enum",
      message: isListed
        ? `lists the values of ${name} in words, but has no enum.`
        : `takes any text as ${name}, which is usually a closed set with an enum.`,
      fix: `Add \`${key}: { ${name}: { enum: [${isListed ? printed.join(", ") : "..."}] } }\`.`,
    });
  }
}

function isOpen(schema: Schema): boolean {
  if (schema.kind === "string") return !schema.pattern && !schema.format;
  return schema.kind === "number" && (schema.minimum === undefined || schema.maximum === undefined);
}

/** The values that a description spells out. */
function choicesIn(description: string, name: string): string[] {
  const text = description.trim();
  if (text.length > LONGEST_READ || OPEN_ENDED.test(text)) return [];
  const codes = new Set([...text.matchAll(CODE)].map(([, code = ""]) => code));
  if (codes.size > 1) return [...codes];

  const lead = LEAD.exec(text);
  if (lead && lead.index > LATEST_LEAD) return [];
  if (!lead && text.includes("\n")) return [];
  const start = lead ?? LOOSE_LEAD.exec(text);
  const [list = ""] = text.slice(start ? start.index + start[0].length : 0).split(/[.。)）\n]/);
  const choices = list
    .trim()
    .split(SEPARATOR)
    .map((part) => CHOICE.exec(part)?.[1]);
  if (!choices.every((choice) => choice !== undefined)) return [];
  // A comma alone may only join two clauses: 订单状态，必填.
  const isList = /\bor\b|[或|/、]/.test(list) || choices.length > 2;
  const isLikely =
    SET_NAME.test(name) || LIKELY_SET_NAME.test(name) || /^[`"'“][^/]+?[`"'”]|\|/.test(list);
  return lead || (isList && isLikely) ? choices : [];
}
