import { resolve } from "../api/schema/inspect.js";
import type { NamedSchemas, Property, Schema } from "../api/schema/schema.js";
import type { TextArgument } from "../runtime/catalog.js";

/** How a property is offered where values can only be strings: in a URI, or to a prompt. */
export function textArgument(
  { name, schema, required }: Property,
  schemas: NamedSchemas,
): TextArgument {
  const resolved = resolve(schema, schemas);
  const values =
    resolved.kind === "boolean"
      ? [true, false]
      : resolved.kind === "enum"
        ? resolved.values
        : undefined;
  return {
    name,
    description: resolved.description,
    required,
    type: conversionFor(resolved),
    values: values?.filter((value) => typeof value !== "object").map(String),
  };
}

function conversionFor(schema: Schema): TextArgument["type"] {
  switch (schema.kind) {
    case "number":
      return "number";
    case "boolean":
      return "boolean";
    case "array":
    case "object":
      return "json";
    case "enum":
      return (["number", "boolean"] as const).find((type) =>
        schema.values.every((value) => value === null || typeof value === type),
      );
    default:
      return undefined;
  }
}
