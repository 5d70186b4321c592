import { objectView, resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import { type Outline, printOutline } from "../../../base/outline.js";

const MAX_LENGTH = 900;

/** The shape of a result as a filter gets it, in one line. Undefined when the spec does not say. */
export function outlineResult(
  reply: Schema | undefined,
  schemas: NamedSchemas,
): string | undefined {
  const outline = reply ? outlineOf(reply, schemas) : "any";
  if (outline === "any" || outline === "object") return undefined;
  const isObject = typeof outline === "object" && "fields" in outline;
  return printOutline(isObject ? outline : { fields: () => [["result", outline]] }, MAX_LENGTH);
}

function outlineOf(given: Schema, schemas: NamedSchemas, unions = 0): Outline {
  const schema = resolve(given, schemas);
  switch (schema.kind) {
    case "array":
      return { item: () => outlineOf(schema.items, schemas) };
    case "enum":
      return typeof schema.values.find((value) => value !== null);
    case "object":
    case "union":
    case "intersection": {
      const properties = objectView(schema, "reply", schemas)?.object.properties ?? [];
      if (properties.length > 0) {
        return {
          fields: () => properties.map(({ name, schema: own }) => [name, outlineOf(own, schemas)]),
        };
      }
      if (schema.kind === "object") return "object";
      // A union may hold itself.
      const first = unions < 4 && schema.members.find(({ kind }) => kind !== "null");
      return first ? outlineOf(first, schemas, unions + 1) : "any";
    }
    default:
      return ["string", "number", "boolean", "null"].includes(schema.kind) ? schema.kind : "any";
  }
}
