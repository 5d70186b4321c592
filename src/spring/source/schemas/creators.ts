import { capitalise } from "../../../base/case.js";
import { type Annotation, annotationsOf, named } from "../model/annotations.js";
import { lastName } from "../model/classpath.js";
import { nonStatic } from "../model/types.js";
import type { JavaClass, Method, JavaVariable } from "../syntax.js";
import type { JacksonRules } from "./jackson-rules.js";
import { type BeanProperty, decapitalise } from "./properties.js";

/** The constructor or factory through which Jackson builds a class. */
interface Creator {
  parameters: JavaVariable[];
  /** Its one parameter takes the whole JSON value, and not a property of it. */
  delegates: boolean;
}

/** Undefined for a class that is built empty, or in a way that the source does not show. */
export function creatorOf(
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
export function implicitName(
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
export function rename(name: string, strategy = ""): string {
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
