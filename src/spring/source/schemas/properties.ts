import { capitalise } from "../../../base/case.js";
import { type Annotation, annotationOn, annotationsOf, named } from "../model/annotations.js";
import { lastName } from "../model/classpath.js";
import { isPrimitiveType } from "../model/library.js";
import {
  type DeclaredType,
  hierarchy,
  isDeclared,
  type JavaType,
  resolveType,
} from "../model/types.js";
import type { Expression, JavaClass, JavaVariable, Method } from "../syntax.js";

/** A field with its accessors, whether they are written out or Lombok makes them. */
export interface BeanProperty {
  /** The bean name, by which Spring's binder knows it. */
  name: string;
  /** What follows `get` or `set`, where there is such a method. */
  stem?: string;
  type: JavaType;
  owner: JavaClass;
  annotations: Annotation[];
  doc?: string;
  initial?: Expression;
  field?: JavaVariable;
  hasGetter: boolean;
  hasSetter: boolean;
  inConstructor: boolean;
  /** Its getter hands out a field. */
  isStored?: boolean;
  /** The class cannot be built without it. */
  isDemanded?: boolean;
}

const MARKERS =
  /^(?:Serializable|Cloneable|Comparable|Object|Persistable|Model|RepresentationModel)$/;

const rawProperties = new WeakMap<JavaClass, BeanProperty[]>();

/** The properties of a class, inherited ones first. */
export function propertiesOf(type: DeclaredType): BeanProperty[] {
  const known = type.args.length === 0 && rawProperties.get(type.declaration);
  if (known) return known;
  const properties = new Map<string, BeanProperty>();
  for (const owner of hierarchy(type).filter(isDeclared).reverse()) {
    for (const field of owner.declaration.fields) {
      if (!field.modifiers.includes("static")) addField(properties, field, owner);
    }
    for (const method of owner.declaration.methods) addAccessor(properties, method, owner);
  }
  const all = [...properties.values()];
  markConstructor(all, type.declaration);
  if (type.args.length === 0) rawProperties.set(type.declaration, all);
  return all;
}

/** The superclass whose source is missing, and whose fields therefore are. */
export function missingSuperclass(type: DeclaredType): JavaType | undefined {
  return hierarchy(type).find(
    ({ declaration, name, scope }) =>
      !declaration && !MARKERS.test(name) && lastName(scope.superclass?.name ?? "") === name,
  );
}

function addField(
  properties: Map<string, BeanProperty>,
  field: JavaVariable,
  owner: DeclaredType,
): void {
  const { declaration } = owner;
  const annotations = annotationsOf(field, declaration);
  const around = [...annotations, ...annotationsOf(declaration, declaration)];
  const isFluent = named(around, "Accessors")?.boolean("fluent") === true;
  const lombok = (...names: string[]): boolean => {
    const found = named(around, names[0] ?? "") ?? named(around, ...names);
    return found !== undefined && !isFluent && (found.choice("value") ?? "PUBLIC") === "PUBLIC";
  };
  const isValue = annotationOn(declaration, "Value") !== undefined;
  const isRecord = declaration.kind === "record";
  const hasGetter = field.accessors?.getter ?? (isValue || lombok("Getter", "Data"));
  const hasSetter =
    field.accessors?.setter ?? (lombok("Setter", "Data") && !field.modifiers.includes("final"));

  // The accessors of `boolean isActive` are `isActive` and `setActive`.
  const stem = capitalise(
    (field.type.name === "boolean" && !isRecord) || field.accessors
      ? field.name.replace(/^is(?=[A-Z])/, "")
      : field.name,
  );
  const inherited = properties.get(stem.toLowerCase());
  properties.set(stem.toLowerCase(), {
    name: stem === capitalise(field.name) ? field.name : decapitalise(stem),
    stem: hasGetter || hasSetter ? stem : inherited?.stem,
    type: resolveType(field.type, owner),
    owner: declaration,
    annotations: [...annotations, ...(inherited?.annotations ?? [])],
    doc: field.doc?.text || (isRecord ? declaration.doc?.params.get(field.name) : inherited?.doc),
    initial: field.value,
    field,
    hasGetter: hasGetter || isRecord || inherited?.hasGetter === true,
    hasSetter: hasSetter || inherited?.hasSetter === true,
    inConstructor: false,
    isStored: !field.accessors?.isComputed,
    isDemanded: field.modifiers.includes("lateinit"),
  });
}

function addAccessor(
  properties: Map<string, BeanProperty>,
  method: Method,
  owner: DeclaredType,
): void {
  const { declaration } = owner;
  const { modifiers, parameters, returns } = method;
  const annotations = annotationsOf(method, declaration);
  const isExplicit = named(annotations, "JsonProperty", "JsonGetter", "JsonSetter") !== undefined;
  const isPublic = modifiers.includes("public") || declaration.kind === "interface";
  if (modifiers.includes("static") || parameters.length > 1 || !(isPublic || isExplicit)) return;
  if (named(annotations, "JsonAnyGetter")) return;

  const [parameter] = parameters;
  if (!parameter && returns.name === "void") return;
  const prefix = parameter
    ? /^set(?=.)/
    : /^boolean$/i.test(returns.name)
      ? /^(?:get|is(?=[A-Z]))(?=.)/
      : /^get(?=.)/;
  const isComponent =
    declaration.kind === "record" && declaration.fields.some(({ name }) => name === method.name);
  const isAccessor = prefix.test(method.name) && !isComponent;
  if (!isAccessor && !isExplicit && !isComponent) return;

  const stem = isAccessor ? method.name.replace(prefix, "") : method.name;
  const type = resolveType(parameter?.type ?? returns, owner, method);
  const property = properties.get(stem.toLowerCase()) ?? {
    name: decapitalise(stem),
    type,
    owner: declaration,
    annotations: [],
    hasGetter: false,
    hasSetter: false,
    inConstructor: false,
  };
  properties.set(stem.toLowerCase(), {
    ...property,
    stem: isAccessor ? stem : property.stem,
    // What can be sent is what the setter takes.
    type:
      property.hasSetter || (property.field && !parameter)
        ? property.type
        : withAnnotations(type, property.type),
    annotations: [...annotations, ...property.annotations],
    doc: property.doc || (parameter ? undefined : method.doc?.text || method.doc?.returns),
    isStored: property.isStored === true || returnsField(method, declaration),
    hasGetter: property.hasGetter || !parameter,
    hasSetter: property.hasSetter || parameter !== undefined,
  });
}

function returnsField({ result }: Method, { fields }: JavaClass): boolean {
  return result?.kind === "name" && fields.some(({ name }) => name === result.name);
}

/** The field's spelling of a type carries annotations, as in `List<@Valid Item>`; a setter's seldom does. */
function withAnnotations(accessor: JavaType, field: JavaType): JavaType {
  return accessor.qualifiedName === field.qualifiedName ? field : accessor;
}

function markConstructor(properties: BeanProperty[], declaration: JavaClass): void {
  const annotations = annotationsOf(declaration, declaration);
  const takesAll =
    declaration.kind === "record" ||
    named(annotations, "Jacksonized") !== undefined ||
    (named(annotations, "AllArgsConstructor", "Value", "Builder") &&
      !named(annotations, "NoArgsConstructor"));
  const creator =
    [...declaration.constructors, ...declaration.methods].find((method) =>
      named(annotationsOf(method, declaration), "JsonCreator"),
    ) ?? (declaration.constructors.length === 1 ? declaration.constructors[0] : undefined);

  const bound = boundParameters(declaration, annotations);

  for (const property of properties) {
    const parameter = creator?.parameters.find(({ name }) => name === property.field?.name);
    const isFinal = property.field?.modifiers.includes("final") && !property.initial;
    const taken = bound.find(({ name }) => name === property.field?.name);
    property.inConstructor = Boolean(
      property.field?.accessors ? taken : (parameter ?? (property.field && (takesAll || isFinal))),
    );
    if (taken?.value) property.initial = taken.value;
    // The binder knows a Kotlin constructor's `isOpen` by that name, and not by its setter's.
    if (taken && property.field?.accessors) property.name = taken.name;
    if (taken && !taken.value)
      property.isDemanded = taken.type.isNullable === false || isPrimitiveType(property.type);
    if (parameter)
      property.annotations = [...property.annotations, ...annotationsOf(parameter, declaration)];
  }
}

/** Those of the constructor that Spring's binder calls: the primary one, or else the only one. */
function boundParameters(declaration: JavaClass, annotations: Annotation[]): JavaVariable[] {
  const { kind, fields, constructors } = declaration;
  const primary = constructors.find(({ modifiers }) => modifiers.includes("primary"));
  if (primary) return primary.parameters;
  if (kind === "record") return fields;
  const isAlone = constructors.length === 1 && !named(annotations, "NoArgsConstructor");
  return (isAlone && constructors[0]?.parameters) || [];
}

/** As `java.beans` does it: `URL` stays, and `Name` becomes `name`. */
export function decapitalise(stem: string): string {
  return /^[A-Z]{2}/.test(stem) ? stem : stem.charAt(0).toLowerCase() + stem.slice(1);
}
