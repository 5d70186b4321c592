import type { OpenApiDocument } from "../../../openapi/source.js";
import { isObject, type JsonObject } from "../../../text/json.js";
import { contentOf } from "../operations.js";
import { beanOf, kindOf, nameOf } from "../schemas.js";
import { BINDING_STYLES } from "./query-objects.js";
import { repairOperations, type Repair } from "./repair.js";

/** A form fills a DTO as a query does, where OpenAPI would send a nested object as JSON. */
export const formObjects: Repair = {
  name: "formObjects",
  summary: "named the nested fields of forms as Spring binds them",
  apply: (document) =>
    repairOperations(document, ({ operation }) => {
      const forms = contentOf(document, operation.requestBody).filter(fillsDto);
      return forms.filter(([, media]) => bindNestedFields(document, media)).length > 0;
    }),
};

/** A multipart body that is no named class lists `@RequestPart`s, and those are JSON. */
function fillsDto([type, { schema }]: [string, JsonObject]): boolean {
  if (type.startsWith("multipart/form-data")) return nameOf(schema) !== undefined;
  return type.startsWith("application/x-www-form-urlencoded");
}

/** Gives the beans, lists of beans and maps of a form Spring's encoding, unless they have one. */
export function bindNestedFields(document: OpenApiDocument, media: JsonObject): boolean {
  const declared = isObject(media.encoding) ? media.encoding : {};
  const added = [...beanOf(document, media.schema).properties].flatMap(([name, schema]) => {
    const kind = kindOf(document, schema);
    const style = BINDING_STYLES[kind === "bean" ? "beans" : kind];
    return style && !Object.hasOwn(declared, name) ? [[name, { ...style }] as const] : [];
  });
  if (added.length > 0) media.encoding = { ...declared, ...Object.fromEntries(added) };
  return added.length > 0;
}
