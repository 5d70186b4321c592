import type {
  ContentMap,
  SpecSchema,
  MediaTypeObject,
  OpenApiDocument,
  OrRef,
  RequestBodyObject,
} from "../../../compiler/openapi/document.js";
import { beanOf, fieldNames, schemaNameOf, schemaOf } from "../../../compiler/openapi/schemas.js";
import { contentOf, follow, responsesOf } from "../../../compiler/openapi/walk.js";
import { isSpringfox } from "../detect.js";
import { hasType, bindingKindOf } from "../schemas.js";
import { BINDING_STYLES } from "./query-objects.js";
import { type Repair, repairOperations } from "./repair.js";

const ANY = "*/*";

/** A handler without `produces` or `consumes` is declared as any type, and Spring refuses that. */
export const mediaTypes: Repair = {
  name: "mediaTypes",
  summary: `replaced ${ANY} with the media type that Spring uses`,
  apply: (document) =>
    repairOperations(document, (entry) => {
      const holders = [
        entry.operation.requestBody,
        ...responsesOf(entry.operation).map(([, reply]) => reply),
      ];
      return holders.filter((holder) => narrow(document, holder)).length > 0;
    }),
};

function narrow(
  document: OpenApiDocument,
  node: OrRef<{ content?: ContentMap }> | undefined,
): boolean {
  const holder = follow<{ content?: ContentMap }>(document, node);
  const { [ANY]: media, ...declared } = holder.content ?? {};
  if (!media) return false;
  const { schema } = media;

  if (isBytes(document, schema)) {
    const bytes: MediaTypeObject = { schema: { type: "string", format: "binary" } };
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
function isBytes(document: OpenApiDocument, node: SpecSchema | undefined): boolean {
  const schema = schemaOf(document, node);
  if (schema.format === "binary" || schema.format === "byte") return true;
  if (schemaOf(document, schema.items).format === "byte") return true;
  const fields = fieldNames(document, schema);
  return fields.includes("inputStream") && fields.includes("readable");
}

/** A `String` goes as it is. Enums, dates and UUIDs go through Jackson. */
function isText(document: OpenApiDocument, node: SpecSchema | undefined): boolean {
  const schema = schemaOf(document, node);
  return hasType(schema, "string") && schema.format === undefined && schema.enum === undefined;
}

/** A `@RequestBody String` gets the body as it came, so sent as JSON it would keep the quotes. */
export const textBodies: Repair = {
  name: "textBodies",
  summary: "made a String body go as it is, without JSON's quotes",
  apply(document, { report }) {
    const mayBeParameter = isSpringfox(document);
    return repairOperations(document, ({ operation, route, pointer }) => {
      const [[type, media] = [], ...others] = contentOf(document, operation.requestBody);
      if (type !== "application/json" || others.length > 0) return false;
      if (!media || !isText(document, media.schema)) return false;
      const content = { "text/plain": media };
      const body = follow<RequestBodyObject>(document, operation.requestBody);
      operation.requestBody = { ...body, content };
      if (mayBeParameter && body.required !== true) {
        report({
          severity: "warning",
          code: "spring-text-body",
          message: `${route}: the body is sent as text. springfox also calls a String with only @ApiParam a body, and Spring would then ignore it.`,
          fix: "If the parameter has no @RequestBody, convert from the source, or add it under the tool's args, with `in: query`.",
          location: { pointer },
        });
      }
      return true;
    });
  },
};

/** Spring binds a form to a DTO as it does a query. OpenAPI's default would send a nested object as JSON. */
export const formObjects: Repair = {
  name: "formObjects",
  summary: "named the nested fields of forms as Spring binds them",
  apply: (document) =>
    repairOperations(document, ({ operation }) => {
      const forms = contentOf(document, operation.requestBody).filter(fillsDto);
      return forms.filter(([, media]) => bindNestedFields(document, media)).length > 0;
    }),
};

/** A multipart body whose schema has no name is a list of `@RequestPart`s, which are sent as JSON. */
function fillsDto([type, { schema }]: [string, MediaTypeObject]): boolean {
  if (type.startsWith("multipart/form-data")) return schemaNameOf(schema) !== undefined;
  return type.startsWith("application/x-www-form-urlencoded");
}

/** Gives the beans, lists of beans and maps of a form Spring's encoding, unless they have one. */
export function bindNestedFields(document: OpenApiDocument, media: MediaTypeObject): boolean {
  const declared = media.encoding ?? {};
  const added = [...beanOf(document, media.schema).properties].flatMap(([name, schema]) => {
    const kind = bindingKindOf(document, schema);
    const style = BINDING_STYLES[kind === "bean" ? "beans" : kind];
    return style && !Object.hasOwn(declared, name) ? [[name, { ...style }] as const] : [];
  });
  if (added.length > 0) media.encoding = { ...declared, ...Object.fromEntries(added) };
  return added.length > 0;
}
