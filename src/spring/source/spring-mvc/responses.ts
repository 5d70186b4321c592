import { STATUS_CODES } from "node:http";
import { snakeCase } from "../../../base/case.js";
import type { JsonObject } from "../../../base/json.js";
import { named } from "../model/annotations.js";
import { libraryName, shapeOf, unwrap } from "../model/library.js";
import { DEFAULT_GROUPS } from "../schemas/validation.js";
import { FILE_SCHEMA } from "../schemas/values.js";
import { rendersFile } from "./controllers.js";
import type { Describers, Handler, Route } from "./types.js";
import { mentions } from "../model/body.js";

/** POI, EasyExcel, RuoYi's and Hutool's `ExcelUtil`, JeecgBoot's `exportXls`, or the file's name. */
const WRITES_WORKBOOK = /Excel|SSFWorkbook|exportXls|\.xlsx?$|spreadsheetml/;
const WORKBOOK_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

export function describeResponses(
  handler: Handler,
  route: Route,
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

function statusOf({ annotations, classAnnotations, body }: Handler): string {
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
  handler: Handler,
  { application, replies }: Describers,
): { mediaType: string; schema: JsonObject } | undefined {
  const { returns, parameters, body } = handler;
  const { kind } = shapeOf(returns, application.classpath);
  const name = libraryName(unwrap(returns));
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
