import type { Report } from "../../../diagnostics/diagnostic.js";
import { follow } from "../../../openapi/refs/resolver.js";
import type { OpenApiDocument } from "../../../openapi/source.js";
import { isObject, type JsonObject } from "../../../text/json.js";
import { contentOf, parametersOf, setParameters, type Site } from "../operations.js";
import { beanOf, classOf, hasType, nameOf, schemaOf } from "../schemas.js";
import { bindNestedFields } from "./form-objects.js";
import { repairOperations, type Repair } from "./repair.js";

const MULTIPART = "multipart/form-data";

/** Without `consumes`, a `MultipartFile` is declared in a JSON body or in the query. */
export const files: Repair = {
  name: "files",
  summary: "moved files into a multipart body",
  apply: (document, { report }) =>
    repairOperations(document, (site) => repair(document, site, report)),
};

function repair(document: OpenApiDocument, site: Site, report: Report): boolean {
  const parameters = parametersOf(document, site);
  const inQuery = parameters.filter((p) => p.in === "query" && asFiles(document, p.schema));
  const content = contentOf(document, site.operation.requestBody);
  const [type = "", media = {}] =
    content.find(([t]) => t.startsWith("multipart/")) ?? content[0] ?? [];
  const { properties, required } = beanOf(document, media.schema);

  // Neither JSON nor a form can be a bare file.
  const bare = /json|^multipart\/form-data/.test(type) && asFiles(document, media.schema);
  if (bare) {
    const body = follow(document, site.operation.requestBody);
    const name = partName(body, site, report);
    properties.clear();
    properties.set(name, bare);
    if (body.required === true) required.add(name);
  }

  const inBody = [...properties].filter(([, schema]) => asFiles(document, schema));
  const isMultipart = type.startsWith("multipart/");
  const isRight = isMultipart && !bare && inBody.every(([, schema]) => isBinary(document, schema));
  if (inQuery.length === 0 && (inBody.length === 0 || isRight)) return false;

  const form = { ...media };
  if (!bare && nameOf(media.schema) !== undefined) bindNestedFields(document, form);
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
  site.operation.requestBody = {
    ...follow(document, site.operation.requestBody),
    ...(required.size > 0 && { required: true }),
    content: { [isMultipart ? type : MULTIPART]: form },
  };
  const others = parameters.filter((parameter) => !inQuery.includes(parameter));
  if (inQuery.length > 0) setParameters(document, site, others);
  return true;
}

/** springfox describes a part by its name. Where that is lost, `file` is the usual one. */
function partName({ description }: JsonObject, site: Site, report: Report): string {
  if (typeof description === "string" && /^[a-z]\w*$/.test(description)) return description;
  report({
    severity: "warning",
    code: "spring-part-name",
    message: `${site.route}: the spec does not name the uploaded file, so it is sent as "file". A handler that calls it something else does not get it.`,
    fix: "If it has another name, convert from the source.",
    location: { pointer: site.pointer },
  });
  return "file";
}

/** The plain schema of a file, or of a list of files, when the node is one of those. */
function asFiles(document: OpenApiDocument, node: unknown): JsonObject | undefined {
  const schema = schemaOf(document, node);
  const isList = hasType(schema, "array");
  const one = isList ? schema.items : node;
  if (!isBinary(document, one) && !/^(MultipartFile|FilePart)$/.test(classOf(one)))
    return undefined;
  const file = { type: "string", format: "binary" };
  return isList ? { ...schema, items: file } : file;
}

function isBinary(document: OpenApiDocument, node: unknown): boolean {
  const schema = schemaOf(document, node);
  return (isObject(schema.items) ? schemaOf(document, schema.items) : schema).format === "binary";
}

function described(schema: JsonObject | undefined, { description }: JsonObject): JsonObject {
  return { ...schema, ...(description !== undefined && { description }) };
}
