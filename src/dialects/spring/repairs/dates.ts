import { isObject, type JsonObject } from "../../../text/json.js";
import { hasType } from "../schemas.js";
import { walk } from "../walk.js";
import type { Repair } from "./repair.js";

/** A Java date pattern, as people write it in `pattern`, `format` or a description. */
const JAVA_PATTERN =
  /yyyy([-/.]?)MM\1dd(?:(?: |'T')?HH(:?)mm(?:\2ss(?:\.SSS)?)?(?:X{1,3}|Z|'Z')?)?/;
const EXAMPLE = /^\d{4}([-/.])\d\d\1\d\d(?: \d\d:\d\d(:\d\d(\.\d{3})?)?)?$/;

/** `@JsonFormat` does not show in a spec, but authors often repeat it there, or give an example. */
export const dates: Repair = {
  name: "dates",
  summary: "took date formats from patterns and examples",
  apply(document, { preset }) {
    const stated = isObject(document["x-dates"]) ? document["x-dates"].format : undefined;
    // Where dates are numbers, examples still show them as text, and such text is read as 1970.
    const trustsHints = stated === undefined && preset?.dates?.format !== "epoch-millis";

    const changed: string[] = [];
    const repair = (schema: JsonObject, notes: JsonObject, pointer: string): void => {
      if (!hasType(schema, "string") || schema["x-date-format"] !== undefined) return;
      const format = declaredFormat(schema) ?? (trustsHints && hintedFormat(schema, notes));
      if (!format || (format === "yyyy-MM-dd" && schema.format === "date" && !schema.pattern))
        return;

      schema.format = /HH|epoch/.test(format) ? "date-time" : "date";
      schema["x-date-format"] = format;
      // The model gives ISO 8601, which these would contradict.
      delete schema.pattern;
      for (const holder of [schema, notes]) {
        delete holder.example;
        delete holder.examples;
      }
      changed.push(pointer);
    };
    walk(document, (node, pointer) => {
      const isParameter = typeof node.in === "string" && isObject(node.schema);
      repair(isParameter ? (node.schema as JsonObject) : node, node, pointer);
    });
    return changed;
  },
};

/** A Java pattern where a regular expression or a format belongs. As either, it matches no date. */
function declaredFormat(schema: JsonObject): string | undefined {
  return [schema.pattern, schema.format].find(
    (text): text is string => typeof text === "string" && JAVA_PATTERN.exec(text)?.[0] === text,
  );
}

/** Only for what is declared as a date: a `String` that looks like one goes as it is given. */
function hintedFormat(schema: JsonObject, notes: JsonObject): string | undefined {
  if (schema.format !== "date-time" && schema.format !== "date") return undefined;
  const fromText = [schema.description, notes.description].map(
    (text) => JAVA_PATTERN.exec(String(text))?.[0],
  );
  const examples = [schema.example, schema.examples, notes.example].flat();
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
