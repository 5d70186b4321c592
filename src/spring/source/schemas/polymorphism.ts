import {
  type Annotation,
  annotationsOf,
  inheritedAnnotations,
  named,
} from "../model/annotations.js";
import { ancestryOf, classpathOf } from "../model/classpath.js";
import { isDeclared, type JavaType, rawType } from "../model/types.js";
import type { JavaClass } from "../syntax.js";

/** A class whose JSON names one of its subclasses. */
interface Polymorphism {
  /** Absent when Jackson deduces the subclass from the fields. */
  property?: string;
  wrapped: boolean;
  subtypes: { type: JavaType; id: string }[];
}

export function polymorphismOf(declaration: JavaClass): Polymorphism | undefined {
  const annotations = inheritedAnnotations(declaration);
  const info = named(annotations, "JsonTypeInfo");
  const use = info?.choice("use");
  if (!info || use === "NONE") return undefined;

  const idOf = (type: JavaType, entry?: Annotation): string => {
    if (use === "CLASS") return type.qualifiedName;
    const own =
      type.declaration && named(annotationsOf(type.declaration, type.declaration), "JsonTypeName");
    const plain =
      use === "NAME" && type.declaration?.outer
        ? `${type.declaration.outer.name}$${type.name}`
        : type.name;
    return entry?.string("name", "names") ?? own?.string("value") ?? plain;
  };
  const declared = annotations
    .filter(({ name }) => name === "JsonSubTypes")
    .flatMap((list) => list.nested("value"))
    .flatMap((entry) => entry.types("value").map((type) => ({ type, id: idOf(type, entry) })))
    .filter(({ type }) => !isDeclared(type) || ancestryOf(type.declaration).includes(declaration));
  const sealed = declared.length === 0 ? permittedBy(declaration).map(rawType) : [];
  const listed = [...declared, ...sealed.map((type) => ({ type, id: idOf(type) }))];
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

/** Jackson 3 and the Kotlin module find the subclasses of a sealed class without a list. */
function permittedBy(declaration: JavaClass): JavaClass[] {
  return declaration.modifiers.includes("sealed")
    ? classpathOf(declaration).subtypesOf(declaration)
    : [];
}

function isConcrete({ kind, modifiers }: JavaClass): boolean {
  return kind !== "interface" && !modifiers.includes("abstract");
}
