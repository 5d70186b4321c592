import { JSON_TYPE } from "../../../wire/media-type.js";
import type { JsonSchema, OpenApiDocument } from "../../../compiler/openapi/document.js";
import { nameOf, schemaOf } from "../../../compiler/openapi/schemas.js";
import { contentOf } from "../../../compiler/openapi/walk.js";
import { isSpringfox } from "../springfox.js";
import { hasType } from "../schemas.js";
import { type Repair, repairOperations } from "./repair.js";

/** springdoc writes each `@RequestPart` as a field of an inline schema. Spring reads it from one JSON part. */
export const requestParts: Repair = {
  name: "requestParts",
  summary: "sent a @RequestPart that is a list of objects, a number or a boolean as one JSON part",
  apply(document) {
    if (isSpringfox(document)) return [];
    return repairOperations(document, ({ operation }) => {
      const [, media] =
        contentOf(document, operation.requestBody).find(([type]) =>
          type.startsWith("multipart/"),
        ) ?? [];
      if (!media || nameOf(media.schema) !== undefined) return false;
      const parts = Object.entries(schemaOf(document, media.schema).properties ?? {}).filter(
        ([name, schema]) => media.encoding?.[name] === undefined && needsJson(document, schema),
      );
      for (const [name] of parts) (media.encoding ??= {})[name] = { contentType: JSON_TYPE };
      return parts.length > 0;
    });
  },
};

/**
 * A number reads the same if it turns out to be a `@RequestParam`. A list of plain values is left
 * alone, since a `@RequestParam` would split its JSON at the commas and succeed.
 */
function needsJson(document: OpenApiDocument, node: JsonSchema): boolean {
  const schema = schemaOf(document, node);
  if (hasType(schema, "array")) {
    const item = schemaOf(document, schema.items);
    return hasType(item, "object") || item.properties !== undefined;
  }
  return hasType(schema, "integer") || hasType(schema, "number") || hasType(schema, "boolean");
}
