import type { Node } from "web-tree-sitter";
import { lineOf, partsOf } from "../java/expressions.js";
import type { Body, Call, Expression, Local, Method, Routine } from "../syntax.js";
import { childOf, nameOf, readExpression, readType, typeIn, typeNamed } from "./expressions.js";

const CALLS = [
  "call_expression",
  "index_expression",
  "infix_expression",
  "navigation_expression",
  "callable_reference",
];

/** A function's body as a file of its own. Its lines count from the function's. */
export function standaloneBody({ body, line }: Method): string {
  return `${"\n".repeat(line - 1)}fun body() ${body}\n`;
}

export function readBody(root: Node, { name, line, parameters }: Method): Body {
  const all = root.descendantsOfType(CALLS).filter((node) => !isCallee(node));
  const read = all.map((node) => ({ node, expression: readExpression(node) }));
  const given = parameters.map((each): [string, Local] => [
    each.name,
    { type: each.type, value: { kind: "other" } },
  ]);
  const sole = partsOf(childOf(childOf(root, "function_declaration"), "function_body")).filter(
    ({ type }) => type !== "block",
  );
  return {
    name,
    line,
    locals: new Map([
      ["it", { type: typeNamed("var", line), value: { kind: "other" } }],
      ...given,
      ...root.descendantsOfType("variable_declaration").map(readLocal),
    ]),
    calls: read.flatMap(({ node, expression }): Call[] =>
      expression.kind === "call" && endsChain(node) ? [expression] : [],
    ),
    created: read.flatMap(({ expression }) => (expression.kind === "new" ? expression.type : [])),
    assigned: [
      ...root.descendantsOfType("assignment"),
      ...root
        .descendantsOfType("unary_expression")
        .filter((node) => /^(?:\+\+|--)$/.test(node.childForFieldName("operator")?.text ?? "")),
    ].map((change) => partsOf(change)[0]?.text.replace(/[`?\s]|!!/g, "") ?? ""),
    returned: [...sole, ...root.descendantsOfType("return_expression")].map(readExpression),
    isPartial: root.hasError,
  };
}

export function routineOf(root: Node, { name, parameters }: Method): Routine {
  const locals = root
    .descendantsOfType("variable_declaration")
    .filter(({ parent }) => parent?.type === "property_declaration")
    .map(readLocal);
  return {
    name,
    parameters,
    locals: new Map(locals.map(([local, { value }]) => [local, value])),
    calls: root
      .descendantsOfType(CALLS)
      .filter((node) => !isCallee(node))
      .map(readExpression)
      .filter((each) => each.kind === "call"),
  };
}

/** The `a.b` of `a.b()`, and the `f(x)` of `f(x) { … }`, are read with the call around them. */
function isCallee(node: Node): boolean {
  const { parent } = node;
  if (parent?.type !== "call_expression" || !parent.firstChild?.equals(node)) return false;
  return (
    node.type === "navigation_expression" ||
    (node.type === "call_expression" && !childOf(parent, "value_arguments"))
  );
}

function endsChain(node: Node): boolean {
  const { parent } = node;
  return !(
    parent?.type === "navigation_expression" &&
    parent.firstChild?.equals(node) &&
    isCallee(parent)
  );
}

function readLocal(node: Node): [string, Local] {
  const written = typeIn(node);
  const initial =
    node.parent?.type === "property_declaration" ? initialiserOf(node.parent) : undefined;
  const value: Expression = readExpression(initial);
  return [
    nameOf(childOf(node, "identifier")),
    { type: written ? readType(written) : typeNamed("var", lineOf(node)), value },
  ];
}

/** What follows the `=` of a property or a parameter. */
export function initialiserOf(node: Node): Node | undefined {
  const sign = node.children.findIndex(({ type }) => type === "=");
  return sign < 0
    ? undefined
    : node.children.slice(sign).find(({ isNamed, isExtra }) => isNamed && !isExtra);
}
