import { capitalise } from "../../../text/case.js";
import type { Application } from "../application.js";
import {
  type Annotation,
  annotationsOf,
  inheritedAnnotations,
  named,
} from "../model/annotations.js";
import { type Classpath, lastName } from "../model/classpath.js";
import { type DeclaredType, isDeclared, type JavaType, rawType } from "../model/types.js";
import type { JavaClass } from "../syntax.js";
import { propertiesOf, type Property } from "./properties.js";

export interface JsonProperty extends Property {
  jsonName: string;
  readOnly: boolean;
  writeOnly: boolean;
}

/** A class whose JSON names one of its subclasses. */
export interface Polymorphism {
  /** Absent when Jackson deduces the subclass from the fields. */
  property?: string;
  wrapped: boolean;
  subtypes: { type: JavaType; id: string }[];
}

/** The properties that Jackson reads or writes, under their JSON names. */
export function jacksonProperties(
  type: DeclaredType,
  { classpath, settings }: Application,
): JsonProperty[] {
  const annotations = inheritedAnnotations(type.declaration, classpath);
  const strategy =
    named(annotations, "JsonNaming")?.types("value")[0]?.name ??
    settings.get("spring.jackson.property-naming-strategy");
  const ignoring = named(annotations, "JsonIgnoreProperties");
  const included = named(annotations, "JsonIncludeProperties")?.strings("value");
  const all = propertiesOf(type, classpath);
  // A class with no accessor at all is serialised by some other rule, most likely by its fields.
  const byFields =
    named(annotations, "JsonAutoDetect")?.choice("fieldVisibility") === "ANY" ||
    !all.some(
      (property) =>
        property.hasGetter || property.hasSetter || property.field?.modifiers.includes("public"),
    );

  return all.flatMap((property): JsonProperty[] => {
    const { field, stem, hasGetter, hasSetter, inConstructor } = property;
    const explicit = named(property.annotations, "JsonProperty", "JsonGetter", "JsonSetter");
    const ignore = named(property.annotations, "JsonIgnore", "JsonAnySetter", "JsonBackReference");
    const isOpen =
      field !== undefined &&
      !field.modifiers.includes("transient") &&
      (byFields || field.modifiers.includes("public") || explicit !== undefined);
    const jsonName =
      explicit?.string("value") ??
      rename(stem && !isOpen ? fromAccessor(stem) : (field?.name ?? property.name), strategy);
    const access = explicit?.choice("access");
    let isWritten = (hasGetter || isOpen) && access !== "WRITE_ONLY";
    let isRead =
      (hasSetter ||
        inConstructor ||
        isOpen ||
        (hasGetter && field !== undefined && !field.modifiers.includes("final"))) &&
      access !== "READ_ONLY";

    // Ignored in one place and named in another is the old way to keep a password out of replies.
    if (ignore && ignore.boolean("value") !== false)
      [isWritten, isRead] = [false, isRead && explicit !== undefined];
    if (ignoring?.strings("value").includes(jsonName)) {
      isWritten &&= ignoring.boolean("allowGetters") === true;
      isRead &&= ignoring.boolean("allowSetters") === true;
    }
    if (!(isWritten || isRead) || included?.includes(jsonName) === false) return [];
    return [{ ...property, jsonName, readOnly: !isRead, writeOnly: !isWritten }];
  });
}

/** Jackson lowers all the leading capitals, so `getPId` gives `pid`. */
function fromAccessor(stem: string): string {
  return stem.replace(/^[A-Z]+/, (capitals) => capitals.toLowerCase());
}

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

/** The type of the `@JsonValue` member that stands for the whole object. */
export function jsonValueMember(
  declaration: JavaClass,
  classpath: Classpath,
): { owner: JavaClass; member: JavaClass["fields" | "methods"][number] } | undefined {
  for (const owner of classpath.ancestry(declaration)) {
    const member = [...owner.fields, ...owner.methods].find((candidate) =>
      named(annotationsOf(candidate, owner, classpath), "JsonValue"),
    );
    if (member) return { owner, member };
  }
  return undefined;
}

export function polymorphismOf(
  declaration: JavaClass,
  classpath: Classpath,
): Polymorphism | undefined {
  const annotations = inheritedAnnotations(declaration, classpath);
  const info = named(annotations, "JsonTypeInfo");
  const use = info?.choice("use");
  if (!info || use === "NONE") return undefined;

  const idOf = (type: JavaType, entry?: Annotation): string => {
    if (use === "CLASS") return type.qualifiedName;
    const own =
      type.declaration &&
      named(annotationsOf(type.declaration, type.declaration, classpath), "JsonTypeName");
    const plain =
      use === "NAME" && type.declaration?.outer
        ? `${type.declaration.outer.name}$${type.name}`
        : type.name;
    return entry?.string("name", "names") ?? own?.string("value") ?? plain;
  };
  const listed = annotations
    .filter(({ name }) => name === "JsonSubTypes")
    .flatMap((list) => list.nested("value"))
    .flatMap((entry) => entry.types("value").map((type) => ({ type, id: idOf(type, entry) })))
    .filter(
      ({ type }) => !isDeclared(type) || classpath.ancestry(type.declaration).includes(declaration),
    );
  const self = rawType(declaration);
  const needsSelf =
    isConcrete(declaration) && !listed.some(({ type }) => type.declaration === declaration);
  return {
    property:
      use === "DEDUCTION"
        ? undefined
        : (info.string("property") ?? (use === "CLASS" ? "@class" : "@type")),
    wrapped: info.choice("include") === "WRAPPER_OBJECT",
    subtypes: [...listed, ...(needsSelf ? [{ type: self, id: idOf(self) }] : [])].filter(
      ({ type }) => !isDeclared(type) || isConcrete(type.declaration),
    ),
  };
}

function isConcrete({ kind, modifiers }: JavaClass): boolean {
  return kind !== "interface" && !modifiers.includes("abstract");
}
