import { follow } from "../../../openapi/refs/resolver.js";
import type { OpenApiDocument } from "../../../openapi/source.js";
import { isObject } from "../../../text/json.js";
import { responsesOf } from "../operations.js";
import { fieldNames, hasType, schemaOf } from "../schemas.js";
import { repairOperations, type Repair } from "./repair.js";

const ANY = "*/*";

/** A handler without `produces` or `consumes` is declared as any type, and Spring refuses that. */
export const mediaTypes: Repair = {
  name: "mediaTypes",
  summary: `replaced ${ANY} with the media type that Spring uses`,
  apply: (document) =>
    repairOperations(document, (site) => {
      const holders = [site.operation.requestBody, ...responsesOf(site).map(([, reply]) => reply)];
      return holders.filter((holder) => narrow(document, holder)).length > 0;
    }),
};

function narrow(document: OpenApiDocument, node: unknown): boolean {
  const holder = follow(document, node);
  if (!isObject(holder.content) || !isObject(holder.content[ANY])) return false;
  const { [ANY]: media, ...declared } = holder.content;
  const schema = isObject(media) ? media.schema : undefined;

  if (isBytes(document, schema)) {
    const bytes = { schema: { type: "string", format: "binary" } };
    holder.content = { "application/octet-stream": bytes, ...declared };
  } else {
    holder.content = {
      [isText(document, schema) ? "text/plain" : "application/json"]: media,
      ...declared,
    };
  }
  return true;
}

/** `byte[]` is declared as base64, or a list of it, and `Resource` as a bean. Both are sent raw. */
function isBytes(document: OpenApiDocument, node: unknown): boolean {
  const schema = schemaOf(document, node);
  if (schema.format === "binary" || schema.format === "byte") return true;
  if (schemaOf(document, schema.items).format === "byte") return true;
  const fields = fieldNames(document, schema);
  return fields.includes("inputStream") && fields.includes("readable");
}

/** A `String` goes as it is. Enums, dates and UUIDs go through Jackson. */
export function isText(document: OpenApiDocument, node: unknown): boolean {
  const schema = schemaOf(document, node);
  return hasType(schema, "string") && schema.format === undefined && schema.enum === undefined;
}
