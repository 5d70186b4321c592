import type { Expression, JavaClass, JavaVariable } from "../syntax.js";
import { ancestryOf, classpathOf, findClass, lastName, qualifierOf } from "./classpath.js";

export type Constant = string | number | boolean;

const LIBRARY_CONSTANTS = new Map<string, Constant>(
  Object.entries({
    ALL_VALUE: "*/*",
    APPLICATION_JSON_UTF8_VALUE: "application/json",
    APPLICATION_FORM_URLENCODED_VALUE: "application/x-www-form-urlencoded",
    APPLICATION_NDJSON_VALUE: "application/x-ndjson",
    APPLICATION_PROBLEM_JSON_VALUE: "application/problem+json",
    HAL_JSON_VALUE: "application/hal+json",
    AUTHORIZATION: "Authorization",
    "Boolean.TRUE": true,
    "Boolean.FALSE": false,
    "Integer.MAX_VALUE": 2 ** 31 - 1,
    "Integer.MIN_VALUE": -(2 ** 31),
    "Int.MAX_VALUE": 2 ** 31 - 1,
    "Int.MIN_VALUE": -(2 ** 31),
  }),
);

/** Hutool's `DatePattern` has each of these as a `_PATTERN`, a `_FORMAT` and a `_FORMATTER`. */
const HUTOOL_DATES = new Map(
  Object.entries({
    NORM_MONTH: "yyyy-MM",
    NORM_DATE: "yyyy-MM-dd",
    NORM_TIME: "HH:mm:ss",
    NORM_DATETIME_MINUTE: "yyyy-MM-dd HH:mm",
    NORM_DATETIME: "yyyy-MM-dd HH:mm:ss",
    NORM_DATETIME_MS: "yyyy-MM-dd HH:mm:ss.SSS",
    PURE_DATE: "yyyyMMdd",
    PURE_TIME: "HHmmss",
    PURE_DATETIME: "yyyyMMddHHmmss",
    PURE_DATETIME_MS: "yyyyMMddHHmmssSSS",
    CHINESE_DATE: "yyyy年MM月dd日",
  }),
);

/** The value of a compile-time constant, or undefined when it cannot be known. */
export function evaluate(
  expression: Expression,
  scope: JavaClass,
  trail: readonly JavaVariable[] = [],
): Constant | undefined {
  const valueOf = (part: Expression): Constant | undefined => evaluate(part, scope, trail);
  switch (expression.kind) {
    case "literal":
      return expression.value ?? undefined;
    case "unary": {
      const operand = valueOf(expression.operand);
      return expression.operator === "-" && typeof operand === "number" ? -operand : undefined;
    }
    case "binary":
      return combine(expression.operator, valueOf(expression.left), valueOf(expression.right));
    case "name": {
      const found = findField(expression.name, scope);
      if (!found) return libraryConstant(expression.name, scope);
      const { field, owner } = found;
      if (!field.value || trail.includes(field)) return undefined;
      return evaluate(field.value, owner, [...trail, field]);
    }
    default:
      return undefined;
  }
}

export function combine(
  operator: string,
  left: Constant | undefined,
  right: Constant | undefined,
): Constant | undefined {
  if (left === undefined || right === undefined) return undefined;
  if (typeof left !== "number" || typeof right !== "number") {
    return operator === "+" ? `${left}${right}` : undefined;
  }
  if (operator === "+") return left + right;
  if (operator === "-") return left - right;
  return operator === "*" ? left * right : undefined;
}

/** The field that a simple or dotted name means inside `scope`. */
export function findField(
  dotted: string,
  scope: JavaClass,
): { field: JavaVariable; owner: JavaClass } | undefined {
  const name = lastName(dotted);
  const holders: (JavaClass | undefined)[] = [];
  if (name !== dotted) holders.push(findClass(qualifierOf(dotted), scope));
  else {
    for (let type: JavaClass | undefined = scope; type; type = type.outer) holders.push(type);
    const statics = scope.unit.imports.filter((entry) => entry.isStatic);
    const named = statics.find((entry) => !entry.wildcard && lastName(entry.name) === name);
    const sources = named
      ? [qualifierOf(named.name)]
      : statics.filter((entry) => entry.wildcard).map((entry) => entry.name);
    holders.push(...sources.map((source) => classpathOf(scope).findQualified(source, scope)));
    holders.push(...classpathOf(scope).facadesFor(name, scope));
  }
  for (const owner of holders.flatMap((holder) => (holder ? ancestryOf(holder) : []))) {
    const field = owner.fields.find((candidate) => candidate.name === name);
    if (field) return { field, owner };
  }
  return undefined;
}

function libraryConstant(dotted: string, scope: JavaClass): Constant | undefined {
  const name = lastName(dotted);
  const known =
    LIBRARY_CONSTANTS.get(dotted) ??
    LIBRARY_CONSTANTS.get(name) ??
    HUTOOL_DATES.get(/^(\w+)_(?:PATTERN|FORMAT|FORMATTER)$/.exec(name)?.[1] ?? "");
  if (known !== undefined) return known;

  // Spring names these two families after their values.
  const media = /^(APPLICATION|TEXT|IMAGE|MULTIPART)_(\w+)_VALUE$/.exec(name);
  if (media) return `${media[1]}/${media[2]}`.toLowerCase().replaceAll("_", "-");
  const imported = scope.unit.imports.some((entry) => entry.name.endsWith(`.HttpHeaders.${name}`));
  if (!imported && !dotted.includes("HttpHeaders.")) return undefined;
  return name
    .split("_")
    .map((word) => word.charAt(0) + word.slice(1).toLowerCase())
    .join("-");
}
