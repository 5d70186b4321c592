import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Envelope } from "../../../src/contract/api-settings.js";
import { parseJson } from "../../../src/wire/long-numbers.js";
import { SPRING_QUIRKS } from "../../../src/spring/dialect/spring.js";
import { type Answer, failure, serve } from "./harness.js";

const GBK_TEXT = Buffer.from("b1a3b5a5", "hex");
const LOGIN_PAGE = '<!DOCTYPE html><html><form><input name="p" type="password"></form></html>';

const typed = (type: string | undefined, body: string | Uint8Array, status = 200): Answer => ({
  status,
  body,
  headers: type ? { "content-type": type } : {},
});
const replyTo = async (answer: Answer, envelope?: Envelope) =>
  (await serve(answer, { api: { envelope } })).call();

describe("a success", () => {
  it.each<[string | undefined, string | Buffer, object]>([
    ["application/json", "\ufeff[1]", { kind: "json", value: [1] }],
    ["application/hal+json", "null", { kind: "json", value: null }],
    ["application/json", Buffer.from('\ufeff"药"', "utf16le"), { kind: "json", value: "药" }],
    ["text/html", '{"a":1}', { kind: "json", value: { a: 1 } }],
    [undefined, "[1]", { kind: "json", value: [1] }],
    ["application/json", '{"a":', { kind: "text", text: '{"a":', mediaType: "text/plain" }],
    ["text/plain", "007", { kind: "text", text: "007" }],
    ["text/csv; charset=GBK", GBK_TEXT, { kind: "text", text: "保单", mediaType: "text/csv" }],
    ["text/plain;charset=utf8mb4", "药品", { kind: "text", text: "药品" }],
    ["application/xml", "<a/>", { kind: "text", text: "<a/>" }],
    ["text/html", "<h1>Report</h1>", { kind: "text", mediaType: "text/html" }],
    ["application/pdf;charset=UTF-8", "%PDF", { kind: "binary", mediaType: "application/pdf" }],
    [
      "application/json",
      Buffer.from([0x50, 0x4b, 3, 4]),
      { kind: "binary", mediaType: "application/octet-stream" },
    ],
    ["application/json", "", { kind: "empty", status: 200 }],
    ["text/plain;charset=x-windows-950", Buffer.from("a578", "hex"), { text: "台" }],
    ["text/plain;charset=MS874", Buffer.from("a1", "hex"), { text: "ก" }],
    ["text/plain;charset=ISO-8859-1", Buffer.from("8035", "hex"), { text: "€5" }],
    ["image/png", Buffer.from("ffd8ffe0", "hex"), { mediaType: "image/jpeg" }],
    ["application/octet-stream", "GIF89a", { kind: "binary", mediaType: "image/gif" }],
    ["image/png", "Not found", { mediaType: "application/octet-stream" }],
    ["text/html", "%PDF-1.7", { kind: "binary" }],
  ])("reads %s holding %j", async (type, body, expected) => {
    expect(await replyTo(typed(type, body))).toMatchObject(expected);
  });

  it.each([
    ["gzip", gzipSync],
    ["deflate", deflateSync],
    ["deflate", deflateRawSync],
    ["br", brotliCompressSync],
  ])("undoes %s", async (coding, compress) => {
    expect(
      await replyTo({ body: compress("[1]"), headers: { "content-encoding": coding } }),
    ).toMatchObject({ value: [1] });
  });

  it("stops at 32 MB: declared, streamed or compressed", async () => {
    const large = Buffer.alloc(32 * 2 ** 20 + 1);
    const answers: Answer[] = [
      { headers: { "content-length": String(large.length) }, body: "a" },
      { headers: { "transfer-encoding": "chunked" }, body: large },
      { headers: { "content-encoding": "gzip" }, body: gzipSync(large, { level: 1 }) },
    ];
    for (const answer of answers) expect((await failure(replyTo(answer))).code).toBe("TOO_LARGE");
  });

  it.each([
    ["attachment; filename=a.xlsx; filename*=UTF-8''%E8%8D%AF.xlsx", "药.xlsx"],
    ['attachment; filename="%E8%8D%AF 50%.xlsx"', "药 50%.xlsx"],
    ['attachment; filename="../../a.xlsx"', "a.xlsx"],
  ])("takes the file name from %s", async (disposition, filename) => {
    const headers = {
      "content-type": "application/octet-stream",
      "content-disposition": disposition,
    };
    expect(await replyTo({ headers, body: "{}" })).toMatchObject({ kind: "binary", filename });
  });

  it.each<[string, string, string | Buffer, object]>([
    ["application/octet-stream", "a.csv", "保单", { text: "保单", mediaType: "text/csv" }],
    ["application/vnd.ms-excel", "a.CSV", "a,b", { text: "a,b", mediaType: "text/csv" }],
    ["application/x-download", "a.json", '{"code":7,"msg":"a"}', { value: { code: 7 } }],
    ["application/octet-stream", "a.csv", Buffer.from([0x50, 0x4b, 3, 4]), { kind: "binary" }],
    ["application/pdf", "f.txt", "%PDF-1.7", { kind: "binary", mediaType: "application/pdf" }],
  ])("reads a download of %s named %s", async (type, name, body, expected) => {
    const headers = { "content-type": type, "content-disposition": `attachment; filename=${name}` };
    const envelope = { field: "code", success: [0], message: "msg" };
    expect(await replyTo({ headers, body }, envelope)).toMatchObject(expected);
  });

  it("shows only paging headers and the location", async () => {
    const shown = {
      link: '</p?page=2>; rel="next"',
      "x-total-count": "9",
      "x-next-page": "2",
      location: "/p/1",
    };
    const reply = await replyTo({
      status: 201,
      headers: { ...shown, "set-cookie": "sid=1", server: "nginx" },
    });
    expect(reply.headers).toEqual(shown);
  });

  it("is not a login page, unless a page was expected", async () => {
    const { call } = await serve(typed("text/html", LOGIN_PAGE));
    expect((await failure(call())).code).toBe("UNAUTHENTICATED");
    expect(await call({ accept: ["text/html"] })).toMatchObject({ text: LOGIN_PAGE });
  });
});

describe("numbers", () => {
  it.each<[string, unknown]>([
    ["9007199254740991", 9007199254740991],
    ["-9007199254740993", "-9007199254740993"],
    ["0.1234567890123456789", "0.1234567890123456789"],
    ["12345678901234.5678", "12345678901234.5678"],
    ["12.1000000000000000000", 12.1],
    ["1.5e300", 1.5e300],
    ["1e400", "1e400"],
    ["1e-400", "1e-400"],
    ['"a\\\\\\" 9007199254740993"', 'a\\" 9007199254740993'],
  ])("reads %s", (text, value) => {
    expect(parseJson(`{"a":[${text}]}`)).toEqual({ a: [value] });
  });

  it("changes nothing else in a document that has a long one", () => {
    const hasNoLongInteger = (text: string) => !/(?<![\d.])\d{16}/.test(text);
    const property = fc.property(fc.json().filter(hasNoLongInteger), (text) => {
      const parsed = parseJson(`{"__proto__":${text},"id":9007199254740993}`);
      expect(JSON.stringify(parsed)).toBe(
        `{"__proto__":${JSON.stringify(JSON.parse(text))},"id":"9007199254740993"}`,
      );
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("a failure", () => {
  it.each([
    [400, "REJECTED", false],
    [401, "UNAUTHENTICATED", false],
    [403, "FORBIDDEN", false],
    [404, "NOT_FOUND", false],
    [409, "CONFLICT", false],
    [422, "REJECTED", false],
    [429, "RATE_LIMITED", true],
    [500, "UPSTREAM_ERROR", false],
    [503, "UPSTREAM_UNAVAILABLE", true],
    [504, "TIMEOUT", true],
  ])("with status %d is %s", async (status, code, retryable) => {
    const json = { message: "No", more: 1 };
    expect(await failure(replyTo({ status, json }))).toMatchObject({
      code,
      status,
      retryable,
      message: "No",
      details: { body: json },
    });
  });

  it.each<[unknown, string]>([
    [{ title: "Not enough seed", detail: "Only 35 grams remain" }, "Only 35 grams remain"],
    [{ status: 400, error: "Bad Request", message: "No message available" }, "Bad Request"],
    [
      {
        error: "Bad Request",
        errors: [{ field: "age", defaultMessage: "必须大于0", code: "Min" }],
      },
      "Bad Request (age: 必须大于0)",
    ],
    [{ detail: [{ loc: ["body", "age"], msg: "Too low" }] }, "body.age: Too low"],
    [{ title: "Invalid", errors: { age: ["Too low"] } }, "Invalid (age: Too low)"],
    [{ error: { message: "No such price" } }, "No such price"],
    [{ errors: [{ message: "Broken" }] }, "Broken"],
    [{ n: 1 }, "The API answered 400 Bad Request."],
  ])("finds the message in %j", async (json, message) => {
    expect((await failure(replyTo({ status: 400, json }))).message).toBe(message);
  });

  it.each([
    "Boom\n\tat com.acme.Secret.run(Secret.java:12) ~[app.jar:1]\n\tat java.base/jdk.Secret.invoke0(Native Method)\n\t... 23 more",
    "Boom at com.acme.Secret.run(Secret.java:12) at com.acme.Secret$$Proxy.go(<generated>)",
    'Traceback (most recent call last):\n  File "/app/Secret.py", line 3, in run\n    Secret()\n    ^^^\nBoom',
    "Boom\n    at async Secret.run (/app/Secret.js:1:2)\n    at node:internal/Secret:3:4",
    "Boom\r\n   at Acme.Secret.Run(String id) in C:\\Secret.cs:line 3\r\n",
  ])("loses the stack trace in %j", async (trace) => {
    for (const answer of [
      typed("text/plain", trace, 500),
      {
        status: 500,
        json: { message: trace, trace, cause: { stackTrace: [{ className: "Secret" }] } },
      },
    ]) {
      const { message, details } = await failure(replyTo(answer));
      expect(message).toBe("Boom");
      expect(JSON.stringify({ details })).not.toContain("Secret");
    }
  });

  it("summarises an error page", async () => {
    const page = `<!doctype html><html><head><title>HTTP Status 500 – Error</title><style>h1 {color:red}</style></head><body>
      <h1>HTTP Status 500 – Error</h1><p><b>Message</b> No &#39;id&#39; &amp; no name</p><pre>java.lang.Secret\n\tcom.Secret.run(Secret.java:1)</pre></body></html>`;
    expect(await failure(replyTo(typed("text/html", page, 500)))).toMatchObject({
      message: "HTTP Status 500 – Error | Message No 'id' & no name",
      details: undefined,
    });
  });

  it("is bounded, with no half of a value and no echo that masking would miss", async () => {
    const id = "110101199003077777";
    const json = {
      message: `${id} `.repeat(9000),
      errors: Array.from({ length: 5000 }, () => ({
        field: "idCard",
        message: "Wrong",
        rejectedValue: "echoed",
      })),
    };
    const { message, details } = await failure(replyTo({ status: 400, json }));
    const shown = JSON.stringify({ message, details });
    expect(shown.length).toBeLessThan(12_000);
    expect(shown.replaceAll(id, "")).not.toMatch(/\d|echoed/);
  });

  it("hints at CSRF when Spring forbids a write", async () => {
    const { call } = await serve({ status: 403 }, { api: { quirks: SPRING_QUIRKS } });
    expect((await failure(call({ method: "POST" }))).hint).toContain("CSRF");
    expect((await failure(call())).hint).toBeUndefined();
  });
});

describe("an envelope", () => {
  const envelope: Envelope = {
    field: "code",
    success: [200],
    message: "msg",
    data: "data",
    ignore: ["timestamp"],
    errors: { 424: "UNAUTHENTICATED", 4004: "NOT_FOUND" },
  };

  it.each(["application/vnd.ms-excel", "application/octet-stream", "text/csv"])(
    "fails a download labelled %s that holds a failure",
    async (type) => {
      const headers = { "content-type": type, "content-disposition": "attachment;filename=a.xls" };
      const body = JSON.stringify({ code: 500, msg: "导出失败" });
      await expect(replyTo({ headers, body }, envelope)).rejects.toMatchObject({
        code: "REJECTED",
        message: "导出失败",
      });
    },
  );

  it("leaves a downloaded JSON file alone", async () => {
    const headers = {
      "content-type": "application/octet-stream",
      "content-disposition": "attachment;filename=log.json",
    };
    const body = JSON.stringify({ code: 500, msg: "kept" });
    expect(await replyTo({ headers, body }, envelope)).toMatchObject({ value: { code: 500 } });
  });

  it.each<[unknown, unknown]>([
    [{ code: 200, msg: "ok", timestamp: 1, data: { id: 1 } }, { id: 1 }],
    [{ code: "200", data: false }, false],
    [{ code: 200, msg: "ok", data: null }, null],
    [
      { code: 200, msg: "ok", rows: [1], total: 9 },
      { rows: [1], total: 9 },
    ],
    [
      { code: 200, msg: "ok", data: { id: 1 }, roles: [] },
      { data: { id: 1 }, roles: [] },
    ],
    [
      { code: 200, msg: "skin-blue" },
      { ok: true, status: 200, message: "skin-blue" },
    ],
    [
      { code: "A01", name: "阿司匹林" },
      { code: "A01", name: "阿司匹林" },
    ],
    [[{ code: 500 }], [{ code: 500 }]],
  ])("unwraps %j", async (json, value) => {
    expect(await replyTo({ json }, envelope)).toEqual({
      kind: "json",
      value,
      status: 200,
      headers: {},
    });
  });

  it.each([
    [200, 500, "REJECTED"],
    [200, "401", "UNAUTHENTICATED"],
    [200, 403, "FORBIDDEN"],
    [200, 4004, "NOT_FOUND"],
    [424, 1, "UNAUTHENTICATED"],
    [500, 1, "UPSTREAM_ERROR"],
  ])("fails with HTTP %d and code %j as %s", async (status, serviceCode, code) => {
    const error = await failure(
      replyTo({ status, json: { code: serviceCode, msg: "不行" } }, envelope),
    );
    expect(error).toMatchObject({
      code,
      status,
      message: "不行",
      retryable: false,
      details: { code: serviceCode },
    });
  });

  it("reads a flag with a separate code, and nested fields", async () => {
    const nested: Envelope = {
      field: "head.ok",
      success: [true],
      code: "head.code",
      message: "head.text",
      data: "body",
      errors: { 510: "FORBIDDEN" },
    };
    expect(
      await replyTo({ json: { head: { ok: true, code: 0, text: "" }, body: [1] } }, nested),
    ).toMatchObject({ value: [1] });
    expect(
      await failure(replyTo({ json: { head: { ok: false, code: 510, text: "No" } } }, nested)),
    ).toMatchObject({ code: "FORBIDDEN", message: "No" });
  });

  it("can be switched off for one operation", async () => {
    const json = { code: 500, msg: "a record" };
    const { call } = await serve({ json }, { api: { envelope } });
    expect(await call({ envelope: false })).toMatchObject({ value: json });
  });
});

describe("a reply's charset", () => {
  const LATIN1 = "text/plain;charset=ISO-8859-1";
  const quirks = SPRING_QUIRKS;
  it.each<[string, string | Buffer, object, string]>([
    ["text/plain", GBK_TEXT, { charset: "gbk" }, "保单"],
    // These bytes are valid UTF-8 too.
    ["text/plain", Buffer.from("d2bd", "hex"), { charset: "gbk" }, "医"],
    ["text/plain;charset=utf-8", "保单", { charset: "gbk" }, "保单"],
    ["text/plain", "\ufeff保单", { charset: "gbk" }, "保单"],
    [LATIN1, "é", {}, "Ã©"],
    [LATIN1, "保单", { quirks }, "保单"],
    [LATIN1, Buffer.from("mâche", "latin1"), { quirks }, "mâche"],
    [LATIN1, GBK_TEXT, { quirks, charset: "gbk" }, "保单"],
  ])("of %s holding %j is decided with %j", async (type, body, api, text) => {
    expect(await (await serve(typed(type, body), { api })).call()).toMatchObject({ text });
  });

  it("is not guessed, and a failure keeps its status", async () => {
    const message = expect.stringMatching(/not valid UTF-8.*api\.charset/);
    expect(await failure(replyTo(typed("application/json", GBK_TEXT)))).toMatchObject({
      code: "UPSTREAM_ERROR",
      message,
      retryable: false,
    });
    expect(await failure(replyTo(typed("text/plain", GBK_TEXT, 404)))).toMatchObject({
      code: "NOT_FOUND",
      message,
    });
  });
});
