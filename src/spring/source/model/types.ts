import type { AnnotationUse, JavaClass, Method, TypeName } from "../syntax.js";
import { type Classpath, importOf, lastName } from "./classpath.js";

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
export function argumentOf(type: JavaType, index = 0): JavaType {
  return type.args[index] ?? objectAt(type.scope, type.line);
}

function objectAt(scope: JavaClass, line: number): JavaType {
  return { name: "Object", qualifiedName: "Object", args: [], scope, line, annotations: [] };
}

export function typeKey(type: JavaType): string {
  // Two modules may each declare a class of one qualified name.
  const name = `${type.declaration?.unit.file.module ?? ""}:${type.qualifiedName}`;
  return type.args.length > 0 ? `${name}<${type.args.map(typeKey).join(",")}>` : name;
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
  classpath: Classpath,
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
    const declaration = /^[a-z[\]]+$/.test(name) ? undefined : classpath.find(name, scope);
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
    const meant = resolveType(declaration.alias, { ...type, declaration }, classpath, undefined, [
      ...aliases,
      declaration,
    ]);
    return { ...meant, isNullable: isNullable === true || meant.isNullable };
  }
  return resolve(written, false);
}

/** The type, then each supertype with its arguments filled in. One from a jar ends its branch. */
export function hierarchy(type: JavaType, classpath: Classpath): JavaType[] {
  const found = [type];
  for (const current of found) {
    if (!isDeclared(current)) continue;
    for (const written of current.declaration.supertypes) {
      const parent = resolveType(written, current, classpath);
      if (!found.some((other) => other.qualifiedName === parent.qualifiedName)) found.push(parent);
    }
  }
  return found;
}
