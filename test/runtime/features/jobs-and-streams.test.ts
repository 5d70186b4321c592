import type { ServerResponse } from "node:http";
import { createGzip } from "node:zlib";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import type { Operation } from "../../../src/contract/operation.js";
import { type Responder, json, raw, startApi } from "../support/api.js";
import { ID_NUMBER, handled, tool } from "../support/catalog.js";
import { type Setup, failureOf, start, textOf } from "../support/session.js";

const input = () => z.strictObject({});
const SSE = "text/event-stream";
const NDJSON = "application/x-ndjson";

describe("a stream", () => {
  const feed: Operation = { method: "GET", path: "/feed", input };
  const open =
    (
      type: string,
      body: string | Uint8Array,
      then?: (response: ServerResponse) => void,
    ): Responder =>
    (response) =>
      response.writeHead(200, { "content-type": type }).write(body, () => then?.(response));
  const read = async (respond: Responder, settings: Partial<Operation> = {}, setup?: Setup) => {
    const entries = [tool("feed", { ...feed, ...settings })];
    return (await start({ entries, respond, ...setup })).call("feed");
  };

  test.each([
    [
      SSE,
      ': hi\r\nevent: paid\r\nid: 7\r\ndata: {"id":\r\ndata: 9007199254740993}\r\n\r\ndata: 42\n',
      [{ event: "paid", id: "7", data: { id: "9007199254740993" } }, { data: "42" }],
    ],
    [NDJSON, '{"a":1}\r\n\r\nbroken {\n[2]', [{ a: 1 }, "broken {", [2]]],
    [NDJSON, '{"a":1}\n', [{ a: 1 }]],
    ["application/json-seq", '\x1e{"a":1}\n\x1e2\n', [{ a: 1 }, 2]],
    [SSE, "", []],
    [SSE, "data: a\n\ndata: [DONE]", [{ data: "a" }, { data: "[DONE]" }]],
    [SSE, "data: 完\n", [{ data: "完" }]],
    [SSE, "data: a\n\n: bye", [{ data: "a" }]],
  ])("that ends says so: %s %j", async (type, body, events) => {
    expect((await read(raw(type, body))).structuredContent).toEqual({ events, ended: true });
  });

  test.each<[string, string | Uint8Array]>([
    [SSE, 'data: 1\n\ndata: {"amount": 12'],
    [SSE, 'data: 1\n\ndata: {"a":\n'],
    [SSE, "data: 1\n\ndata: half a sente"],
    [SSE, "data: 1\n\nevent: paid\n"],
    [SSE, "data: 1\n\nda"],
    [SSE, "data: 1\n\ndata: 12"],
    [SSE, "data: 1\n\nid: 2\n"],
    [SSE, Buffer.from("data: 1\n\ndata: 李").subarray(0, -1)],
    [NDJSON, '{"data":"1"}\n{"a":'],
  ])("that closes inside an event did not end: %s %j", async (type, body) => {
    expect((await read(raw(type, body))).structuredContent).toMatchObject({
      events: [{ data: "1" }],
      ended: false,
      _stream: { message: expect.stringContaining("middle of an event") },
    });
  });

  test("that outlasts the deadline gives its whole events, masked", async () => {
    const bytes = Buffer.from(`data: {"name":"张三","idCard":"${ID_NUMBER}"}\n\ndata: 李`);
    const result = await read(
      open(SSE, bytes.subarray(0, -1)),
      { timeoutMs: 700 },
      { catalog: { redact: { everywhere: ["idCard"] } } },
    );
    expect(result.structuredContent).toMatchObject({
      events: [{ data: { name: "张三", idCard: "[redacted]" } }],
      ended: false,
      _stream: { message: expect.stringMatching(/^Incomplete: .* still open/) },
    });
  });

  test("stops at maxEvents, and reports progress", async () => {
    const { client } = await start({
      entries: [tool("feed", { ...feed, stream: { format: "ndjson", maxEvents: 2 } })],
      respond: open("application/json", "1\n2\n3\n"),
    });
    const heard: unknown[] = [];
    const result = await client.callTool({ name: "feed" }, { onprogress: (it) => heard.push(it) });
    expect(result.structuredContent).toMatchObject({ events: [1, 2], ended: false });
    expect(heard).toMatchObject([{ progress: 3 }]);
  });

  test("is read although it is compressed and cut", async () => {
    const result = await read(
      (response) => {
        const gzip = createGzip();
        gzip.pipe(response.writeHead(200, { "content-type": NDJSON, "content-encoding": "gzip" }));
        gzip.write('{"a":1}\n{"a"');
        gzip.flush();
      },
      { stream: { waitMs: 400 } },
    );
    expect(result.structuredContent).toMatchObject({ events: [{ a: 1 }], ended: false });
  });

  test("whose connection is lost keeps its events, and a write is not to be repeated", async () => {
    const lose = (response: ServerResponse) => response.destroy();
    const result = await read(open(SSE, "data: a\n\n", lose), { method: "POST" });
    expect(result.structuredContent).toMatchObject({ events: [{ data: "a" }], ended: false });
    expect(textOf(result)).toMatch(/connection was lost.*do not repeat it/);
  });

  test("does not hide a failing envelope", async () => {
    const envelope = { field: "code", success: [200], message: "msg" };
    const result = await read(raw(SSE, '{"code":500,"msg":"No stock"}'), { envelope });
    expect(failureOf(result)).toMatchObject({ code: "REJECTED", error: "No stock" });
  });

  test("gives a handler its events, and stays text with stream: false", async () => {
    const wrapper = handled(async (_input, { upstream }) => ({ got: await upstream({}) }), {
      operation: feed,
    });
    const { call } = await start({
      entries: [tool("wrapper", wrapper), tool("plain", { ...feed, stream: false })],
      respond: raw(NDJSON, "1\n2\n"),
    });
    expect((await call("wrapper")).structuredContent).toEqual({
      got: { events: [1, 2], ended: true },
    });
    expect(textOf(await call("plain"))).toBe("1\n2\n");
  });
});

describe("a job", () => {
  const getJob: Operation = {
    method: "GET",
    path: "/jobs/{job-id}",
    input: () => z.strictObject({ id: z.int() }),
    parameters: [{ name: "job-id", in: "path", argument: "id" }],
  };
  const accepted = (headers: Record<string, string> = {}) =>
    json({ id: 7 }, 202, { location: "/jobs/7", ...headers });

  async function run(replies: Responder[], settings: Partial<Operation> = {}, setup?: Setup) {
    const operation = { method: "POST", path: "/exports", input, poll: { intervalMs: 1 } };
    const session = await start({
      entries: [
        tool("export", { ...operation, ...settings }),
        tool("get_job", getJob, { route: "GET /jobs/{job-id}" }),
      ],
      respond: (...exchange) => (replies.length > 1 ? replies.shift() : replies[0])?.(...exchange),
      catalog: { api: { auth: { type: "bearer" } } },
      env: { API_AUTH: "the-token-of-the-api", API_RETRIES: "0" },
      ...setup,
    });
    const result = await session.call("export");
    const sent = session.requests.map(({ method, url }) => `${method} ${url}`);
    expect(sent.filter((line) => !line.startsWith("GET"))).toHaveLength(1);
    return { ...session, result, sent };
  }

  test("is polled with the API's credentials until it ends", async () => {
    const states = [json({}, 202), json({ status: "IN_PROGRESS" }), json({ status: "已完成" })];
    const { result, sent, requests } = await run([accepted(), ...states]);
    expect(result.structuredContent).toEqual({ status: "已完成" });
    expect(sent.slice(1)).toEqual(Array(3).fill("GET /jobs/7"));
    expect(requests[3]?.headers.authorization).toBe("Bearer the-token-of-the-api");
  });

  test("gives what it made, when a monitor or a redirect leads there", async () => {
    const made = json({ rows: 3 });
    const monitored = accepted({ "operation-location": "jobs/7", location: "/exports/1" });
    for (const replies of [
      [monitored, json({ status: "Succeeded" }), made],
      [accepted(), json({}, 303, { location: "/exports/1" }), made],
    ]) {
      const { result, sent } = await run(replies);
      expect(result.structuredContent).toEqual({ rows: 3 });
      expect(sent.slice(1)).toEqual(["GET /jobs/7", "GET /exports/1"]);
    }
  });

  const created = (headers: Record<string, string>) => json({ id: 1 }, 201, headers);
  const azure = created({ "azure-asyncoperation": "/jobs/7" });
  const order = json({ status: "cancelled" });

  // prettier-ignore
  test.each<[string, Responder[], object, Partial<Operation>?]>([
    ["a 303 gives the result, whatever its status", [accepted(), json({}, 303, { location: "/orders/1" }), order], { status: "cancelled" }],
    ["so does a 303 at the start", [json({}, 303, { location: "/orders/1" }), order], { status: "cancelled" }],
    ["a 201 with only a Location is none", [created({ location: "/orders/1" }), order], { id: 1 }],
    ["a 201 with a monitor is one, though the spec does not say so", [azure, json({ status: "InProgress" }), json({ status: "Succeeded" })], { status: "Succeeded" }, { poll: undefined }],
    ["a PUT's result is its own resource", [azure, json({ status: "Succeeded" }), json({ name: "vm" })], { name: "vm" }, { method: "PUT" }],
    ["a run of 202s ends in the result", [accepted(), json({}, 202), json({ rows: 3 })], { rows: 3 }],
    ["an unknown state may pass", [accepted(), json({ state: "RENDERING" }), json({ state: "DONE" })], { state: "DONE" }],
    ["what it made may have a state of its own", [accepted(), json({ status: "succeeded", result: { status: "cancelled" } })], { status: "succeeded" }],
  ])("ends: %s", async (_name, replies, value, settings) => {
    const { result } = await run(replies, settings);
    expect(result.structuredContent).toMatchObject(value);
    expect(result.structuredContent).not.toHaveProperty("_job");
  });

  test("that fails after a 201 is an error", async () => {
    expect(failureOf((await run([azure, json({ status: "Failed" })])).result).code).toBe(
      "REJECTED",
    );
  });

  test("that asks for a pause past the deadline says how to go on", async () => {
    const { result, sent } = await run([accepted({ "retry-after": "120" })], { select: ["rows"] });
    expect(sent).toHaveLength(1);
    expect(result.structuredContent).toMatchObject({
      finished: false,
      latest: { id: 7 },
      _job: { retryAfterSeconds: 120, next: { name: "get_job", arguments: { id: 7 } } },
    });
  });

  test.each<[string, Responder, RegExp]>([
    ["runs on", json({ state: "queued" }), /still running/],
    ["never answers", () => {}, /still running/],
    ["cannot be read", json({}, 503), /failed \(UPSTREAM_UNAVAILABLE, HTTP 503\)/],
    ["refuses the token", json({}, 401), /UNAUTHENTICATED/],
    ["has an unknown state", json({ status: 1 }), /may still be running/],
    ["has no state", json({ progress: 40 }), /may still be running/],
    ["is nested", json({ result: { status: "running" } }), /is still running/],
    ["is part way", json({ status: "success", data: { progress: 30 } }), /may still be running/],
    ["is in a list", json([{ status: "running" }]), /may still be running/],
    ["is XML", raw("application/xml", "<job><state>RUNNING</state></job>"), /may still be r/],
    ["is a bare word", raw("text/plain", "PENDING"), /is still running/],
    ["has a wrapper that says ok", json({ status: "ok", data: { state: "running" } }), /still r/],
  ])("whose status %s is an unfinished result", async (_name, status, message) => {
    const { result } = await run([accepted(), status], { timeoutMs: 700 });
    expect(result.structuredContent).toMatchObject({ finished: false });
    expect(textOf(result)).toMatch(message);
  });

  test.each([
    json({ status: "failed", error: "full" }),
    json({ done: true, error: "full" }),
    json({ status: "导出失败", error: "full" }),
    json({ status: "completed", success: false, error: "full" }),
    json({ status: "completed", conclusion: "failure", error: "full" }),
  ])("that fails is an error that is not to be retried", async (status) => {
    const { result } = await run([accepted(), status]);
    expect(failureOf(result)).toMatchObject({
      retryable: false,
      details: { body: { error: "full" } },
    });
  });

  test("follows the manifest's address and states", async () => {
    const poll = { url: "task.href", state: "step", done: [2], intervalMs: 1 };
    const replies = [
      json({ task: { href: "/jobs/8" } }, 202),
      json({ step: 1 }),
      json({ step: 2 }),
    ];
    expect((await run(replies, { poll })).result.structuredContent).toEqual({ step: 2 });
  });

  test.each(["/admin", "/v1evil/jobs", "/v1/../admin", "/v1/..%2fadmin", "/v1/..;/admin"])(
    "is not followed out of the base URL to %s",
    async (location) => {
      const api = await startApi(accepted({ location }));
      const { call } = await start({
        entries: [tool("export", { method: "POST", path: "/exports", input, poll: {} })],
        env: { API_BASE_URL: `${api.url}/v1` },
      });
      expect(textOf(await call("export"))).toContain("outside the API's base URL");
      expect(api.requests).toHaveLength(1);
    },
  );

  test("is not polled with poll: false", async () => {
    const { result, sent } = await run([accepted()], { poll: false });
    expect(sent).toHaveLength(1);
    expect(result.structuredContent).toEqual({ id: 7, _headers: { location: "/jobs/7" } });
  });
});
