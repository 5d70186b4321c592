import type { Node } from "web-tree-sitter";
import { lineOf, partsOf } from "../java/expressions.js";
import { unquote } from "../java/text.js";
import type { AnnotationUse, Expression, TypeName } from "../syntax.js";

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

export function nameOf(node: Node | null | undefined): string {
  return node?.text.replace(/[`\s]/g, "") ?? "";
}

export function typeNamed(name: string, line: number, args: TypeName[] = []): TypeName {
  return { name, args, annotations: [], line };
}

export function typeIn(node: Node | null | undefined): Node | undefined {
  return partsOf(node).find(({ type }) => type.endsWith("_type"));
}

export function readType(node: Node | undefined): TypeName {
  if (!node) return typeNamed("Object", 0);
  const line = lineOf(node);
  const annotations = partsOf(childOf(node, "type_modifiers")).flatMap(readAnnotations);
  if (node.type === "function_type") return typeNamed("Function", line);
  if (node.type !== "user_type") {
    const inner = readType(typeIn(node));
    const isNullable = node.type === "nullable_type" || inner.isNullable;
    return { ...inner, isNullable, annotations: [...annotations, ...inner.annotations] };
  }
  const parts = partsOf(node);
  const written = parts
    .filter(({ type }) => type === "identifier")
    .map(nameOf)
    .join(".");
  const args = partsOf(parts.findLast(({ type }) => type === "type_arguments")).map((part) =>
    readType(typeIn(part)),
  );
  return { ...onJvm(written, line, args), annotations, isNullable: false };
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
      const { name, annotations } = readType(type);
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
  if (node?.type !== "call_expression") return readExpression(node);
  const name = nameOf(first);
  const list = childOf(node, "value_arguments") ?? second;
  return /^(?:\w*[aA]rrayOf|emptyArray)$/.test(name)
    ? { kind: "array", items: partsOf(list).map((argument) => readValue(partsOf(argument).at(-1))) }
    : { kind: "annotation", annotation: { name, values: readValues(list), line: lineOf(node) } };
}

export function readDefault(node: Node | undefined, inAnnotation: boolean): Expression | undefined {
  return node && (inAnnotation ? readValue(node) : readExpression(node));
}

export function labelOf(argument: Node): string | undefined {
  const parts = partsOf(argument);
  return parts.length > 1 ? nameOf(parts[0]) : undefined;
}

export function readExpression(node: Node | null | undefined): Expression {
  if (!node) return { kind: "other" };
  const parts = partsOf(node);
  const [first, second, third] = parts;
  const operator = node.childForFieldName("operator")?.text ?? "";
  switch (node.type) {
    case "string_literal":
      return readString(parts);
    case "character_literal":
      return { kind: "literal", value: unquote(node.text) };
    case "number_literal":
    case "float_literal": {
      const value = Number(
        node.text.replace(node.type === "float_literal" ? /_|f$/gi : /_|u?l?$/gi, ""),
      );
      return Math.abs(value) <= Number.MAX_SAFE_INTEGER
        ? { kind: "literal", value }
        : { kind: "other" };
    }
    case "identifier":
      return /^(?:true|false|null)$/.test(node.text)
        ? { kind: "literal", value: JSON.parse(node.text) as boolean | null }
        : { kind: "name", name: nameOf(node) };
    case "this_expression":
      return { kind: "name", name: "this" };
    case "super_expression":
      return { kind: "name", name: "super" };
    case "navigation_expression":
      return readNavigation(node);
    case "callable_reference":
      return {
        kind: "call",
        name: nameOf(parts.at(-1)),
        target: second && { kind: "name", name: nameOf(first) },
        args: [],
        isReference: true,
        line: lineOf(node),
      };
    case "call_expression":
      return readCall(node);
    case "index_expression":
      return {
        kind: "call",
        target: readExpression(first),
        name: "get",
        args: parts.slice(1).map(readExpression),
        line: lineOf(node),
      };
    case "infix_expression":
      return {
        kind: "call",
        target: readExpression(first),
        name: nameOf(second),
        args: [readExpression(third)],
        line: lineOf(node),
      };
    case "unary_expression":
      return operator === "!!"
        ? readExpression(first)
        : { kind: "unary", operator, operand: readExpression(first) };
    case "binary_expression":
      // What stands after `?:` is a fallback of the same type, or a jump.
      return operator === "?:"
        ? readExpression(first)
        : { kind: "binary", operator, left: readExpression(first), right: readExpression(second) };
    case "lambda_literal": {
      const [only, more] = parts.filter(({ type }) => type !== "lambda_parameters");
      const parameter = nameOf(
        childOf(partsOf(childOf(node, "lambda_parameters")).at(-1), "identifier"),
      );
      return {
        kind: "lambda",
        parameter: parameter || "it",
        body: readExpression(more ? undefined : only),
      };
    }
    case "as_expression":
    case "spread_expression":
    case "parenthesized_expression":
      return readExpression(first);
    case "return_expression":
      return readExpression(parts.at(-1));
    default:
      return { kind: "other" };
  }
}

/** A template is the sum of its parts. */
function readString(parts: Node[]): Expression {
  let sum: Expression = { kind: "literal", value: "" };
  for (const part of parts) {
    const right: Expression =
      part.type === "interpolation"
        ? readExpression(partsOf(part)[0])
        : { kind: "literal", value: unquote(`"${part.text}"`) };
    sum =
      sum.kind === "literal" && right.kind === "literal"
        ? { kind: "literal", value: `${sum.value}${right.value}` }
        : { kind: "binary", operator: "+", left: sum, right };
  }
  return sum;
}

function readNavigation(node: Node): Expression {
  const [owner, member] = partsOf(node);
  const name = nameOf(member);
  const line = lineOf(node);
  const left = readExpression(owner);
  const target = left.kind === "name" && left.name === "this" ? undefined : left;
  if (node.children.some(({ type }) => type === "::")) {
    return name === "class"
      ? { kind: "class", type: onJvm(nameOf(owner), line) }
      : { kind: "call", target, name, args: [], isReference: true, line };
  }
  if (!target) return { kind: "name", name };
  if (target.kind === "class" && /^java(?:ObjectType)?$/.test(name)) return target;
  // A companion's members are the static members of its class.
  if (target.kind === "name")
    return name === "Companion" ? target : { kind: "name", name: `${target.name}.${name}` };
  return {
    kind: "call",
    target,
    name: `get${name.charAt(0).toUpperCase()}${name.slice(1)}`,
    args: [],
    line,
  };
}

function readCall(node: Node): Expression {
  const [callee] = partsOf(node);
  const line = lineOf(node);
  const list = childOf(node, "value_arguments");
  const lambda = childOf(childOf(node, "annotated_lambda"), "lambda_literal");
  const args = [
    ...partsOf(list).map((argument) => partsOf(argument).at(-1)),
    ...(lambda ? [lambda] : []),
  ].map(readExpression);
  // The grammar reads `f(a) { … }` as a call of what `f(a)` gives.
  if (callee?.type === "call_expression" && !list) {
    const inner = readCall(callee);
    if (inner.kind === "call" || inner.kind === "new")
      return { ...inner, args: [...inner.args, ...args] };
  }
  const written = nameOf(callee);
  if (/^(?:\w+\.)*[A-Z]\w*$/.test(written)) {
    const types = partsOf(childOf(node, "type_arguments")).map((part) => readType(typeIn(part)));
    return { kind: "new", type: onJvm(written, line, types), args };
  }
  if (callee?.type === "identifier") return { kind: "call", name: written, args, line };
  if (callee?.type !== "navigation_expression")
    return { kind: "call", target: readExpression(callee), name: "invoke", args, line };
  const [owner, member] = partsOf(callee);
  const target = owner?.type === "this_expression" ? undefined : readExpression(owner);
  return { kind: "call", target, name: nameOf(member), args, line };
}
