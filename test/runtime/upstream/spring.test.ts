import { describe, expect, test } from "vitest";
import * as z from "zod";
import type { Operation } from "../../../src/contract/operation.js";
import { SPRING_QUIRKS } from "../../../src/spring/dialect/spring.js";
import { failure, serve } from "./harness.js";

const SPRING = { api: { quirks: SPRING_QUIRKS } } as const;

describe("a map inside a bean", () => {
  const line = z.looseObject({
    addr: z.looseObject({ city: z.string() }).optional(),
    attrs: z.record(z.string(), z.string()).nullable().optional(),
    extra: z.looseObject({}).optional(),
  });
  const input = (): z.ZodType => z.strictObject({ lines: z.array(line) });
  const lines = [{ addr: { city: "a" }, attrs: { colour: "b" }, extra: { size: 1 } }];
  const bound = "lines[0].addr.city=a&lines[0].attrs[colour]=b&lines[0].extra[size]=1";

  test("has its keys in brackets in a query", async () => {
    const { call, requests } = await serve();
    await call(
      { input, parameters: [{ name: "lines", in: "query", style: "propertyPath" }] },
      { lines },
    );
    expect(decodeURIComponent(requests[0]?.url ?? "")).toBe(`/things?${bound}`);
  });

  test("and in a form", async () => {
    const { call, requests } = await serve();
    const encoding = { lines: { style: "propertyPath" } } as const;
    const body = { mediaType: "application/x-www-form-urlencoded", encoding };
    await call({ method: "POST", input, body }, { lines });
    expect(decodeURIComponent(requests[0]?.text ?? "")).toBe(bound);
  });
});

describe("the rest of a path", () => {
  const operation: Partial<Operation> = {
    path: "/files/{path}",
    parameters: [{ name: "path", in: "path", style: "segments" }],
  };

  test("keeps its slashes, and nothing else", async () => {
    const { call, requests } = await serve();
    await call(operation, { path: "/a/b c/d?.pdf" });
    expect(requests[0]?.url).toBe("/files/a/b%20c/d%3F.pdf");
  });

  test.each(["a/../b", "..", "a//b", "a/.", ""])("cannot be %j", async (path) => {
    const { call, requests } = await serve();
    expect((await failure(call(operation, { path }))).code).toBe("INVALID_ARGUMENTS");
    expect(requests).toEqual([]);
  });
});

describe("a 415", () => {
  test.each([
    ["multipart/form-data, application/json", "application/json"],
    ["", "application/x-www-form-urlencoded"],
  ])(
    "that accepts %j has a bodiless request sent as %s, and a write only if it names types",
    async (accept, type) => {
      const { call, requests } = await serve(
        ({ headers }) =>
          headers["content-type"] ? { json: 1 } : { status: 415, headers: { accept } },
        SPRING,
      );
      const types = () => requests.splice(0).map(({ headers }) => headers["content-type"]);
      expect(await call({ method: "POST", path: "/a", effect: "read" })).toMatchObject({
        value: 1,
      });
      expect(types()).toEqual([undefined, type]);
      if (!accept) {
        expect((await failure(call({ method: "POST" }))).hint).toContain(type);
        expect(requests).toHaveLength(1);
      }
      expect(await call({ method: "POST" })).toMatchObject({ value: 1 });
      expect(types()).toEqual([undefined, type]);
    },
  );

  test.each([
    ["with a body", SPRING, { body: { mediaType: "application/json", required: true } }],
    ["outside Spring", {}, {}],
  ])("%s is final", async (_, setup, operation) => {
    const { call, requests } = await serve({ status: 415 }, setup);
    expect((await failure(call({ method: "POST", ...operation }))).code).toBe("REJECTED");
    expect(requests).toHaveLength(1);
  });
});

test("a web page is no answer from Spring, unless the operation replies with text", async () => {
  const page = {
    headers: { "content-type": "text/html" },
    body: "<html><div id=app></div></html>",
  };
  const { call } = await serve(page, SPRING);
  expect((await failure(call())).code).toBe("UNAUTHENTICATED");
  expect(await call({ accept: ["text/plain"] })).toMatchObject({ kind: "text" });
});

describe("an envelope with a flag", () => {
  const api = { envelope: { field: "success", success: [true], message: "msg", data: "data" } };

  test.each([
    [{ success: false, code: 401, msg: "过期" }, "UNAUTHENTICATED"],
    [{ success: false, code: 1001, msg: "过期" }, "REJECTED"],
    [{ code: 403, message: "过期", data: null }, "FORBIDDEN"],
  ])("reads the code of %j", async (json, code) => {
    const { call } = await serve({ json }, { api });
    expect(await failure(call())).toMatchObject({
      code,
      message: "过期",
      details: { code: json.code },
    });
  });

  test("leaves a record with such a code alone", async () => {
    const json = { id: 1, code: 401, message: "Unauthorized", at: "today" };
    const { call } = await serve({ json }, { api });
    expect(await call()).toMatchObject({ value: json });
  });
});
