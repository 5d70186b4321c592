import { STATUS_CODES } from "node:http";
import { relative, sep } from "node:path";
import { kebabCase, snakeCase } from "../../../base/case.js";
import { isObject, type JsonObject, listOf, nonEmpty } from "../../../base/json.js";
import type { SourceOrigin } from "../../../compiler/openapi/document.js";
import { unreadNames } from "../effects/filters.js";
import { tracedUpdateOf } from "../effects/updates.js";
import { type Annotation, named } from "../model/annotations.js";
import { mentions } from "../model/body.js";
import { libraryName, shapeOf, unwrapType } from "../model/library.js";
import { isDeprecated } from "../schemas/docs.js";
import { DEFAULT_GROUPS } from "../schemas/validation.js";
import { FILE_SCHEMA } from "../schemas/values.js";
import { rendersFile } from "./controllers.js";
import { inputsOf } from "./inputs.js";
import { describeRequest, needsBody } from "./request.js";
import type { Describers, HandlerMethod, MappedRoute } from "./types.js";

export interface Tag {
  name: string;
  description?: string;
}

/** Some teams sign each summary, which tells a model nothing and names a person. */
const BYLINE = /\s*@author\b.*/is;

const PERMISSION =
  /^(?:PreAuthorize|PostAuthorize|Secured|RolesAllowed|Requires(?:Permissions|Roles)|HasPermission|SaCheck(?:Permission|Role))$/;

export function specOperationOf(
  handler: HandlerMethod,
  route: MappedRoute,
  describers: Describers,
): { verb: string; operation: JsonObject } {
  const { annotations, classAnnotations, controller, callee, doc } = handler;
  const inputs = inputsOf(handler, route, describers);
  const docs = named(annotations, "Operation", "ApiOperation");
  // A mapping with no verb answers them all, and one tool is enough. As a GET, a write would pass for a read.
  const documented = docs?.string("httpMethod", "method")?.toUpperCase();
  const writes = documented?.match(/^(?:POST|PUT|PATCH|DELETE)$/)?.[0];
  const verb = route.verb ?? writes ?? (needsBody(inputs, route) ? "POST" : "GET");
  const [firstLine = "", ...otherLines] =
    doc?.text.split(/\n\n|(?<=[.。]|\p{Script=Han})\n/u) ?? [];
  const summary = docs?.string("summary", "value")?.replace(BYLINE, "").trim() || undefined;
  const permissions = permissionsOf(
    annotations.some(isPermission) ? annotations : classAnnotations,
  );
  const deprecated =
    isDeprecated([...annotations, ...classAnnotations]) ||
    doc?.deprecated ||
    controller.doc?.deprecated;

  const { effects, application, isInjected } = describers;
  const bound = handler.parameters.filter((parameter) => !isInjected(parameter));
  // Spring Data loads an entity that a path names.
  const sent = bound.flatMap((each) => (named(each.annotations, "PathVariable") ? [] : each.type));
  const request = describeRequest(inputs, { ...route, verb });
  if (verb === "GET") markUnread(request, () => unreadNames(effects, callee, bound));
  const operation = {
    operationId: handler.name,
    tags: [tagOf(handler).name],
    summary: summary ?? (firstLine.replaceAll("\n", " ") || undefined),
    description:
      docs?.string("description", "notes") ?? ((summary ? "" : otherLines.join("\n")) || undefined),
    deprecated: deprecated || undefined,
    ...request,
    responses: describeResponses(handler, route, describers),
    "x-permissions": nonEmpty(permissions),
    "x-evidence": /^(?:GET|POST)$/.test(verb)
      ? effects.trace(callee, sent, application.settings)
      : undefined,
    "x-update": /^(?:POST|PUT|PATCH)$/.test(verb)
      ? tracedUpdateOf(effects, callee, bound, verb, application)
      : undefined,
    "x-source-method": originOf(handler),
    "x-unsupported": route.problem,
  };
  return { verb, operation };
}

/** Marks the optional query parameters that the service never reads. A nested one goes by its first name. */
function markUnread({ parameters }: JsonObject, find: () => Set<string>): void {
  const filters = listOf(parameters)
    .filter(isObject)
    .filter((each) => each.in === "query" && !each.required);
  const unread = filters.length > 0 ? find() : undefined;
  for (const filter of filters)
    if (unread?.has(String(filter.name).split(".")[0] ?? "")) filter["x-unread"] = true;
}

function originOf({ controller, name, callee }: HandlerMethod): SourceOrigin {
  const { module, path } = callee.owner.declaration.unit.file;
  const file = relative(module, path).replaceAll(sep, "/");
  return { method: `${controller.qualifiedName}.${name}`, file, line: callee.method.line };
}

export function tagOf({ annotations, classAnnotations, controller }: HandlerMethod): Tag {
  const own = named(annotations, "Operation", "ApiOperation")?.string("tags");
  if (own) return { name: own };
  const tag = named([...annotations, ...classAnnotations], "Tag");
  const api = named(classAnnotations, "Api");
  return {
    name:
      api?.string("tags") ?? tag?.string("name") ?? (kebabCase(controller.name) || controller.name),
    description:
      tag?.string("description") ??
      api?.string("description", "value") ??
      (controller.doc?.text || undefined),
  };
}

export function isHiddenFromDocs({ annotations, classAnnotations }: HandlerMethod): boolean {
  return [...annotations, ...classAnnotations].some(
    (annotation) =>
      /^(?:Hidden|ApiIgnore)$/.test(annotation.name) ||
      (/^(?:Api|ApiOperation|Operation)$/.test(annotation.name) && annotation.boolean("hidden")),
  );
}

function isPermission({ name }: Annotation): boolean {
  return PERMISSION.test(name);
}

function permissionsOf(annotations: Annotation[]): string[] {
  const stated = annotations.filter(isPermission).flatMap((each) => each.strings("value"));
  return [...new Set(stated)];
}

/** POI, EasyExcel, RuoYi's and Hutool's `ExcelUtil`, JeecgBoot's `exportXls`, or the file's name. */
const WRITES_WORKBOOK = /Excel|SSFWorkbook|exportXls|\.xlsx?$|spreadsheetml/;
const WORKBOOK_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

function describeResponses(
  handler: HandlerMethod,
  route: MappedRoute,
  describers: Describers,
): JsonObject {
  const status = statusOf(handler);
  const reply = replyOf(handler, describers);
  const produces = route.produces
    .map((type) => type.replace(/\s*;.*/, ""))
    .filter((type) => type !== "*/*");
  const types = produces.length > 0 || !reply ? produces : [reply.mediaType];
  return {
    [status]: {
      description: handler.doc?.returns || (STATUS_CODES[status] ?? "OK"),
      content: reply && Object.fromEntries(types.map((type) => [type, { schema: reply.schema }])),
    },
  };
}

function statusOf({ annotations, classAnnotations, body }: HandlerMethod): string {
  const name = named([...annotations, ...classAnnotations], "ResponseStatus")?.choice(
    "value",
    "code",
  );
  const declared = Object.keys(STATUS_CODES).find(
    (code) => snakeCase(STATUS_CODES[code] ?? "") === name?.toLowerCase(),
  );
  if (declared) return declared;
  if (body?.everyCall.some((call) => call.name === "ok") || mentions(body, /HttpStatus\.OK$/))
    return "200";
  if (mentions(body, /(?:ResponseEntity\.created|HttpStatus\.CREATED)$/)) return "201";
  return mentions(body, /ResponseEntity\.noContent$/) ? "204" : "200";
}

function replyOf(
  handler: HandlerMethod,
  { replies }: Describers,
): { mediaType: string; schema: JsonObject } | undefined {
  const { returns, parameters, body } = handler;
  const { kind } = shapeOf(returns);
  const name = libraryName(unwrapType(returns));
  const download = {
    mediaType:
      mentions(body, WRITES_WORKBOOK) && !mentions(body, /^Zip/)
        ? WORKBOOK_TYPE
        : "application/octet-stream",
    schema: { ...FILE_SCHEMA },
  };
  if (kind === "void") {
    const writesItself = parameters.some(({ type }) =>
      /(?:Servlet|ServerHttp)Response$|^OutputStream$/.test(type.name),
    );
    return writesItself && !mentions(body, /^sendRedirect$/) ? download : undefined;
  }
  if (kind === "bytes" || kind === "file" || rendersFile(handler)) return download;
  if (name === "String") return { mediaType: "text/plain", schema: { type: "string" } };
  if (name.endsWith("Emitter"))
    return { mediaType: "text/event-stream", schema: { type: "string" } };
  const schema = replies.schema(returns, DEFAULT_GROUPS);
  const root = replies.rootName(returns);
  if (root === undefined) return { mediaType: "application/json", schema };
  // The root of a reply is named after its class at run time, which may be a subclass.
  const properties = kind === "bean" ? { [root]: schema } : undefined;
  return {
    mediaType: "application/json",
    schema: { type: "object", properties, additionalProperties: schema },
  };
}
