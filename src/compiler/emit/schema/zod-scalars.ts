import { longestQuickText } from "../../../wire/schema/pattern-cost.js";
import type { EnumSchema, NumberSchema, Pattern, StringSchema } from "../../api/schema/schema.js";
import { type CodeFile, quote } from "../code.js";
import { isPrimitive } from "./scope.js";
import { RUNTIME } from "../paths.js";

/** A method call, or nothing when there is no value for it. */
export function call(method: string, value: number | undefined): string {
  return value === undefined ? "" : `.${method}(${value})`;
}

export function printNumber(schema: NumberSchema, file: CodeFile): string {
  const { format, minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  if (format === "int64" || format === "decimal") {
    const bounds = file.literal({
      minimum,
      maximum,
      exclusiveMinimum,
      exclusiveMaximum,
      multipleOf,
    });
    return `${file.use(format, RUNTIME.generated)}(${bounds === "{}" ? "" : bounds})`;
  }
  return (
    (schema.integer ? "z.int()" : "z.number()") +
    call("min", minimum) +
    call("gt", exclusiveMinimum) +
    call("max", maximum) +
    call("lt", exclusiveMaximum) +
    call("multipleOf", multipleOf)
  );
}

/** The builder for a string that may need converting. A plain `date` never does. */
export function dateBuilder({ format, date }: StringSchema): string | undefined {
  if (format === "date-time") return "dateTime";
  return date?.format !== undefined && (format === "date" || format === "time")
    ? format
    : undefined;
}

export function printString(schema: StringSchema, file: CodeFile): string {
  const { date, minLength, maxLength, pattern } = schema;
  const builder = schema.encode ? "base64Text" : dateBuilder(schema);
  return (
    (builder
      ? `${file.use(builder, RUNTIME.generated)}(${date ? file.literal(date) : ""})`
      : "z.string()") +
    call("min", minLength) +
    call("max", maxLength) +
    (pattern ? `.regex(${printPattern(pattern, file)})` : "")
  );
}

export function printPattern(pattern: Pattern, file: CodeFile): string {
  const text = printRegExp(pattern);
  const isLinear = longestQuickText(pattern) === Infinity;
  return isLinear ? text : `${file.use("timed", RUNTIME.generated)}(${text})`;
}

function printRegExp({ source, flags }: Pattern): string {
  // TypeScript refuses, in a literal, some of what only compiles without `u`.
  const isPlain = flags.includes("u") && !/[\p{C}\p{Zl}\p{Zp}]/u.test(source);
  return isPlain
    ? `/${source}/${flags}`
    : `new RegExp(${quote(source)}${flags && `, ${quote(flags)}`})`;
}

export function printEnum({ values }: EnumSchema, file: CodeFile): string {
  const list = file.literal(values);
  if (!values.every(isPrimitive)) return `${file.use("jsonLiteral", RUNTIME.generated)}(${list})`;
  if (values.length === 1) return `z.literal(${file.literal(values[0])})`;
  // `z.enum` keeps its values as the keys of an object.
  const areKeys = values.every((value) => typeof value === "string" && value !== "__proto__");
  return areKeys ? `z.enum(${list})` : `z.literal(${list})`;
}
