import type { Node } from "web-tree-sitter";
import {
  type CompilationUnit,
  type Declaration,
  emptyClass,
  type Expression,
  type JavaClass,
  type JavaVariable,
  type Method,
  nonStatic,
  type SourceFile,
  type TypeName,
  type TypeParameter,
} from "../syntax.js";
import {
  arrayOf,
  fieldText,
  isAnnotation,
  lineOf,
  partsOf,
  readAnnotation,
  readJavaArguments,
  readJavaExpression,
  readJavaType,
} from "./expressions.js";
import { parseJavadoc } from "./text.js";

const KINDS = new Map<string, JavaClass["kind"]>([
  ["class_declaration", "class"],
  ["interface_declaration", "interface"],
  ["enum_declaration", "enum"],
  ["record_declaration", "record"],
  ["annotation_type_declaration", "annotation"],
]);

export function readJavaUnit(root: Node, file: SourceFile): CompilationUnit {
  const unit: CompilationUnit = { file, packageName: "", imports: [], classes: [] };
  for (const node of partsOf(root)) {
    const kind = KINDS.get(node.type);
    if (kind) unit.classes.push(readClass(node, kind, unit));
    else if (node.type === "package_declaration")
      unit.packageName = partsOf(node).at(-1)?.text ?? "";
    else if (node.type === "import_declaration") {
      const [, isStatic, name = "", wildcard] =
        /^import\s+(static\s+)?(.*?)(\.\*)?\s*;/s.exec(node.text) ?? [];
      unit.imports.push({ name, isStatic: !!isStatic, wildcard: !!wildcard });
    }
  }
  unit.errorLine = signatureErrorLine(root);
  return unit;
}

/** The code of a body, which has been parsed as that of the only constructor of a file. */
export function readJavaBody(root: Node): Expression {
  const [constructor] = partsOf(partsOf(root)[0]?.childForFieldName("body"));
  return readJavaExpression(constructor?.childForFieldName("body") ?? root);
}

/** The grammar trips on a few newer forms inside bodies, and those change no signature. */
function signatureErrorLine(node: Node): number | undefined {
  if (node.isError || node.isMissing) return lineOf(node);
  if (!node.hasError || node.type === "block" || node.type === "constructor_body") return undefined;
  return node.children.map(signatureErrorLine).find((line) => line !== undefined);
}

function readClass(
  node: Node,
  kind: JavaClass["kind"],
  unit: CompilationUnit,
  outer?: JavaClass,
): JavaClass {
  const supertypes = readSupertypes(node);
  const type: JavaClass = {
    ...emptyClass(readDeclaration(node), kind, unit, outer),
    typeParameters: readTypeParameters(node),
    supertypes,
    superclass: node.childForFieldName("superclass") ? supertypes[0] : undefined,
    fields: readParameters(node),
  };
  for (const member of partsOf(node.childForFieldName("body"))) addMember(member, type);
  return type;
}

function addMember(node: Node, owner: JavaClass): void {
  const kind = KINDS.get(node.type);
  if (kind) owner.nested.push(readClass(node, kind, owner.unit, owner));
  switch (node.type) {
    case "field_declaration":
    case "constant_declaration":
      for (const declarator of node.childrenForFieldName("declarator")) {
        const field = readVariable(node, declarator, readJavaType(node.childForFieldName("type")));
        if (node.type === "constant_declaration") field.modifiers.push("static", "final");
        owner.fields.push(field);
      }
      break;
    case "method_declaration":
    case "annotation_type_element_declaration":
      owner.methods.push(readMethod(node));
      break;
    case "constructor_declaration":
      owner.constructors.push(readMethod(node));
      break;
    case "compact_constructor_declaration":
      owner.constructors.push({
        ...readMethod(node),
        parameters: nonStatic(owner.fields),
      });
      break;
    case "block":
    case "static_initializer": {
      const modifiers = node.type === "block" ? [] : ["static"];
      owner.initialisers.push({
        ...readMethod(node),
        modifiers,
        body: node.text.replace(/^static/, ""),
      });
      break;
    }
    case "enum_constant":
      owner.constants.push({
        ...readDeclaration(node),
        args: readJavaArguments(node),
        methods: partsOf(node.childForFieldName("body"))
          .filter(({ type }) => type === "method_declaration")
          .map(readMethod),
      });
      break;
    case "enum_body_declarations":
      for (const member of partsOf(node)) addMember(member, owner);
  }
}

function readDeclaration(node: Node, named: Node = node): Declaration {
  const name = named.childForFieldName("name");
  const first = node.firstChild;
  const modifiers = first?.type === "modifiers" ? first.children : [];
  let before = node.previousSibling;
  while (before?.type === "line_comment") before = before.previousSibling;
  // Javadoc is often put between the annotations and the declaration.
  const comment = [before, ...modifiers, first?.nextSibling].find(
    (part) => part?.type === "block_comment" && part.text.startsWith("/**"),
  );
  return {
    name: name?.text ?? "",
    modifiers: modifiers.filter((part) => !part.isNamed).map((part) => part.type),
    annotations: modifiers.filter(isAnnotation).map(readAnnotation),
    doc: comment ? parseJavadoc(comment.text) : undefined,
    line: lineOf(name ?? node),
  };
}

function readVariable(node: Node, declarator: Node, type: TypeName): JavaVariable {
  const value = declarator.childForFieldName("value");
  return {
    ...readDeclaration(node, declarator),
    type: arrayOf(type, fieldText(declarator, "dimensions")),
    value: value ? readJavaExpression(value) : undefined,
  };
}

function readParameters(owner: Node): JavaVariable[] {
  return partsOf(owner.childForFieldName("parameters")).flatMap((node) => {
    if (node.type === "formal_parameter") {
      return readVariable(node, node, readJavaType(node.childForFieldName("type")));
    }
    if (node.type !== "spread_parameter") return [];
    const [type, declarator] = partsOf(node).filter(
      (part) => part.type !== "modifiers" && !isAnnotation(part),
    );
    return readVariable(node, declarator ?? node, arrayOf(readJavaType(type), "[]"));
  });
}

function readMethod(node: Node): Method {
  const [only, more] = partsOf(node.childForFieldName("body"));
  const value = node.childForFieldName("value");
  return {
    ...readDeclaration(node),
    typeParameters: readTypeParameters(node),
    returns: readJavaType(node.childForFieldName("type")),
    parameters: readParameters(node),
    body: fieldText(node, "body"),
    result:
      only?.type === "return_statement" && !more ? readJavaExpression(partsOf(only)[0]) : undefined,
    value: value ? readJavaExpression(value) : undefined,
  };
}

function readTypeParameters(node: Node): TypeParameter[] {
  return partsOf(node.childForFieldName("type_parameters")).map((parameter) => {
    const [name, bound] = partsOf(parameter).filter((part) => !isAnnotation(part));
    return { name: name?.text ?? "", bound: bound && readJavaType(partsOf(bound)[0]) };
  });
}

function readSupertypes(node: Node): TypeName[] {
  return partsOf(node).flatMap((part) => {
    if (part.type === "superclass") return partsOf(part).map(readJavaType);
    const listed = part.type === "super_interfaces" || part.type === "extends_interfaces";
    return listed ? partsOf(partsOf(part)[0]).map(readJavaType) : [];
  });
}
