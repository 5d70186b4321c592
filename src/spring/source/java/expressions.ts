import type { Node } from "web-tree-sitter";
import type { AnnotationUse, Call, Expression, TypeName } from "../syntax.js";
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
      values.set(fieldText(part, "key"), readExpression(part.childForFieldName("value")));
    } else values.set("value", readExpression(part));
  }
  return { name: fieldText(node, "name"), values, line: lineOf(node) };
}

export function arrayOf(element: TypeName, dimensions: string): TypeName {
  let type = element;
  for (const _ of dimensions.matchAll(/\[/g)) {
    type = { name: "[]", args: [type], annotations: [], line: element.line };
  }
  return type;
}

export function readType(node: Node | null | undefined): TypeName {
  if (!node) return { name: "Object", args: [], annotations: [], line: 0 };
  const named = (name: string): TypeName => ({
    name,
    args: [],
    annotations: [],
    line: lineOf(node),
  });
  switch (node.type) {
    case "array_type":
      return arrayOf(readType(node.childForFieldName("element")), fieldText(node, "dimensions"));
    case "generic_type": {
      const [base, args] = partsOf(node);
      return { ...readType(base), args: partsOf(args).map(readType) };
    }
    case "scoped_type_identifier": {
      const parts = partsOf(node).filter((part) => !isAnnotation(part));
      return named(parts.map((part) => readType(part).name).join("."));
    }
    case "annotated_type": {
      const parts = partsOf(node);
      return {
        ...readType(parts.at(-1)),
        annotations: parts.filter(isAnnotation).map(readAnnotation),
      };
    }
    case "wildcard": {
      const parts = partsOf(node).filter((part) => !isAnnotation(part));
      return parts.length === 1 ? readType(parts[0]) : named("Object");
    }
    default:
      return named(node.text);
  }
}

export function readArguments(node: Node): Expression[] {
  return partsOf(node.childForFieldName("arguments")).map(readExpression);
}

export function readCall(node: Node): Call {
  const target = node.childForFieldName("object");
  return {
    kind: "call",
    target: target && target.type !== "this" ? readExpression(target) : undefined,
    name: fieldText(node, "name"),
    args: readArguments(node),
    line: lineOf(node),
  };
}

export function readExpression(node: Node | null | undefined): Expression {
  if (!node) return { kind: "other" };
  const child = (field: string): Expression => readExpression(node.childForFieldName(field));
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
    case "field_access":
      return { kind: "name", name: node.text.replace(/\s+/g, "").replace(/^this\./, "") };
    case "element_value_array_initializer":
    case "array_initializer":
      return { kind: "array", items: partsOf(node).map(readExpression) };
    case "annotation":
    case "marker_annotation":
      return { kind: "annotation", annotation: readAnnotation(node) };
    case "class_literal":
      return { kind: "class", type: readType(partsOf(node)[0]) };
    case "unary_expression":
      return { kind: "unary", operator: fieldText(node, "operator"), operand: child("operand") };
    case "binary_expression": {
      const operator = fieldText(node, "operator");
      return { kind: "binary", operator, left: child("left"), right: child("right") };
    }
    case "method_invocation":
      return readCall(node);
    case "object_creation_expression":
      return {
        kind: "new",
        type: readType(node.childForFieldName("type")),
        args: readArguments(node),
      };
    case "lambda_expression": {
      const parameter = /([\w$]+)\W*$/.exec(fieldText(node, "parameters"))?.[1] ?? "";
      return { kind: "lambda", parameter, body: child("body") };
    }
    case "cast_expression":
      return child("value");
    case "parenthesized_expression":
    case "return_statement":
    case "block": {
      const parts = partsOf(node);
      return parts.length === 1 ? readExpression(parts[0]) : { kind: "other" };
    }
    default:
      return { kind: "other" };
  }
}

/** A long past 2^53 would be rounded, so it counts as unknown. */
function numberLiteral(value: number): Expression {
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER
    ? { kind: "literal", value }
    : { kind: "other" };
}
