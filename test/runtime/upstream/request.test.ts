import fc from "fast-check";
import { LosslessNumber } from "lossless-json";
import { describe, expect, it } from "vitest";
import type { Body, Parameter, Style } from "../../../src/contract/operation.js";
import { FileValue } from "../../../src/wire/schema/file-value.js";
import { layOutRequest, outsideJson } from "../../../src/wire/request/request.js";

const FORM = "application/x-www-form-urlencoded";
const LIST = ["blue", "black"];
const OBJECT = { R: 1, G: 2 };

function place(parameter: Omit<Parameter, "name">, value: unknown) {
  const path = parameter.in === "path" ? "/{c}" : "/";
  return layOutRequest(
    { method: "GET", path, parameters: [{ name: "c", ...parameter }] },
    { c: value },
  );
}

function bodyOf(body: Partial<Body>, wire: Record<string, unknown>, parameters?: Parameter[]) {
  return layOutRequest(
    { method: "POST", path: "/", parameters, body: { mediaType: "application/json", ...body } },
    wire,
  ).body;
}

describe("parameters", () => {
  it.each<[Parameter["in"], Style | undefined, boolean | undefined, string, string, string]>([
    ["path", undefined, undefined, "blue", "blue,black", "R,1,G,2"],
    ["path", "simple", true, "blue", "blue,black", "R=1,G=2"],
    ["path", "label", false, ".blue", ".blue,black", ".R,1,G,2"],
    ["path", "label", true, ".blue", ".blue.black", ".R=1.G=2"],
    ["path", "matrix", undefined, ";c=blue", ";c=blue,black", ";c=R,1,G,2"],
    ["path", "matrix", true, ";c=blue", ";c=blue;c=black", ";R=1;G=2"],
    ["query", undefined, undefined, "?c=blue", "?c=blue&c=black", "?R=1&G=2"],
    ["query", "form", false, "?c=blue", "?c=blue,black", "?c=R,1,G,2"],
    ["query", "spaceDelimited", undefined, "?c=blue", "?c=blue%20black", "?c=R%201%20G%202"],
    ["query", "pipeDelimited", undefined, "?c=blue", "?c=blue%7Cblack", "?c=R%7C1%7CG%7C2"],
    ["query", "pipeDelimited", true, "?c=blue", "?c=blue&c=black", "?R=1&G=2"],
    ["query", "tabDelimited", undefined, "?c=blue", "?c=blue%09black", "?c=R%091%09G%092"],
    [
      "query",
      "deepObject",
      undefined,
      "?c=blue",
      "?c%5B0%5D=blue&c%5B1%5D=black",
      "?c%5BR%5D=1&c%5BG%5D=2",
    ],
    ["query", "propertyPath", undefined, "?c=blue", "?c=blue&c=black", "?c.R=1&c.G=2"],
    ["header", undefined, undefined, "blue", "blue,black", "R,1,G,2"],
    ["header", "simple", true, "blue", "blue,black", "R=1,G=2"],
    ["cookie", undefined, undefined, "c=blue", "c=blue; c=black", "R=1; G=2"],
    ["cookie", "cookie", false, "c=blue", "c=blue,black", "c=R,1,G,2"],
  ])("writes %s in style %s, explode %s", (location, style, explode, ...expected) => {
    const written = ["blue", LIST, OBJECT].map((value) => {
      const { url, headers } = place({ in: location, style, explode }, value);
      return headers["c"] ?? headers["cookie"] ?? url.slice(1);
    });
    expect(written).toEqual(expected);
  });

  it.each<[Omit<Parameter, "name">, unknown, string]>([
    [{ in: "path" }, "A/2 café?#50%", "/A%2F2%20caf%C3%A9%3F%2350%25"],
    [{ in: "path", allowReserved: true }, "../%2e%2e", "/..%2F%252e%252e"],
    [{ in: "path" }, new LosslessNumber("9007199254740993"), "/9007199254740993"],
    [{ in: "query" }, false, "/?c=false"],
    [{ in: "query" }, "", "/?c="],
    [{ in: "query" }, 1e-7, "/?c=0.0000001"],
    [{ in: "query" }, null, "/"],
    [{ in: "query", style: "deepObject" }, [], "/"],
    [{ in: "query", explode: false }, ["a,b", null, "c"], "/?c=a%2Cb,c"],
    [
      { in: "query", allowReserved: true },
      "a/b:c,d%20e&f#g+ 5%",
      "/?c=a/b:c,d%20e%26f%23g%2B%205%25",
    ],
    [{ in: "query", mediaType: "application/json" }, { a: [1] }, "/?c=%7B%22a%22%3A%5B1%5D%7D"],
    [{ in: "query", value: "000123" }, "from the model", "/?c=000123"],
    [{ in: "querystring", mediaType: FORM }, { a: "x y", b: [1, 2] }, "/?a=x%20y&b=1&b=2"],
    [{ in: "querystring", mediaType: "application/json" }, { a: 1 }, "/?%7B%22a%22%3A1%7D"],
  ])("places %j with %j", (parameter, value, url) => {
    expect(place(parameter, value).url).toBe(url);
  });

  it("names nested values as Spring binds them", () => {
    const { url } = place({ in: "query", style: "propertyPath" }, [
      { city: "北京", tags: ["a", "b"], by: { "a-b": 1 }, no: null },
    ]);
    expect(url).not.toMatch(/[[\]]/);
    expect(decodeURIComponent(url)).toBe("/?c[0].city=北京&c[0].tags=a&c[0].tags=b&c[0].by[a-b]=1");
  });

  it("encodes a literal path, and keeps its fixed query", () => {
    const parameters: Parameter[] = [{ name: "q", in: "query", argument: "text" }];
    const { url } = layOutRequest(
      { method: "GET", path: "/保单/a%20b:run?kind=book#v2", parameters },
      { text: "x" },
    );
    expect(url).toBe("/%E4%BF%9D%E5%8D%95/a%20b:run?kind=book&q=x");
  });

  it("lets any text through a query and a path unchanged", () => {
    const parameters: Parameter[] = [
      { name: "p", in: "path" },
      { name: "q", in: "query" },
    ];
    const text = fc.string({ unit: "binary" });
    const property = fc.property(
      text.filter((p) => !/^\.{0,2}$/.test(p)),
      text,
      (p, q) => {
        const url = new URL(
          layOutRequest({ method: "GET", path: "/a/{p}", parameters }, { p, q }).url,
          "http://127.0.0.1",
        );
        expect(url.pathname.split("/").map(decodeURIComponent)).toEqual(["", "a", p]);
        expect([...url.searchParams]).toEqual([["q", q]]);
      },
    );
    fc.assert(property, { seed: 1 });
  });

  it.each<[Omit<Parameter, "name">, unknown]>([
    [{ in: "path" }, ""],
    [{ in: "path" }, "."],
    [{ in: "path" }, ".."],
    [{ in: "path" }, [".."]],
    [{ in: "path" }, []],
    [{ in: "path" }, undefined],
    [{ in: "path", style: "label" }, "."],
    [{ in: "query" }, "\ud800"],
    [{ in: "header" }, "a\r\nx-admin: 1"],
    [{ in: "header" }, "张三"],
    [{ in: "cookie", style: "cookie" }, "a; admin=1"],
  ])("refuses %j with %j", (parameter, value) => {
    expect(() => place(parameter, value)).toThrow(
      expect.objectContaining({ code: "INVALID_ARGUMENTS" }),
    );
  });

  it("escapes what a JSON header could not carry", () => {
    expect(place({ in: "header", mediaType: "application/json" }, { n: "张" }).headers).toEqual({
      c: '{"n":"\\u5f20"}',
    });
  });

  it("does not take an inherited property for an argument", () => {
    const parameters: Parameter[] = [{ name: "constructor", in: "query" }];
    expect(layOutRequest({ method: "GET", path: "/", parameters }, {}).url).toBe("/");
  });
});

describe("bodies", () => {
  it("makes a body of the arguments that no parameter takes", () => {
    const wire = { id: 1, body_id: new LosslessNumber("12.10"), note: null };
    expect(bodyOf({ aliases: { body_id: "id" } }, wire, [{ name: "id", in: "query" }])).toEqual({
      kind: "json",
      mediaType: "application/json",
      text: '{"id":12.10,"note":null}',
    });
  });

  it("keeps data that looks like an exact number or a prototype", () => {
    const text = '{"__proto__":{"a":1},"n":{"isLosslessNumber":true,"value":"1"},"toJSON":2}';
    expect(bodyOf({}, JSON.parse(text))).toMatchObject({ text });
  });

  it("sends an empty body only when it is required", () => {
    expect(bodyOf({}, {})).toBeUndefined();
    expect(bodyOf({ argument: "body" }, {})).toBeUndefined();
    expect(bodyOf({ required: true }, {})).toMatchObject({ text: "{}" });
  });

  it("sets fixed values wherever their parent is sent, without touching the arguments", () => {
    const fixed = [
      { path: ["channel"], value: "mcp" },
      { path: ["lines", "unit"], value: 1 },
      { path: ["absent", "x"], value: 2 },
    ];
    const wire = { channel: "web", lines: [{ n: 1 }, { unit: 9 }] };
    expect(bodyOf({ fixed }, wire)).toMatchObject({
      text: '{"channel":"mcp","lines":[{"n":1,"unit":1},{"unit":1}]}',
    });
    expect(wire).toEqual({ channel: "web", lines: [{ n: 1 }, { unit: 9 }] });
    expect(bodyOf({ fixed }, {})).toMatchObject({ text: '{"channel":"mcp"}' });
  });

  it("writes a form by each field's encoding", () => {
    const deep = { style: "deepObject" } as const;
    const encoding = { items: deep, tax: deep, meta: deep, ids: { explode: false } };
    const wire = {
      note: "a&b=c+d",
      no: null,
      crop: LIST,
      ids: [1, 2],
      site: { a: 1 },
      items: [{ price: "p", tiers: [1] }],
      tax: [],
      meta: { k: "" },
    };
    const body = bodyOf({ mediaType: FORM, encoding }, wire);
    expect(
      body && "text" in body && [...new URLSearchParams(body.text)].map((pair) => pair.join(" = ")),
    ).toEqual([
      "note = a&b=c+d",
      "crop = blue",
      "crop = black",
      "ids = 1,2",
      'site = {"a":1}',
      "items[0][price] = p",
      "items[0][tiers][0] = 1",
      "tax = ",
      "meta[k] = ",
    ]);
  });

  it("makes a part of each field, array item and file", () => {
    const file = new FileValue({ filename: "a.png", base64: "" });
    const encoding = {
      lines: { mediaType: "application/json" },
      scans: { mediaType: "image/png, image/jpeg" },
      addr: { style: "propertyPath" as const },
      ids: { explode: false },
    };
    const wire = {
      crop: LIST,
      site: OBJECT,
      lines: [OBJECT],
      scans: [file, file],
      addr: { city: "北京" },
      ids: [1, 2],
    };
    expect(bodyOf({ mediaType: "multipart/form-data", encoding }, wire)).toMatchObject({
      parts: [
        { name: "crop", value: "blue" },
        { name: "crop", value: "black" },
        { name: "site", contentType: "application/json", value: '{"R":1,"G":2}' },
        { name: "lines", contentType: "application/json", value: '[{"R":1,"G":2}]' },
        { name: "addr.city", value: "北京" },
        { name: "ids", value: "1,2" },
        { name: "scans", value: file },
        { name: "scans", value: file },
      ],
    });
  });

  it.each<[string, unknown, string, string]>([
    ["application/merge-patch+json", { a: null }, "application/merge-patch+json", '{"a":null}'],
    ["application/json;charset=GBK", "药", "application/json;charset=GBK", '"药"'],
    ["text/plain;charset=ISO-8859-1", "药", "text/plain;charset=utf-8", "药"],
    [
      "text/xml; charset=GBK",
      "<a/>",
      "text/xml; charset=GBK",
      '<?xml version="1.0" encoding="GBK"?><a/>',
    ],
    [
      "text/xml",
      "<?xml version='1.0' encoding='GBK'?><a/>",
      "text/xml; charset=GBK",
      "<?xml version='1.0' encoding='GBK'?><a/>",
    ],
    [
      "text/xml;charset=UTF-8",
      "<?xml version='1.0' encoding='GBK'?><a/>",
      "text/xml;charset=UTF-8",
      '<?xml version="1.0" encoding="UTF-8"?><a/>',
    ],
    [
      "multipart/mixed",
      "--a:b\n\nx\n--a:b--",
      'multipart/mixed; boundary="a:b"',
      "--a:b\r\n\r\nx\r\n--a:b--",
    ],
    ["*/*", [1], "application/json", "[1]"],
    ["application/xml", "<a/>", "application/xml", "<a/>"],
    ["text/plain", "药", "text/plain; charset=utf-8", "药"],
    ["application/x-ndjson", [{ a: 1 }, 2], "application/x-ndjson", '{"a":1}\n2\n'],
  ])("labels and writes %s", (declared, body, mediaType, text) => {
    expect(bodyOf({ mediaType: declared, argument: "body" }, { body })).toMatchObject({
      mediaType,
      text,
    });
  });
});

it("tells which arguments travel outside JSON", () => {
  const parameters: Parameter[] = [
    { name: "from", in: "query" },
    { name: "filter", in: "query", mediaType: "application/json" },
  ];
  const outside = (body: Body) =>
    ["from", "filter", "at", "meta"].filter(
      outsideJson({ method: "POST", path: "/", parameters, body }),
    );
  expect(outside({ mediaType: "application/json" })).toEqual(["from"]);
  expect(
    outside({
      mediaType: "multipart/form-data",
      encoding: { meta: { mediaType: "application/json" } },
    }),
  ).toEqual(["from", "at"]);
});

describe("fixed and hidden values", () => {
  const parameters: Parameter[] = [
    { name: "filter", in: "query" },
    { name: "prefs", in: "cookie" },
    { name: "tenant", in: "query", value: "north" },
    { name: "all", in: "query", hidden: true },
    { name: "role", in: "cookie", value: "user" },
  ];
  const find = (wire: Record<string, unknown>) =>
    layOutRequest({ method: "GET", path: "/find?kind=claim", parameters }, wire);

  it.each([
    { filter: { tenant: "south" } },
    { filter: { "Tenant[0]": "south" } },
    { filter: { all: true } },
    { filter: { kind: "person" } },
    { prefs: { role: "admin" } },
  ])("cannot be set by %j", (wire) => {
    expect(() => find(wire)).toThrow("does not let a call set");
  });

  it("leave a map's other keys alone", () => {
    expect(find({ filter: { role: "x" } }).url).toBe("/find?kind=claim&role=x&tenant=north");
  });

  it("win inside an open object, in any case", () => {
    const fixed = [{ path: ["who", "role"], value: "user" }, { path: ["who", "level"] }];
    const who = [{ role: "root", Role: "root", level: 9, LEVEL: 9, name: "Li" }];
    expect(bodyOf({ fixed }, { who })).toMatchObject({
      text: '{"who":[{"Role":"root","name":"Li","role":"user"}]}',
    });
  });
});
