import type { CallToolResult } from "@modelcontextprotocol/client";
import { expect, it, vi } from "vitest";
import * as z from "zod";
import type { Operation } from "../../../src/contract/operation.js";
import { json, raw, type Responder } from "../support/api.js";
import { deleteClaim, getClaim, handled, ID_NUMBER, tool } from "../support/catalog.js";
import { CLIENTS, failureOf, type Setup, start, textOf } from "../support/session.js";

const noteClaim: Operation = {
  method: "POST",
  path: "/claims/{id}/notes",
  input: () => z.strictObject({ id: z.string(), text: z.string(), mode: z.string().optional() }),
  parameters: [{ name: "id", in: "path" }],
  body: { mediaType: "application/json" },
};
const editClaim: Operation = {
  ...noteClaim,
  method: "PUT",
  path: "/claims/{id}",
  readOnlyFields: ["state", "idCard"],
  edit: { read: getClaim, arguments: { id: "id" }, fields: ["text", "mode"] },
};

const entries = [
  tool("get_claim", getClaim),
  tool("note_claim", noteClaim),
  tool("delete_claim", deleteClaim, { confirm: true }),
  tool("edit_claim", editClaim, { confirm: true }),
  tool("audit_claim", noteClaim, { scopes: ["audit"] }),
  tool(
    "count",
    handled(({ n }) => ({ n })),
    { readOnly: false },
  ),
  {
    ...tool("settle_claim", noteClaim),
    confirmWhen: [{ path: ["mode"], hazard: "pays" as const, values: ["pay"] }],
  },
];

const idOf = (url: string) => url.split("/")[2];
const record: Responder = (response, request) =>
  (idOf(request.url) === "gone"
    ? json({ message: "No such claim" }, 404)
    : json({ id: idOf(request.url), text: "old", state: "open", idCard: ID_NUMBER }))(
    response,
    request,
  );

const open = (setup: Setup = {}) =>
  start({ entries, respond: record, ...setup, env: { MCP_TOOLS: "search", ...setup.env } });
const ids = (...all: unknown[]) => all.map((id) => ({ id }));
const many = (count: number) => ids(...Array.from({ length: count }, (_, index) => `c${index}`));
const notes = (each: unknown) => ({ name: "note_claim", arguments: { text: "shared" }, each });
const yes = { action: "accept", content: { confirm: true } } as const;
const resultsOf = (result: CallToolResult) =>
  (result.structuredContent as { results: Record<string, unknown>[] }).results;

it("reads each item in order, masked and filtered, and goes on after a failure", async () => {
  const { call, audit } = await open();
  const each = [...ids("1", "gone", 3), { pageSize: "many" }];
  const result = await call("call_read_tool", { name: "get_claim", each, filter: "{id, idCard}" });
  expect(result.structuredContent).toMatchObject({
    results: [
      { id: "1" },
      { error: { code: "NOT_FOUND" } },
      { id: "3" },
      { error: { code: "INVALID_ARGUMENTS" } },
    ],
  });
  expect(textOf(result)).not.toMatch(new RegExp(`${ID_NUMBER}|notRun|old`));
  expect(audit().filter((line) => line.via === "call_read_tool")).toHaveLength(4);
});

it("lays items over the arguments, and stops writing at the first failure", async () => {
  const { call, requests, audit } = await open();
  const each = [{ id: "1" }, { id: "2", text: "own" }, ...ids("gone", "4", "5")];
  const result = await call("call_write_tool", { ...notes(each), select: ["id"] });
  expect(result.structuredContent).toEqual({
    results: [{ id: "1" }, { id: "2" }, { error: expect.objectContaining({ code: "NOT_FOUND" }) }],
    notRun: 2,
  });
  expect(requests.map(({ body }) => JSON.parse(body).text)).toEqual(["shared", "own", "shared"]);
  expect(audit()).toMatchObject([
    { capability: "note_claim", outcome: "ok", args: { id: "1" } },
    { capability: "note_claim", outcome: "ok", args: { id: "2" } },
    { capability: "note_claim", outcome: "NOT_FOUND" },
    { capability: "call_write_tool", made: 2, notRun: 2 },
  ]);
});

it.each([
  ["a wrong type", [{ id: "1" }, { id: "2", text: true }], "each[1]: text"],
  ["a path that cannot be sent", ids("1", "2", ".."), "each[2]: id is part of the path"],
  ["a mask", [{ id: "1" }, { id: "2", text: "********" }], "each[1]: A mask"],
  ["too many items", many(101), "each"],
  ["no items", [], "each"],
  ["a blank", "", "each"],
])("writes nothing for %s", async (_, each, message) => {
  const { call, requests } = await open();
  const failure = failureOf(await call("call_write_tool", notes(each)));
  expect([failure.code, requests]).toEqual(["INVALID_ARGUMENTS", []]);
  expect(failure.error).toContain(message);
});

it("keeps the guards of a single call", async () => {
  const identity = { caller: { id: "ann", scopes: [] } };
  const { call, requests } = await open({ identity });
  const codeOf = async (executor: string, name: string) =>
    failureOf(await call(executor, { ...notes(ids("1", "2")), name })).code;
  expect(await codeOf("call_read_tool", "note_claim")).toBe("FORBIDDEN");
  expect(await codeOf("call_write_tool", "audit_claim")).toBe("FORBIDDEN");
  const deleting = await call("call_write_tool", { name: "delete_claim", each: ids("1", "2") });
  expect([failureOf(deleting).code, requests]).toEqual(["CONFIRMATION_REQUIRED", []]);
});

it("counts each item against the rate limit, and runs a handler once for each", async () => {
  const { app, call } = await open();
  const spend = vi.fn(async () => {});
  app.useRateLimit(spend);
  const result = await call("call_write_tool", {
    name: "count",
    each: '[{"n":1},{"n":2},{"n":3}]',
  });
  expect(result.structuredContent).toEqual({ results: [{ n: 1 }, { n: 2 }, { n: 3 }] });
  expect(spend).toHaveBeenCalledTimes(2);
});

it.each(CLIENTS)("asks a %s client once, about every item", async (client) => {
  const ask = vi.fn<NonNullable<Setup["ask"]>>(() => yes);
  const { call, requests, audit } = await open({ client, ask });
  expect(
    resultsOf(await call("call_write_tool", { name: "delete_claim", each: many(100) })),
  ).toHaveLength(100);
  expect(ask).toHaveBeenCalledOnce();
  expect(ask.mock.calls[0]![0].message).toMatch(
    /delete_claim 100 times[^]*\n1\. .*"c0"[^]*\n100\. .*"c99"/,
  );
  expect(requests.map(({ url }) => idOf(url))).toEqual(many(100).map(({ id }) => id));
  expect(audit().filter((line) => line.confirmedBy === "user")).toHaveLength(100);
});

it("makes no item when the user declines, not even one that would not ask", async () => {
  const { call, requests, audit } = await open({ ask: () => ({ action: "decline" }) });
  const each = [{ id: "1" }, { id: "2", mode: "pay" }];
  const result = await call("call_write_tool", { ...notes(each), name: "settle_claim" });
  expect([failureOf(result).code, requests]).toEqual(["DECLINED", []]);
  expect(audit()[0]).toMatchObject({ capability: "settle_claim", outcome: "DECLINED" });
});

it("merges each edit, notes a read-only field that differs, and stops at a record that changed", async () => {
  const texts: Record<string, string> = { 1: "old", 2: "old" };
  const respond: Responder = (response, request) => {
    if (request.method === "PUT") Object.assign(texts, { 1: "shared", 2: "someone else's" });
    json({ text: texts[idOf(request.url)!], mode: "kept", state: "open" })(response, request);
  };
  const { call, requests } = await open({ respond, ask: () => yes });
  const each = [{ id: "1", state: "paid" }, { id: "2" }];
  const result = await call("call_write_tool", { ...notes(each), name: "edit_claim" });
  expect(result.structuredContent).toMatchObject({
    results: [{ _edit: { notApplied: ["state"] } }, { error: { code: "CONFLICT" } }],
    notRun: 0,
  });
  const written = requests.filter(({ method }) => method === "PUT");
  expect(written.map(({ body }) => JSON.parse(body))).toEqual([{ text: "shared", mode: "kept" }]);
});

it.each([30_000, 2000])(
  "keeps every write's outcome in a result cut to %i bytes",
  async (limit) => {
    const respond: Responder = (response, request) =>
      json(
        { id: idOf(request.url), text: "理赔".repeat(2000) },
        request.url.includes("c98") ? 409 : 200,
      )(response, request);
    const { call } = await open({ respond, env: { MCP_MAX_RESULT_BYTES: String(limit) } });
    const result = await call("call_write_tool", notes(many(100)));
    expect(Buffer.byteLength(textOf(result))).toBeLessThanOrEqual(limit);
    expect(resultsOf(result).map((item) => "error" in item)).toEqual([
      ...Array(98).fill(false),
      true,
    ]);
    expect(result.structuredContent).toMatchObject({
      notRun: 1,
      _truncated: { hint: expect.stringContaining("first 98") },
    });
    expect(resultsOf(result)[98]).toMatchObject({ error: { code: "CONFLICT" } });
  },
);

it("attaches the files that items give", async () => {
  const { call } = await open({ respond: raw("application/pdf", "%PDF-1.4") });
  const { content } = await call("call_write_tool", notes(ids("1", "2")));
  expect(content.map(({ type }) => type)).toEqual(["text", "resource", "resource"]);
});

it("says that a write may have been made when the API's connection is lost", async () => {
  const respond: Responder = (response, request) =>
    idOf(request.url) === "2" ? void response.destroy() : record(response, request);
  const { call, requests } = await open({ respond });
  const result = await call("call_write_tool", notes(ids("1", "2", "3")));
  expect(result.structuredContent).toMatchObject({
    results: [{ id: "1" }, { error: { retryable: false } }],
    notRun: 1,
  });
  expect([textOf(result), requests.length]).toEqual([expect.stringMatching(/unknown|may have/), 2]);
});

it("stops when its client goes, and tells the repeated call how far it came", async () => {
  const leaving = new AbortController();
  const respond: Responder = (response, request) =>
    idOf(request.url) === "3" ? leaving.abort() : record(response, request);
  const { client, call, requests, audit } = await open({ respond });
  const args = notes(ids("1", "2", "3", "4", "5"));
  await expect(
    client.callTool({ name: "call_write_tool", arguments: args }, { signal: leaving.signal }),
  ).rejects.toThrow();
  await vi.waitFor(() =>
    expect(audit().map(({ outcome }) => outcome)).toEqual(["ok", "ok", "CANCELLED", "CANCELLED"]),
  );
  for (let repeat = 0; repeat < 2; repeat++) {
    expect(failureOf(await call("call_write_tool", args))).toMatchObject({
      code: "CONFLICT",
      details: { made: 2, notRun: 2 },
    });
  }
  expect(requests).toHaveLength(3);
});

it("runs the same call again once it has ended", async () => {
  const { call, requests } = await open();
  for (let round = 0; round < 2; round++) await call("call_write_tool", notes(ids("1", "2")));
  expect(requests).toHaveLength(4);
});

// The misplaced arguments are reported in stacklok/toolhive#5891.
it("takes an executor's own fillers, and says where a tool's arguments go", async () => {
  const { call } = await open();
  const filled = {
    name: "get_claim",
    arguments: { id: 7 },
    each: [],
    select: "id",
    filter: "",
    allPages: "",
    rows: null,
    toolCallId: "c1",
    chatInput: "hi",
  };
  expect((await call("call_read_tool", filled)).structuredContent).toEqual({ id: "7" });
  expect(failureOf(await call("call_read_tool", { name: "get_claim", id: "7" })).hint).toContain(
    "inside `arguments`",
  );
});
