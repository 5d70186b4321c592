import { isObject } from "../../../base/json.js";
import type {
  ContentMap,
  MediaTypeObject,
  OpenApiDocument,
  OrRef,
  RequestBodyObject,
  SchemaObject,
  SpecSchema,
} from "../../../compiler/openapi/document.js";
import { removeParameters } from "../../../compiler/openapi/objects.js";
import { beanOf, fieldNames, schemaNameOf, schemaOf } from "../../../compiler/openapi/schemas.js";
import { contentOf, follow, responsesOf } from "../../../compiler/openapi/walk.js";
import { JSON_TYPE, MULTIPART_TYPE } from "../../../wire/media-type.js";
import { isSpringfox } from "../detect.js";
import { bindingKindOf, classOf, hasType } from "../schemas.js";
import { BINDING_STYLES } from "./queries.js";
import type { Repair, SpringOperation } from "./repair.js";

const ANY = "*/*";

/** A handler without `produces` or `consumes` is declared as any type, and Spring refuses that. */
export const mediaTypes: Repair = {
  summary: `replaced ${ANY} with the media type that Spring uses`,
  operation({ document, operation }) {
    const holders = [operation.requestBody, ...responsesOf(operation).map(([, reply]) => reply)];
    return holders.filter((holder) => narrow(document, holder)).length > 0;
  },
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
  summary: "made a String body go as it is, without JSON's quotes",
  operation({ document, operation, route, warn }) {
    const [[type, media] = [], ...others] = contentOf(document, operation.requestBody);
    if (type !== "application/json" || others.length > 0) return false;
    if (!media || !isText(document, media.schema)) return false;
    const content = { "text/plain": media };
    const body = follow<RequestBodyObject>(document, operation.requestBody);
    operation.requestBody = { ...body, content };
    if (body.required !== true && isSpringfox(document)) {
      warn({
        code: "spring-text-body",
        message: `${route}: the body is sent as text. springfox also calls a String with only @ApiParam a body, and Spring would then ignore it.`,
        fix: "If the parameter has no @RequestBody, convert from the source, or add it under the tool's args, with `in: query`.",
      });
    }
    return true;
  },
};

/** Spring binds a form to a DTO as it does a query. OpenAPI's default would send a nested object as JSON. */
export const formObjects: Repair = {
  summary: "named the nested fields of forms as Spring binds them",
  operation({ document, operation }) {
    const forms = contentOf(document, operation.requestBody).filter(fillsDto);
    return forms.filter(([, media]) => bindNestedFields(document, media)).length > 0;
  },
};

/** A multipart body whose schema has no name is a list of `@RequestPart`s, which are sent as JSON. */
function fillsDto([type, { schema }]: [string, MediaTypeObject]): boolean {
  if (type.startsWith("multipart/form-data")) return schemaNameOf(schema) !== undefined;
  return type.startsWith("application/x-www-form-urlencoded");
}

/** Gives the beans, lists of beans and maps of a form Spring's encoding, unless they have one. */
function bindNestedFields(document: OpenApiDocument, media: MediaTypeObject): boolean {
  const declared = media.encoding ?? {};
  const added = [...beanOf(document, media.schema).properties].flatMap(([name, schema]) => {
    const kind = bindingKindOf(document, schema);
    const style = BINDING_STYLES[kind === "bean" ? "beans" : kind];
    return style && !Object.hasOwn(declared, name) ? [[name, { ...style }] as const] : [];
  });
  if (added.length > 0) media.encoding = { ...declared, ...Object.fromEntries(added) };
  return added.length > 0;
}

const isMultipartContent = ([type]: [string, unknown]): boolean => type.startsWith("multipart/");

/** Without `consumes`, a `MultipartFile` is declared in a JSON body or in the query. */
export const files: Repair = {
  summary: "moved files into a multipart body",
  operation: moveFiles,
};

function moveFiles(entry: SpringOperation): boolean {
  const { document } = entry;
  const inQuery = entry.query.filter(({ schema }) => asFiles(document, schema));
  const content = contentOf(document, entry.operation.requestBody);
  const [type = "", media = {}] = content.find(isMultipartContent) ?? content[0] ?? [];
  const { properties, required } = beanOf(document, media.schema);

  // A JSON or multipart body cannot itself be a file, so such a schema describes one part.
  const bare = /json|^multipart\/form-data/.test(type) && asFiles(document, media.schema);
  if (bare) {
    const body = follow<RequestBodyObject>(document, entry.operation.requestBody);
    const name = partName(body, entry);
    properties.clear();
    properties.set(name, bare);
    if (body.required === true) required.add(name);
  }

  const inBody = [...properties].filter(([, schema]) => asFiles(document, schema));
  const isMultipart = type.startsWith("multipart/");
  const isRight = isMultipart && !bare && inBody.every(([, schema]) => isBinary(document, schema));
  if (inQuery.length === 0 && (inBody.length === 0 || isRight)) return false;

  const form = { ...media };
  if (!bare && schemaNameOf(media.schema) !== undefined) bindNestedFields(document, form);
  for (const [name, schema] of inBody) {
    properties.set(name, described(asFiles(document, schema), schema));
  }
  for (const parameter of inQuery) {
    properties.set(parameter.name, described(asFiles(document, parameter.schema), parameter));
    if (parameter.required === true) required.add(parameter.name);
  }
  form.schema = {
    type: "object",
    properties: Object.fromEntries(properties),
    ...(required.size > 0 && { required: [...required] }),
  };
  entry.operation.requestBody = {
    ...follow<RequestBodyObject>(document, entry.operation.requestBody),
    ...(required.size > 0 && { required: true }),
    content: { [isMultipart ? type : MULTIPART_TYPE]: form },
  };
  removeParameters(document, entry, inQuery);
  return true;
}

/** springfox describes a part by its name. Where that is lost, `file` is the usual one. */
function partName(
  { description }: Partial<RequestBodyObject>,
  { route, warn }: SpringOperation,
): string {
  if (description !== undefined && /^[a-z]\w*$/.test(description)) return description;
  warn({
    code: "spring-part-name",
    message: `${route}: the spec does not name the uploaded file, so it is sent as "file". A handler that calls it something else does not get it.`,
    fix: "If it has another name, convert from the source.",
  });
  return "file";
}

/** The plain schema of a file, or of a list of files, when the node is one of those. */
function asFiles(
  document: OpenApiDocument,
  node: SpecSchema | undefined,
): SchemaObject | undefined {
  const schema = schemaOf(document, node);
  const isList = hasType(schema, "array");
  const one = isList ? schema.items : node;
  if (!isBinary(document, one) && !/^(MultipartFile|FilePart)$/.test(classOf(one)))
    return undefined;
  const file: SchemaObject = { type: "string", format: "binary" };
  return isList ? { ...schema, items: file } : file;
}

function isBinary(document: OpenApiDocument, node: SpecSchema | undefined): boolean {
  const schema = schemaOf(document, node);
  return (isObject(schema.items) ? schemaOf(document, schema.items) : schema).format === "binary";
}

function described(
  schema: SchemaObject | undefined,
  { description }: { description?: string },
): SchemaObject {
  return { ...schema, ...(description !== undefined && { description }) };
}

/** springdoc writes each `@RequestPart` as a field of an inline schema. Spring reads it from one JSON part. */
export const requestParts: Repair = {
  summary: "sent a @RequestPart that is a list of objects, a number or a boolean as one JSON part",
  when: (document) => !isSpringfox(document),
  operation({ document, operation }) {
    const [, media] = contentOf(document, operation.requestBody).find(isMultipartContent) ?? [];
    if (!media || schemaNameOf(media.schema) !== undefined) return false;
    const parts = Object.entries(schemaOf(document, media.schema).properties ?? {}).filter(
      ([name, schema]) => media.encoding?.[name] === undefined && needsJson(document, schema),
    );
    for (const [name] of parts) (media.encoding ??= {})[name] = { contentType: JSON_TYPE };
    return parts.length > 0;
  },
};

/**
 * A number reads the same if it turns out to be a `@RequestParam`. A list of plain values is left
 * alone, since a `@RequestParam` would split its JSON at the commas and succeed.
 */
function needsJson(document: OpenApiDocument, node: SpecSchema): boolean {
  const schema = schemaOf(document, node);
  if (hasType(schema, "array")) {
    const item = schemaOf(document, schema.items);
    return hasType(item, "object") || item.properties !== undefined;
  }
  return hasType(schema, "integer") || hasType(schema, "number") || hasType(schema, "boolean");
}
