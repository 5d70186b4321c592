import { describe, expect, test } from "vitest";
import type { OpenApiDocument } from "../../../src/compiler/openapi/document.js";
import { operationsOf } from "../../../src/compiler/openapi/walk.js";
import type { JsonObject } from "../../../src/base/json.js";
import {
  bean,
  content,
  documentWith,
  FILE,
  fields,
  list,
  query,
  ref,
  repaired,
  TEXT,
} from "./documents.js";

const METHODS = ["get", "head", "post", "put", "patch", "delete", "options"];
const MAP = { type: "object" };

function withPath(path: string, item: JsonObject): OpenApiDocument {
  const document = documentWith({});
  document.paths[path] = item;
  return document;
}

function callable(document: OpenApiDocument): string[] {
  return operationsOf(repaired(document).document)
    .filter(({ path, operation }) => path !== "/things" && !operation["x-unsupported"])
    .map(({ route }) => route);
}

const everyMethod = (operation: (method: string, index: number) => JsonObject): JsonObject =>
  Object.fromEntries(METHODS.map((method, index) => [method, operation(method, index)]));

describe("anyMethod", () => {
  test("keeps GET of springfox's seven copies", () => {
    const item = everyMethod((method) => ({ operationId: `findUsing${method.toUpperCase()}_1` }));
    expect(callable(withPath("/any", item))).toEqual(["GET /any"]);
  });

  test("keeps POST of springdoc's, where there is a body", () => {
    const requestBody = content("application/json", fields("id"));
    const item = everyMethod((_, index) => ({ operationId: `save_${index}`, requestBody }));
    expect(callable(withPath("/any", item))).toEqual(["POST /any"]);
  });

  test("leaves seven handlers alone", () => {
    const item = everyMethod((method) => ({ operationId: `${method}Thing` }));
    expect(callable(withPath("/any", item))).toHaveLength(7);
  });
});

test.each(["basic-error-controller", "operation-handler", "environment-mvc-endpoint"])(
  "frameworkRoutes sets %s aside",
  (tag) => expect(callable(withPath("/x", { get: { tags: [tag] } }))).toEqual([]),
);

test("wildcards makes a closing ** callable", () => {
  const document = withPath("/files/**", {
    get: { "x-unsupported": "its path has a ** wildcard" },
  });
  expect(callable(document)).toEqual(["GET /files/{path}"]);
  expect(repaired(document).document.paths["/files/{path}"]).toMatchObject({
    get: { parameters: [{ name: "path", in: "path", "x-style": "spring" }] },
  });
});

describe("queryMaps", () => {
  test.each<[string, JsonObject[], string, number]>([
    ["RuoYi's params", [query("params", MAP), query("createBy")], "deepObject", 0],
    ["a nested map", [query("dept.params", MAP)], "deepObject", 0],
    ["an optional map among fields", [query("extra", MAP), query("name")], "deepObject", 1],
    ["a map beside paging", [query("params", MAP), query("pageNum")], "form", 0],
    ["a required map", [query("all", MAP, { required: true }), query("name")], "form", 0],
    ["springfox's own name", [query("all", MAP, { description: "all" }), query("name")], "form", 0],
    ["springfox's items", [query("all", list({ additionalProperties: TEXT }))], "form", 0],
  ])("sends %s", (_, given, style, warnings) => {
    const { parameters, diagnostics } = repaired(documentWith({ parameters: given }));
    expect(parameters[0]).toMatchObject({ style, explode: true });
    expect(parameters[0]?.schema).not.toHaveProperty("items");
    expect(diagnostics.filter(({ severity }) => severity === "warning")).toHaveLength(warnings);
  });
});

describe("timeObjects", () => {
  const getters = ["hour", "minute", "second", "nano"];

  test("makes LocalTime a text, and leaves a class of the service's own", () => {
    const schemas = { LocalTime: fields(...getters), Alarm: fields(...getters) };
    const requestBody = content("application/json", bean({ a: ref("LocalTime"), b: ref("Alarm") }));
    expect(repaired(documentWith({ requestBody }, schemas)).document.components).toMatchObject({
      schemas: { LocalTime: { type: "string" }, Alarm: { type: "object" } },
    });
  });

  test("joins the getters that springfox spreads over a query", () => {
    const timestamp = ["date", "day", "hours", "nanos", "time"].map((name) => `at.${name}`);
    const names = [...getters.map((name) => `start.${name}`), ...timestamp, "plan.year"];
    const result = repaired(documentWith({ parameters: names.map((name) => query(name)) }));
    expect(result.names).toEqual(["start", "at", "plan.year"]);
    expect(result.parameters[1]?.schema).toEqual({ type: "string", format: "date-time" });
  });
});

test("files makes a part of a bare file that is declared as JSON", () => {
  const { operation } = repaired(documentWith({ requestBody: content("application/json", FILE) }));
  expect(operation.requestBody).toEqual(content("multipart/form-data", bean({ file: FILE })));
});
