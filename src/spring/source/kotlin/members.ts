import type { Node } from "web-tree-sitter";
import { lineOf, partsOf } from "../java/expressions.js";
import { parseJavadoc } from "../java/text.js";
import type {
  Declaration,
  Expression,
  Javadoc,
  Method,
  TypeName,
  TypeParameter,
  JavaVariable,
} from "../syntax.js";
import {
  childOf,
  identifierOf,
  onJvm,
  readAnnotations,
  readDefault,
  initialiserOf,
  readKotlinExpression,
  readKotlinType,
  type TargetedAnnotation,
  typeIn,
  typeNamed,
} from "./expressions.js";

/** The file as the nodes' offsets know it, with its bodies. */
export interface KotlinCode {
  code: string;
}

export function readDeclaration(
  node: Node,
  name: Node | null | undefined,
  { code }: KotlinCode,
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

export function readTypeParameters(node: Node): TypeParameter[] {
  return partsOf(childOf(node, "type_parameters")).map((parameter) => {
    const bound = typeIn(parameter);
    return {
      name: identifierOf(childOf(parameter, "identifier")),
      bound: bound && readKotlinType(bound),
    };
  });
}

export function readFunction(node: Node, source: KotlinCode): Method {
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
    ...readDeclaration(node, name, source),
    typeParameters: readTypeParameters(node),
    receiver: receiver && readKotlinType(receiver),
    returns: returns ? readKotlinType(returns) : typeNamed(body && !block ? "var" : "void", line),
    parameters: readParameters(list, source),
    body: body ? source.code.slice(body.startIndex, body.endIndex) : "",
    result: isResult ? readKotlinExpression(block ? partsOf(only).at(-1) : only) : undefined,
  };
}

/** A parameter's modifiers and its default are its neighbours in the list. */
function readParameters(list: Node | undefined, source: KotlinCode): JavaVariable[] {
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
      readDeclaration(node, childOf(node, "identifier"), source, holder),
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
export function readClassParameter(
  node: Node,
  source: KotlinCode,
  inAnnotation: boolean,
): { parameter: JavaVariable; property?: JavaVariable } {
  const declaration = readDeclaration(node, childOf(node, "identifier"), source);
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

export function readProperty(node: Node, source: KotlinCode): JavaVariable[] {
  const variable = childOf(node, "variable_declaration");
  const isExtension = typeIn(node) !== undefined;
  if (!variable || isExtension) return [];
  const declaration = readDeclaration(node, childOf(variable, "identifier"), source);
  const accessors = partsOf(node).filter(({ type }) => type === "getter" || type === "setter");
  declaration.annotations.push(
    ...accessors.flatMap((each) => partsOf(childOf(each, "modifiers")).flatMap(readAnnotations)),
  );
  const initial = initialiserOf(node);
  const written = typeIn(variable) ?? typeIn(childOf(node, "getter"));
  const type = written ? readKotlinType(written) : typeOfInitial(initial, declaration.line);
  const accessorCode = accessors
    .map((each) => ({ ...readFunction(each, source), name: each.type.slice(0, 3) }))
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
  const name = collection
    ?.slice(1)
    .find(Boolean)
    ?.replace(/^./, (first) => first.toUpperCase());
  if (name)
    return typeNamed(
      name,
      line,
      partsOf(childOf(node, "type_arguments")).map((part) => readKotlinType(typeIn(part))),
    );
  // `Status.OPEN`, `BigDecimal.ZERO` and `Instant.now()` are of the class that they name.
  const owner = /^([A-Z]\w*)\.(?:[A-Z_\d]+|(?:now|of|randomUUID)\(.*\))$/.exec(text)?.[1];
  return onJvm(owner && !/Const|Default/.test(owner) ? owner : "Any", line);
}
