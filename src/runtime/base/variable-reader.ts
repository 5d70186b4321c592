import { SettingsError } from "../../base/errors.js";
import {
  VARIABLES,
  type Variable,
  type VariableName,
  apiVariable,
} from "../../conventions/variables.js";
import type { Environment } from "./caller.js";

interface Values {
  text: string | undefined;
  path: string | undefined;
  url: string | undefined;
  list: string[] | undefined;
  /** `null` when the text is not JSON. */
  json: unknown;
  switch: boolean;
  count: number;
}

type ValueOf<Row> = Row extends { values: readonly (infer Choice)[] }
  ? Choice
  : Row extends { kind: infer Kind extends keyof Values }
    ? Values[Kind]
    : never;

/** Gives a variable of the table as its kind, or its default. Throws `SettingsError`. */
export type VariableReader = <Name extends VariableName>(
  name: Name,
) => ValueOf<(typeof VARIABLES)[Name]>;

const ON = ["1", "true", "yes", "on"];
const OFF = ["0", "false", "no", "off"];

/**
 * Hosts pass `${NAME}` through when they have no value for it, and Kubernetes `$(NAME)`. A password
 * may look like `$NAME` or `%NAME%`, so those count only when they name one of our variables.
 */
export function isUnexpanded(text: string): boolean {
  return /\$\{[A-Za-z_][^{}]*\}|^\$\([A-Za-z_]\w*\)$|^[$%](?:MCP|API)_[A-Z_]+%?$/.test(text);
}

/** A variable's value, unless it is empty or unexpanded. A JSON object is judged entry by entry. */
export function variableValueOf(text: string | undefined): string | undefined {
  const value = text?.trim();
  return value && (/^\{\s*"/.test(value) || !isUnexpanded(value)) ? value : undefined;
}

/** With `apiName`, it reads that API's variables. */
export function variableReader(env: Environment, apiName?: string): VariableReader {
  return ((key: VariableName): unknown => {
    const name = apiVariable(key, apiName);
    const variable: Variable = VARIABLES[key];
    const text = variableValueOf(env[name]);
    if (variable.guard && text === undefined && env[name]?.trim()) {
      throw new SettingsError(
        `${name} holds a variable that was never expanded. Set it, or remove it to run without it.`,
      );
    }
    return parse(name, variable, text);
  }) as VariableReader;
}

function parse(name: string, variable: Variable, text: string | undefined): unknown {
  switch (variable.kind) {
    case "text":
    case "path":
      return text;
    case "url":
      return text && checkUrl(name, text);
    case "list":
      return text
        ?.split(/[,，]/)
        .map((item) => item.trim())
        .filter(Boolean);
    case "json":
      return parseJson(text ?? "{}");
    case "switch":
      return text !== undefined && ON.includes(choose(name, text, [...ON, ...OFF]));
    case "choice":
      return text ? choose(name, text, variable.values) : variable.default;
    case "count":
      return text ? parseCount(name, text, variable.least, variable.most) : variable.default;
  }
}

function choose(name: string, text: string, values: readonly string[]): string {
  if (values.includes(text.toLowerCase())) return text.toLowerCase();
  throw new SettingsError(`${name} is "${text}". Set it to one of: ${values.join(", ")}.`);
}

function parseCount(name: string, text: string, least: number, most?: number): number {
  const count = Number(text);
  if (/^\d{1,15}$/.test(text) && count >= least && count <= (most ?? Infinity)) return count;
  const range = most ? ` from ${least} to ${most}` : `, ${least} or more`;
  throw new SettingsError(`${name} must be a whole number${range}, not "${text}".`);
}

function checkUrl(name: string, text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !(url.username || url.password || url.hash)) {
    return text;
  }
  throw new SettingsError(`${name} must be an http or https URL, without a user or a fragment.`);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's message quotes the text, which may hold a credential.
    return null;
  }
}
