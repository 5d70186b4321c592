import { type Application, classesOf } from "../application.js";
import { withoutComments } from "../java/text.js";
import { findClass } from "../model/classpath.js";
import { evaluate } from "../model/constants.js";
import type { JavaClass } from "../syntax.js";

export const EPOCH_MILLIS = "epoch-millis";

/** Formats by Java type. An entry with no format is a converter whose format could not be told. */
type Formats = Map<string, string | undefined>;

/** What an application's own code changes about dates. */
export interface DateConventions {
  json: Formats;
  binder: Formats;
  /** The code sets Jackson's time zone, so its default of UTC cannot be assumed. */
  setsZone: boolean;
}

const DATE_TYPE = "(Date|LocalDate|LocalTime|LocalDateTime|OffsetDateTime|ZonedDateTime|Instant)";
/** The rest of a registration: up to the end of the statement, or the next one in a chain. */
const UNTIL_NEXT = "((?:(?!erializerByType|add(?:Des|S)erializer)[^;])*)";
const JSON_READER = new RegExp(
  `(?:addDeserializer|deserializerByType)\\(\\s*${DATE_TYPE}(?:\\.class|::class\\.java)\\s*,${UNTIL_NEXT}|(?:new |[(,=]\\s*)${DATE_TYPE}Deserializer\\(([^;]*?)\\)`,
  "g",
);
const COMPONENT = /@(?:Json|Jackson)Component\b/;
const OWN_READER = new RegExp(`Deserializer<${DATE_TYPE}>(?=([\\s\\S]*))`, "g");
const MAPPER_FORMAT =
  /\.(?:setDateFormat|simpleDateFormat|dateFormat|defaultDateFormat)\(([^;]*?)\)/g;
const CONVERTER = new RegExp(
  `(?:Converter<\\s*String\\s*,\\s*|Formatter<|registerCustomEditor\\(\\s*(?:java\\.util\\.)?)${DATE_TYPE}\\b([\\s\\S]{0,600})`,
  "g",
);
const REGISTRAR = /\.set(Date|Time|DateTime)Formatter\(([^;]*)/g;

export function readDateConventions(application: Application): DateConventions {
  const conventions: DateConventions = { json: new Map(), binder: new Map(), setsZone: false };
  const relevant =
    /addDeserializer|eserializerByType|MapperBuilder|J(?:ack)?sonComponent|[dD]ateFormat\(|Converter<|Formatter<|registerCustomEditor|FormatterRegistrar/;
  for (const scope of classesOf(application, relevant).filter((type) => !type.outer)) {
    const code = withoutComments(scope.unit.file.text);
    const note = (formats: Formats, type: string, snippet = ""): void => {
      formats.set(type, formats.get(type) ?? formatIn(snippet, type, scope));
    };

    // A mapper that a utility class or a cache keeps for itself says nothing about requests.
    const configuresMapper =
      /@(?:Bean|J(?:ack)?sonComponent|Component)\b|(?:extends|:) SimpleModule|MessageConverters/.test(
        code,
      ) &&
      /ObjectMapper|JsonMapper|Module\b|J(?:ack)?sonComponent/.test(code) &&
      !/RedisSerializer|RedisTemplate/.test(code);
    if (configuresMapper) {
      for (const [, type, snippet, ownType, ownSnippet] of code.matchAll(JSON_READER)) {
        note(conventions.json, type ?? ownType ?? "", snippet ?? ownSnippet);
      }
      for (const [, type = "", snippet] of COMPONENT.test(code) ? code.matchAll(OWN_READER) : [])
        note(conventions.json, type, snippet);
      for (const [, snippet] of code.matchAll(MAPPER_FORMAT))
        note(conventions.json, "Date", snippet);
      conventions.setsZone ||= /\.(?:setTimeZone|timeZone|defaultTimeZone)\(/.test(code);
    }
    for (const [, type = "", snippet] of code.matchAll(CONVERTER))
      note(conventions.binder, type, snippet);
    for (const [, part, snippet] of code.matchAll(REGISTRAR))
      note(conventions.binder, `Local${part}`, snippet);
  }
  return conventions;
}

/**
 * The format that a piece of code reads a `type` in: a pattern in it or in a constant it names,
 * or else one in a class that it calls on.
 */
export function formatIn(
  code: string,
  type: string,
  scope: JavaClass,
  hops = 2,
): string | undefined {
  if (/ofEpochSecond/.test(code)) return undefined;
  if (/ofEpochMilli|getValueAsLong|getLongValue/.test(code)) return EPOCH_MILLIS;
  const tokens = code.match(/"(?:[^"\\\n]|\\.)*"|[A-Za-z_][\w.]*/g) ?? [];
  const patterns = tokens
    .map((token) =>
      token.startsWith('"')
        ? token.slice(1, -1)
        : evaluate({ kind: "name", name: token.replace(/\.get\w+$/, "") }, scope),
    )
    .filter(
      (value): value is string =>
        typeof value === "string" &&
        /^(?:yyyy|uuuu|dd|MM|HH)[yuMdHhmsSXZaT'\W\p{Script=Han}]*$/u.test(value),
    );
  const wanted =
    type === "LocalDate" ? /^[^H]*d[^H]*$/ : type === "LocalTime" ? /^[^d]*$/ : /d.*ss/;
  // A date utility lists many patterns, and the one with dashes is the one it is sure to parse.
  const fitting = patterns.filter((candidate) => wanted.test(candidate));
  const pattern = fitting.find((candidate) => candidate.includes("-")) ?? fitting[0] ?? patterns[0];
  if (pattern) return pattern;

  // Jackson's own deserializers and java.time's ISO formatters change nothing.
  if (/\bISO_|^\s*(?:Local\w+|Instant)Deserializer\.[A-Z_]+\s*\)/.test(code)) return "iso";
  if (hops === 0) return undefined;
  const follow = (name: string): string | undefined => {
    const other = /^[A-Z]/.test(name) ? findClass(name, scope) : undefined;
    if (other && other.unit !== scope.unit) {
      return formatIn(withoutComments(other.unit.file.text), type, other, hops - 1);
    }
    const assignment = new RegExp(`\\b${name}\\s*=[^=][^;]*`).exec(scope.unit.file.text)?.[0];
    return assignment && formatIn(assignment, type, scope, 0);
  };
  const names = new Set(tokens.flatMap((token) => /^\w+/.exec(token) ?? []));
  return [...names].map(follow).find(Boolean);
}
