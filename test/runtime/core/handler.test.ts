import { expect, test, vi } from "vitest";
import * as z from "zod";
import { createNodeApp } from "../../../src/runtime/node/app.js";
import { ToolError, audio, defineTool, image, resource, text } from "../../../src/runtime/index.js";
import { json } from "../support/api.js";
import {
  catalogOf,
  fileClaim,
  getClaim,
  handled,
  promptOf,
  resourceOf,
  tool,
  user,
} from "../support/catalog.js";
import { CLIENTS, failureOf, start, textOf } from "../support/session.js";

const uses = { "GET /claims/{id}": getClaim, "POST /claims": fileClaim };

test("a handler gets its defaults, the caller and the operations it uses", async () => {
  const check = handled(
    async (input, { api, caller, log }) => {
      log.info({ password: "hunter22" }, "Checking");
      return {
        input,
        caller: caller.id,
        claim: await api["GET /claims/{id}"]!({ id: "9" }),
        at: new Date(0),
        big: 2n ** 64n,
      };
    },
    { uses, input: () => z.strictObject({ region: z.string().default("全国") }) },
  );
  const { call, logs } = await start({ entries: [tool("check", check)] });
  expect((await call("check")).structuredContent).toEqual({
    input: { region: "全国" },
    caller: "local",
    claim: { id: "1" },
    at: "1970-01-01T00:00:00.000Z",
    big: "18446744073709551616",
  });
  expect(logs).toMatchObject([
    { msg: "Checking", password: "[redacted]", tool: "check", traceId: logs[1]?.traceId },
    { capability: "check", args: {}, status: 200 },
  ]);
});

test("a handler can wrap its operation, whose paging headers still reach the model", async () => {
  const wrap = handled(
    async (input, { upstream }) => ({ claim: await upstream(input), extra: 1 }),
    {
      operation: getClaim,
      input: getClaim.input,
      select: ["claim.id"],
    },
  );
  const { call } = await start({
    entries: [tool("wrap", wrap)],
    respond: json({ id: "3", x: 1 }, 200, { "x-total-count": "40" }),
  });
  expect((await call("wrap", { id: "3" })).structuredContent).toEqual({
    claim: { id: "3" },
    _headers: { "x-total-count": "40" },
  });
});

test("exact numbers, dates and absent values survive a handler's request", async () => {
  const operation = { ...fileClaim, input: () => z.looseObject({ extra: z.looseObject({}) }) };
  const wrap = handled(
    (input, { upstream }) => upstream({ ...input, at: new Date(0), none: undefined }),
    { operation, input: operation.input },
  );
  const { call, requests } = await start({ entries: [tool("wrap", wrap)] });
  await call("wrap", { extra: '{"id":9007199254740993}' });
  expect(requests[0]?.body).toBe(
    '{"extra":{"id":9007199254740993},"at":"1970-01-01T00:00:00.000Z"}',
  );
});

test.each(CLIENTS)("the %s client gets several kinds of content", async (client) => {
  const several = handled(() => [
    text("Look"),
    image(Uint8Array.of(1, 2, 3)),
    audio("AQID", "audio/mpeg"),
    resource({ uri: "note://1", text: "# Note", mimeType: "text/markdown" }),
    [1],
  ]);
  const { call } = await start({
    client,
    entries: [
      tool("several", several),
      tool(
        "nothing",
        handled(() => {}),
      ),
    ],
  });
  expect((await call("several")).content).toEqual([
    { type: "text", text: "Look" },
    { type: "image", data: "AQID", mimeType: "image/png" },
    { type: "audio", data: "AQID", mimeType: "audio/mpeg" },
    { type: "resource", resource: { uri: "note://1", text: "# Note", mimeType: "text/markdown" } },
    { type: "text", text: '{"result":[1]}' },
  ]);
  expect((await call("nothing")).structuredContent).toEqual({ ok: true });
});

test("a ToolError reaches the model, and anything else only the log", async () => {
  const fail = handled(({ typed }) => {
    throw typed
      ? new ToolError("CONFLICT", "Already paid", { hint: "Stop", details: { n: 1n } })
      : new Error("table claims_v2 is locked");
  });
  const { call, logs } = await start({ entries: [tool("fail", fail)] });
  expect(failureOf(await call("fail", { typed: true }))).toMatchObject({
    code: "CONFLICT",
    error: "Already paid",
    hint: "Stop",
    details: { n: "1" },
  });
  const result = await call("fail");
  expect(failureOf(result).code).toBe("INTERNAL");
  expect(JSON.stringify(result)).not.toMatch(/claims_v2|handler\.test/);
  expect(logs[1]).toMatchObject({
    level: "error",
    err: { stack: expect.stringMatching(/claims_v2[^]*handler\.test/) },
  });
});

test("a handler past its deadline is aborted, and a write's outcome is unknown", async () => {
  let aborted = false;
  const hang = handled(
    (_, { signal }) => new Promise(() => signal.addEventListener("abort", () => (aborted = true))),
    { timeoutMs: 5 },
  );
  const { call } = await start({
    entries: [tool("read", hang), tool("write", hang, { readOnly: false })],
  });
  expect(failureOf(await call("read"))).toMatchObject({ code: "TIMEOUT", retryable: true });
  expect(aborted).toBe(true);
  expect(failureOf(await call("write"))).toMatchObject({
    retryable: false,
    error: expect.stringContaining("unknown"),
  });
});

test("a failure after a write does not invite the model to repeat the write", async () => {
  const twoSteps = handled(
    async ({ id, write }, { api }) => {
      if (write) await api["POST /claims"]!({ amount: 1 });
      await api["GET /claims/{id}"]!({ id });
      throw new ToolError("UPSTREAM_UNAVAILABLE", "The mail server is down");
    },
    { uses },
  );
  const { call } = await start({ entries: [tool("steps", twoSteps, { readOnly: false })] });
  expect(failureOf(await call("steps", { id: true })).code).toBe("INVALID_ARGUMENTS");
  expect(failureOf(await call("steps", { id: "5" })).retryable).toBe(true);
  const done = { retryable: false, hint: expect.stringContaining("POST /claims") };
  expect(failureOf(await call("steps", { id: "5", write: true }))).toMatchObject({
    code: "UPSTREAM_UNAVAILABLE",
    ...done,
  });
  expect(failureOf(await call("steps", { id: true, write: true }))).toMatchObject({
    code: "INTERNAL",
    ...done,
  });
});

test("progress reaches a client that asked for it", async () => {
  const work = handled((_, { progress }) => progress(1, 2, "Half"));
  const { client, call } = await start({ entries: [tool("work", work)] });
  const onprogress = vi.fn();
  await client.callTool({ name: "work" }, { onprogress });
  expect(onprogress).toHaveBeenCalledExactlyOnceWith(
    expect.objectContaining({ progress: 1, total: 2, message: "Half" }),
  );
  expect((await call("work")).isError).toBeFalsy();
});

test("hooks change the request and the reply", async () => {
  const { call, requests } = await start({
    entries: [tool("get_claim", getClaim)],
    hooks: {
      beforeRequest: (request, { capability }) => void (request.headers["x-tool"] = capability),
      afterReply: (reply) => ({ ...reply, kind: "json", value: { seen: true } }),
    },
  });
  expect((await call("get_claim", { id: "1" })).structuredContent).toEqual({ seen: true });
  expect(requests[0]?.headers["x-tool"]).toBe("get_claim");
});

test("a fallback is marked in every kind of capability, and never answers a refusal", async () => {
  const { call, client, logs } = await start({
    entries: [tool("get_claim", getClaim)],
    catalog: {
      resources: [resourceOf("claim", "claim://{id}", { operation: getClaim })],
      prompts: [
        promptOf("review", {
          operation: getClaim,
          operationArguments: ["id"],
          messages: user("{{data}}"),
        }),
      ],
    },
    respond: (response, request) =>
      json({}, request.url.endsWith("403") ? 403 : 500)(response, request),
    hooks: {
      onFailure(_error, { args }) {
        if (args.id === "broken") throw new Error("The cache is down too");
        return args.id === "json" ? { cached: true } : "Cached";
      },
    },
  });
  const result = await call("get_claim", { id: "json" });
  expect(JSON.parse(textOf(result))).toMatchObject({
    cached: true,
    _fallback: { code: "UPSTREAM_ERROR" },
  });
  expect(result._meta?.["mcpkiln/fallback"]).toMatchObject({ code: "UPSTREAM_ERROR" });
  expect(logs.at(-1)).toMatchObject({
    level: "warn",
    outcome: "ok",
    fallback: "UPSTREAM_ERROR",
    status: 500,
  });
  expect(failureOf(await call("get_claim", {})).code).toBe("INVALID_ARGUMENTS");
  expect(failureOf(await call("get_claim", { id: "403" })).code).toBe("FORBIDDEN");
  expect(failureOf(await call("get_claim", { id: "broken" })).code).toBe("UPSTREAM_ERROR");

  const marked = /is a fallback[^]*Cached/;
  expect(textOf(await call("get_claim", { id: "1" }))).toMatch(marked);
  expect(JSON.stringify(await client.readResource({ uri: "claim://1" }))).toMatch(marked);
  expect(
    JSON.stringify(await client.getPrompt({ name: "review", arguments: { id: "1" } })),
  ).toMatch(marked);
});

test.each(CLIENTS)("the %s client lists and calls a tool defined in code", async (kind) => {
  const add = defineTool({
    name: "add",
    description: "Add two numbers",
    readOnly: true,
    input: z.object({ a: z.number(), b: z.number().default(1) }),
    output: z.object({ sum: z.number() }),
    handler: ({ a, b }) => ({ sum: a + b }),
  });
  const { client, call } = await start({ client: kind, tools: [add] });
  expect((await client.listTools()).tools).toMatchObject([
    {
      name: "add",
      inputSchema: { required: ["a"] },
      outputSchema: { required: ["sum"] },
      annotations: { readOnlyHint: true },
    },
  ]);
  expect((await call("add", { a: 2 })).structuredContent).toEqual({ sum: 3 });
  expect(failureOf(await call("add", { a: "two" })).code).toBe("INVALID_ARGUMENTS");
  expect(failureOf(await call("add", { a: 2, bb: 2 })).code).toBe("INVALID_ARGUMENTS");
});

test.each([
  ["get_claim", /Two tools are named get_claim/],
  ["get.claim", /Hosts refuse/],
])("a code tool named %s stops the server", (name, message) => {
  const catalog = catalogOf([tool("get_claim", getClaim)]);
  const tools = [defineTool({ name, description: "Again", handler: () => 1 })];
  expect(() => createNodeApp({ catalog, tools }, { env: {} })).toThrow(message);
});

test.each([
  [new TypeError("Oops"), "INTERNAL"],
  [new ToolError("REJECTED", "No cover"), "REJECTED"],
])("a handler that throws %s after a write names the write", async (error, code) => {
  const fileThenFail = handled(
    async (_input, { api }) => {
      await api["POST /claims"]!({});
      throw error;
    },
    { uses: { "POST /claims": fileClaim } },
  );
  const { call } = await start({ entries: [tool("file", fileThenFail, { readOnly: false })] });
  expect(failureOf(await call("file"))).toMatchObject({
    code,
    hint: expect.stringContaining("POST /claims had already succeeded"),
  });
});
