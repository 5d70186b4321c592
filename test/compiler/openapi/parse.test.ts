import { describe, expect, it } from "vitest";
import { parseSpec } from "../../../src/compiler/openapi/parse.js";
import { read, refusal } from "./support.js";

const parse = (text: string) => parseSpec(Buffer.from(text), "spec");

describe("YAML", () => {
  it("expands anchors and merge keys into separate objects", () => {
    const { value } = parse("a: &a { x: { y: 1 }, z: 1 }\nb: { <<: *a, z: 2 }\nc: *a");
    const { a, b, c } = value as Record<string, { x: object }>;
    expect(b).toEqual({ x: { y: 1 }, z: 2 });
    expect(c).toEqual(a);
    expect(c?.x).not.toBe(a?.x);
  });

  it.each([
    ["version: 1.10", { version: "1.10" }],
    ["version: 2024-01-05", { version: "2024-01-05" }],
    ["example: !!timestamp 2024-01-05", { example: "2024-01-05" }],
    ["enum: [yes, NO, on]", { enum: ["yes", "NO", "on"] }],
    ["enum: [01, 002]", { enum: ["01", "002"] }],
    ["type: string\nenum: [1.0, 1e3]", { type: "string", enum: ["1.0", "1e3"] }],
    ["type: integer\nenum: [01]", { type: "integer", enum: [1] }],
    ["maximum: 1.50", { maximum: 1.5 }],
    ["example: 1234567890123456789", { example: "1234567890123456789" }],
    ["1.10: a\n200: b", { "1.10": "a", "200": "b" }],
  ])("reads %j as written", (text, expected) => {
    expect(parse(text).value).toEqual(expected);
  });

  it("warns of each repeated key", () => {
    const { value, diagnostics } = parse("paths:\n  /a: 1\n  /b: 2\n  /a: 3\n");
    expect(value).toEqual({ paths: { "/a": 3, "/b": 2 } });
    expect(diagnostics).toMatchObject([
      { code: "duplicate-key", location: { line: 4, column: 3 } },
    ]);
  });
});

describe("JSON", () => {
  it("keeps the digits of a long integer, and nothing else changes", () => {
    const text =
      '{"a":[9007199254740993,9007199254740992,0.12345678901234567],"b":"\\\\\\" 9007199254740993"}';
    expect(parse(text).value).toEqual({
      a: ["9007199254740993", 2 ** 53, Number("0.12345678901234567")],
      b: '\\" 9007199254740993',
    });
  });

  it("accepts comments and trailing commas", () => {
    const parsed = parse('// note\n{ "a": [1, /* b */ 2,],\n"url": "http://a", }');
    expect(parsed.value).toEqual({ a: [1, 2], url: "http://a" });
    expect(parsed.locate("/url").line).toBe(3);
  });

  it("warns of a repeated path", () => {
    const { diagnostics } = parse('{"paths": {\n"/a": {"get": 1},\n"/a": {"get": 2}}}');
    expect(diagnostics).toMatchObject([{ code: "duplicate-key", location: { line: 3 } }]);
  });
});

it.each(['{"__proto__": {"a": 1}}', "__proto__:\n  a: 1"])(
  "keeps __proto__ as a key: %j",
  (text) => {
    expect(JSON.stringify(parse(text).value)).toBe('{"__proto__":{"a":1}}');
  },
);

it.each([
  ['{\r\n "a/b": [\r\n  {"x": "}"},\r\n  {"y":\r\n   1}]}', 4, 4],
  ["# note\r\na/b:\r\n  - x: 1\r\n  - w: &w [1]\r\n    'y': *w\r\n", 5, 5],
])("locates a pointer, or its nearest ancestor, in %j", (text, line, column) => {
  expect(parse(text).locate("/a~1b/1/y")).toEqual({ file: "spec", line, column });
  expect(parse(text).locate("/a~1b/missing/y").line).toBe(2);
});

it.each([
  ['{\n  "a": 1\n  "b": 2\n}', "invalid-json", 3, 3],
  ['{\n  "a": [1', "invalid-json", 2, 10],
  ["a:\n  b: 1\n c: 2\n", "invalid-yaml", 3, 2],
])("gives the position of the fault in %j", async (text, code, line, column) => {
  expect(await refusal(() => parse(text))).toMatchObject({
    code,
    location: { file: "spec", line, column },
  });
});

it.each([
  ['<!DOCTYPE html><form><input type="password"></form>', "HTML login page"],
  ['<html><div id="swagger-ui"></div></html>', "displays a spec"],
  ['<?xml version="1.0"?><definitions/>', "XML"],
  ['{"info": {"_postman_id": "1"}, "item": []}', "Postman collection"],
  ["version: 1\nname: a\ntools: {}", "mcp.yaml"],
  ["asyncapi: 3.0.0", "AsyncAPI"],
  ["paths: {}", 'no "openapi" or "swagger" version'],
  ["```yaml\nopenapi: 3.0.0\n```", "Markdown code fence"],
  ["openapi:\u00a03.0.0\ninfo: {}", "no-break"],
  ["PK\x03\x04\0\0", "ZIP"],
  [" \n", "empty"],
  ["[1]", "not an OpenAPI document"],
  ["openapi: 4.0.0", '"4.0.0" is not one'],
])("calls %j what it is", async (text, cause) => {
  expect((await refusal(() => read(text))).message).toContain(cause);
});

describe("limits", () => {
  const levels = (line: (level: number) => string): string =>
    ["l0: &l0 { a: 1 }", ...Array.from({ length: 400 }, (_, level) => line(level))].join("\n");

  it.each([
    ["too-deep", "[".repeat(100_000)],
    ["too-deep", `a: ${"[".repeat(100_000)}`],
    ["too-deep", levels((n) => `l${n + 1}: &l${n + 1} [*l${n}]`)],

    ["alias-expansion", levels((n) => `l${n + 1}: &l${n + 1} [*l${n}, *l${n}]`)],
    ["alias-expansion", `a: &a ${"x".repeat(100_000)}\nb: [${"*a, ".repeat(1000)}]`],
    ["alias-cycle", "a: &a\n  b: *a"],
  ])("refuses with %s (case %#)", async (code, text) => {
    expect((await refusal(() => parse(text))).code).toBe(code);
  });

  it("refuses more values than the limit, or than the heap could hold", async () => {
    const { code } = await refusal(() => parse(`[${"[],".repeat(5_000_001)}0]`));
    expect(["too-many-values", "out-of-memory"]).toContain(code);
  });
});
