import { isLosslessNumber, parse } from "lossless-json";
import { encodeText } from "../base64.js";
import { ToolError } from "../../base/errors.js";
import { isFields } from "../../base/fields.js";
import type { RequestShape } from "./request.js";

/** Stands in an operation for a fixed value that an environment variable holds. */
export interface FromEnvironment {
  $env: string;
  /** Text when absent. Other types are written as in JSON. */
  as?: keyof typeof TYPES | "base64" | undefined;
  /** Without the variable, nothing is sent and the call goes ahead. */
  optional?: boolean | undefined;
}

export type VariableLookup = (variable: string) => string | undefined;

const TYPES = {
  integer: {
    is: "a whole number",
    sample: "1",
    fits: (value: unknown) => isLosslessNumber(value) && /^-?\d+$/.test(value.value),
  },
  number: { is: "a number", sample: "1", fits: isLosslessNumber },
  boolean: {
    is: "true or false",
    sample: "true",
    fits: (value: unknown) => typeof value === "boolean",
  },
  array: { is: "a JSON array", sample: "[]", fits: Array.isArray },
  object: {
    is: "a JSON object",
    sample: "{}",
    fits: (value: unknown) => isFields(value) && !isLosslessNumber(value),
  },
};

/** What generated tests put in a variable. */
export function sampleText({ as }: Pick<FromEnvironment, "as">): string {
  return as === undefined || as === "base64" ? "test" : TYPES[as].sample;
}

/** The operation with each variable's value in its place. A missing one refuses the call. */
export function withEnvironment<Shape extends RequestShape>(
  shape: Shape,
  lookup: VariableLookup,
): Shape {
  const { parameters, body } = shape;
  return {
    ...shape,
    parameters: parameters?.map((parameter) => {
      if (!isFromEnvironment(parameter.value)) return parameter;
      const value = valueFrom(parameter.value, lookup);
      return { ...parameter, value, hidden: value === undefined };
    }),
    body: body && {
      ...body,
      fixed: body.fixed?.map((field) => ({ ...field, value: valueFrom(field.value, lookup) })),
    },
  };
}

/** A fixed value as it is, or the value of the variable that it stands for. */
export function valueFrom(fixed: unknown, lookup: VariableLookup): unknown {
  if (!isFromEnvironment(fixed)) return fixed;
  const text = lookup(fixed.$env);
  if (text === undefined) {
    if (fixed.optional) return undefined;
    throw unusable(fixed, "is not set");
  }
  if (fixed.as === undefined) return text;
  if (fixed.as === "base64") return encodeText(text);
  const { is, fits } = TYPES[fixed.as];
  const value = parsed(text);
  if (!fits(value)) throw unusable(fixed, `is not ${is}`);
  return value;
}

export function isFromEnvironment(value: unknown): value is FromEnvironment {
  return isFields(value) && typeof value.$env === "string";
}

function parsed(text: string): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

function unusable({ $env }: FromEnvironment, problem: string): ToolError {
  return new ToolError("UPSTREAM_UNAVAILABLE", `This call needs ${$env}, which ${problem}.`, {
    retryable: false,
    hint: `Set ${$env} in .env or the host's configuration, and restart the server.`,
  });
}
