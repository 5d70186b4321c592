import { type JsonObject, nonEmpty } from "../../../base/json.js";
import { memoize } from "../../../base/lazy.js";
import { type Application, classesOf } from "../application.js";
import { withoutComments } from "../java/text.js";
import { type Annotation, named } from "../model/annotations.js";
import { findClass, locationOf } from "../model/classpath.js";
import { evaluate } from "../model/constants.js";
import type { JavaType } from "../model/types.js";
import type { JavaClass } from "../syntax.js";
import { jacksonRulesOf, jsonLibraryOf } from "./jackson-rules.js";

/** Jackson reads bodies. Spring's binder reads queries, paths, headers and forms. They share no setting. */
type DateReader = "json" | "binder";

const ISO_DATE = "yyyy-MM-dd";
const ISO_LOCAL = "yyyy-MM-dd'T'HH:mm:ss[.SSS]";
const ISO_OFFSET = "yyyy-MM-dd'T'HH:mm:ss[.SSS]XXX";
const ISO_UTC = "yyyy-MM-dd'T'HH:mm:ss[.SSS]'Z'";
/** What `ISO.DATE_TIME` means for a java.util.Date: the milliseconds are not optional. */
const ISO_MILLIS = "yyyy-MM-dd'T'HH:mm:ss.SSSXXX";
/** With no converter, Spring falls back on `new Date(String)`, which refuses dashes. */
const DATE_CONSTRUCTOR = "yyyy/MM/dd HH:mm:ss";
/** For a java.sql.Timestamp it falls back on `valueOf(String)`, which wants them. */
const TIMESTAMP_VALUE_OF = "yyyy-MM-dd HH:mm:ss[.SSS]";

/** In place of a pattern: nothing in the source sets one, so the framework's own applies. */
const UNSET = "unset";

const LEGACY_TYPES = new Set(["Date", "Timestamp", "Calendar"]);

export const datesOf = memoize((application: Application) => new DateSchemas(application));

/** States each date's format on the field itself, since no one format governs all of Java's types. */
export class DateSchemas {
  readonly #application: Application;
  readonly #conventions: DateConventions;
  readonly #zone: string | undefined;
  #hasWarnedOfUtc = false;

  constructor(application: Application) {
    this.#application = application;
    this.#conventions = readDateConventions(application);
    this.#zone = jacksonRulesOf(application).setting("time-zone");
  }

  /** The document's `x-dates`. */
  defaults(): JsonObject | undefined {
    const format = jacksonRulesOf(this.#application).setting("date-format");
    return isPattern(format) || this.#zone
      ? { format: isPattern(format) ? format : undefined, zone: this.#zone }
      : undefined;
  }

  schema(type: JavaType, annotations: readonly Annotation[], reader: DateReader): JsonObject {
    const kind = kindOf(type);
    const format =
      reader === "json"
        ? this.#jsonFormat(kind, annotations)
        : this.#binderFormat(kind, annotations);
    if (kind.endsWith("Time") && !kind.includes("Date")) return timeSchema(kind, format);
    if (format === undefined) {
      this.#application.classpath.warn({
        code: "java-date-format",
        message: `This service reads ${kind} ${reader === "json" ? "in JSON" : "in parameters"} with its own code, whose format mcpkiln cannot tell.`,
        fix: `Set api.dates.${reader === "json" ? "format" : "queryFormat"} in mcp.yaml.`,
        location: locationOf(type.scope, type.line),
      });
      return { type: "string", format: kind === "LocalDate" ? "date" : "date-time" };
    }

    const isTimestampText = reader === "binder" && type.name === "Timestamp" && format === UNSET;
    const pattern = isTimestampText ? TIMESTAMP_VALUE_OF : patternOf(format, kind, reader);
    if (pattern === ISO_DATE) return { type: "string", format: "date" };
    const hasTime =
      pattern === EPOCH_MILLIS
        ? kind !== "LocalDate"
        : /[HhKk]/.test(pattern.replace(/'[^']*'/g, ""));
    if (!hasTime) return { type: "string", format: "date", "x-date-format": pattern };

    const stated =
      reader === "json" ? named(annotations, "JsonFormat")?.string("timezone") : undefined;
    // Unless told otherwise, Jackson reads a java.util.Date that has no offset as UTC.
    const assumesUtc =
      reader === "json" &&
      jsonLibraryOf(this.#application).name === "jackson" &&
      kind === "Date" &&
      !stated &&
      !this.#zone &&
      !this.#conventions.setsZone &&
      !/X|Z|^epoch/.test(pattern);
    if (assumesUtc) this.#warnOfUtc(type);
    const formatKeys = reader === "json" ? ["format"] : ["format", "queryFormat"];
    const assumed = [...(format === UNSET ? formatKeys : []), ...(assumesUtc ? ["zone"] : [])];
    return {
      type: "string",
      format: "date-time",
      "x-date-format": pattern,
      "x-date-zone": assumesUtc || pattern === ISO_UTC ? "UTC" : stated,
      "x-date-assumed": nonEmpty(assumed),
    };
  }

  /** The source cannot show a zone that is set outside it, and either guess may be hours out. */
  #warnOfUtc(type: JavaType): void {
    if (this.#hasWarnedOfUtc) return;
    this.#hasWarnedOfUtc = true;
    this.#application.classpath.warn({
      code: "java-date-zone",
      message:
        "Nothing in the source sets Jackson's time zone, so it reads a java.util.Date with a pattern, such as this one, as UTC. api.dates.zone or a preset overrules that, and shifts such dates unless the service has that zone too.",
      fix: "If the service really reads UTC, give these arguments `dates: { zone: UTC }` in mcp.yaml.",
      location: locationOf(type.scope, type.line),
    });
  }

  #jsonFormat(kind: string, annotations: readonly Annotation[]): string | undefined {
    const custom = named(annotations, "JsonDeserialize")?.types("using")[0]?.declaration;
    if (custom) return formatIn(custom.unit.file.text, kind, custom);

    const { json } = this.#conventions;
    // A deserializer that reads a number never looks at the field's pattern.
    if (json.get(kind) === EPOCH_MILLIS) return EPOCH_MILLIS;
    const fastjson = named(annotations, "JSONField")?.string("format");
    if (fastjson && jsonLibraryOf(this.#application).name.startsWith("fastjson")) return fastjson;
    const format = named(annotations, "JsonFormat");
    if (format?.has("pattern")) return format.string("pattern");
    if (json.has(kind)) return json.get(kind);

    // Jackson's date format is for java.util's dates alone: java.time ignores it.
    const setting =
      kind === "Date" ? jacksonRulesOf(this.#application).setting("date-format") : undefined;
    return isPattern(setting) ? setting : UNSET;
  }

  #binderFormat(kind: string, annotations: readonly Annotation[]): string | undefined {
    const format = named(annotations, "DateTimeFormat");
    const { binder } = this.#conventions;
    const { settings } = this.#application;
    if (format?.has("pattern")) {
      const pattern = format.string("pattern");
      return pattern && settings.fill(pattern);
    }
    const iso = format?.choice("iso");
    if (iso && iso !== "NONE") return iso === "DATE" ? ISO_DATE : "iso";
    if (binder.has(kind)) return binder.get(kind);

    const keys =
      kind === "Date" || kind === "LocalDate"
        ? ["spring.mvc.format.date", "spring.mvc.date-format", "spring.webflux.format.date"]
        : ["mvc", "webflux"].map(
            (stack) => `spring.${stack}.format.${kind.includes("Date") ? "date-time" : "time"}`,
          );
    const setting =
      kind === "Instant" ? undefined : settings.get(...keys)?.replace(/^iso$/i, "iso");
    if (kind === "Date") return setting === "iso" ? ISO_DATE : (setting ?? UNSET);
    if (setting === "iso-offset") return ISO_OFFSET;
    return setting ?? UNSET;
  }
}

function kindOf({ name, qualifiedName }: JavaType): string {
  if (qualifiedName === "java.sql.Date") return "LocalDate";
  if (name === "Time") return "LocalTime";
  if (name === "DateTime") return qualifiedName.startsWith("org.joda.") ? "OffsetDateTime" : "Date";
  return LEGACY_TYPES.has(name) ? "Date" : name;
}

/** A LocalDateTime gets no offset: Jackson refuses one, and the binder drops it without a word. */
function patternOf(format: string, kind: string, reader: DateReader): string {
  if (format !== "iso" && format !== UNSET) return format;
  if (kind === "Date" && reader === "binder")
    return format === UNSET ? DATE_CONSTRUCTOR : ISO_MILLIS;
  if (kind === "LocalDate") return ISO_DATE;
  if (kind === "LocalDateTime") return ISO_LOCAL;
  return kind === "Instant" ? ISO_UTC : ISO_OFFSET;
}

/** `format: time` demands an offset, which a LocalTime refuses. */
function timeSchema(kind: string, format: string | undefined): JsonObject {
  if (kind === "OffsetTime") return { type: "string", format: "time" };
  if (format === "iso" || format === UNSET)
    return {
      type: "string",
      pattern: "^\\d{2}:\\d{2}(:\\d{2}(\\.\\d+)?)?$",
      examples: ["09:30:00"],
    };
  if (!format || !/^[Hms:]+$/.test(format)) return { type: "string" };
  return {
    type: "string",
    pattern: `^${format.replace(/HH|mm|ss/g, "\\d{2}").replace(/[Hms]/g, "\\d{1,2}")}$`,
  };
}

/** The setting may also name a DateFormat class. */
function isPattern(setting: string | undefined): setting is string {
  return setting !== undefined && !/\.[A-Z]\w*Format$/.test(setting);
}

const EPOCH_MILLIS = "epoch-millis";

/** Formats by Java type. An entry with no format is a converter whose format could not be told. */
type Formats = Map<string, string | undefined>;

/** What an application's own code changes about dates. */
interface DateConventions {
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

function readDateConventions(application: Application): DateConventions {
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
function formatIn(code: string, type: string, scope: JavaClass, hops = 2): string | undefined {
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
