import { basename } from "node:path";
import type { Node } from "web-tree-sitter";
import { capitalise } from "../../../base/case.js";
import { lineOf, partsOf } from "../java/expressions.js";
import { parseJavadoc } from "../java/text.js";
import {
  type CompilationUnit,
  type Declaration,
  emptyClass,
  type EnumConstant,
  type Expression,
  type JavaClass,
  type Javadoc,
  type JavaVariable,
  type Method,
  type SourceFile,
  type TypeName,
  typeNamed,
  type TypeParameter,
} from "../syntax.js";
import {
  childOf,
  identifierOf,
  initialiserOf,
  labelOf,
  onJvm,
  readAnnotations,
  readDefault,
  readKotlinExpression,
  readKotlinType,
  type TargetedAnnotation,
  typeArgumentsIn,
  typeIn,
} from "./expressions.js";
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
    if (isClass(node)) unit.classes.push(readClass(node, unit, outline.code));
    else addMember(node, facade, outline.code, true);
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

function readClass(node: Node, unit: CompilationUnit, code: string, outer?: JavaClass): JavaClass {
  const declaration = readDeclaration(node, childOf(node, "identifier"), code);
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
  if (primary) addPrimaryConstructor(primary, type, code);
  // A value class leaves no trace on the wire.
  if (modifiers.includes("value")) type.alias = type.fields[0]?.type;
  for (const member of partsOf(childOf(node, "class_body", "enum_class_body")))
    addMember(member, type, code, false);
  return type;
}

function addPrimaryConstructor(node: Node, owner: JavaClass, code: string): void {
  const all = partsOf(childOf(node, "class_parameters")).map((each) =>
    readClassParameter(each, code, owner.kind === "annotation"),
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
  const declaration = readDeclaration(node, undefined, code);
  owner.fields.push(...properties);
  owner.constructors.push({
    ...declaration,
    ...signature,
    modifiers: [...declaration.modifiers, "primary"],
    returns: typeNamed("void", declaration.line),
    parameters: all.map(({ parameter }) => parameter),
  });
}

function addMember(node: Node, owner: JavaClass, code: string, isStatic: boolean): void {
  const placed = <T extends Declaration>(member: T): T =>
    isStatic ? { ...member, modifiers: [...member.modifiers, "static"] } : member;
  if (isClass(node)) owner.nested.push(readClass(node, owner.unit, code, owner));
  switch (node.type) {
    case "property_declaration":
      owner.fields.push(...readProperty(node, code).map(placed));
      break;
    case "function_declaration":
      owner.methods.push(placed(readFunction(node, code)));
      break;
    case "secondary_constructor":
      owner.constructors.push(readFunction(node, code));
      break;
    case "anonymous_initializer": {
      // It sees the parameters of the primary constructor.
      const parameters = owner.constructors[0]?.parameters ?? [];
      owner.initialisers.push(placed({ ...readFunction(node, code), parameters }));
      break;
    }
    case "enum_entry":
      owner.constants.push(readConstant(node, owner, code));
      break;
    case "companion_object":
      for (const member of partsOf(childOf(node, "class_body")))
        addMember(member, owner, code, true);
  }
}

/** Its arguments are put in the constructor's order, with the defaults filled in. */
function readConstant(node: Node, owner: JavaClass, code: string): EnumConstant {
  const given = partsOf(childOf(node, "value_arguments"));
  const args = (owner.constructors[0]?.parameters ?? []).map(({ name, value }, at) => {
    const argument = given.find(
      (each, place) => (labelOf(each) ?? (place === at && name)) === name,
    );
    return argument || !value ? readKotlinExpression(partsOf(argument).at(-1)) : value;
  });
  const methods = partsOf(childOf(node, "class_body"))
    .filter(({ type }) => type === "function_declaration")
    .map((method) => readFunction(method, code));
  return { ...readDeclaration(node, childOf(node, "identifier"), code), args, methods };
}

export function readDeclaration(
  node: Node,
  name: Node | null | undefined,
  code: string,
  holder: Node | undefined = childOf(node, "modifiers"),
): Omit<Declaration, "annotations"> & { annotations: TargetedAnnotation[] } {
  const parts = partsOf(holder);
  const modifiers = parts.filter(({ type }) => type !== "annotation").map(({ text }) => text);
  const annotations = parts.flatMap(readAnnotations);
  const line = lineOf(name ?? node);
  if (!modifiers.some((each) => each === "private" || each === "protected"))
    modifiers.push("public");
  if (modifiers.includes("override"))
    annotations.push({ name: "Override", values: new Map(), line });
  return {
    name: identifierOf(name),
    modifiers,
    annotations,
    doc: docBefore(code, (holder ?? node).startIndex),
    line,
  };
}

/** The grammar hangs a comment on whatever precedes it, so KDoc is found by its place in the text. */
function docBefore(code: string, offset: number): Javadoc | undefined {
  let end = offset;
  while (/\s/.test(code[end - 1] ?? "")) end--;
  if (!code.endsWith("*/", end)) return undefined;
  const comment = code.slice(code.lastIndexOf("/**", end), end);
  return parseJavadoc(
    comment.replace(/@property\b/g, "@param").replace(/\[([\w.]+)\](?!\()/g, "{@link $1}"),
  );
}

function readTypeParameters(node: Node): TypeParameter[] {
  return partsOf(childOf(node, "type_parameters")).map((parameter) => {
    const bound = typeIn(parameter);
    return {
      name: identifierOf(childOf(parameter, "identifier")),
      bound: bound && readKotlinType(bound),
    };
  });
}

function readFunction(node: Node, code: string): Method {
  const name = node.childForFieldName("name");
  const list = childOf(node, "function_value_parameters");
  const types = partsOf(node).filter(({ type }) => type.endsWith("_type"));
  const receiver = types.find(({ startIndex }) => startIndex < (list?.startIndex ?? 0));
  const returns = types.find((type) => type !== receiver);
  const body = childOf(node, "function_body", "block");
  const block = body?.type === "block" ? body : childOf(body, "block");
  const [only, more] = partsOf(block ?? body);
  const isResult = only && !more && (!block || only.type === "return_expression");
  const line = lineOf(name ?? node);
  return {
    ...readDeclaration(node, name, code),
    typeParameters: readTypeParameters(node),
    receiver: receiver && readKotlinType(receiver),
    returns: returns ? readKotlinType(returns) : typeNamed(body && !block ? "var" : "void", line),
    parameters: readParameters(list, code),
    body: body ? code.slice(body.startIndex, body.endIndex) : "",
    result: isResult ? readKotlinExpression(block ? partsOf(only).at(-1) : only) : undefined,
  };
}

/** A parameter's modifiers and its default are its neighbours in the list. */
function readParameters(list: Node | undefined, code: string): JavaVariable[] {
  const parts = partsOf(list);
  return parts.flatMap((node, at) => {
    if (node.type !== "parameter") return [];
    const [before, after] = [parts[at - 1], parts[at + 1]];
    const holder = before?.type === "parameter_modifiers" ? before : undefined;
    const value =
      after && !/^parameter(?:_modifiers)?$/.test(after.type)
        ? readKotlinExpression(after)
        : undefined;
    return variableOf(
      readDeclaration(node, childOf(node, "identifier"), code, holder),
      readKotlinType(typeIn(node)),
      value,
    );
  });
}

function variableOf(declaration: Declaration, type: TypeName, value?: Expression): JavaVariable {
  const isVariadic = declaration.modifiers.includes("vararg");
  return { ...declaration, type: isVariadic ? typeNamed("[]", type.line, [type]) : type, value };
}

/** A parameter of the primary constructor, and the property that `val` or `var` makes of it. */
function readClassParameter(
  node: Node,
  code: string,
  inAnnotation: boolean,
): { parameter: JavaVariable; property?: JavaVariable } {
  const declaration = readDeclaration(node, childOf(node, "identifier"), code);
  const variable = variableOf(
    declaration,
    readKotlinType(typeIn(node)),
    readDefault(initialiserOf(node), inAnnotation),
  );
  const annotations = declaration.annotations.filter(({ target }) => !target || target === "param");
  const isProperty = node.children.some(({ type }) => type === "val" || type === "var");
  return {
    parameter: { ...variable, annotations },
    property: isProperty ? asProperty(variable, node) : undefined,
  };
}

function readProperty(node: Node, code: string): JavaVariable[] {
  const variable = childOf(node, "variable_declaration");
  const isExtension = typeIn(node) !== undefined;
  if (!variable || isExtension) return [];
  const declaration = readDeclaration(node, childOf(variable, "identifier"), code);
  const accessors = partsOf(node).filter(({ type }) => type === "getter" || type === "setter");
  declaration.annotations.push(
    ...accessors.flatMap((each) => partsOf(childOf(each, "modifiers")).flatMap(readAnnotations)),
  );
  const initial = initialiserOf(node);
  const written = typeIn(variable) ?? typeIn(childOf(node, "getter"));
  const type = written ? readKotlinType(written) : typeOfInitial(initial, declaration.line);
  const accessorCode = accessors
    .map((each) => ({ ...readFunction(each, code), name: each.type.slice(0, 3) }))
    .filter(({ body }) => body);
  const value = initial && readKotlinExpression(initial);
  return [asProperty({ ...declaration, type, value, accessorCode }, node)];
}

/** A property is a private field with accessors, unless it is a constant or a `@JvmField`. */
function asProperty(variable: JavaVariable, node: Node): JavaVariable {
  const { modifiers, annotations, value } = variable;
  const isMutable = node.children.some(({ type }) => type === "var");
  const isPublic = modifiers.includes("public");
  const isField =
    modifiers.includes("const") || annotations.some(({ name }) => name === "JvmField");
  const hidesSetter = /\b(?:private|protected)\b/.test(
    childOf(childOf(node, "setter"), "modifiers")?.text ?? "",
  );
  const isComputed = !value && childOf(childOf(node, "getter"), "function_body") !== undefined;
  return {
    ...variable,
    modifiers: [
      ...modifiers.filter((each) => isField || each !== "public"),
      ...(isMutable ? [] : ["final"]),
      ...(annotations.some(({ name }) => name === "Transient") && !isPublic ? ["transient"] : []),
    ],
    accessors: {
      getter: isPublic && !isField,
      setter: isPublic && !isField && isMutable && !hidesSetter,
      isComputed: isComputed || childOf(node, "property_delegate") !== undefined,
    },
  };
}

/** The type of a property that states none, where its initial value shows it. */
function typeOfInitial(node: Node | undefined, line: number): TypeName {
  const value = readKotlinExpression(node?.type === "unary_expression" ? partsOf(node)[0] : node);
  const text = node?.text ?? "";
  if (value.kind === "new") return value.type;
  if (node?.type === "string_literal") return typeNamed("String", line);
  if (value.kind === "literal" && typeof value.value === "boolean")
    return typeNamed("Boolean", line);
  if (value.kind === "literal" && typeof value.value === "number")
    return onJvm(text.endsWith("L") ? "Long" : text.includes(".") ? "Double" : "Int", line);
  const collection = /^(?:\w*?(List|Set|Map)Of|empty(List|Set|Map)|(list|set|map)Of)\b/.exec(text);
  const name = collection?.slice(1).find(Boolean);
  if (name) return typeNamed(capitalise(name), line, typeArgumentsIn(node));
  // `Status.OPEN`, `BigDecimal.ZERO` and `Instant.now()` are of the class that they name.
  const owner = /^([A-Z]\w*)\.(?:[A-Z_\d]+|(?:now|of|randomUUID)\(.*\))$/.exec(text)?.[1];
  return onJvm(owner && !/Const|Default/.test(owner) ? owner : "Any", line);
}
