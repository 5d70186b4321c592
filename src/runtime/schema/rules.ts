import type * as z from "zod";
import { plainMessage } from "./issues.js";
import { mark } from "../../wire/schema/markers.js";
import {
  accepts,
  canonicalJson,
  forValidation,
  isRecord,
  type Path,
} from "../../wire/schema/values.js";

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
    if (isRecord(value) && Object.hasOwn(value, name)) apply(schema, value, payload, []);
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
    if (!isRecord(payload.value)) return;
    const count = Object.keys(payload.value).length;
    if (count < min) refuse(payload, `Needs at least ${min} of its properties`);
    if (count > max) refuse(payload, `May have at most ${max} of its properties`);
  };
}

export function propertyNames(schema: z.ZodType): Rule {
  return (payload) => {
    if (!isRecord(payload.value)) return;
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
