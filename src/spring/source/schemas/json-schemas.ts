import type { JsonObject } from "../../../base/json.js";
import { cached } from "../../../base/lazy.js";
import type { Application } from "../application.js";
import {
  type Annotation,
  annotationOn,
  annotationsOf,
  inheritedAnnotations,
  named,
} from "../model/annotations.js";
import { ancestryOf, classpathOf, locationOf } from "../model/classpath.js";
import { shapeOf, type TypeShape, unwrapType } from "../model/library.js";
import {
  type DeclaredType,
  isDeclared,
  type JavaType,
  rawType,
  resolveType,
  typeSignature,
} from "../model/types.js";
import type { JavaClass } from "../syntax.js";
import type { Components } from "./components.js";
import { datesOf } from "./dates.js";
import { documentationOf, isDocumentedReadOnly, isHidden } from "./docs.js";
import { codesAsText, jsonEnum, misreadEnums } from "./enums.js";
import { jacksonRulesOf, jsonLibraryOf } from "./jackson-rules.js";
import { delegateOf, inArrayOrder, type JsonProperty, jsonValueMember } from "./jackson.js";
import { jsonProperties, mapKeys } from "./json-properties.js";
import { missingSuperclass } from "./properties.js";
import {
  activeConstraints,
  cascade,
  DEFAULT_GROUPS,
  type Groups,
  hasPresenceConstraint,
  isRequired,
  refusesNull,
  withConstraints,
} from "./validation.js";
import { FILE_SCHEMA, type Member, objectSchemaOf, propertySchema, unresolved } from "./values.js";

/** A class such as `Node<T> { Node<List<T>> next }` would otherwise expand for ever. */
const MAX_GENERIC_DEPTH = 8;

/** Describes Java types as Jackson reads and writes them. */
export class JsonSchemas {
  readonly #application: Application;
  readonly #components: Components;

  readonly #sharedBodies: ReadonlySet<JavaClass>;
  readonly #isRequest: boolean;
  readonly #holdsCodes = new Map<string, boolean>();
  /** The classes whose stand-in is being described, since it may hold them again. */
  readonly #standing = new Set<JavaClass>();
  readonly #properties = new Map<string, JsonProperty[]>();

  /** `sharedBodies` are the classes that several handlers take as their body. */
  constructor(
    application: Application,
    components: Components,
    sharedBodies: ReadonlySet<JavaClass>,
    direction: "request" | "reply",
  ) {
    this.#isRequest = direction === "request";
    this.#sharedBodies = sharedBodies;
    this.#application = application;
    this.#components = components;
  }

  /** `annotations` are those of the field or parameter that has the type. */
  schema(type: JavaType, groups: Groups, annotations: readonly Annotation[] = []): JsonObject {
    const shape = shapeOf(type);
    if (depthOf(type) > MAX_GENERIC_DEPTH) return {};
    switch (shape.kind) {
      case "scalar":
        return shape.schema;
      case "date":
        return datesOf(this.#application).schema(unwrapType(type), annotations, "json");
      case "bytes":
        return { type: "string", format: "byte" };
      case "file":
        return { ...FILE_SCHEMA };
      case "list":
      case "map": {
        const own = unwrapType(type);
        const build = (): JsonObject => this.#container(shape, groups, annotations);
        // A subclass of List or Map may hold itself, so it needs a name.
        if (!isDeclared(own)) return build();
        return this.#ref(own, groups.join(), "", () => ({
          ...build(),
          properties: shape.kind === "map" ? mapKeys(own) : undefined,
        }));
      }
      case "enum":
        return this.#ref(shape.type, "", "", () => {
          const schema = jsonEnum(shape.type.declaration, this.#application, this.#isRequest);
          return this.#takesCodesAsText(shape.type) ? codesAsText(schema) : schema;
        });
      case "bean":
        return this.#bean(shape.type, groups, annotations);
      case "unknown":
        return unresolved(unwrapType(type));
      default:
        return {};
    }
  }

  /** The one key that a whole body stands under, where Jackson is set to wrap it. */
  rootName(type: JavaType): string | undefined {
    const { unwrapsRoot, wrapsRoot } = jacksonRulesOf(this.#application);
    if (!this.#isJackson || !(this.#isRequest ? unwrapsRoot : wrapsRoot)) return undefined;
    const root = unwrapType(type);
    const annotations = root.declaration && inheritedAnnotations(root.declaration);
    const plain = root.name === "[]" ? `${root.args[0]?.name}[]` : root.name;
    return named(annotations ?? [], "JsonRootName")?.string("value") ?? plain;
  }

  get #isJackson(): boolean {
    return jsonLibraryOf(this.#application).name === "jackson";
  }

  #ref(type: DeclaredType, key: string, variant: string, build: () => JsonObject): JsonObject {
    const { name } = this.#application;
    const { declaration } = type;
    const side = this.#takesCodesAsText(type) ? "Input" : "";
    const id = `${name} ${typeSignature(type)} ${key}${side}`;
    return this.#components.ref(id, type, variant + side, () => {
      const schema = build();
      const about = documentationOf(annotationsOf(declaration, declaration), declaration.doc?.text);
      schema.description = [about, schema.description].filter(Boolean).join("\n") || undefined;
      if (declaration.unit.file.module)
        this.#components.locations.set(schema, locationOf(declaration));
      return schema;
    });
  }

  /** Whether a type, or anything in it, is an enum that must be sent otherwise than it comes back. */
  #takesCodesAsText(type: DeclaredType): boolean {
    if (!this.#isRequest) return false;
    const enums = misreadEnums(this.#application);
    if (enums.length === 0) return false;
    const seen = new Set<JavaClass>();
    const reaches = (part: JavaType): boolean => {
      if (part.args.some(reaches)) return true;
      if (!isDeclared(part) || seen.has(part.declaration)) return false;
      seen.add(part.declaration);
      if (part.declaration.kind === "enum") return enums.includes(part.declaration);
      const subtypes = polymorphismOf(part.declaration)?.subtypes ?? [];
      return [...this.#propertiesOf(part), ...subtypes].some((inner) => reaches(inner.type));
    };
    return cached(this.#holdsCodes, typeSignature(type), () => reaches(type));
  }

  #container(
    shape: TypeShape & { kind: "list" | "map" },
    groups: Groups,
    annotations: readonly Annotation[],
  ): JsonObject {
    const part = shape.kind === "list" ? shape.element : shape.value;
    const constraints = annotationsOf(part, part.scope);
    const schema = withConstraints(this.schema(part, groups, annotations), constraints, groups);
    if (shape.kind === "list") return { type: "array", items: schema };
    return { type: "object", additionalProperties: Object.keys(schema).length > 0 ? schema : true };
  }

  #bean(type: DeclaredType, groups: Groups, annotations: readonly Annotation[]): JsonObject {
    const value = jsonValueMember(type.declaration)?.member;
    const standIn =
      (this.#isRequest && this.#isJackson ? delegateOf(type, this.#application) : undefined) ??
      (value && resolveType("type" in value ? value.type : value.returns, type));
    if (standIn && !this.#standing.has(type.declaration)) {
      this.#standing.add(type.declaration);
      const schema = this.schema(standIn, groups);
      this.#standing.delete(type.declaration);
      return schema;
    }
    if (standIn && standIn.declaration !== type.declaration) return {};

    // One class is several schemas when requests validate it differently.
    const rules = this.#rules(type, groups, new Set()).join();
    const isUsual = rules === this.#rules(type, DEFAULT_GROUPS, new Set()).join();
    const variant = isUsual ? "" : groups[0] ? `For${groups[0]}` : "Partial";
    const formats = [...annotations, ...inheritedAnnotations(type.declaration)];
    if (this.#isJackson && named(formats, "JsonFormat")?.choice("shape") === "ARRAY")
      return this.#tuple(type, groups, `${rules} array`, variant);
    const polymorphism = polymorphismOf(type.declaration);
    if (!polymorphism) return this.#ref(type, rules, variant, () => this.#object(type, groups));

    const { property, wrapped, subtypes } = polymorphism;
    const members = (): JsonObject[] =>
      subtypes.map(({ type: subtype, id }) => {
        if (!isDeclared(subtype)) return unresolved(subtype);
        const tag =
          property && !wrapped
            ? { name: property, schema: { type: "string", const: id }, required: true }
            : undefined;
        const key = this.#rules(subtype, groups, new Set()).join();
        const own = this.#ref(subtype, key, variant, () => this.#object(subtype, groups, tag));
        return wrapped ? objectSchemaOf([{ name: id, schema: own, required: true }]) : own;
      });
    if (subtypes.length === 0) return { type: "object", additionalProperties: true };
    if (subtypes.length === 1) return members()[0] ?? {};
    return this.#ref(type, `union ${groups.join()}`, variant || "OrSubtype", () => ({
      [property ? "oneOf" : "anyOf"]: members(),
    }));
  }

  /** A class with `Shape.ARRAY`. A property that goes only one way has no place in the other. */
  #tuple(type: DeclaredType, groups: Groups, key: string, variant: string): JsonObject {
    const all = inArrayOrder(this.#propertiesOf(type), type.declaration, this.#application);
    const kept = all.filter(({ readOnly, writeOnly }) => !(this.#isRequest ? readOnly : writeOnly));
    const names = kept.map(({ jsonName }) => jsonName);
    return this.#ref(type, `${key} ${names.join()}`, variant || "AsArray", () => {
      const prefixItems = kept.map((property) => {
        const own = this.schema(property.type, groups, property.annotations);
        return propertySchema(own, property, groups);
      });
      // Hosts know no tuples, so only the description can say what goes where.
      const places = prefixItems.map(
        (item, at) =>
          `${names[at]}: ${typeof item.type === "string" ? item.type : kept[at]?.type.name}`,
      );
      const description = `[${places.join(", ")}]`;
      return { type: "array", description, prefixItems, items: false, minItems: kept.length };
    });
  }

  #object(type: DeclaredType, groups: Groups, tag?: Member): JsonObject {
    const members = this.#members(type, groups, [type.qualifiedName]).filter(
      ({ name }) => name !== tag?.name,
    );
    const missing = missingSuperclass(type);
    if (missing) unresolved(missing, `${type.name} lacks its fields and allows any others`);
    const takesAny = ancestryOf(type.declaration).some((owner) =>
      [...owner.fields, ...owner.methods].some((member) =>
        named(annotationsOf(member, owner), "JsonAnySetter"),
      ),
    );
    return {
      ...objectSchemaOf(tag ? [tag, ...members] : members),
      additionalProperties: missing || takesAny ? true : undefined,
    };
  }

  #members(type: DeclaredType, groups: Groups, trail: string[]): Member[] {
    const properties = this.#propertiesOf(type);
    // Docs on a class that both creates and updates demand `id` and `password` of both. Its constraints do not.
    const trustsDocs =
      !this.#sharedBodies.has(type.declaration) || !properties.some(hasPresenceConstraint);
    return properties.flatMap((property): Member[] => {
      const { annotations, jsonName } = property;
      const nestedGroups = cascade(property, groups);
      const required = isRequired(property, groups, trustsDocs);
      if (isHidden(annotations) && !required && !isEssential(property)) return [];

      const unwrapped = named(annotations, "JsonUnwrapped");
      if (unwrapped && isDeclared(property.type) && !trail.includes(property.type.qualifiedName)) {
        const [prefix = "", suffix = ""] = [unwrapped.string("prefix"), unwrapped.string("suffix")];
        const inner = this.#members(property.type, nestedGroups, [
          ...trail,
          property.type.qualifiedName,
        ]);
        return inner.map((member) => ({ ...member, name: prefix + member.name + suffix }));
      }
      // Constraints on a list's elements hold without @Valid. Those inside a bean do not.
      const own = this.schema(
        property.type,
        this.#beansIn(property.type).length > 0 ? nestedGroups : groups,
        annotations,
      );
      const schema = {
        ...propertySchema(own, property, groups),
        readOnly: property.readOnly || isDocumentedReadOnly(annotations) || undefined,
        writeOnly: property.writeOnly || undefined,
        "x-not-null": (!required && refusesNull(property, groups)) || undefined,
      };
      if (property.owner.unit.file.module) {
        this.#components.locations.set(
          schema,
          locationOf(property.owner, property.field?.line ?? property.type.line),
        );
      }
      return [{ name: jsonName, schema, required }];
    });
  }

  /** The constraints in force on a class and on all that its validation reaches. */
  #rules(type: DeclaredType, groups: Groups, seen: Set<string>): string[] {
    if (groups.length === 0 || seen.has(type.qualifiedName)) return [];
    seen.add(type.qualifiedName);
    return this.#propertiesOf(type).flatMap((property) => {
      const onElements = property.type.args.flatMap((part) => annotationsOf(part, part.scope));
      return [
        ...activeConstraints([...property.annotations, ...onElements], groups).map(
          ({ name, location }) => `${property.name}@${name}:${location.line}`,
        ),
        ...this.#beansIn(property.type).flatMap((bean) =>
          this.#rules(bean, cascade(property, groups), seen),
        ),
      ];
    });
  }

  #beansIn(type: JavaType): DeclaredType[] {
    if (isDeclared(type)) return type.declaration.kind === "enum" ? [] : [type];
    return type.args.flatMap((part) => this.#beansIn(part));
  }

  #propertiesOf(type: DeclaredType): JsonProperty[] {
    const read = (): JsonProperty[] => jsonProperties(type, this.#application);
    return cached(this.#properties, typeSignature(type), read);
  }
}

/**
 * Teams hide fields to shorten their docs. Without its key an object cannot be referred to, and an
 * update that lacks a constrained field or the owning side of a relation would clear it.
 */
function isEssential(property: JsonProperty): boolean {
  const { annotations } = property;
  const relation = named(annotations, "ManyToMany");
  return (
    named(annotations, "Id", "TableId") !== undefined ||
    hasPresenceConstraint(property) ||
    (relation !== undefined && !relation.has("mappedBy"))
  );
}

function depthOf(type: JavaType): number {
  return 1 + Math.max(0, ...type.args.map(depthOf));
}

/** A class whose JSON names one of its subclasses. */
interface Polymorphism {
  /** Absent when Jackson deduces the subclass from the fields. */
  property?: string;
  wrapped: boolean;
  subtypes: { type: JavaType; id: string }[];
}

function polymorphismOf(declaration: JavaClass): Polymorphism | undefined {
  const annotations = inheritedAnnotations(declaration);
  const info = named(annotations, "JsonTypeInfo");
  const use = info?.choice("use");
  if (!info || use === "NONE") return undefined;

  const idOf = (type: JavaType, entry?: Annotation): string => {
    if (use === "CLASS") return type.qualifiedName;
    const own = type.declaration && annotationOn(type.declaration, "JsonTypeName");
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
