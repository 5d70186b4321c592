import type { Node } from "web-tree-sitter";
import { capitalise } from "../../../base/case.js";
import {
  type AnnotationUse,
  type Expression,
  type MethodCall,
  methodCall,
  type TypeName,
  typeNamed,
} from "../syntax.js";
import { unquote } from "./text.js";

export function lineOf(node: Node): number {
  return node.startPosition.row + 1;
}

/** The named children, less the comments that may stand anywhere among them. */
export function partsOf(node: Node | null | undefined): Node[] {
  return node?.namedChildren.filter((child) => !child.type.endsWith("_comment")) ?? [];
}

export function fieldText(node: Node, field: string): string {
  return node.childForFieldName(field)?.text ?? "";
}

export function isAnnotation(node: Node): boolean {
  return node.type === "annotation" || node.type === "marker_annotation";
}

export function readAnnotation(node: Node): AnnotationUse {
  const values = new Map<string, Expression>();
  for (const part of partsOf(node.childForFieldName("arguments"))) {
    if (part.type === "element_value_pair") {
      values.set(fieldText(part, "key"), readJavaExpression(part.childForFieldName("value")));
    } else values.set("value", readJavaExpression(part));
  }
  return { name: fieldText(node, "name"), values, line: lineOf(node) };
}

export function arrayOf(element: TypeName, dimensions: string): TypeName {
  let type = element;
  for (const _ of dimensions.matchAll(/\[/g)) {
    type = typeNamed("[]", element.line, [type]);
  }
  return type;
}

export function readJavaType(node: Node | null | undefined): TypeName {
  if (!node) return typeNamed("Object");
  const named = (name: string): TypeName => typeNamed(name, lineOf(node));
  switch (node.type) {
    case "array_type":
      return arrayOf(
        readJavaType(node.childForFieldName("element")),
        fieldText(node, "dimensions"),
      );
    case "generic_type": {
      const [base, args] = partsOf(node);
      return { ...readJavaType(base), args: partsOf(args).map(readJavaType) };
    }
    case "scoped_type_identifier": {
      const parts = partsOf(node).filter((part) => !isAnnotation(part));
      return named(parts.map((part) => readJavaType(part).name).join("."));
    }
    case "annotated_type": {
      const parts = partsOf(node);
      return {
        ...readJavaType(parts.at(-1)),
        annotations: parts.filter(isAnnotation).map(readAnnotation),
      };
    }
    case "wildcard": {
      const parts = partsOf(node).filter((part) => !isAnnotation(part));
      return parts.length === 1 ? readJavaType(parts[0]) : named("Object");
    }
    default:
      return named(node.text);
  }
}

export function readJavaArguments(node: Node): Expression[] {
  return partsOf(node.childForFieldName("arguments")).map(readJavaExpression);
}

function readCall(node: Node): MethodCall {
  const object = node.childForFieldName("object");
  const target = object && object.type !== "this" ? readJavaExpression(object) : undefined;
  return methodCall(fieldText(node, "name"), target, lineOf(node), readJavaArguments(node));
}

/** The local variable of a loop holds each item of what is looped over. */
export function itemOf(items: Expression, line: number): MethodCall {
  return methodCall("next", items, line);
}

function readLocal(node: Node, type: Node | null, value: Expression): Expression {
  const target = { kind: "name", name: fieldText(node, "name") } as const;
  return { kind: "assign", target, value, declares: readJavaType(type) };
}

function readField(node: Node): Expression {
  const object = node.childForFieldName("object");
  const name = fieldText(node, "field");
  if (object?.type === "this") return { kind: "name", name, isOwn: true };
  const target = readJavaExpression(object);
  if (target.kind === "name") return { ...target, name: `${target.name}.${name}` };
  return methodCall(`get${capitalise(name)}`, target, lineOf(node));
}

function readReference(node: Node): MethodCall {
  const [owner] = partsOf(node);
  const isType = owner && /type(?:_identifier)?$/.test(owner.type);
  const type = isType ? { kind: "name" as const, name: readJavaType(owner).name } : undefined;
  const target = owner?.type === "this" ? undefined : (type ?? readJavaExpression(owner));
  return { ...methodCall(node.lastChild?.text ?? "", target, lineOf(node)), isReference: true };
}

function readLambda(node: Node): Expression {
  const list = node.childForFieldName("parameters");
  const declared = list?.type === "identifier" ? [list] : partsOf(list);
  const parameters = declared.map((each) => fieldText(each, "name") || each.text);
  const code = readJavaExpression(node.childForFieldName("body"));
  const [only, more] = code.kind === "other" ? (code.parts ?? []) : [];
  const body = only?.kind === "return" && !more ? only.value : code;
  return { kind: "lambda", parameter: parameters.at(-1) ?? "", parameters, body };
}

export function readJavaExpression(node: Node | null | undefined): Expression {
  if (!node) return { kind: "other" };
  const child = (field: string): Expression => readJavaExpression(node.childForFieldName(field));
  switch (node.type) {
    case "string_literal":
    case "character_literal":
      return { kind: "literal", value: unquote(node.text) };
    case "decimal_integer_literal":
    case "hex_integer_literal":
    case "binary_integer_literal":
      return numberLiteral(Number(node.text.replace(/_|l$/gi, "")));
    case "octal_integer_literal":
      return numberLiteral(parseInt(node.text.replaceAll("_", ""), 8));
    case "decimal_floating_point_literal":
      return numberLiteral(Number(node.text.replace(/_|[fd]$/gi, "")));
    case "true":
    case "false":
      return { kind: "literal", value: node.type === "true" };
    case "null_literal":
      return { kind: "literal", value: null };
    case "identifier":
    case "super":
    case "this":
      return { kind: "name", name: node.text };
    case "field_access":
      return readField(node);
    case "array_access":
      return { ...itemOf(child("array"), lineOf(node)), args: [child("index")] };
    case "element_value_array_initializer":
    case "array_initializer":
      return { kind: "array", items: partsOf(node).map(readJavaExpression) };
    case "annotation":
    case "marker_annotation":
      return { kind: "annotation", annotation: readAnnotation(node) };
    case "class_literal":
      return { kind: "class", type: readJavaType(partsOf(node)[0]) };
    case "unary_expression":
      return { kind: "unary", operator: fieldText(node, "operator"), operand: child("operand") };
    case "binary_expression": {
      const operator = fieldText(node, "operator");
      return { kind: "binary", operator, left: child("left"), right: child("right") };
    }
    case "method_invocation":
      return readCall(node);
    case "method_reference":
      return readReference(node);
    case "object_creation_expression": {
      const last = node.lastNamedChild;
      return {
        kind: "new",
        type: readJavaType(node.childForFieldName("type")),
        args: readJavaArguments(node),
        body: last?.type === "class_body" ? readJavaExpression(last) : undefined,
      };
    }
    case "lambda_expression":
      return readLambda(node);
    case "cast_expression":
      return child("value");
    case "parenthesized_expression":
      return readJavaExpression(partsOf(node)[0]);
    default:
      return readStatement(node);
  }
}

function readStatement(node: Node): Expression {
  const child = (field: string): Expression => readJavaExpression(node.childForFieldName(field));
  const local = (value: Expression, named: Node = node): Expression =>
    readLocal(named, node.childForFieldName("type"), value);
  switch (node.type) {
    case "if_statement":
    case "ternary_expression": {
      const [whenTrue, whenFalse] = [child("consequence"), child("alternative")];
      return { kind: "if", condition: child("condition"), whenTrue, whenFalse };
    }
    case "return_statement":
      return { kind: "return", value: readJavaExpression(partsOf(node)[0]) };
    case "assignment_expression": {
      const isCompound = fieldText(node, "operator") !== "=";
      return { kind: "assign", target: child("left"), value: child("right"), isCompound };
    }
    case "update_expression": {
      const target = readJavaExpression(partsOf(node)[0]);
      return { kind: "assign", target, value: { kind: "other" }, isCompound: true };
    }
    case "local_variable_declaration": {
      const parts = node
        .childrenForFieldName("declarator")
        .map((each) => local(readJavaExpression(each.childForFieldName("value")), each));
      return { kind: "other", parts };
    }
    case "formal_parameter":
    case "resource":
      return local(child("value"));
    case "catch_formal_parameter":
      return local({ kind: "literal", value: null });
    case "enhanced_for_statement":
      return { kind: "other", parts: [local(itemOf(child("value"), lineOf(node))), child("body")] };
    case "instanceof_expression":
      return readLocal(node, node.childForFieldName("right"), child("left"));
    case "method_declaration": {
      const list = node.childForFieldName("parameters");
      const parameters = partsOf(list).map((each) => fieldText(each, "name"));
      const method = { name: fieldText(node, "name"), parameters };
      return { kind: "other", parts: [readJavaExpression(list), child("body")], method };
    }
    default: {
      const code = partsOf(node).filter(({ type }) => !/(?:type|type_\w+|modifiers)$/.test(type));
      return { kind: "other", parts: code.map(readJavaExpression) };
    }
  }
}

/** A long past 2^53 would be rounded, so it counts as unknown. */
export function numberLiteral(value: number): Expression {
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER
    ? { kind: "literal", value }
    : { kind: "other" };
}
