import { isObject } from "../../../base/json.js";
import type { Report } from "../../../compiler/diagnostics/diagnostic.js";
import type {
  SpecSchema,
  OpenApiDocument,
  RequestBodyObject,
  SchemaObject,
} from "../../../compiler/openapi/document.js";
import { removeParameters } from "../../../compiler/openapi/objects.js";
import { beanOf, schemaNameOf, schemaOf } from "../../../compiler/openapi/schemas.js";
import { contentOf, follow, type PathOperation } from "../../../compiler/openapi/walk.js";
import { JSON_TYPE } from "../../../wire/media-type.js";
import { isSpringfox } from "../detect.js";
import { queryParametersOf, classOf, hasType } from "../schemas.js";
import { bindNestedFields } from "./bodies.js";
import { type Repair, repairOperations } from "./repair.js";

const MULTIPART = "multipart/form-data";

/** Without `consumes`, a `MultipartFile` is declared in a JSON body or in the query. */
export const files: Repair = {
  name: "files",
  summary: "moved files into a multipart body",
  apply: (document, { report }) =>
    repairOperations(document, (entry) => moveFiles(document, entry, report)),
};

function moveFiles(document: OpenApiDocument, entry: PathOperation, report: Report): boolean {
  const inQuery = queryParametersOf(document, entry).filter(({ schema }) =>
    asFiles(document, schema),
  );
  const content = contentOf(document, entry.operation.requestBody);
  const [type = "", media = {}] =
    content.find(([t]) => t.startsWith("multipart/")) ?? content[0] ?? [];
  const { properties, required } = beanOf(document, media.schema);

  // A JSON or multipart body cannot itself be a file, so such a schema describes one part.
  const bare = /json|^multipart\/form-data/.test(type) && asFiles(document, media.schema);
  if (bare) {
    const body = follow<RequestBodyObject>(document, entry.operation.requestBody);
    const name = partName(body, entry, report);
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
    content: { [isMultipart ? type : MULTIPART]: form },
  };
  removeParameters(document, entry, inQuery);
  return true;
}

/** springfox describes a part by its name. Where that is lost, `file` is the usual one. */
function partName(
  { description }: Partial<RequestBodyObject>,
  entry: PathOperation,
  report: Report,
): string {
  if (description !== undefined && /^[a-z]\w*$/.test(description)) return description;
  report({
    severity: "warning",
    code: "spring-part-name",
    message: `${entry.route}: the spec does not name the uploaded file, so it is sent as "file". A handler that calls it something else does not get it.`,
    fix: "If it has another name, convert from the source.",
    location: { pointer: entry.pointer },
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
  name: "requestParts",
  summary: "sent a @RequestPart that is a list of objects, a number or a boolean as one JSON part",
  apply(document) {
    if (isSpringfox(document)) return [];
    return repairOperations(document, ({ operation }) => {
      const [, media] =
        contentOf(document, operation.requestBody).find(([type]) =>
          type.startsWith("multipart/"),
        ) ?? [];
      if (!media || schemaNameOf(media.schema) !== undefined) return false;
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
function needsJson(document: OpenApiDocument, node: SpecSchema): boolean {
  const schema = schemaOf(document, node);
  if (hasType(schema, "array")) {
    const item = schemaOf(document, schema.items);
    return hasType(item, "object") || item.properties !== undefined;
  }
  return hasType(schema, "integer") || hasType(schema, "number") || hasType(schema, "boolean");
}
