import type { Node } from "web-tree-sitter";
import { capitalise } from "../../../base/case.js";
import { itemOf, lineOf, numberLiteral, partsOf } from "../java/expressions.js";
import { unquote } from "../java/text.js";
import {
  type AnnotationUse,
  type Expression,
  methodCall,
  type TypeName,
  typeNamed,
} from "../syntax.js";

/** The classes that Kotlin's own types are on the JVM. Nullability stands in for primitives. */
const JVM_NAMES = new Map(
  Object.entries({
    Int: "Integer",
    UInt: "Long",
    ULong: "BigInteger",
    Char: "Character",
    Any: "Object",
    Unit: "void",
    Nothing: "void",
    Array: "[]",
  }),
);

export function childOf(node: Node | null | undefined, ...types: string[]): Node | undefined {
  return partsOf(node).find(({ type }) => types.includes(type));
}

export function identifierOf(node: Node | null | undefined): string {
  return node?.text.replace(/[`\s]/g, "") ?? "";
}

export function typeIn(node: Node | null | undefined): Node | undefined {
  return partsOf(node).find(({ type }) => type.endsWith("_type"));
}

export function readKotlinType(node: Node | undefined): TypeName {
  if (!node) return typeNamed("Object", 0);
  const line = lineOf(node);
  const annotations = partsOf(childOf(node, "type_modifiers")).flatMap(readAnnotations);
  if (node.type === "function_type") return typeNamed("Function", line);
  if (node.type !== "user_type") {
    const inner = readKotlinType(typeIn(node));
    const isNullable = node.type === "nullable_type" || inner.isNullable;
    return { ...inner, isNullable, annotations: [...annotations, ...inner.annotations] };
  }
  const written = partsOf(node)
    .filter(({ type }) => type === "identifier")
    .map(identifierOf)
    .join(".");
  return { ...onJvm(written, line, typeArgumentsIn(node)), annotations, isNullable: false };
}

/** In `Outer<A>.Inner<B>`, those of the last name. */
export function typeArgumentsIn(node: Node | undefined): TypeName[] {
  const list = partsOf(node).findLast(({ type }) => type === "type_arguments");
  return partsOf(list).map((part) => readKotlinType(typeIn(part)));
}

export function onJvm(written: string, line: number, args: TypeName[] = []): TypeName {
  const name = written.replace(/^kotlin\.(?:collections\.)?(?=[A-Z])/, "");
  const element = /^(Byte|Short|Int|Long|Float|Double|Boolean|Char)Array$/.exec(name)?.[1];
  if (element) return typeNamed("[]", line, [typeNamed(element.toLowerCase(), line)]);
  const plain = name.replace(/^Mutable(?=(?:List|Set|Map|Collection|Iterable)$)/, "");
  return typeNamed(JVM_NAMES.get(name) ?? plain, line, args);
}

/** An annotation with its use-site target, such as `get` or `field`. */
export interface TargetedAnnotation extends AnnotationUse {
  target?: string;
}

/** `@field:[A B]` holds several. */
export function readAnnotations(node: Node): TargetedAnnotation[] {
  if (node.type !== "annotation") return [];
  const target = childOf(node, "use_site_target")?.text.replace(/\W/g, "");
  return partsOf(node)
    .filter(({ type }) => type !== "use_site_target")
    .flatMap((part) => {
      const type = part.type === "constructor_invocation" ? typeIn(part) : part;
      // The grammar may hang the annotations that follow on this one's name.
      const { name, annotations } = readKotlinType(type);
      const own = {
        name,
        values: readValues(childOf(part, "value_arguments")),
        line: lineOf(node),
        target,
      };
      return [...annotations, own];
    });
}

function readValues(list: Node | undefined): Map<string, Expression> {
  const all = partsOf(list).map((argument) => ({
    name: labelOf(argument),
    value: readValue(partsOf(argument).at(-1)),
  }));
  const unnamed = all.flatMap(({ name, value }) => (name ? [] : value));
  const values = new Map(all.flatMap(({ name, value }) => (name ? [[name, value] as const] : [])));
  if (unnamed[0])
    values.set("value", unnamed.length === 1 ? unnamed[0] : { kind: "array", items: unnamed });
  return values;
}

/** Inside an annotation, what looks like a constructor's call is another annotation. */
function readValue(node: Node | undefined): Expression {
  const [first, second] = partsOf(node);
  if (node?.type === "spread_expression") return readValue(first);
  if (node?.type === "collection_literal")
    return { kind: "array", items: partsOf(node).map(readValue) };
  if (node?.type !== "call_expression") return readKotlinExpression(node);
  const name = identifierOf(first);
  const list = childOf(node, "value_arguments") ?? second;
  return /^(?:\w*[aA]rrayOf|emptyArray)$/.test(name)
    ? { kind: "array", items: partsOf(list).map((argument) => readValue(partsOf(argument).at(-1))) }
    : { kind: "annotation", annotation: { name, values: readValues(list), line: lineOf(node) } };
}

export function readDefault(node: Node | undefined, inAnnotation: boolean): Expression | undefined {
  return node && (inAnnotation ? readValue(node) : readKotlinExpression(node));
}

export function labelOf(argument: Node): string | undefined {
  const parts = partsOf(argument);
  return parts.length > 1 ? identifierOf(parts[0]) : undefined;
}

// The grammar may read `!a.b()` as `(!a).b()`. The operator is taken off the chain's first link,
// and is applied to the whole chain.

function isLink(node: Node): boolean {
  return /^(?:navigation|call|index|unary)_expression$/.test(node.type) && !isPrefixed(node);
}

function isPrefixed(node: Node): boolean {
  return node.type === "unary_expression" && !node.firstChild?.isNamed;
}

/** The parts of a link in a chain, with no operator on the first. */
function linkParts(node: Node | undefined): Node[] {
  return partsOf(node).flatMap((part, at) => (at === 0 && isPrefixed(part) ? partsOf(part) : part));
}

function withOperator(node: Node, operand: Expression): Expression {
  const operator = node.childForFieldName("operator")?.text ?? "";
  if (operator === "++" || operator === "--")
    return { kind: "assign", target: operand, value: { kind: "other" }, isCompound: true };
  return operator === "!!" ? operand : { kind: "unary", operator, operand };
}

export function readKotlinExpression(node: Node | null | undefined): Expression {
  if (!node) return { kind: "other" };
  let first = node;
  while (isLink(first) && first.firstNamedChild) first = first.firstNamedChild;
  return first !== node && isPrefixed(first) ? withOperator(first, readLink(node)) : readLink(node);
}

function readLink(node: Node | undefined): Expression {
  if (!node) return { kind: "other" };
  const parts = isLink(node) ? linkParts(node) : partsOf(node);
  const [first, second, third] = parts;
  const line = lineOf(node);
  const operator = node.childForFieldName("operator")?.text ?? "";
  switch (node.type) {
    case "string_literal":
      return readString(parts);
    case "character_literal":
      return { kind: "literal", value: unquote(node.text) };
    case "number_literal":
    case "float_literal": {
      const marks = node.type === "float_literal" ? /_|f$/gi : /_|u?l?$/gi;
      return numberLiteral(Number(node.text.replace(marks, "")));
    }
    case "identifier":
      return /^(?:true|false|null)$/.test(node.text)
        ? { kind: "literal", value: JSON.parse(node.text) as boolean | null }
        : { kind: "name", name: identifierOf(node) };
    case "this_expression":
      return { kind: "name", name: "this" };
    case "super_expression":
      return { kind: "name", name: "super" };
    case "navigation_expression":
      return readNavigation(node);
    case "callable_reference": {
      const target = second && { kind: "name" as const, name: identifierOf(first) };
      return { ...methodCall(identifierOf(parts.at(-1)), target, line), isReference: true };
    }
    case "call_expression":
      return readCall(node);
    case "index_expression":
      return methodCall("get", readLink(first), line, parts.slice(1).map(readKotlinExpression));
    case "infix_expression":
      return methodCall(identifierOf(second), readKotlinExpression(first), line, [
        readKotlinExpression(third),
      ]);
    case "unary_expression":
      return withOperator(node, isLink(node) ? readLink(first) : readKotlinExpression(first));
    case "binary_expression":
      return {
        kind: "binary",
        operator,
        left: readKotlinExpression(first),
        right: readKotlinExpression(second),
      };
    case "lambda_literal": {
      const list = childOf(node, "lambda_parameters");
      const parameters = list?.descendantsOfType("variable_declaration").map(declaredName) ?? [
        "it",
      ];
      const code = parts
        .filter(({ type }) => type !== "lambda_parameters")
        .map(readKotlinExpression);
      const body = code.length === 1 ? code[0]! : { kind: "other" as const, parts: code };
      return { kind: "lambda", parameter: parameters.at(-1) ?? "it", parameters, body };
    }
    case "as_expression":
    case "spread_expression":
    case "parenthesized_expression":
      return readKotlinExpression(first);
    default:
      return readStatement(node);
  }
}

function readStatement(node: Node): Expression {
  const parts = partsOf(node).filter(({ type }) => !/(?:_type|modifiers|label)$/.test(type));
  const [first, second, third] = parts;
  const locals = (value: Expression): Expression[] =>
    (first?.type === "variable_declaration" ? [first] : partsOf(first)).map((variable) => ({
      kind: "assign",
      target: { kind: "name", name: declaredName(variable) },
      // Destructuring gives each variable a part of the value.
      value: first?.type === "variable_declaration" ? value : itemOf(value, lineOf(node)),
      declares: typeIn(variable)
        ? readKotlinType(typeIn(variable))
        : typeNamed("var", lineOf(node)),
    }));
  switch (node.type) {
    case "if_expression": {
      const [whenTrue, whenFalse] = [readKotlinExpression(second), readKotlinExpression(third)];
      return { kind: "if", condition: readKotlinExpression(first), whenTrue, whenFalse };
    }
    case "return_expression":
      return { kind: "return", value: readKotlinExpression(parts.at(-1)) };
    case "assignment": {
      const isCompound = !node.children.some(({ type }) => type === "=");
      const value = readKotlinExpression(second);
      return { kind: "assign", target: readKotlinExpression(first), value, isCompound };
    }
    case "property_declaration":
      return { kind: "other", parts: locals(readKotlinExpression(second)) };
    case "for_statement": {
      const items = itemOf(readKotlinExpression(second), lineOf(node));
      return { kind: "other", parts: [...locals(items), readKotlinExpression(third)] };
    }
    default:
      return { kind: "other", parts: parts.map(readKotlinExpression) };
  }
}

function declaredName(variable: Node): string {
  return identifierOf(childOf(variable, "identifier"));
}

/** What follows the `=` of a property or a parameter. */
export function initialiserOf(node: Node): Node | undefined {
  const sign = node.children.findIndex(({ type }) => type === "=");
  return sign < 0
    ? undefined
    : node.children.slice(sign).find(({ isNamed, isExtra }) => isNamed && !isExtra);
}

/** The grammar takes `save<Pet>(pet)` for two comparisons, so such type arguments are left out. */
export function fileOf(body: string): string {
  return `fun body() ${body.replace(/(?<=\w)<[A-Z][\w.,?*<> ]*>(?=\((?!\)))/g, "")}\n`;
}

/** The code of a function's body, which has been parsed as the only function of a file. */
export function readKotlinBody(root: Node): Expression {
  const [code] = partsOf(childOf(childOf(root, "function_declaration"), "function_body"));
  const value = readKotlinExpression(code ?? root);
  return !code || code.type === "block" ? value : { kind: "return", value };
}

/** A template is the sum of its parts. */
function readString(parts: Node[]): Expression {
  let sum: Expression = { kind: "literal", value: "" };
  for (const part of parts) {
    const right: Expression =
      part.type === "interpolation"
        ? readKotlinExpression(partsOf(part)[0])
        : { kind: "literal", value: unquote(`"${part.text}"`) };
    sum =
      sum.kind === "literal" && right.kind === "literal"
        ? { kind: "literal", value: `${sum.value}${right.value}` }
        : { kind: "binary", operator: "+", left: sum, right };
  }
  return sum;
}

function readNavigation(node: Node): Expression {
  const [owner, member] = linkParts(node);
  const name = identifierOf(member);
  const line = lineOf(node);
  const left = readLink(owner);
  const target = left.kind === "name" && left.name === "this" ? undefined : left;
  if (node.children.some(({ type }) => type === "::")) {
    return name === "class"
      ? { kind: "class", type: onJvm(identifierOf(owner), line) }
      : { kind: "call", target, name, args: [], isReference: true, line };
  }
  if (!target) return { kind: "name", name, isOwn: true };
  if (target.kind === "class" && /^java(?:ObjectType)?$/.test(name)) return target;
  // A companion's members are the static members of its class.
  if (target.kind === "name")
    return name === "Companion" ? target : { ...target, name: `${target.name}.${name}` };
  return methodCall(`get${capitalise(name)}`, target, line);
}

function readCall(node: Node): Expression {
  const [callee] = linkParts(node);
  const line = lineOf(node);
  const list = childOf(node, "value_arguments");
  const lambda = childOf(childOf(node, "annotated_lambda"), "lambda_literal");
  const args = [
    ...partsOf(list).map((argument) => partsOf(argument).at(-1)),
    ...(lambda ? [lambda] : []),
  ].map(readKotlinExpression);
  // The grammar reads `f(a) { … }` as a call of what `f(a)` gives.
  if (callee?.type === "call_expression" && !list) {
    const inner = readCall(callee);
    if (inner.kind === "call" || inner.kind === "new")
      return { ...inner, args: [...inner.args, ...args] };
  }
  const written = identifierOf(callee);
  const labels = partsOf(list).map(labelOf);
  if (/^(?:\w+\.)*[A-Z]\w*$/.test(written))
    return { kind: "new", type: onJvm(written, line, typeArgumentsIn(node)), args, labels };
  if (callee?.type === "identifier") return { kind: "call", name: written, args, labels, line };
  if (callee?.type !== "navigation_expression")
    return { kind: "call", target: readLink(callee), name: "invoke", args, line };
  const [owner, member] = linkParts(callee);
  const target = owner?.type === "this_expression" ? undefined : readLink(owner);
  const isNullSafe = callee.children.some(({ type }) => type === "?.");
  return { kind: "call", target, name: identifierOf(member), args, labels, isNullSafe, line };
}
