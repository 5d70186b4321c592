import { LosslessNumber } from "lossless-json";
import * as z from "zod";
import { isFields } from "../../base/fields.js";
import { isBase64 } from "../../wire/base64.js";
import type { FileFields } from "../../wire/schema/file-value.js";
import { type DateField, type DateKind, mark } from "../../wire/schema/markers.js";
import {
  accepts,
  canonicalJson,
  forValidation,
  jsonTypeOf,
  type Path,
} from "../../wire/schema/values.js";
import { plainMessage } from "./issues.js";
import { unwrap } from "./walk.js";

/** `{ filename, text }`, `{ filename, base64 }`, or `{ path }` under `MCP_FILES_DIR`. */
export type FileArgument = FileFields;

export function file(): z.ZodType<FileArgument> {
  const schema = z
    .strictObject({
      filename: z.string().optional(),
      text: z.string().optional(),
      base64: z.string().refine(isBase64, "Is not base64").optional(),
      path: z.string().min(1).optional(),
      contentType: z.string().optional(),
    })
    .refine(
      ({ text, base64, path }) =>
        [text, base64, path].filter((it) => it !== undefined).length === 1,
      "A file is one of {filename, text}, {filename, base64} and {path}",
    );
  return mark(schema.meta({ format: "binary" }), { kind: "file" });
}

/** Plain text, which is sent as base64. */
export function base64Text(): z.ZodString {
  return mark(z.string(), { kind: "base64" });
}

/** An ISO 8601 date and time, which is sent in the field's format or else the service's. */
export function dateTime(field: DateField = {}): z.ZodString {
  return dateString("date-time", field);
}

/** An ISO 8601 date, which is sent in the field's format. */
export function date(field: DateField): z.ZodString {
  return dateString("date", field);
}

/** An ISO 8601 time of day, which is sent in the field's format. */
export function time(field: DateField): z.ZodString {
  return dateString("time", field);
}

function dateString(holds: DateKind, field: DateField): z.ZodString {
  return mark(z.string().meta({ format: holds, "x-date": field }), { kind: "date", holds, field });
}

/** A list that is sent as one text, as Swagger sends a list inside a list. */
export function joined<T extends z.ZodType>(list: T, delimiter: string): T {
  return mark(list, { kind: "joined", delimiter });
}

/** One of the given arrays or objects, which `z.literal` cannot compare. */
export function jsonLiteral(values: unknown[]): z.ZodType {
  const allowed = new Set(values.map(canonicalJson));
  return z
    .custom((value) => allowed.has(canonicalJson(value)), {
      error: `Expected one of ${[...allowed].join(", ")}`,
    })
    .meta({ enum: values });
}

/** A schema that states no `type`: it binds values of one type, and lets the others through. */
export function ifType<T>(
  type: "object" | "array" | "string" | "number",
  schema: z.ZodType<T>,
): z.ZodType<T> {
  // JSON text is held back, so that it is decoded and then checked.
  const opening = { object: "{", array: "[", string: undefined, number: undefined }[type];
  const others = z.custom<T>().check(({ value, issues }) => {
    if (value === undefined || jsonTypeOf(value) === type || isJsonText(value, opening)) {
      issues.push({ code: "invalid_type", expected: type, input: value });
    }
  });
  return z.union([schema, others.meta({ not: {} })]);
}

function isJsonText(value: unknown, opening: string | undefined): boolean {
  if (typeof value !== "string" || !opening || !value.trimStart().startsWith(opening)) return false;
  try {
    JSON.parse(value);
    return true;
  } catch {
    return false;
  }
}

type Fields<T> = {
  [K in keyof T as string extends K ? never : K]-?: object extends Pick<T, K>
    ? z.ZodOptional<z.ZodType<Required<T>[K]>>
    : z.ZodType<T[K]>;
};

/** The fields of a named object schema, to spread into another. */
export function fieldsOf<T>(schema: z.ZodType<T>): Fields<NonNullable<T>> {
  let { def } = unwrap(schema)._zod;
  // `ifType` keeps its schema as the first option of a union.
  if (def.type === "union" && def.options[0]) def = unwrap(def.options[0])._zod.def;
  if (def.type !== "object") throw new TypeError("fieldsOf() needs an object schema.");
  return def.shape as unknown as Fields<NonNullable<T>>;
}

/** A JSON Schema keyword that Zod has no method for. Pass it to `.check()`. */
type Rule = (payload: z.core.ParsePayload) => void;

function refuse(payload: z.core.ParsePayload, message: string, path: Path = []): void {
  payload.issues.push({ code: "custom", message, path: [...path], input: payload.value });
}

function apply(schema: z.ZodType, value: unknown, payload: z.core.ParsePayload, at: Path): void {
  const { error } = schema.safeParse(forValidation(value), { error: plainMessage });
  for (const issue of error?.issues ?? []) {
    const moved = { ...issue, path: [...at, ...issue.path], input: value };
    payload.issues.push(moved as z.core.$ZodRawIssue);
  }
}

export function not(schema: z.ZodType): Rule {
  return (payload) => {
    if (accepts(schema, payload.value)) refuse(payload, "Has a form that the API rules out");
  };
}

/** `if`, `then` and `else`. */
export function when(condition: z.ZodType, branches: { met?: z.ZodType; unmet?: z.ZodType }): Rule {
  return (payload) => {
    const branch = accepts(condition, payload.value) ? branches.met : branches.unmet;
    if (branch) apply(branch, payload.value, payload, []);
  };
}

/** Applies a schema to an object that has the property `name`. */
export function whenPresent(name: string, schema: z.ZodType): Rule {
  return (payload) => {
    const { value } = payload;
    if (isFields(value) && Object.hasOwn(value, name)) apply(schema, value, payload, []);
  };
}

export function contains(schema: z.ZodType, { min = 1, max = Infinity } = {}): Rule {
  return (payload) => {
    if (!Array.isArray(payload.value)) return;
    const count = payload.value.filter((item) => accepts(schema, item)).length;
    if (count < min) refuse(payload, `Needs at least ${min} of a certain kind of item`);
    if (count > max) refuse(payload, `May hold at most ${max} of a certain kind of item`);
  };
}

export function uniqueItems(): Rule {
  return (payload) => {
    if (!Array.isArray(payload.value)) return;
    const distinct = new Set(payload.value.map(canonicalJson));
    if (distinct.size < payload.value.length) refuse(payload, "Must not repeat an item");
  };
}

export function propertyCount({ min = 0, max = Infinity }): Rule {
  return (payload) => {
    if (!isFields(payload.value)) return;
    const count = Object.keys(payload.value).length;
    if (count < min) refuse(payload, `Needs at least ${min} of its properties`);
    if (count > max) refuse(payload, `May have at most ${max} of its properties`);
  };
}

export function propertyNames(schema: z.ZodType): Rule {
  return (payload) => {
    if (!isFields(payload.value)) return;
    for (const key of Object.keys(payload.value)) {
      if (!accepts(schema, key)) refuse(payload, "Is not an allowed property name", [key]);
    }
  };
}

/** Adds `patternProperties` to a loose object. `others` binds the keys that nothing else names. */
export function withPatterns<T extends z.ZodObject>(
  object: T,
  patterns: [RegExp, z.ZodType][],
  others?: z.ZodType,
): T {
  const checked = object.check((payload) => {
    for (const [key, value] of Object.entries(payload.value)) {
      const matches = patterns.filter(([pattern]) => pattern.test(key));
      for (const [, schema] of matches) apply(schema, value, payload, [key]);
      const isOther = matches.length === 0 && !Object.hasOwn(object.shape, key);
      if (isOther && others) apply(others, value, payload, [key]);
    }
  });
  return mark(checked, { kind: "patterns", patterns, others });
}

/** A fixed value with more digits than JavaScript keeps. */
export function exactNumber(digits: string): unknown {
  return new LosslessNumber(digits);
}
