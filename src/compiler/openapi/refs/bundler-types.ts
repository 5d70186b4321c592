import { detectSpec, getTypes } from "@redocly/openapi-core";
import type { JsonObject } from "../../../base/json.js";
import { FIELDS, type Kind } from "../fields.js";

type Types = ReturnType<typeof getTypes>;
type NodeType = Types[string];

/** The bundler's names for the kinds whose fields may hold a `$ref`. */
const NAMES = new Map<Kind, string>([
  ["document", "Root"],
  ["components", "Components"],
  ["pathItem", "PathItem"],
  ["operation", "Operation"],
  ["parameter", "Parameter"],
  ["header", "Header"],
  ["requestBody", "RequestBody"],
  ["mediaType", "MediaType"],
  ["response", "Response"],
  ["schema", "Schema"],
]);

/**
 * The bundler follows a `$ref` only where the spec's version allows one. Real specs have them
 * in any of `FIELDS`, as under `x-ms-paths` or in a Swagger `oneOf`, so those fields are added.
 */
export function bundlerTypes(document: JsonObject): Types {
  const types: Types = {
    ...getTypes(detectSpec(document)),
    Paths: extensibleMap("PathItem"),
    Responses: extensibleMap("Response"),
  };
  for (const [kind, name] of NAMES) {
    const type = types[name];
    if (!type) continue;
    const properties = { ...type.properties };
    for (const [key, field] of FIELDS[kind]) {
      const member = "of" in field ? NAMES.get(field.of) : undefined;
      if (member === undefined || !types[member] || properties[key] !== undefined) continue;
      const container = `${field.holds} of ${member}`;
      if (field.holds === "list") types[container] = { properties: {}, items: member };
      if (field.holds === "map")
        types[container] = { properties: {}, additionalProperties: member };
      properties[key] = field.holds === "one" ? member : container;
    }
    types[name] = { ...type, properties };
  }
  return types;
}

function extensibleMap(member: string): NodeType {
  return {
    properties: {},
    extensionsPrefix: "x-",
    additionalProperties: (_, key) => (key.startsWith("x-") ? undefined : member),
  };
}
