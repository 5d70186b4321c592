import { basename } from "node:path";
import type { Node } from "web-tree-sitter";
import { capitalise } from "../../../base/case.js";
import { lineOf, partsOf } from "../java/expressions.js";
import type {
  CompilationUnit,
  Declaration,
  EnumConstant,
  JavaClass,
  Method,
  SourceFile,
} from "../syntax.js";
import {
  childOf,
  labelOf,
  identifierOf,
  readKotlinExpression,
  readKotlinType,
  typeIn,
  typeNamed,
} from "./expressions.js";
import {
  type KotlinCode,
  readClassParameter,
  readDeclaration,
  readFunction,
  readProperty,
  readTypeParameters,
} from "./members.js";
import type { KotlinOutline } from "./outline.js";

/** Reads a Kotlin file as the classes that it compiles to. */
export function readKotlinUnit(
  root: Node,
  file: SourceFile,
  outline: KotlinOutline,
): CompilationUnit {
  const packageName = identifierOf(
    childOf(childOf(root, "package_header"), "qualified_identifier"),
  );
  const imports = partsOf(root)
    .filter(({ type }) => type === "import")
    .map((node) => ({
      name: identifierOf(childOf(node, "qualified_identifier")).replace(/\.Companion\b/, ""),
      alias: identifierOf(childOf(node, "identifier")) || undefined,
      // One form imports classes and their members alike.
      isStatic: true,
      wildcard: node.children.some(({ type }) => type === "*"),
    }));
  const unit: CompilationUnit = { file, packageName, imports, classes: [] };

  // Top-level functions and properties are the static members of a class named after the file.
  const name = `${capitalise(basename(file.path, ".kt"))}Kt`;
  const facade = emptyClass({ name, modifiers: [], annotations: [], line: 1 }, "class", unit);
  for (const node of partsOf(root)) {
    if (isClass(node)) unit.classes.push(readClass(node, unit, outline));
    else addMember(node, facade, outline, true);
  }
  if (facade.fields.length + facade.methods.length > 0) unit.classes.push((unit.facade = facade));
  unit.errorLine = errorLine(root) ?? lostMapping(unit, outline);
  return unit;
}

function isClass({ type }: Node): boolean {
  return type === "class_declaration" || type === "object_declaration" || type === "type_alias";
}

function errorLine(node: Node): number | undefined {
  if (node.isError || node.isMissing) return lineOf(node);
  return node.hasError ? (node.children.map(errorLine).find(Boolean) ?? lineOf(node)) : undefined;
}

/** The grammar may misread a declaration and report no error, so the text's own count is the check. */
function lostMapping(
  { classes }: CompilationUnit,
  { mappedLines }: KotlinOutline,
): number | undefined {
  const within = (type: JavaClass): Declaration[] => [
    type,
    ...type.methods,
    ...type.fields,
    ...type.nested.flatMap(within),
  ];
  const found = new Set(
    classes.flatMap(within).flatMap(({ annotations }) => annotations.map(({ line }) => line)),
  );
  return mappedLines.find((line) => !found.has(line));
}

function emptyClass(
  declaration: Declaration,
  kind: JavaClass["kind"],
  unit: CompilationUnit,
  outer?: JavaClass,
): JavaClass {
  const parent = outer?.qualifiedName ?? unit.packageName;
  const qualifiedName = parent ? `${parent}.${declaration.name}` : declaration.name;
  return {
    ...declaration,
    kind,
    qualifiedName,
    unit,
    outer,
    typeParameters: [],
    supertypes: [],
    fields: [],
    methods: [],
    constructors: [],
    initialisers: [],
    constants: [],
    nested: [],
  };
}

function readClass(
  node: Node,
  unit: CompilationUnit,
  source: KotlinCode,
  outer?: JavaClass,
): JavaClass {
  const declaration = readDeclaration(node, childOf(node, "identifier"), source);
  const { modifiers } = declaration;
  const isInterface = node.children.some(({ type }) => type === "interface");
  const kind = (["enum", "annotation"] as const).find((each) => modifiers.includes(each));
  if (modifiers.includes("sealed")) modifiers.push("abstract");
  const type = emptyClass(declaration, kind ?? (isInterface ? "interface" : "class"), unit, outer);
  type.typeParameters = readTypeParameters(node);
  if (node.type === "type_alias")
    return Object.assign(type, { alias: readKotlinType(typeIn(node)) });

  for (const specifier of partsOf(childOf(node, "delegation_specifiers"))) {
    const call = childOf(specifier, "constructor_invocation");
    const parent = readKotlinType(
      typeIn(call ?? childOf(specifier, "explicit_delegation") ?? specifier),
    );
    if (call) type.supertypes.unshift((type.superclass = parent));
    else type.supertypes.push(parent);
  }
  const primary = childOf(node, "primary_constructor");
  if (primary) addPrimaryConstructor(primary, type, source);
  // A value class leaves no trace on the wire.
  if (modifiers.includes("value")) type.alias = type.fields[0]?.type;
  for (const member of partsOf(childOf(node, "class_body", "enum_class_body")))
    addMember(member, type, source, false);
  return type;
}

function addPrimaryConstructor(node: Node, owner: JavaClass, source: KotlinCode): void {
  const all = partsOf(childOf(node, "class_parameters")).map((each) =>
    readClassParameter(each, source, owner.kind === "annotation"),
  );
  const properties = all.flatMap(({ property }) => property ?? []);
  const signature = { typeParameters: [], parameters: [], body: "" };
  if (owner.kind === "annotation") {
    owner.methods.push(
      ...properties.map(({ type, ...element }): Method => ({
        ...element,
        ...signature,
        returns: type,
      })),
    );
    return;
  }
  for (const property of properties) {
    const text = owner.doc?.params.get(property.name);
    if (text) property.doc ??= { text, params: new Map(), links: [], deprecated: false };
  }
  const declaration = readDeclaration(node, undefined, source);
  owner.fields.push(...properties);
  owner.constructors.push({
    ...declaration,
    ...signature,
    modifiers: [...declaration.modifiers, "primary"],
    returns: typeNamed("void", declaration.line),
    parameters: all.map(({ parameter }) => parameter),
  });
}

function addMember(node: Node, owner: JavaClass, source: KotlinCode, isStatic: boolean): void {
  const placed = <T extends Declaration>(member: T): T =>
    isStatic ? { ...member, modifiers: [...member.modifiers, "static"] } : member;
  if (isClass(node)) owner.nested.push(readClass(node, owner.unit, source, owner));
  switch (node.type) {
    case "property_declaration":
      owner.fields.push(...readProperty(node, source).map(placed));
      break;
    case "function_declaration":
      owner.methods.push(placed(readFunction(node, source)));
      break;
    case "secondary_constructor":
      owner.constructors.push(readFunction(node, source));
      break;
    case "anonymous_initializer": {
      // It sees the parameters of the primary constructor.
      const parameters = owner.constructors[0]?.parameters ?? [];
      owner.initialisers.push(placed({ ...readFunction(node, source), parameters }));
      break;
    }
    case "enum_entry":
      owner.constants.push(readConstant(node, owner, source));
      break;
    case "companion_object":
      for (const member of partsOf(childOf(node, "class_body")))
        addMember(member, owner, source, true);
  }
}

/** Its arguments are put in the constructor's order, with the defaults filled in. */
function readConstant(node: Node, owner: JavaClass, source: KotlinCode): EnumConstant {
  const given = partsOf(childOf(node, "value_arguments"));
  const args = (owner.constructors[0]?.parameters ?? []).map(({ name, value }, at) => {
    const argument = given.find(
      (each, place) => (labelOf(each) ?? (place === at && name)) === name,
    );
    return argument || !value ? readKotlinExpression(partsOf(argument).at(-1)) : value;
  });
  const methods = partsOf(childOf(node, "class_body"))
    .filter(({ type }) => type === "function_declaration")
    .map((method) => readFunction(method, source));
  return { ...readDeclaration(node, childOf(node, "identifier"), source), args, methods };
}
