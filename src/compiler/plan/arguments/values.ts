import { LosslessNumber } from "lossless-json";
import { conforms } from "../../api/schema/conforms.js";
import { resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import { encodeText } from "../../../wire/base64.js";
import type { ApiSettings } from "../../../contract/api-settings.js";
import { type FromEnvironment, sampleText } from "../../../wire/request/environment.js";
import type { ArgumentOverride } from "../../manifest/fields.js";
import { isObject } from "../../../base/json.js";
import type { EntryScope, Problem } from "../context.js";
import type { Slot } from "./slots.js";

const SCALARS: readonly string[] = ["string", "number", "boolean"];

/** Whether the override sets the value itself, and so hides the argument from the model. */
export function isFixing(override: ArgumentOverride): boolean {
  return "value" in override || override.env !== undefined;
}

/** What an override's `value` or `env` sends. */
export function fixedValue(
  scope: EntryScope,
  key: string,
  override: ArgumentOverride,
  schema: Schema,
): unknown {
  const { schemas } = scope.planning;
  const target = resolve(schema, schemas);
  const { env, value, optional } = override;
  if (env !== undefined)
    return { $env: env, as: environmentType(target), optional } satisfies FromEnvironment;
  const problem = misreading(value, target);
  if (problem) scope.error({ at: ["args", key, "value"], code: "invalid-override", ...problem });
  const isEncoded = target.kind === "string" && target.encode && typeof value === "string";
  return isEncoded ? encodeText(value) : asTypeOf(target, value);
}

/** Lists the variables in the API's settings, so that the server reads them and its README names them. */
export function recordVariables(
  scope: EntryScope,
  settings: ApiSettings,
  variables: FromEnvironment[],
): void {
  for (const variable of variables) {
    const known = (settings.argumentVariables ??= {});
    const [earlier = "test", sample] = [known[variable.$env], sampleText(variable)];
    // Any value will do as text, so tests use the one that the other type needs.
    if (earlier === "test" || sample === earlier) known[variable.$env] = sample;
    else if (sample !== "test") {
      scope.error({
        at: ["args"],
        code: "invalid-override",
        message: `${variable.$env} also fills an argument of another type.`,
        fix: "Give each type a variable of its own.",
      });
    }
  }
}

export function fallbacksOf(
  scope: EntryScope,
  slots: (Slot & { name: string })[],
  isMerged: boolean,
): Record<string, unknown> | undefined {
  const filled = slots.filter(({ fallback }) => fallback !== undefined);
  for (const { name } of filled.filter(({ place }) => isMerged && place === "body")) {
    scope.error({
      at: ["args", name, "fallback"],
      code: "invalid-override",
      message: `the fallback of "${name}" would overwrite what \`mergeFrom\` reads.`,
      fix: "Remove one of the two.",
    });
  }
  return filled.length > 0
    ? Object.fromEntries(filled.map(({ name, fallback }) => [name, fallback]))
    : undefined;
}

/** A `fallback` as the model would have given it. */
export function fallbackValue(
  scope: EntryScope,
  key: string,
  given: unknown,
  schema: Schema,
): unknown {
  const { schemas } = scope.planning;
  const value = asArgument(given, schema, schemas);
  if (!conforms(schema, value, schemas)) {
    scope.error({
      at: ["args", key, "fallback"],
      code: "invalid-override",
      message: `the fallback of "${key}" is not a value that the argument takes.`,
      fix: "Give it a value of the argument's type, within its limits.",
    });
  }
  return value;
}

function asArgument(value: unknown, schema: Schema, schemas: NamedSchemas): unknown {
  const typed = asTypeOf(resolve(schema, schemas), value);
  if (!(typed instanceof LosslessNumber)) return typed;
  // An argument carries a long number as its digits.
  return typed.value.replace(/\D/g, "").length > 15 ? typed.value : Number(typed.value);
}

/** A value converted to the type of its field: `123` is `"123"` for a string field. */
function asTypeOf(target: Schema, value: unknown): unknown {
  const wantsText =
    target.kind === "string" ||
    (target.kind === "enum" && target.values.every((each) => typeof each === "string"));
  if (wantsText && (typeof value === "number" || typeof value === "boolean")) return String(value);
  if (wantsText && value instanceof LosslessNumber) return value.value;
  const isDigits = typeof value === "string" && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(value);
  return target.kind === "number" && isDigits ? new LosslessNumber(value) : value;
}

function environmentType(target: Schema): FromEnvironment["as"] {
  if (target.kind === "number") return target.integer ? "integer" : "number";
  if (target.kind === "boolean") return "boolean";
  if (target.kind === "enum") return target.values.every(Number.isInteger) ? "integer" : undefined;
  if (target.kind === "string") return target.encode ? "base64" : undefined;
  return target.kind === "array" || target.kind === "object" ? target.kind : undefined;
}

/** Why a fixed value cannot mean what was typed. */
function misreading(value: unknown, target: Schema): Pick<Problem, "message" | "fix"> | undefined {
  const isMap = isObject(value) && !(value instanceof LosslessNumber);
  const hasEnvField =
    target.kind === "object" && target.properties.some(({ name }) => name === "env");
  const variable =
    isMap && Object.keys(value).join() === "env" && !hasEnvField
      ? String(value.env)
      : /^\$\{(?:env:)?(\w+)\}$/.exec(typeof value === "string" ? value : "")?.[1];
  if (variable !== undefined) {
    return {
      message: "`value` is sent as it is written, and does not read the environment.",
      fix: `Write \`env: ${variable}\` in place of \`value\`.`,
    };
  }
  const isScalar =
    SCALARS.includes(target.kind) || (target.kind === "enum" && !target.values.some(isObject));
  if (!isMap || !isScalar || target.implied) return undefined;
  return {
    message: "the value is a mapping, and the argument takes one plain value.",
    fix: "Give a single value. Put text that starts with { in quotes.",
  };
}
