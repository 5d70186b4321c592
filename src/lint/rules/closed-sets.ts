import { resolve } from "../../api/schema/inspect.js";
import type { Schema } from "../../api/schema/schema.js";
import type { Server } from "../../plan/server.js";
import { about, argumentKey, type Remark } from "../finding.js";

const LONGEST_READ = 400;

/** Words after which the choices follow. */
const LEAD =
  /\b(?:one of|either|(?:can|must) be|(?:allowed|valid|possible|supported|accepted) (?:values|options)(?: are)?)(?: the following)?(?: values)?\s*:?\s*|(?:可选值?|可用值|取值|枚举值?|只能[是为])[为有是]?\s*[:：]?\s*/i;
const SEPARATOR = /\s*(?:,\s*(?:or|and)\s|\s(?:or|and)\s|或者?|[,，、|/;；])\s*/;
const CHOICE = /^[`"'“]?([\w-]{1,30}|\p{Script=Han}{1,6})[`"'”]?$/u;

/** `0正常 1停用`, `0->关闭；1->开启`, `1 = active, 2 = closed`. */
const CODE =
  /(?<![\w.~-])(-?\d{1,2})(?:\s*(?:->|=>?|[:：]|-(?=\S))\s*(?=\p{L})|\s?(?![个位天年月日时分秒次条元岁到至或和与页字])(?=\p{Script=Han}))/gu;

/** The values are only samples, or several may be joined. */
const OPEN_ENDED =
  /\be\.g\b|\b(?:such as|for example|examples?|etc|separated|also)\b|\.\.\.|…|例如|比如|[，（(]如|示例|等[。）)]?$|分隔|隔开/i;

const SET_NAME = /^(?:status|state|gender|sex|priority|severity|direction|sort_?order)$/i;

export function* checkClosedSets({ tools, schemas }: Server): Iterable<Remark> {
  for (const tool of tools) {
    for (const { name, schema: given } of tool.input.properties) {
      const schema = resolve(given, schemas);
      if (!isOpen(schema)) continue;
      const key = argumentKey(tool);
      const values = choicesIn(schema.description ?? "");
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
}

function isOpen(schema: Schema): boolean {
  if (schema.kind === "string") return !schema.pattern && !schema.format;
  return schema.kind === "number" && (schema.minimum === undefined || schema.maximum === undefined);
}

/** The values that a description spells out. */
function choicesIn(description: string): string[] {
  const text = description.slice(0, LONGEST_READ).trim();
  if (OPEN_ENDED.test(text)) return [];
  const codes = new Set([...text.matchAll(CODE)].map(([, code = ""]) => code));
  if (codes.size > 1) return [...codes];

  // Without such words, only a list that ends the description after a colon or a bracket counts.
  const lead =
    LEAD.exec(text) ??
    /[:：(（]\s*(?=[^:：(（.。]*(?:\bor\b|[或|/、])[^:：(（.。]*[.。]?$)/.exec(text);
  const rest = lead ? text.slice(lead.index + lead[0].length) : text;
  if (!lead && !/\||,.* or /.test(text)) return [];
  const [list = ""] = rest.split(/[.。)）\n]/);
  const choices = list
    .trim()
    .split(SEPARATOR)
    .map((part) => CHOICE.exec(part)?.[1]);
  return choices.every((choice) => choice !== undefined) ? choices : [];
}
