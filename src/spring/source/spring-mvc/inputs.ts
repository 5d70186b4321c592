import type { JsonObject } from "../../../base/json.js";
import { type Application, bootVersionOf } from "../application.js";
import { hasPlaceholder } from "../build/settings.js";
import { type Annotation, named } from "../model/annotations.js";
import { isPrimitiveType, libraryName, shapeOf, unwrapType } from "../model/library.js";
import type { JavaType } from "../model/types.js";
import {
  documentationOf,
  isDocumentedRequired,
  isHidden,
  typedValue,
  withDocs,
} from "../schemas/docs.js";
import {
  DEFAULT_GROUPS,
  demandsPresence,
  groupsOf,
  withConstraints,
} from "../schemas/validation.js";
import { FILE_SCHEMA, unresolved, withCodes } from "../schemas/values.js";
import { documentedInputs } from "./injected.js";
import { inputsReadBy, springDataFields } from "./request-reads.js";
import type { Describers, HandlerMethod, HandlerParameter, Input, MappedRoute } from "./types.js";
import { withExpectations } from "./untyped.js";

const SOURCES = new Map<string, Input["source"]>([
  ["PathVariable", "path"],
  ["RequestParam", "query"],
  ["RequestHeader", "header"],
  ["CookieValue", "cookie"],
  ["RequestPart", "part"],
]);

export function inputsOf(
  handler: HandlerMethod,
  { verb }: MappedRoute,
  describers: Describers,
): Input[] {
  const declared = handler.parameters.flatMap((parameter) =>
    bind(parameter, describers).map((input) =>
      withExpectations(input, parameter, handler, describers),
    ),
  );
  const read = inputsReadBy(handler, declared, verb !== "GET" && verb !== "HEAD", describers);
  return [...declared, ...documentedInputs(handler, describers.application), ...read];
}

function bind(parameter: HandlerParameter, describers: Describers): Input[] {
  const { application, binder, isInjected } = describers;
  const { classpath, settings } = application;
  const { annotations, type } = parameter;
  const binding = named(annotations, ...SOURCES.keys());
  // Spring takes a MultipartFile from its part even under @RequestBody.
  const isUpload = [type, ...type.args].some(({ name }) => name === "MultipartFile");
  if (binding || isUpload) return bindNamed(parameter, binding, describers);
  if (named(annotations, "RequestBody") || /^(?:Http|Request)Entity$/.test(libraryName(type))) {
    return [bindBody(parameter, describers)];
  }
  if (isInjected(parameter) || isHidden(annotations)) return [];
  if (named(annotations, "MatrixVariable")) {
    classpath.warn({
      code: "java-matrix-variable",
      message: `The matrix variable ${parameter.name} is left out, since it cannot be sent.`,
      fix: "If callers need it, have the service take it as a @RequestParam.",
      location: parameter.location,
    });
    return [];
  }

  const name = libraryName(unwrapType(type));
  if (name === "InputStream" || name === "Reader") {
    const mediaType = "application/octet-stream";
    return [{ name: "", source: "body", schema: { ...FILE_SCHEMA }, required: true, mediaType }];
  }
  if (/^(?:Pageable|PageRequest|Sort)$/.test(name)) {
    return springDataFields(parameter, name !== "Sort", settings).map((field) => ({
      ...field,
      source: "query",
    }));
  }
  const bean = binder.bean(type);
  if (bean)
    return binder
      .fields(bean, groupsOf(annotations))
      .map((field) => ({ ...field, source: "bean" }));

  const { kind } = shapeOf(type);
  // An un-annotated Map is the view's model.
  if (kind === "map") return [];
  if (kind !== "unknown") return bindNamed(parameter, undefined, describers);
  unresolved(unwrapType(type), `${parameter.name} takes any query parameters`);
  const description = `The properties of ${unwrapType(type).name}, each sent as a query parameter.`;
  const schema = { type: "object", additionalProperties: true, description };
  return [{ name: parameter.name, source: "query", schema, required: false }];
}

function bindNamed(
  parameter: HandlerParameter,
  binding: Annotation | undefined,
  { application, binder, json }: Describers,
): Input[] {
  const { classpath, settings } = application;
  const { annotations, type, doc } = parameter;
  const { kind } = shapeOf(type);
  const holdsFile = holdsFiles(type);
  const source = holdsFile ? "part" : (SOURCES.get(binding?.name ?? "") ?? "query");
  // These take every header or path variable there is, and name none.
  if ((kind === "map" || type.name === "HttpHeaders") && source !== "query" && source !== "part")
    return [];

  const key = ["name", "value"].find((candidate) => binding?.has(candidate));
  const given = key && binding?.constants(key)[0];
  if (key && given === undefined) {
    classpath.warn({
      code: "java-unresolved-name",
      message: `The name of this parameter is ${binding?.references(key).join(" + ")}, whose value is not in the source. It is sent as ${parameter.name}.`,
      fix: "Put the constant's source under the folder.",
      location: parameter.location,
    });
  }
  const isJsonPart =
    source === "part" &&
    !holdsFile &&
    kind !== "bytes" &&
    libraryName(unwrapType(type)) !== "String";
  const plain = isJsonPart
    ? json.schema(type, groupsOf(annotations))
    : source === "part" && kind === "bytes"
      ? { ...FILE_SCHEMA }
      : binder.value(type, annotations);
  const documented = withDocs(
    withConstraints(plain, annotations, DEFAULT_GROUPS),
    annotations,
    doc,
  );
  const schema = withCodes(documented, { annotations, scope: type.scope });

  // A default from the settings may be a secret, so only a literal one is shown.
  const fallback = binding?.string("defaultValue");
  schema.default = fallback && !hasPlaceholder(fallback) ? typedValue(fallback, schema) : undefined;
  const isDemanded = binding
    ? binding.boolean("required") !== false && kind !== "map"
    : isDocumentedRequired(annotations) ||
      type.isNullable === false ||
      (isPrimitiveType(type) && type.name !== "boolean");
  const required =
    !binding?.has("defaultValue") &&
    ((isDemanded && !isOptional(parameter, application)) ||
      (type.name !== "Optional" && demandsPresence(annotations, DEFAULT_GROUPS)));
  if (isHidden(annotations) && !required && source !== "path") return [];
  const name = given ? settings.fill(String(given)) : parameter.name;
  return [
    { name, source, schema, required, mediaType: isJsonPart ? "application/json" : undefined },
  ];
}

/** Whether Spring lets the parameter be left out, whatever its binding says. */
function isOptional(
  { annotations, type, hasDefault }: HandlerParameter,
  application: Application,
): boolean {
  if (hasDefault || type.isNullable) return true;
  const nullable = named(annotations, "Nullable");
  // JSpecify's annotation marks the type, where Spring looks only since Boot 4.
  const isSeen =
    !nullable?.qualifiedName.startsWith("org.jspecify.") ||
    (bootVersionOf(application)?.major ?? 3) >= 4;
  return type.name === "Optional" || (nullable !== undefined && isSeen);
}

function bindBody(parameter: HandlerParameter, { application, json }: Describers): Input {
  const { annotations, type, doc } = parameter;
  const { kind } = shapeOf(type);
  const required =
    named(annotations, "RequestBody")?.boolean("required") !== false &&
    !isOptional(parameter, application);
  const body = (schema: JsonObject, mediaType: string): Input => {
    const description = documentationOf(annotations, doc);
    return { name: "", source: "body", schema: { ...schema, description }, required, mediaType };
  };
  if (kind === "bytes" || kind === "file") return body(FILE_SCHEMA, "application/octet-stream");
  // Spring hands a String the raw body: sent as JSON, it would keep its quotes.
  if (libraryName(unwrapType(type)) === "String") return body({ type: "string" }, "text/plain");
  if (unwrapType(type).name === "MultiValueMap")
    return body(
      { type: "object", additionalProperties: true },
      "application/x-www-form-urlencoded",
    );
  const view = named(annotations, "JsonView");
  if (view) {
    application.classpath.warn({
      code: "java-json-view",
      message: `The service ignores the fields of ${unwrapType(type).name} that are outside the view ${view.types("value")[0]?.name}, and the tool offers them all.`,
      fix: "Hide those fields under the tool's args in mcp.yaml.",
      location: view.location,
    });
  }
  const schema = json.schema(type, groupsOf(annotations), annotations);
  const constrained = withConstraints(schema, annotations, DEFAULT_GROUPS);
  return { ...body(constrained, "application/json"), rootName: json.rootName(type) };
}

function holdsFiles(type: JavaType): boolean {
  const shape = shapeOf(type);
  return (shape.kind === "list" ? shapeOf(shape.element) : shape).kind === "file";
}
