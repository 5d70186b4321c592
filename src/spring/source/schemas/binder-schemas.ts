import type { JsonObject } from "../../../base/json.js";
import { type Application, classesOf } from "../application.js";
import { type Annotation, annotationsOf, named } from "../model/annotations.js";
import { ancestryOf } from "../model/classpath.js";
import { libraryName, shapeOf, unwrapType } from "../model/library.js";
import type { DeclaredType, JavaType } from "../model/types.js";
import { type DateSchemas, datesOf } from "./dates.js";
import { isDocumentedReadOnly, isHidden } from "./docs.js";
import { enumSchema } from "./enums.js";
import { missingSuperclass, propertiesOf } from "./properties.js";
import { cascade, DEFAULT_GROUPS, type Groups, isRequired, withConstraints } from "./validation.js";
import { FILE_SCHEMA, type Member, objectSchemaOf, propertySchema, unresolved } from "./values.js";

/** Entities refer to one another without end. Filters do not go deeper than `a.b.c`. */
const MAX_DEPTH = 3;

/** One name that Spring's binder accepts in a query or a form. */
export interface BoundField extends Member {
  /** `spring` is `items[0].city=a`, and `deepObject` is `params[key]=a`. */
  style?: "spring" | "deepObject";
}

/** Describes Java types as Spring's data binder reads them: by bean names, with no regard for Jackson. */
export class BinderSchemas {
  readonly #dates: DateSchemas;
  /** The simple names of the classes that the application converts from text itself. */
  readonly #converted: Set<string>;

  constructor(application: Application) {
    this.#dates = datesOf(application);
    const converter = /(?<=Converter(?:Factory)?<\s*String\s*,\s*)\w+/g;
    const converters = classesOf(application, /springframework\.core\.convert/);
    this.#converted = new Set(
      converters.flatMap(({ unit }) => unit.file.text.match(converter) ?? []),
    );
  }

  /** The schema of a type that is read from text, or from several texts of one name. */
  value(type: JavaType, annotations: readonly Annotation[]): JsonObject {
    const shape = shapeOf(type);
    switch (shape.kind) {
      case "scalar":
        return shape.schema;
      case "date":
        return this.#dates.schema(unwrapType(type), annotations, "binder");
      case "file":
        return { ...FILE_SCHEMA };
      case "list": {
        const { element } = shape;
        const items =
          shapeOf(element).kind === "list" ? { type: "string" } : this.value(element, annotations);
        return {
          type: "array",
          items: withConstraints(items, annotationsOf(element, element.scope), DEFAULT_GROUPS),
        };
      }
      case "map":
        return { type: "object", additionalProperties: { type: ["string", "number", "boolean"] } };
      case "enum": {
        const { declaration } = shape.type;
        const names = declaration.constants.map(({ name }) => name);
        if (ancestryOf(declaration).some(({ name }) => this.#converted.has(name)))
          return {
            type: "string",
            description: `The service's code for one of: ${names.join(", ")}.`,
          };
        // Spring's binder knows an enum only by its constants' names, whatever Jackson is told.
        return enumSchema(declaration, names);
      }
      case "unknown":
        return unresolved(unwrapType(type));
      default:
        return { type: "string" };
    }
  }

  /** The bean that a type is, unless the application reads it from one text. */
  bean(type: JavaType): DeclaredType | undefined {
    const shape = shapeOf(type);
    return shape.kind === "bean" && !this.#converted.has(shape.type.name) ? shape.type : undefined;
  }

  /** The properties of a bean, with those of nested beans under dotted names. */
  fields(type: DeclaredType, groups: Groups, trail: string[] = []): BoundField[] {
    if (trail.includes(type.qualifiedName) || trail.length >= MAX_DEPTH) return [];
    const missing = missingSuperclass(type);
    if (missing)
      unresolved(missing, `the parameters that ${type.name} inherits from it are missing`);
    const deeper = [...trail, type.qualifiedName];
    const all = propertiesOf(type);
    const byFields = !all.some(({ hasGetter, hasSetter }) => hasGetter || hasSetter);

    return all.flatMap((property): BoundField[] => {
      const { annotations } = property;
      const name = named(annotations, "BindParam")?.string("value") ?? property.name;
      const shape = shapeOf(property.type);
      const bean = this.bean(property.type);
      const required = isRequired(property, groups);
      // The binder fills a nested bean or a map through its getter.
      const isReached =
        property.hasGetter &&
        property.field !== undefined &&
        (bean !== undefined || shape.kind === "map");
      if (!(property.hasSetter || property.inConstructor || isReached || byFields)) return [];
      if (!required && (isHidden(annotations) || isDocumentedReadOnly(annotations))) return [];
      if (/^(?:Pageable|Sort|HttpServlet\w+)$/.test(libraryName(property.type))) return [];

      const nestedGroups = cascade(property, groups);
      if (bean) {
        return this.fields(bean, nestedGroups, deeper).map((field) => ({
          ...field,
          name: `${name}.${field.name}`,
          required: required && field.required,
        }));
      }
      const element = shape.kind === "list" ? this.bean(shape.element) : undefined;
      const elementFields = element && this.fields(element, nestedGroups, deeper);
      if (elementFields?.length === 0) return [];
      const schema = elementFields
        ? { type: "array", items: nested(elementFields) }
        : this.value(property.type, annotations);
      const style = element ? "spring" : shape.kind === "map" ? "deepObject" : undefined;
      return [{ name, schema: propertySchema(schema, property, groups), required, style }];
    });
  }
}

/** Inside a list, `addr.city` is an object again: it is given as JSON, and gets its dots when it is sent. */
function nested(fields: Member[]): JsonObject {
  const heads = new Set(fields.map(({ name }) => name.replace(/\..*/, "")));
  const members = [...heads].map((head): Member => {
    const inner = fields
      .filter(({ name }) => name.startsWith(`${head}.`))
      .map((field) => ({ ...field, name: field.name.slice(head.length + 1) }));
    const required = inner.some((field) => field.required);
    return (
      fields.find(({ name }) => name === head) ?? { name: head, schema: nested(inner), required }
    );
  });
  return objectSchemaOf(members);
}
