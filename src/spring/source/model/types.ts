import type { AnnotationUse, Expression, JavaClass, Method, TypeName } from "../syntax.js";
import { findClass, importOf, lastName } from "./classpath.js";
import { findField } from "./constants.js";

/** A type with its name resolved and its variables replaced. */
export interface JavaType {
  /** The simple name, or `[]` for an array. */
  name: string;
  /** The simple name again, for a class from a jar that no import names. */
  qualifiedName: string;
  /** Absent for a class from a jar. */
  declaration?: JavaClass;
  args: JavaType[];
  /** Where it was written, and with which annotations, as in `List<@Valid Item>`. */
  scope: JavaClass;
  line: number;
  annotations: AnnotationUse[];
  isNullable?: boolean;
}

export type DeclaredType = JavaType & { declaration: JavaClass };

export function isDeclared(type: JavaType): type is DeclaredType {
  return type.declaration !== undefined;
}

export function rawType(declaration: JavaClass): DeclaredType {
  const { name, qualifiedName, line } = declaration;
  return { name, qualifiedName, declaration, args: [], scope: declaration, line, annotations: [] };
}

/** The type argument at that place, or `Object` for a raw type. */
export function typeArgumentOf(type: JavaType, index = 0): JavaType {
  return type.args[index] ?? objectAt(type.scope, type.line);
}

function objectAt(scope: JavaClass, line: number): JavaType {
  return { name: "Object", qualifiedName: "Object", args: [], scope, line, annotations: [] };
}

export function typeSignature(type: JavaType): string {
  // Two modules may each declare a class of one qualified name.
  const name = `${type.declaration?.unit.file.module ?? ""}:${type.qualifiedName}`;
  return type.args.length > 0 ? `${name}<${type.args.map(typeSignature).join(",")}>` : name;
}

export function qualifiedNameIn(name: string, scope: JavaClass): string {
  const [first = "", ...rest] = name.split(".");
  const imported = importOf(first, scope);
  return imported ? [imported.name, ...rest].join(".") : name;
}

/** Resolves a type written in `owner`, or in one of its methods. */
export function resolveType(
  written: TypeName,
  owner: DeclaredType,
  method?: Method,
  aliases: readonly JavaClass[] = [],
): JavaType {
  const scope = owner.declaration;
  const variables = [...(method?.typeParameters ?? []), ...scope.typeParameters];

  function resolve(part: TypeName, inBound: boolean): JavaType {
    const { name, args, line, annotations, isNullable } = part;
    const variable = variables.find((candidate) => candidate.name === name);
    if (variable) {
      const given = owner.args[scope.typeParameters.indexOf(variable)];
      if (given && given.name !== "Object") return given;
      // A bound may name its own variable: `T extends Node<T>`.
      return variable.bound && !inBound ? resolve(variable.bound, true) : objectAt(scope, line);
    }
    const declaration = /^[a-z[\]]+$/.test(name) ? undefined : findClass(name, scope);
    const qualifiedName = declaration?.qualifiedName ?? qualifiedNameIn(name, scope);
    const type = {
      name: lastName(qualifiedName),
      qualifiedName,
      declaration,
      args: args.map((argument) => resolve(argument, inBound)),
      scope,
      line,
      annotations,
      isNullable,
    };
    if (!declaration?.alias || aliases.includes(declaration)) return type;
    const meant = resolveType(declaration.alias, { ...type, declaration }, undefined, [
      ...aliases,
      declaration,
    ]);
    return { ...meant, isNullable: isNullable === true || meant.isNullable };
  }
  return resolve(written, false);
}

const rawSupertypes = new WeakMap<JavaClass, JavaType[]>();

/** The type, then each supertype with its arguments filled in. One from a jar ends its branch. */
export function hierarchy(type: JavaType): JavaType[] {
  if (!isDeclared(type)) return [type];
  // With no arguments to fill in, its supertypes are the same wherever it is named.
  const known = type.args.length === 0 && rawSupertypes.get(type.declaration);
  if (known) return [type, ...known];
  const found: JavaType[] = [type];
  for (const current of found) {
    if (!isDeclared(current)) continue;
    for (const written of current.declaration.supertypes) {
      const parent = resolveType(written, current);
      if (!found.some((other) => other.qualifiedName === parent.qualifiedName)) found.push(parent);
    }
  }
  if (type.args.length === 0) rawSupertypes.set(type.declaration, found.slice(1));
  return found;
}

/** Functions may be defined by one another without end. */
const MAX_DEPTH = 6;

/**
 * What a method returns. A Kotlin function such as `fun list() = service.findAll()` does not say,
 * so its expression is followed. Where that shows nothing, the type is `Object`.
 */
export function returnTypeOf(method: Method, owner: DeclaredType, depth = 0): JavaType {
  const stated = resolveType(method.returns, owner, method);
  if (method.returns.name !== "var") return stated;
  const named = (name: string, ...args: (JavaType | undefined)[]): JavaType => ({
    ...resolveType({ ...method.returns, name }, owner),
    args: args.map((each) => each ?? typeArgumentOf(stated)),
  });

  function typeOf(expression: Expression | undefined): JavaType | undefined {
    if (!expression || depth > MAX_DEPTH) return undefined;
    if (expression.kind === "new") return resolveType(expression.type, owner, method);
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
      if (parameter) return resolveType(parameter.type, owner, method);
      const found = findField(expression.name, owner.declaration);
      if (found) return resolveType(found.field.type, rawType(found.owner));
      return /^[A-Z]\w*$/.test(expression.name) ? named(expression.name) : undefined;
    }
    if (expression.kind !== "call") return undefined;

    const { target, name, args } = expression;
    const receiver = target ? typeOf(target) : owner;
    if (receiver?.name === "ResponseEntity")
      return named("ResponseEntity", /^(?:ok|body)$/.test(name) ? typeOf(args[0]) : undefined);
    if (/^(?:also|apply)$/.test(name)) return receiver;
    const candidates = (receiver ? hierarchy(receiver) : [])
      .filter(isDeclared)
      .flatMap((type) =>
        type.declaration.methods
          .filter((each) => each.name === name)
          .map((each) => returnTypeOf(each, type, depth + 1)),
      );
    // Overloads that disagree leave it open.
    return candidates.every((each) => each.qualifiedName === candidates[0]?.qualifiedName)
      ? candidates[0]
      : undefined;
  }
  return typeOf(method.result) ?? typeArgumentOf(stated);
}
