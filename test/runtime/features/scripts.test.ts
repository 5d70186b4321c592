import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import {
  CLIENT_CAPABILITIES_META_KEY,
  InMemoryTransport,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { describe, expect, test } from "vitest";
import { createMemoryStore } from "../../../src/runtime/base/store.js";
import type { App } from "../../../src/runtime/mcp/app.js";
import { TOKENS, ALICE, startServer } from "../http/harness.js";
import { type Responder, json, raw } from "../support/api.js";
import { ID_NUMBER, deleteClaim, fileClaim, getClaim, tool } from "../support/catalog.js";
import { CLIENTS, type Setup, failureOf, start } from "../support/session.js";

const entries = [
  tool("get_claim", getClaim),
  tool("file_claim", fileClaim),
  tool("delete_claim", deleteClaim, { confirm: true, route: "DELETE /claims/{id}" }),
  tool("audit_claim", getClaim, { scopes: ["audit"] }),
];
const catalog = {
  builtins: ["describe_tool", "run_read_code", "run_write_code"],
  sandbox: () => import("../../../src/runtime/node/sandbox/index.js"),
  redact: { everywhere: ["idCard"] },
};
const respond: Responder = (response, request) => {
  const id = request.url.split("/").at(-1);
  if (id === "gone") return json({ message: "No such claim" }, 404)(response, request);
  if (id === "broken") return json({}, 500)(response, request);
  const claim = `{"id":"${id}","big":9007199254740993,"idCard":"${ID_NUMBER}","text":"${"x".repeat(40_000)}"}`;
  return raw("application/json", claim)(response, request);
};

async function open(setup: Setup = {}, agrees = true) {
  const questions: string[] = [];
  const session = await start({
    entries,
    catalog,
    respond,
    ask({ message }) {
      questions.push(message);
      return { action: "accept", content: { confirm: agrees } };
    },
    ...setup,
  });
  return {
    ...session,
    questions,
    read: (code: string) => session.call("run_read_code", { code }),
    write: (code: string) => session.call("run_write_code", { code }),
    sent: () => session.requests.map(({ method, url }) => `${method} ${url}`),
  };
}

test("a script gets masked, uncut and exact results, audited under one trace", async () => {
  const { read, audit } = await open();
  const result = await read(`
    const ids: string[] = Array.from({ length: 40 }, (_, id) => String(id));
    const claims = await Promise.all(ids.map((id) => tools.get_claim({ id })));
    const { big, idCard, text } = claims[0]!;
    console.log("read", claims.length);
    return { big, seen: [...idCard].join(" "), length: text.length, ids: new Set(["a"]) };`);
  expect(result.structuredContent).toEqual({
    big: "9007199254740993",
    seen: "[ r e d a c t e d ]",
    length: 40_000,
    ids: ["a"],
    _logs: ["read 40"],
  });
  expect(audit().filter(({ via }) => via === "run_read_code")).toHaveLength(40);
  expect(new Set(audit().map(({ traceId }) => traceId)).size).toBe(1);
});

test("every guard holds, and an uncaught error keeps its code", async () => {
  const identity = { caller: { id: "li", scopes: [], claims: {} } };
  const { read, write, sent } = await open({ identity, ask: undefined });
  const codes = await read(`
    const calls = [tools.file_claim({}), tools.audit_claim({ id: "1" }), tools.get_claim({}), tools.run_write_code({})];
    return Promise.all(calls.map((call) => call.catch((error) => error.code)));`);
  expect(codes.structuredContent).toEqual({
    result: ["FORBIDDEN", "FORBIDDEN", "INVALID_ARGUMENTS", "NOT_FOUND"],
    _writes: [{ tool: "file_claim", arguments: {}, outcome: "unsent", code: "FORBIDDEN" }],
  });
  expect(failureOf(await write(`await tools.delete_claim({ id: "1" })`)).code).toBe(
    "CONFIRMATION_REQUIRED",
  );
  expect(failureOf(await write(`await tools.file_claim({ sum: 0 / 0 })`)).error).toContain(
    "sum is NaN",
  );
  expect(failureOf(await write(`await tools.file_claim({}, { allPages: true })`)).code).toBe(
    "INVALID_ARGUMENTS",
  );
  expect(sent()).toEqual([]);
  expect(failureOf(await read(`\nawait tools.get_claim({ id: "gone" })`))).toMatchObject({
    code: "NOT_FOUND",
    status: 404,
    error: expect.stringMatching(/^Line 2: get_claim: /),
  });
  const readOnly = await open({ env: { MCP_READ_ONLY: "1" } });
  expect(failureOf(await readOnly.write("return 1")).code).toBe("FORBIDDEN");
});

test("a script has no way out but the tools, and its mistakes name their line", async () => {
  const { read } = await open();
  const types = await read(
    "return [typeof fetch, typeof process, typeof require, typeof eval].join()",
  );
  expect(types.structuredContent).toEqual({ result: "undefined,undefined,undefined,undefined" });
  for (const [code, error] of [
    ["await import('node:fs')", /node:fs/],
    ["const a = 1;\nconst = 2", /^Line 2: The script cannot be read/],
    ["const a: any = null;\n\nreturn a.b", /^Line 3: TypeError/],
    ["tools.get_claim({ id: '1' }); return 1", /before its calls had finished/],
    ["const f = (): number => f() + 1; return f()", /stack/i],
  ] as const) {
    expect(failureOf(await read(code))).toMatchObject({
      code: "INVALID_ARGUMENTS",
      error: expect.stringMatching(error),
    });
  }
});

test.each([
  [{ MCP_CODE_SECONDS: "100" }, "for (;;);", "TIMEOUT", "million steps"],
  [{ MCP_CODE_SECONDS: "1" }, "await new Promise(() => {})", "TIMEOUT", "1 s"],
  [
    { MCP_CODE_MEMORY_MB: "16" },
    "const a = []; for (;;) a.push(new Array(1e5).fill(1))",
    "TOO_LARGE",
    "16 MB",
  ],
  [
    { MCP_CODE_MAX_CALLS: "3" },
    "for (;;) await tools.get_claim({ id: '1' })",
    "TOO_LARGE",
    "3 calls",
    3,
  ],
  [
    { MCP_CODE_MAX_WRITES: "2" },
    "for (;;) await tools.file_claim({})",
    "TOO_LARGE",
    "2 writes made",
    2,
  ],
])("a script stops at %o", async (env, code, errorCode, text, requests = 0) => {
  const { write, sent } = await open({ env });
  expect(failureOf(await write(code))).toMatchObject({
    code: errorCode,
    error: expect.stringContaining(text),
  });
  expect(sent()).toHaveLength(requests);
});

test("a script's calls count against the rate limit", async () => {
  const { url } = await startServer({ ...TOKENS, MCP_RATE_LIMIT: "3" }, { catalog });
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${ALICE}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  const code =
    "for (let n = 0; ; n++) try { await tools.whoami() } catch (e) { return [n, e.code] }";
  const result = await client.callTool({ name: "run_read_code", arguments: { code } });
  await client.close();
  expect(result.structuredContent).toEqual({ result: [2, "RATE_LIMITED"] });
});

const LOOP = `
  await tools.file_claim({});
  const { id } = await tools.get_claim({ id: "7" });
  const done = [];
  for (const n of [1, 2, 3]) done.push(await tools.delete_claim({ id: id + n }));
  return done.map((claim) => claim.id);`;
const BEFORE = ["POST /claims", "GET /claims/7"];
const ALL = [...BEFORE, "DELETE /claims/71", "DELETE /claims/72", "DELETE /claims/73"];

test.each(CLIENTS)("%s: a loop of writes asks once, and runs once", async (client) => {
  const { write, sent, questions, audit } = await open({ client });
  expect((await write(LOOP)).structuredContent).toEqual({ result: ["71", "72", "73"] });
  expect(sent()).toEqual(ALL);
  expect(questions).toEqual([
    expect.stringMatching(
      /these 3 changes.*3\. delete_claim \(DELETE \/claims\/{id}\) {"id":"73"}\n.*1 write made/s,
    ),
  ]);
  expect(audit().filter(({ confirmedBy }) => confirmedBy === "user")).toHaveLength(3);
  expect(new Set(audit().map(({ traceId }) => traceId)).size).toBe(1);
});

test.for(CLIENTS)("an agreement to an edit lapses if its value changes: %s", async (client) => {
  const edit = { read: getClaim, arguments: { id: "id" }, fields: ["sum"] };
  const editClaim = { ...fileClaim, method: "PUT", path: getClaim.path, edit } as const;
  const parameters = getClaim.parameters;
  let sum = 100;
  const questions: string[] = [];
  const { write, sent } = await open({
    client,
    entries: [tool("edit_claim", { ...editClaim, parameters }, { confirm: true })],
    respond: (response, request) => json({ sum })(response, request),
    ask({ message }) {
      sum = 500;
      return { action: "accept", content: { confirm: questions.push(message) === 1 } };
    },
  });
  await write(`await tools.edit_claim({ id: "1", sum: 200 })`);
  expect(questions).toEqual([
    expect.stringContaining("100 → 200"),
    expect.stringContaining("500 → 200"),
  ]);
  expect(sent()).not.toContain("PUT /claims/1");
});

test("writes started together ask once, and one that needs a result asks again", async () => {
  const { write, sent, questions } = await open();
  await write(`
    const [a, b] = await Promise.all(["a", "b"].map((id) => tools.delete_claim({ id })));
    await tools.delete_claim({ id: a.id + b.id });`);
  expect(sent()).toEqual(["DELETE /claims/a", "DELETE /claims/b", "DELETE /claims/ab"]);
  expect(questions).toEqual([expect.stringContaining("these 2"), expect.stringContaining('"ab"')]);
});

test("after a refusal nothing more is written", async () => {
  const { write, sent } = await open({}, false);
  const failure = failureOf(await write(LOOP));
  expect(failure).toMatchObject({
    code: "DECLINED",
    details: {
      writes: [
        { tool: "file_claim", outcome: "made" },
        { tool: "delete_claim", outcome: "unsent", code: "DECLINED" },
      ],
    },
  });
  const stubborn = `await tools.delete_claim({ id: "1" }).catch(() => {}); await tools.file_claim({})`;
  expect(failureOf(await write(stubborn)).code).toBe("DECLINED");
  expect(sent()).toEqual(BEFORE);
});

test("a script that fails says which writes were made", async () => {
  const { write } = await open({ env: { MCP_CONFIRM: "host", API_RETRIES: "0" } });
  const failure = failureOf(
    await write(`
      await tools.file_claim({ idCard: "${ID_NUMBER}" });
      await tools.delete_claim({ id: "gone" }).catch(() => {});
      await tools.delete_claim({ id: "broken" });`),
  );
  expect(failure).toMatchObject({ retryable: false, status: 500 });
  expect(failure.details?.writes).toEqual([
    { tool: "file_claim", arguments: { idCard: "[redacted]" }, outcome: "made" },
    { tool: "delete_claim", arguments: { id: "gone" }, outcome: "refused", code: "NOT_FOUND" },
    {
      tool: "delete_claim",
      arguments: { id: "broken" },
      outcome: "unknown",
      code: "UPSTREAM_ERROR",
    },
  ]);
});

test("every write that a script attempted and did not make is in _writes", async () => {
  const { write, sent } = await open({ env: { MCP_CODE_MAX_WRITES: "2" } }, false);
  const { _writes } = (
    await write(`
      await Promise.allSettled([
        tools.file_claim({ password: "short" }),
        tools.file_claim({ sum: 0 / 0 }),
        tools.file_claim({}, { allPages: true }),
        tools.file_clam({}),
        tools.get_claim({}),
        ...Array.from({ length: 120 }, (_, n) => tools.file_claim({ n })),
      ]);
      return "filed all";`)
  ).structuredContent as { _writes: { outcome: string; code?: string }[] };
  expect(sent()).toHaveLength(2);
  expect(_writes.slice(0, 7).map(({ outcome, code }) => code ?? outcome)).toEqual([
    ...Array(3).fill("INVALID_ARGUMENTS"),
    "NOT_FOUND",
    "made",
    "made",
    "TOO_LARGE",
  ]);
  expect(_writes[6]).toMatchObject({ arguments: { n: 2 }, outcome: "unsent" });
  expect(_writes.slice(100)).toEqual([
    { tool: "file_claim", outcome: "unsent", code: "TOO_LARGE", count: 24 },
  ]);
  const caught = await write(`await tools.delete_claim({ id: "1" }).catch(() => {}); return 1`);
  expect(caught.structuredContent).toMatchObject({ _writes: [{ code: "DECLINED" }] });
});

test("writes that were still waiting their turn when a script failed are listed", async () => {
  const { write, sent } = await open();
  const { details } = failureOf(
    await write(`for (const n of [1, 2, 3]) tools.file_claim({ n }); throw new Error("Stop")`),
  );
  const outcomes = (details!.writes as { outcome: string }[]).map(({ outcome }) => outcome);
  expect(outcomes).toEqual([1, 2, 3].map((n) => (n > sent().length ? "unsent" : "made")));
});

test("the log masks an argument that is written in the script", async () => {
  const { write, logs } = await open();
  await write(`const words = "correct horse"; await tools.file_claim({ password: words })`);
  expect(JSON.stringify(logs)).toContain("await tools.file_claim");
  expect(JSON.stringify(logs)).not.toContain("horse");
});

test("describe_tool gives a signature", async () => {
  const { call } = await open();
  expect((await call("describe_tool", { name: "get_claim" })).structuredContent).toMatchObject({
    signature: "tools.get_claim(args: { id: string; pageSize?: number }): Promise<any>",
  });
});

describe("a paused script", () => {
  async function send(app: App, params: object = {}) {
    const [near, far] = InMemoryTransport.createLinkedPair();
    const connection = serveStdio(() => app.createServer(), { transport: far });
    const response = new Promise((resolve) => (near.onmessage = resolve));
    const _meta = {
      [PROTOCOL_VERSION_META_KEY]: "2026-07-28",
      [CLIENT_CAPABILITIES_META_KEY]: { elicitation: { form: {} } },
    };
    const call = { name: "run_write_code", arguments: { code: LOOP }, ...params, _meta };
    await near.send({ jsonrpc: "2.0", id: 1, method: "tools/call", params: call });
    return (await response.finally(() => void connection.close())) as {
      result?: { requestState?: string; structuredContent?: unknown };
      error?: { message: string };
    };
  }

  async function paused(isShared: boolean) {
    const env = { MCP_SECRET: "the same on both" };
    const [first, second] = [await open({ env }), await open({ env })];
    const store = createMemoryStore();
    if (isShared) for (const { app } of [first, second]) app.useStore(store);
    const { requestState } = (await send(first.app)).result!;
    const inputResponses = { confirm: { action: "accept", content: { confirm: true } } };
    return { first, second, answer: { requestState, inputResponses } };
  }

  test("goes on once, on any replica that shares the store", async () => {
    const { first, second, answer } = await paused(true);
    const replies = await Promise.all([second, first, second].map(({ app }) => send(app, answer)));
    expect(replies.filter(({ error }) => error?.message.includes("has been used"))).toHaveLength(2);
    expect([...first.sent(), ...second.sent()]).toEqual(ALL);
  });

  test("is refused by another replica, and for another script", async () => {
    const { first, second, answer } = await paused(false);
    expect((await send(second.app, answer)).error?.message).toContain("another replica");
    const other = await send(first.app, { ...answer, arguments: { code: "return 1" } });
    expect(other.error?.message).toContain("belongs to another call");
    await send(first.app, answer);
    expect([first.sent(), second.sent()]).toEqual([ALL, []]);
  });
});
