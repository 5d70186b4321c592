import type { JsonObject } from "../../../text/json.js";
import { annotationsOf, inheritedAnnotations, named } from "../model/annotations.js";
import { type Classpath, locationOf } from "../model/classpath.js";
import { type Constant, evaluate } from "../model/constants.js";
import type { EnumConstant, JavaClass, Variable } from "../syntax.js";
import { describe } from "./docs.js";
import { jsonValueMember } from "./jackson.js";

/** Spring's binder knows an enum only by its constants' names, whatever Jackson is told. */
export function binderEnum(declaration: JavaClass, classpath: Classpath): JsonObject {
  return enumSchema(
    declaration,
    declaration.constants.map(({ name }) => name),
    classpath,
  );
}

export function jsonEnum(declaration: JavaClass, classpath: Classpath): JsonObject {
  const values = jsonValues(declaration, classpath);
  if (values.every((value) => value !== undefined))
    return enumSchema(declaration, values, classpath);
  classpath.warn({
    code: "java-enum-values",
    message: `The JSON values of ${declaration.name} are computed by its code, so any value is allowed.`,
    fix: "List them in the argument's description in mcp.yaml.",
    location: locationOf(declaration, declaration.line),
  });
  return {
    description: `The JSON value of one of: ${declaration.constants.map(({ name }) => name).join(", ")}.`,
  };
}

export function jsonValues(declaration: JavaClass, classpath: Classpath): (Constant | undefined)[] {
  const { constants } = declaration;
  const member = jsonValueMember(declaration, classpath)?.member;
  if (member) {
    // An interface may declare the getter that the enum, or Lombok, implements.
    const body =
      "body" in member
        ? (declaration.methods.find(({ name }) => name === member.name)?.body ?? "")
        : "";
    const returned = body
      ? /^\{\s*return\s+(?:this\.)?([^;]+);\s*\}$/.exec(body)?.[1]
      : member.name.replace(/^get(.)/, (_, first: string) => first.toLowerCase());
    const field = declaration.fields.find(({ name }) => name === returned);
    return constants.map((constant, ordinal) =>
      field
        ? fieldValue(field, constant, declaration, classpath)
        : derived(returned ?? "", constant.name, ordinal),
    );
  }
  const shape = named(inheritedAnnotations(declaration, classpath), "JsonFormat")?.choice("shape");
  return constants.map((constant, ordinal) => {
    if (shape === "OBJECT") return undefined;
    if (shape?.startsWith("NUMBER")) return ordinal;
    return (
      named(annotationsOf(constant, declaration, classpath), "JsonProperty")?.string("value") ??
      constant.name
    );
  });
}

function derived(expression: string, name: string, ordinal: number): Constant | undefined {
  if (expression === "ordinal()") return ordinal;
  if (expression === "name()") return name;
  return /^name\(\)\.toLowerCase\([\w.]*\)$/.test(expression) ? name.toLowerCase() : undefined;
}

function fieldValue(
  field: Variable,
  constant: EnumConstant,
  declaration: JavaClass,
  classpath: Classpath,
): Constant | undefined {
  const constructor = declaration.constructors.find(
    ({ parameters }) => parameters.length === constant.args.length,
  );
  const assigned =
    constructor && new RegExp(`\\b${field.name}\\s*=\\s*(\\w+)\\s*;`).exec(constructor.body)?.[1];
  // With no constructor written, Lombok's takes the fields in order.
  const index = constructor
    ? constructor.parameters.findIndex(({ name }) => name === assigned)
    : declaration.fields
        .filter(({ modifiers, value }) => !modifiers.includes("static") && !value)
        .indexOf(field);
  const argument = constant.args[index];
  return argument && evaluate(argument, declaration, classpath);
}

function enumSchema(declaration: JavaClass, values: Constant[], classpath: Classpath): JsonObject {
  if (values.length === 0) return { type: "string" };
  // A code such as 1 or "A" means nothing to a model without its label.
  const legend = declaration.constants.flatMap((constant, index) => {
    const value = values[index];
    const texts = constant.args.map((argument) => evaluate(argument, declaration, classpath));
    const label =
      describe(annotationsOf(constant, declaration, classpath), constant.doc?.text) ??
      texts.findLast((text) => typeof text === "string" && text !== value) ??
      constant.name;
    return String(label).toLowerCase() === String(value).toLowerCase() ? [] : `${value}: ${label}`;
  });
  const [first] = values;
  return {
    type: values.every(Number.isInteger) ? "integer" : typeof first,
    enum: [...new Set(values)],
    description: legend.join("; ") || undefined,
  };
}
