import type { Node } from "web-tree-sitter";
import type { Body, Call, Local } from "../syntax.js";
import { fieldText, lineOf, partsOf, readCall, readExpression, readType } from "./expressions.js";

const DECLARATIONS = [
  "local_variable_declaration",
  "formal_parameter",
  "enhanced_for_statement",
  "resource",
  "instanceof_expression",
];

/** The body of each method and constructor, with its lambdas and anonymous classes. */
export function readBodies(root: Node): Body[] {
  return root.descendantsOfType(["method_declaration", "constructor_declaration"]).map((node) => ({
    name: fieldText(node, "name"),
    line: lineOf(node.childForFieldName("name") ?? node),
    locals: new Map(node.descendantsOfType(DECLARATIONS).flatMap(readLocals)),
    calls: [
      ...node.descendantsOfType("method_invocation").filter(endsChain).map(readCall),
      ...node.descendantsOfType("method_reference").map(readReference),
    ],
    created: node
      .descendantsOfType("object_creation_expression")
      .map((creation) => readType(creation.childForFieldName("type"))),
    assigned: node
      .descendantsOfType(["assignment_expression", "update_expression"])
      .map((change) => partsOf(change)[0]?.text ?? ""),
    returned: node.descendantsOfType("return_statement").map(readExpression),
  }));
}

function endsChain(call: Node): boolean {
  return !call.parent?.childForFieldName("object")?.equals(call);
}

function readLocals(node: Node): [string, Local][] {
  const type = readType(node.childForFieldName("type") ?? node.childForFieldName("right"));
  const declarators = node.childrenForFieldName("declarator");
  return (declarators.length > 0 ? declarators : [node]).map((declarator) => {
    const value =
      node.type === "enhanced_for_statement" ? null : declarator.childForFieldName("value");
    return [fieldText(declarator, "name"), { type, value: readExpression(value) }];
  });
}

function readReference(node: Node): Call {
  const [owner] = partsOf(node);
  return {
    kind: "call",
    target:
      owner?.type === "this"
        ? undefined
        : { kind: "name", name: owner?.text.replace(/^this\.|<.*/s, "") ?? "" },
    name: node.lastChild?.text ?? "",
    args: [],
    isReference: true,
    line: lineOf(node),
  };
}
