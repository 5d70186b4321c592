import type { JsonObject } from "../../../base/json.js";
import { type Classpath, locationOf } from "../model/classpath.js";
import { evaluate } from "../model/constants.js";
import type { JavaType } from "../model/types.js";
import { withCodes } from "./codes.js";
import { isDeprecated, typedValue, withDocs } from "./docs.js";
import type { Property } from "./properties.js";
import { type Groups, withConstraints } from "./validation.js";

export const FILE_SCHEMA: Readonly<JsonObject> = { type: "string", format: "binary" };

export interface Member {
  name: string;
  schema: JsonObject;
  required: boolean;
}

export function objectOf(members: Member[]): JsonObject {
  const required = new Set(members.filter((member) => member.required).map(({ name }) => name));
  return {
    type: "object",
    properties: Object.fromEntries(members.map(({ name, schema }) => [name, schema])),
    required: required.size > 0 ? [...required] : undefined,
  };
}

/** Warns of a type whose source is not here, and gives the schema that allows anything. */
export function unresolved(
  type: JavaType,
  classpath: Classpath,
  consequence = "it is left open",
): JsonObject {
  classpath.warn({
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
  property: Property,
  groups: Groups,
  classpath: Classpath,
): JsonObject {
  const { annotations, doc, initial, owner, field } = property;
  const documented = withDocs(withConstraints(schema, annotations, groups), annotations, doc);
  return {
    ...withCodes(documented, { annotations, links: field?.doc?.links, scope: owner }, classpath),
    default: typedValue(initial && evaluate(initial, owner, classpath), schema),
    deprecated: isDeprecated(annotations) || field?.doc?.deprecated || undefined,
  };
}
