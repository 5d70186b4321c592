import type { Expression, Method } from "../syntax.js";
import type { Classpath } from "./classpath.js";
import { findField } from "./constants.js";
import {
  argumentOf,
  type DeclaredType,
  hierarchy,
  isDeclared,
  type JavaType,
  rawType,
  resolveType,
} from "./types.js";

/** Functions may be defined by one another without end. */
const MAX_DEPTH = 6;

/**
 * What a method returns. A Kotlin function such as `fun list() = service.findAll()` does not say,
 * so its expression is followed. Where that shows nothing, the type is `Object`.
 */
export function returnTypeOf(
  method: Method,
  owner: DeclaredType,
  classpath: Classpath,
  depth = 0,
): JavaType {
  const stated = resolveType(method.returns, owner, classpath, method);
  if (method.returns.name !== "var") return stated;
  const named = (name: string, ...args: (JavaType | undefined)[]): JavaType => ({
    ...resolveType({ ...method.returns, name }, owner, classpath),
    args: args.map((each) => each ?? argumentOf(stated)),
  });

  function typeOf(expression: Expression | undefined): JavaType | undefined {
    if (!expression || depth > MAX_DEPTH) return undefined;
    if (expression.kind === "new") return resolveType(expression.type, owner, classpath, method);
    if (expression.kind === "literal" && typeof expression.value === "string")
      return named("String");
    if (expression.kind === "binary" && expression.operator === "+") {
      return typeOf(expression.left)?.name === "String" ? named("String") : undefined;
    }
    // What stands after `?:` is a fallback of the same type, or a jump.
    if (expression.kind === "binary" && expression.operator === "?:")
      return typeOf(expression.left);
    if (expression.kind === "name") {
      const parameter = method.parameters.find(({ name }) => name === expression.name);
      if (parameter) return resolveType(parameter.type, owner, classpath, method);
      const found = findField(expression.name, owner.declaration, classpath);
      if (found) return resolveType(found.field.type, rawType(found.owner), classpath);
      return /^[A-Z]\w*$/.test(expression.name) ? named(expression.name) : undefined;
    }
    if (expression.kind !== "call") return undefined;

    const { target, name, args } = expression;
    const receiver = target ? typeOf(target) : owner;
    if (receiver?.name === "ResponseEntity")
      return named("ResponseEntity", /^(?:ok|body)$/.test(name) ? typeOf(args[0]) : undefined);
    if (/^(?:also|apply)$/.test(name)) return receiver;
    const candidates = (receiver ? hierarchy(receiver, classpath) : [])
      .filter(isDeclared)
      .flatMap((type) =>
        type.declaration.methods
          .filter((each) => each.name === name)
          .map((each) => returnTypeOf(each, type, classpath, depth + 1)),
      );
    // Overloads that disagree leave it open.
    return candidates.every((each) => each.qualifiedName === candidates[0]?.qualifiedName)
      ? candidates[0]
      : undefined;
  }
  return typeOf(method.result) ?? argumentOf(stated);
}
