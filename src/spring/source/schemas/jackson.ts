import { capitalise } from "../../../base/case.js";
import { sortedBy } from "../../../base/order.js";
import type { Application } from "../application.js";
import {
  type Annotation,
  annotationsOf,
  inheritedAnnotations,
  named,
} from "../model/annotations.js";
import { ancestryOf, lastName } from "../model/classpath.js";
import { isPrimitiveType, shapeOf } from "../model/library.js";
import { type DeclaredType, type JavaType, resolveType } from "../model/types.js";
import { type JavaClass, type JavaVariable, type Method, nonStatic } from "../syntax.js";
import { byJacksonRules, type JacksonRules, jacksonRulesOf } from "./jackson-rules.js";
import { type BeanProperty, decapitalise, propertiesOf } from "./properties.js";

export interface JsonProperty extends BeanProperty {
  jsonName: string;
  readOnly: boolean;
  writeOnly: boolean;
  /** Its place among the parameters of the class's creator. */
  position?: number;
}

/** The properties that Jackson reads or writes, under their JSON names. */
export function jacksonProperties(type: DeclaredType, application: Application): JsonProperty[] {
  return byJacksonRules(
    type.declaration,
    application,
    (rules) => propertiesUnder(rules, type),
    (properties) => properties.map(({ jsonName, readOnly }) => [jsonName, readOnly]),
  );
}

function propertiesUnder(rules: JacksonRules, type: DeclaredType): JsonProperty[] {
  const { declaration } = type;
  const annotations = inheritedAnnotations(declaration);
  const strategy =
    named(annotations, "JsonNaming")?.types("value")[0]?.name ??
    rules.setting("property-naming-strategy");
  const ignoring = named(annotations, "JsonIgnoreProperties");
  const included = named(annotations, "JsonIncludeProperties")?.strings("value");
  const all = propertiesOf(type);
  const creator = creatorOf(declaration, all, rules);
  // A class with no accessor and no creator is serialised by some other rule, most likely by its fields.
  const byFields =
    named(annotations, "JsonAutoDetect")?.choice("fieldVisibility") === "ANY" ||
    (!creator?.parameters.length &&
      !all.some(
        (property) =>
          property.hasGetter || property.hasSetter || property.field?.modifiers.includes("public"),
      ));

  const members = all.map((each): JsonProperty => {
    const property = withSeenAccessors(each, rules);
    const { field, hasGetter, hasSetter, inConstructor } = property;
    const explicit = explicitIn(property.annotations);
    const isOpen =
      field !== undefined &&
      !field.accessors?.isComputed &&
      !field.modifiers.includes("transient") &&
      (byFields || field.modifiers.includes("public") || explicit !== undefined);
    const isContainer = /^(?:list|map)$/.test(shapeOf(property.type).kind);
    // A getter with no field behind it most often computes its collection, and would drop what is added.
    const isFilled =
      rules.fillsThroughGetters && isContainer && property.type.name !== "[]" && property.isStored;
    // A final field in Java is a constant or the constructor's. In Kotlin, `val` is the usual way to declare any.
    const isSettable = field?.accessors
      ? !field.accessors.isComputed &&
        (!field.modifiers.includes("final") || (rules.setsFinalFields && !inConstructor))
      : field?.modifiers.includes("final") === false;
    const isRead =
      declaration.kind !== "record" &&
      (hasSetter ||
        isOpen ||
        (inConstructor && !creator) ||
        (hasGetter && (isFilled || isSettable)));
    return {
      ...property,
      jsonName:
        explicit?.string("value") ?? rename(implicitName(property, isOpen, rules), strategy),
      readOnly: !isRead,
      writeOnly: !(hasGetter || isOpen),
      isDemanded: property.isDemanded && !inConstructor,
    };
  });

  const parameters = creator?.delegates ? [] : (creator?.parameters ?? []);
  for (const [position, parameter] of parameters.entries()) {
    const own = annotationsOf(parameter, declaration);
    if (named(own, "JacksonInject")) continue;
    const namesake = members.find(({ field, name }) => (field?.name ?? name) === parameter.name);
    const explicit = [own, namesake?.annotations ?? []].map(explicitIn);
    const jsonName =
      explicit.map((each) => each?.string("value")).find(Boolean) ??
      rename(parameter.name, strategy);
    // Under Jackson 2, `pId` goes in through the constructor and comes out of its getter as `pid`.
    const twin = members.find((member) => member.jsonName === jsonName);
    const taken = takenBy(parameter, twin ?? namesake, type, rules);
    const property = { ...taken, jsonName, position, readOnly: false };
    if (twin) members[members.indexOf(twin)] = { ...property, writeOnly: twin.writeOnly };
    else members.push({ ...property, writeOnly: true });
    if (namesake && !twin) namesake.readOnly = true;
  }

  // A getter that is named otherwise than its annotated field is a property of its own, so the value is written twice.
  const repeats = members.flatMap((member): JsonProperty[] => {
    const { field, owner, hasGetter, writeOnly } = member;
    if (!field || !hasGetter || writeOnly) return [];
    const own = annotationsOf(field, owner);
    const name = implicitName(member, false, { ...rules, keepsFieldCase: false });
    const jsonName = rename(name, strategy);
    const isApart =
      own.some((each) => each === explicitIn(member.annotations)) &&
      name !== field.name &&
      !members.some((other) => other.jsonName === jsonName);
    const unmarked = { annotations: [], isDemanded: false, position: undefined };
    return isApart ? [{ ...member, ...unmarked, jsonName, readOnly: true }] : [];
  });

  return [...members, ...repeats].flatMap((property): JsonProperty[] => {
    const { jsonName } = property;
    const explicit = explicitIn(property.annotations);
    const ignore = named(property.annotations, "JsonIgnore", "JsonAnySetter", "JsonBackReference");
    const access = explicit?.choice("access");
    let isWritten = !property.writeOnly && access !== "WRITE_ONLY";
    let isRead = !property.readOnly && access !== "READ_ONLY";

    // Ignored in one place and named in another is the old way to keep a password out of replies.
    if (ignore && ignore.boolean("value") !== false)
      [isWritten, isRead] = [false, isRead && explicit !== undefined];
    if (ignoring?.strings("value").includes(jsonName)) {
      isWritten &&= ignoring.boolean("allowGetters") === true;
      isRead &&= ignoring.boolean("allowSetters") === true;
    }
    if (!(isWritten || isRead) || included?.includes(jsonName) === false) return [];
    return [{ ...property, readOnly: !isRead, writeOnly: !isWritten }];
  });
}

/** To Jackson 3, `getuName` is no getter, although IDEs write it so for the field `uName`. */
function withSeenAccessors(property: BeanProperty, { major }: JacksonRules): BeanProperty {
  const isUnseen =
    major === 3 && /^[a-z]/.test(property.stem ?? "") && !explicitIn(property.annotations);
  return isUnseen ? { ...property, hasGetter: false, hasSetter: false } : property;
}

function explicitIn(annotations: readonly Annotation[]): Annotation | undefined {
  return named(annotations, "JsonProperty", "JsonGetter", "JsonSetter");
}

/** The property that a creator's parameter is, with what the class says of it elsewhere. */
function takenBy(
  parameter: JavaVariable,
  known: BeanProperty | undefined,
  owner: DeclaredType,
  rules: JacksonRules,
): BeanProperty {
  const type = resolveType(parameter.type, owner);
  const own = annotationsOf(parameter, owner.declaration);
  return {
    name: parameter.name,
    owner: owner.declaration,
    hasGetter: false,
    hasSetter: false,
    ...known,
    type: known?.type.qualifiedName === type.qualifiedName ? known.type : type,
    annotations: [...new Set([...(known?.annotations ?? []), ...own])],
    initial: parameter.value ?? known?.initial,
    inConstructor: true,
    isDemanded:
      !parameter.value &&
      (type.isNullable === false || (rules.demandsPrimitives && isPrimitiveType(type))),
  };
}

/** The type that a class is read as, where its creator takes the whole JSON value. */
export function delegateOf(type: DeclaredType, application: Application): JavaType | undefined {
  const creator = creatorOf(type.declaration, propertiesOf(type), jacksonRulesOf(application));
  const [parameter] = creator?.delegates ? creator.parameters : [];
  return parameter && resolveType(parameter.type, type);
}

/** The order that a class with `Shape.ARRAY` has its properties in. */
export function inArrayOrder(
  properties: JsonProperty[],
  declaration: JavaClass,
  application: Application,
): JsonProperty[] {
  const order = named(inheritedAnnotations(declaration), "JsonPropertyOrder");
  const listed = order?.strings("value") ?? [];
  const rank = ({ jsonName, name, position }: JsonProperty): number => {
    const index = listed.findIndex((each) => each === jsonName || each === name);
    return index >= 0 ? index : listed.length + (position ?? properties.length);
  };
  return byJacksonRules(
    declaration,
    application,
    ({ sortsProperties }) => {
      const sorts = order?.boolean("alphabetic") === true || sortsProperties;
      const start = sorts ? sortedBy(properties, ({ jsonName }) => jsonName) : properties;
      return start.toSorted((a, b) => rank(a) - rank(b));
    },
    (ordered) => ordered.map(({ jsonName }) => jsonName),
  );
}

/** The type of the `@JsonValue` member that stands for the whole object. */
export function jsonValueMember(
  declaration: JavaClass,
): { owner: JavaClass; member: JavaClass["fields" | "methods"][number] } | undefined {
  for (const owner of ancestryOf(declaration)) {
    const member = [...owner.fields, ...owner.methods].find((candidate) =>
      named(annotationsOf(candidate, owner), "JsonValue"),
    );
    if (member) return { owner, member };
  }
  return undefined;
}

/** The constructor or factory through which Jackson builds a class. */
interface Creator {
  parameters: JavaVariable[];
  /** Its one parameter takes the whole JSON value, and not a property of it. */
  delegates: boolean;
}

/** Undefined for a class that is built empty, or in a way that the source does not show. */
function creatorOf(
  declaration: JavaClass,
  properties: BeanProperty[],
  rules: JacksonRules,
): Creator | undefined {
  const annotation = (member: Method | JavaVariable, name: string): Annotation | undefined =>
    named(annotationsOf(member, declaration), name);
  const isNamed = (parameter: JavaVariable): boolean =>
    annotation(parameter, "JsonProperty") !== undefined;
  // With no mode given, a lone parameter is a property only if something names it as one.
  const guess = (parameters: JavaVariable[]): Creator => {
    const [only] = parameters;
    const isProperty = properties.some(
      ({ name, hasGetter, hasSetter, field, annotations }) =>
        name === only?.name &&
        (hasGetter || hasSetter || field?.modifiers.includes("public") || field?.annotations[0]) &&
        !named(annotations, "JsonValue"),
    );
    const delegates = only && parameters.length === 1 && !isNamed(only) && !isProperty;
    return { parameters, delegates: delegates === true };
  };

  const marked = [...declaration.constructors, ...declaration.methods].flatMap((method) => {
    const { parameters } = method;
    const mark = annotation(method, "JsonCreator");
    const mode = mark?.choice("mode") ?? "DEFAULT";
    if (!mark || mode === "DISABLED") return [];
    return mode === "DEFAULT"
      ? guess(parameters)
      : { parameters, delegates: mode === "DELEGATING" };
  });
  if (marked.length > 0) return marked.find(({ delegates }) => !delegates) ?? marked[0];

  const chosen =
    declaration.constructors.find(
      ({ parameters }) => parameters.length > 0 && parameters.every(isNamed),
    ) ?? declaration.constructors.find(({ modifiers }) => modifiers.includes("primary"));
  if (chosen) return { parameters: chosen.parameters, delegates: false };
  if (declaration.kind === "record")
    return { parameters: nonStatic(declaration.fields), delegates: false };

  const all = publicConstructors(declaration);
  const [only, ...others] = all.filter((parameters) => parameters.length > 0);
  if (!only || others.length > 0) return undefined;
  // Jackson 3 prefers a constructor of several parameters even to one of none.
  const canBeEmpty = declaration.constructors.some(({ parameters }) => parameters.length === 0);
  if ((canBeEmpty || all.length > 1) && (rules.major === 2 || only.length === 1)) return undefined;
  const creator = guess(only);
  // An unmarked constructor delegates only from a scalar.
  const isScalar = /^(?:String|int|Integer|[lL]ong|[dD]ouble|[bB]oolean)$/.test(
    only[0]?.type.name ?? "",
  );
  return creator.delegates && !isScalar ? undefined : creator;
}

/** The parameters of each, whether it is written out or Lombok makes it. */
function publicConstructors(declaration: JavaClass): JavaVariable[][] {
  const annotations = annotationsOf(declaration, declaration);
  // A builder or a deserializer takes the constructors' place.
  if (named(annotations, "Jacksonized", "JsonDeserialize")) return [];
  const isFinal = ({ modifiers }: JavaVariable): boolean =>
    modifiers.includes("final") || named(annotations, "Value") !== undefined;
  const all = nonStatic(declaration.fields)
    .filter((field) => !(isFinal(field) && field.value))
    .map((field) => ({ ...field, value: undefined }));
  const required = all.filter(isFinal);
  const implies =
    declaration.constructors.length === 0 &&
    !annotations.some(({ name }) => /ArgsConstructor$|Builder$/.test(name));
  const made = new Map([
    ["NoArgsConstructor", []],
    ["AllArgsConstructor", all],
    ["RequiredArgsConstructor", required],
    ["Value", implies ? all : undefined],
    ["Data", implies ? required : undefined],
  ]);
  return [
    ...declaration.constructors
      .filter(({ modifiers }) => modifiers.includes("public"))
      .map(({ parameters }) => parameters),
    ...annotations.flatMap((annotation) => {
      const parameters = made.get(annotation.name);
      return parameters && (annotation.choice("access") ?? "PUBLIC") === "PUBLIC"
        ? [parameters]
        : [];
    }),
  ];
}

/** What Jackson calls a property that no annotation names. `isOpen` is a field that it uses directly. */
function implicitName(
  { name, stem, field }: BeanProperty,
  isOpen: boolean,
  rules: JacksonRules,
): string {
  if (!stem || isOpen) return field?.name ?? name;
  // Jackson's Kotlin module keeps the `is`.
  if (field?.accessors && /^is[A-Z]/.test(field.name)) return field.name;
  // Jackson 2 lowers all the leading capitals, so `getPId` gives `pid`.
  if (rules.major === 2) return stem.replace(/^[A-Z]+/, (capitals) => capitals.toLowerCase());
  const isKept =
    rules.keepsFieldCase &&
    field?.name.toLowerCase() === stem.toLowerCase() &&
    /^.?[A-Z]/.test(field.name);
  return isKept ? field.name : decapitalise(stem);
}

/** Applies a naming strategy, given as a class or as a constant. */
function rename(name: string, strategy = ""): string {
  const style = lastName(strategy).replaceAll("_", "").toLowerCase();
  // A run of capitals is one word to these strategies: `theURLValue` gives `the_urlvalue`.
  const split = (separator: string): string =>
    name.replace(/(?<=[^A-Z_])(?=[A-Z])/g, separator).toLowerCase();
  if (style.includes("uppersnake")) return split("_").toUpperCase();
  if (/snake|underscores/.test(style)) return split("_");
  if (style.includes("kebab")) return split("-");
  if (style.includes("lowerdot")) return split(".");
  if (/uppercamel|pascal/.test(style)) return capitalise(name);
  return style.includes("lowercase") ? name.toLowerCase() : name;
}
