import { expect, test } from "vitest";
import type { OpenApiDocument } from "../../../src/compiler/openapi/document.js";
import { springEvidence } from "../../../src/spring/dialect/detect.js";
import { detectEnvelope } from "../../../src/compiler/dialects/envelope.js";
import { documentWith, fields, query, ref, replying } from "./documents.js";
import { PRESETS } from "../../../src/spring/dialect/presets.js";

function evidenceIn(document: OpenApiDocument): string | undefined {
  return springEvidence({ kind: "file", document, files: [], diagnostics: [], locate: () => ({}) });
}

test.each<[string, OpenApiDocument]>([
  [
    "server URL",
    { ...documentWith({}), servers: [{ url: "/", description: "Generated server url" }] },
  ],
  ["operation ids", documentWith({ operationId: "listUsingGET_1" })],
  ["schema names", documentWith({}, { "Result«User»": fields("code") })],
  ["controllers", documentWith({ tags: ["user-controller"] })],
  [
    "Pageable",
    documentWith({ parameters: [query("p", ref("Pageable"))] }, { Pageable: fields("page") }),
  ],
  ["*/*", documentWith({ operationId: "find", ...replying(fields("id"), "*/*") })],
])("%s show a Spring service", (mark, document) => {
  expect(evidenceIn(document)).toContain(mark);
});

test("*/* on an operation with no id does not", () => {
  expect(evidenceIn(documentWith(replying(fields("id"), "*/*")))).toBeUndefined();
});

test.each([
  { operationId: "read_items_items__get", tags: ["items"] },
  { operationId: "UsersController_create", tags: ["UsersController"] },
  { parameters: [query("page"), query("size"), query("sort")] },
  replying({ type: "string", format: "binary" }, "*/*"),
])("%j does not", (operation) => {
  expect(evidenceIn(documentWith(operation))).toBeUndefined();
});

test.each([
  [
    "CommonResultUser",
    ["code", "msg", "data"],
    { field: "code", data: "data", presets: ["yudao"] },
  ],
  ["CommonResult«User»", ["code", "message", "data"], { message: "message", presets: ["mall"] }],
  [
    "ResultUser",
    ["success", "code", "message", "result", "timestamp"],
    { field: "success", data: "result", ignore: ["timestamp"], presets: ["jeecg"] },
  ],
  ["TableDataInfo", ["code", "msg", "rows", "total"], { presets: ["ruoyi"] }],
  ["ResponseDTO", ["code", "msg", "data", "ok", "level"], { ignore: ["ok", "level"], presets: [] }],
  ["Reply", ["code", "data"], { field: "code", data: "data", presets: [] }],
  ["Reply", ["errcode", "errmsg", "data"], { field: "errcode", message: "errmsg", presets: [] }],
])("%s with %j is an envelope", (name, names, shape) => {
  const document = documentWith(replying(fields(...names)), { [name]: fields(...names) });
  expect(detectEnvelope(document, PRESETS)).toMatchObject(shape);
});

test("RuoYi's AjaxResult is known by name", () => {
  const document = documentWith(replying(ref("AjaxResult")), { AjaxResult: fields("empty") });
  expect(detectEnvelope(document, PRESETS)).toMatchObject({ presets: ["ruoyi"], operations: 1 });
});

test("a status with no data, or a wrapper that few replies have, is no envelope", () => {
  expect(detectEnvelope(documentWith(replying(fields("code", "type", "message"))))).toBeUndefined();

  const document = documentWith(replying(fields("code", "msg", "data")));
  document.paths["/pets"] = { get: replying(fields("name")), put: replying(fields("name")) };
  expect(detectEnvelope(document, PRESETS)).toBeUndefined();
});
