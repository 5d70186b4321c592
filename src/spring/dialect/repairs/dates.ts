import { isObject, pointerTo } from "../../../base/json.js";
import type { ParameterObject, SchemaObject } from "../../../compiler/openapi/document.js";
import { setParameters } from "../../../compiler/openapi/objects.js";
import { fieldNames, namedSchemas } from "../../../compiler/openapi/schemas.js";
import { walk } from "../../../compiler/openapi/walk.js";
import { hasType, queryParameter } from "../schemas.js";
import type { Repair } from "./repair.js";

/** A Java date pattern, as people write it in `pattern`, `format` or a description. */
const JAVA_PATTERN =
  /yyyy([-/.]?)MM\1dd(?:(?: |'T')?HH(:?)mm(?:\2ss(?:\.SSS)?)?(?:X{1,3}|Z|'Z')?)?/;
const EXAMPLE = /^\d{4}([-/.])\d\d\1\d\d(?: \d\d:\d\d(:\d\d(\.\d{3})?)?)?$/;

/** `@JsonFormat` does not show in a spec, but authors often repeat it there, or give an example. */
export const dates: Repair = {
  summary: "took date formats from patterns and examples",
  document(document, preset) {
    const stated = document["x-dates"]?.format;
    // A service that takes dates as numbers still shows text in its examples, and would read it as 1970.
    const trustsHints = stated === undefined && preset?.dates?.format !== "epoch-millis";

    const changed: string[] = [];
    const repair = (
      schema: SchemaObject,
      owner: SchemaObject | ParameterObject,
      pointer: string,
    ): void => {
      if (!hasType(schema, "string") || schema["x-date-format"] !== undefined) return;
      const format = declaredFormat(schema) ?? (trustsHints && hintedFormat(schema, owner));
      if (!format || (format === "yyyy-MM-dd" && schema.format === "date" && !schema.pattern))
        return;

      schema.format = /HH|epoch/.test(format) ? "date-time" : "date";
      schema["x-date-format"] = format;
      // The model gives ISO 8601, which these would contradict.
      delete schema.pattern;
      for (const holder of [schema, owner]) {
        delete holder.example;
        delete holder.examples;
      }
      changed.push(pointer);
    };
    walk(document, {
      parameter(parameter, pointer) {
        if (isObject(parameter.schema)) repair(parameter.schema, parameter, pointer);
      },
      schema: (schema, pointer) => repair(schema, schema, pointer),
    });
    return changed;
  },
};

/** A Java date pattern that was written in `pattern` or `format`, where it would match no date. */
function declaredFormat(schema: SchemaObject): string | undefined {
  return [schema.pattern, schema.format].find(
    (text): text is string => typeof text === "string" && JAVA_PATTERN.exec(text)?.[0] === text,
  );
}

/** The format that a date's description or example suggests. A plain `String` is sent as it is given. */
function hintedFormat(
  schema: SchemaObject,
  owner: SchemaObject | ParameterObject,
): string | undefined {
  if (schema.format !== "date-time" && schema.format !== "date") return undefined;
  const fromText = [schema.description, owner.description].map(
    (text) => JAVA_PATTERN.exec(String(text))?.[0],
  );
  const examples = [schema.example, schema.examples, owner.example].flat();
  return [...fromText, formatOfRegExp(schema.pattern), ...examples.map(formatOfExample)].find(
    Boolean,
  );
}

function formatOfRegExp(pattern: unknown): string | undefined {
  if (typeof pattern !== "string") return undefined;
  const example = pattern
    .replace(/^\^|\$$/g, "")
    .replace(/(?:\\d|\[0-9\])\{([2-4])\}/g, (_, count: string) => "1".repeat(Number(count)))
    .replaceAll("\\s", " ")
    .replaceAll("\\", "");
  return formatOfExample(example);
}

function formatOfExample(example: unknown): string | undefined {
  const text = String(example);
  if (/^1\d{12}$/.test(text)) return "epoch-millis";
  const [match, dash, seconds, millis] = EXAMPLE.exec(text) ?? [];
  if (match === undefined) return undefined;
  const time = match.includes(" ") ? ` HH:mm${seconds ? ":ss" : ""}${millis ? ".SSS" : ""}` : "";
  return `yyyy${dash}MM${dash}dd${time}`;
}

const TIME_GETTERS = ["hour", "minute", "second", "nano"];
const DAY_GETTERS =
  "year month monthValue dayOfMonth dayOfWeek dayOfYear chronology era leapYear".split(" ");
/** springfox adds `Req`, `Res` or `_1` where getters and setters differ, and merging adds a group's name. */
const CLASS_NAME = /(^|\.)(LocalTime|Timestamp)(?![a-z])/;

/** Date and time classes that a spec shows by their getters, though they travel as text. */
const CLASSES: { getters: string[]; schema: SchemaObject }[] = [
  {
    getters: TIME_GETTERS,
    schema: { type: "string", description: "A time of day, such as 09:30:00." },
  },
  {
    getters: "year month date day hours minutes seconds nanos time timezoneOffset".split(" "),
    schema: { type: "string", format: "date-time" },
  },
  // These two are spread only as the elements of a list.
  { getters: DAY_GETTERS, schema: { type: "string", format: "date" } },
  {
    getters: [...DAY_GETTERS, ...TIME_GETTERS],
    schema: { type: "string", format: "date-time" },
  },
];

export const timeObjects: Repair = {
  summary: "replaced the getters of a date or a time with one text",
  document(document) {
    const schemas = namedSchemas(document);
    return Object.entries(schemas).flatMap(([name, schema]) => {
      const text = isObject(schema) && textFor(fieldNames(document, schema));
      if (!text || !CLASS_NAME.test(name)) return [];
      schemas[name] = text;
      return [pointerTo("/components/schemas", name)];
    });
  },
  operation(entry) {
    const { document, parameters } = entry;
    const joined = parameters.flatMap((parameter) => joinGetters(parameter, parameters));
    if (joined.length < parameters.length) setParameters(document, entry, joined);
    return joined.length < parameters.length;
  },
};

/** springfox spreads one in a query as `start.hour`, `start.minute` and so on. The first is replaced, and the rest are dropped. */
function joinGetters(parameter: ParameterObject, all: ParameterObject[]): ParameterObject[] {
  const owner = ownerOf(parameter);
  if (owner === undefined) return [parameter];
  const members = all.filter((other) => ownerOf(other) === owner);
  const getters = members.map(({ name }) => name.slice(owner.length + 1).replace(/\..*/, ""));
  const text = textFor(getters);
  if (!text) return [parameter];
  if (members[0] !== parameter) return [];
  const list = owner.replace(/\[0\]$/, "");
  return [queryParameter(list, list === owner ? text : { type: "array", items: text })];
}

function ownerOf(parameter: ParameterObject): string | undefined {
  return parameter.in === "query"
    ? /^(.+?)(\.chronology)?\.\w+$/.exec(parameter.name)?.[1]
    : undefined;
}

function textFor(names: string[]): SchemaObject | undefined {
  const match = CLASSES.find(
    ({ getters }) =>
      names.length >= 4 &&
      names.every((name) => getters.includes(name)) &&
      (!getters.includes("monthValue") || names.includes("monthValue")),
  );
  return match && { ...match.schema };
}
