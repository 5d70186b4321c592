import { type JsonObject, isObject } from "../../../base/json.js";
import type { Annotation } from "../model/annotations.js";
import { classpathOf, findClass, locationOf } from "../model/classpath.js";
import { evaluate, type Constant } from "../model/constants.js";
import type { JavaType } from "../model/types.js";
import { nonStatic, type JavaClass } from "../syntax.js";
import { isDeprecated, typedValue, withDocs } from "./docs.js";
import { enumSchema, valueOn } from "./enums.js";
import type { BeanProperty } from "./properties.js";
import { type Groups, withConstraints } from "./validation.js";

export const FILE_SCHEMA: Readonly<JsonObject> = { type: "string", format: "binary" };

export interface Member {
  name: string;
  schema: JsonObject;
  required: boolean;
}

export function objectSchemaOf(members: Member[]): JsonObject {
  const required = new Set(members.filter((member) => member.required).map(({ name }) => name));
  return {
    type: "object",
    properties: Object.fromEntries(members.map(({ name, schema }) => [name, schema])),
    required: required.size > 0 ? [...required] : undefined,
  };
}

/** Warns of a type whose source is not here, and gives the schema that allows anything. */
export function unresolved(type: JavaType, consequence = "it is left open"): JsonObject {
  classpathOf(type.scope).warn({
    code: "java-unresolved-type",
    message: `The source of ${type.qualifiedName} is not in this folder, so ${consequence}.`,
    fix: "Put its source under the folder, or read the running service's spec instead.",
    location: locationOf(type.scope, type.line),
  });
  return {};
}

/** The schema of a property's type, with all that the property itself adds. */
export function propertySchema(
  schema: JsonObject,
  property: BeanProperty,
  groups: Groups,
): JsonObject {
  const { annotations, doc, initial, owner, field } = property;
  const documented = withDocs(withConstraints(schema, annotations, groups), annotations, doc);
  return {
    ...withCodes(documented, { annotations, links: field?.doc?.links, scope: owner }),
    default: typedValue(initial && evaluate(initial, owner), schema),
    deprecated: isDeprecated(annotations) || field?.doc?.deprecated || undefined,
  };
}

/** What is written around a field or parameter. */
interface Surroundings {
  annotations: readonly Annotation[];
  links?: readonly string[];
  scope: JavaClass;
}

const CODE_FIELD = /^(?:value|code|id|key|type|status)$/;
/** Two humps at least, since a single capitalised word may only start a sentence. */
const CLASS_NAME = /\b(?:[A-Z][a-z\d]+){2,}\b/g;

/**
 * Gives a plain integer or string the codes of the enum that stands behind it. They are enforced
 * where an annotation names the enum, or a link does on an integer. Otherwise they are only listed.
 */
export function withCodes(schema: JsonObject, around: Surroundings): JsonObject {
  const target = isObject(schema.items) ? schema.items : schema;
  const isInteger = target.type === "integer";
  if (target.enum || !(isInteger || (target.type === "string" && !target.format))) return schema;

  const said = typeof schema.description === "string" ? schema.description : "";
  const find = (names: readonly string[]): JavaClass | undefined =>
    soleEnum(names.map((name) => findClass(name, around.scope)));
  const annotated = soleEnum(
    around.annotations.flatMap((each) => each.classes()).map(({ declaration }) => declaration),
  );
  const linked = annotated ?? find(around.links ?? []);
  const declaration = linked ?? find(said.match(CLASS_NAME) ?? []);
  const codes = declaration && codesOf(declaration, isInteger);
  if (!declaration || !codes) return schema;

  const legend = enumSchema(declaration, codes).description as string | undefined;
  // A string that only links to its enum may hold several codes, joined by commas.
  const isEnforced = annotated !== undefined || (linked !== undefined && isInteger);
  const description =
    [said, legend ?? (isEnforced ? "" : codes.join("; "))].filter(Boolean).join("\n") || undefined;
  const coded = isEnforced ? { ...target, enum: codes, "x-codes": true } : target;
  return target === schema ? { ...coded, description } : { ...schema, items: coded, description };
}

function soleEnum(classes: (JavaClass | undefined)[]): JavaClass | undefined {
  const enums = new Set(classes.filter((each) => each?.kind === "enum" && each.constants[0]));
  return enums.size === 1 ? [...enums][0] : undefined;
}

/** The values of the field that holds each constant's code. Undefined where that field is in doubt. */
function codesOf(declaration: JavaClass, isInteger: boolean): Constant[] | undefined {
  const { constants } = declaration;
  const fields = nonStatic(declaration.fields);
  if (fields.length === 0) return isInteger ? undefined : constants.map(({ name }) => name);
  const columns = fields
    .map((field) => ({
      isNamed: CODE_FIELD.test(field.name),
      values: constants.flatMap(
        (each) => valueOn(each, { kind: "name", name: field.name }, declaration) ?? [],
      ),
    }))
    .filter(({ values }) => new Set(values).size === constants.length);
  const integers = columns.filter(({ values }) => values.every(Number.isInteger));
  const named = (isInteger ? integers : columns).filter(({ isNamed }) => isNamed);
  const [column, rival] = named.length > 0 || !isInteger ? named : integers;
  if (!column || rival) return undefined;
  return isInteger ? column.values : column.values.map(String);
}
