import {
  CLIENT_CAPABILITIES_META_KEY,
  type InputRequiredResult,
  InMemoryTransport,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import type { App } from "../../../src/runtime/mcp/app.js";
import { defineTool } from "../../../src/runtime/index.js";
import { createMemoryStore } from "../../../src/runtime/base/store.js";
import { ID_NUMBER, deleteClaim, fileClaim, getClaim, tool } from "../support/catalog.js";
import { CLIENTS, failureOf, start } from "../support/session.js";

const entries = [
  tool("delete_claim", deleteClaim, { confirm: true, route: "DELETE /claims/{id}" }),
  tool("purge_claim", deleteClaim, { confirm: true }),
  tool("file_claim", fileClaim, { confirm: true }),
];
const YES = { action: "accept", content: { confirm: true } } as const;

describe.each(CLIENTS)("with the %s client", (client) => {
  test("the user sees what will happen, and agrees", async () => {
    const ask = vi.fn(() => YES);
    const session = await start({ client, entries, ask });
    expect((await session.call("delete_claim", { id: "C-7" })).isError).toBeFalsy();
    expect(ask).toHaveBeenCalledExactlyOnceWith(
      expect.objectContaining({
        message: expect.stringMatching(/delete_claim[^]*DELETE \/claims[^]*C-7/),
        requestedSchema: expect.objectContaining({ required: ["confirm"] }),
      }),
    );
    expect(session.requests).toHaveLength(1);
    expect(session.audit()).toMatchObject([{ outcome: "ok", confirmedBy: "user" }]);
  });

  test("an argument cannot start a line of the question, or turn one around", async () => {
    const ask = vi.fn(() => YES);
    const session = await start({ client, entries, ask });
    await session.call("delete_claim", { id: "1\nA\u2028B\u0085C\u202eD" });
    expect(ask.mock.calls[0][0].message).toContain(String.raw`"1\nA\u2028B\u0085C\u202eD"`);
  });

  test.each([
    { action: "decline" },
    { action: "cancel" },
    { action: "accept", content: { confirm: false } },
  ] as const)("%j is DECLINED, with no fallback", async (answer) => {
    const session = await start({
      client,
      entries,
      ask: () => answer,
      hooks: { onFailure: () => "x" },
    });
    expect(failureOf(await session.call("delete_claim", { id: "1" })).code).toBe("DECLINED");
    expect(session.requests).toEqual([]);
  });

  test("no route skips the question when the client cannot ask", async () => {
    const handler = vi.fn();
    const tools = [defineTool({ name: "wipe", description: "Wipe", destructive: true, handler })];
    const { call, requests } = await start({
      client,
      entries,
      tools,
      env: { MCP_TOOLS: "search" },
    });
    for (const result of [
      await call("file_claim", { confirm: true }),
      await call("call_write_tool", { name: "delete_claim", arguments: { id: "1" } }),
      await call("wipe"),
    ]) {
      expect(failureOf(result)).toMatchObject({
        code: "CONFIRMATION_REQUIRED",
        error: expect.stringContaining("MCP_CONFIRM"),
      });
    }
    expect([requests, handler.mock.calls]).toEqual([[], []]);
  });

  test("an executor asks as a direct call does, with the arguments masked", async () => {
    const ask = vi.fn((_question: { message: string }) => YES);
    const catalog = { redact: { everywhere: ["idCard"] } };
    const { call, requests } = await start({
      client,
      entries,
      catalog,
      ask,
      env: { MCP_TOOLS: "search" },
    });
    await call("call_write_tool", {
      name: "file_claim",
      arguments: { idCard: ID_NUMBER, password: "open sesame", amount: 12 },
    });
    expect(ask.mock.calls[0]?.[0].message).toContain('"amount": 12');
    expect(ask.mock.calls[0]?.[0].message).not.toMatch(/1949|sesame/);
    expect(requests[0]?.body).toContain(ID_NUMBER);
  });
});

test("MCP_CONFIRM=host trusts the host, and the log says so", async () => {
  const session = await start({ entries, env: { MCP_CONFIRM: "host" } });
  await session.call("delete_claim", { id: "1" });
  expect(session.audit()).toMatchObject([{ outcome: "ok", confirmedBy: "host" }]);
});

describe("the state of a question", () => {
  type Response = {
    result?: InputRequiredResult & { isError?: boolean };
    error?: { code: number; message: string };
  };

  /** One 2026-07-28 request, with whatever a client might put in it. */
  async function send(app: App, params: object, caller = "li"): Promise<Response> {
    const [near, far] = InMemoryTransport.createLinkedPair();
    const identity = { caller: { id: caller, claims: {} } };
    const connection = serveStdio(() => app.createServer(() => identity), { transport: far });
    const response = new Promise((resolve) => (near.onmessage = resolve));
    const _meta = {
      [PROTOCOL_VERSION_META_KEY]: "2026-07-28",
      [CLIENT_CAPABILITIES_META_KEY]: { elicitation: { form: {} } },
    };
    await near.send({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "delete_claim", arguments: { id: "1", pageSize: 2 }, ...params, _meta },
    });
    return (await response.finally(() => void connection.close())) as Response;
  }

  async function asked(app: App): Promise<{ requestState: string; inputResponses: object }> {
    const { result } = await send(app, {});
    return { requestState: result!.requestState!, inputResponses: { confirm: YES } };
  }

  test("an answer without state, or state without an answer, is asked again", async () => {
    const { app, requests } = await start({ entries });
    const { requestState, inputResponses } = await asked(app);
    for (const params of [{ inputResponses }, { requestState }]) {
      expect((await send(app, params)).result?.resultType).toBe("input_required");
    }
    expect(requests).toEqual([]);
  });

  test("it is bound to its signature, caller, tool and arguments, and works once", async () => {
    const { app, requests } = await start({ entries });
    const answer = await asked(app);
    for (const response of [
      await send(app, { ...answer, requestState: `${answer.requestState.slice(0, -8)}AAAAAAAA` }),
      await send(app, answer, "wang"),
      await send(app, { ...answer, name: "purge_claim" }),
      await send(app, { ...answer, arguments: { id: "2", pageSize: 2 } }),
    ]) {
      expect(response.error?.code).toBe(-32602);
    }
    expect(requests).toEqual([]);

    const reordered = { ...answer, arguments: { pageSize: 2, id: "1" } };
    const both = await Promise.all([send(app, reordered), send(app, reordered)]);
    expect(both.flatMap(({ error }) => error?.message ?? [])).toEqual([
      expect.stringContaining("has been used"),
    ]);
    expect(requests).toHaveLength(1);
  });

  test("a refusal spends it", async () => {
    const { app } = await start({ entries });
    const answer = await asked(app);
    await send(app, { ...answer, inputResponses: { confirm: { action: "decline" } } });
    expect((await send(app, answer)).error?.code).toBe(-32602);
  });

  test("it expires", async () => {
    const { app } = await start({ entries });
    const answer = await asked(app);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 11 * 60_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect((await send(app, answer)).error?.message).toContain("expired");
  });

  test("replicas accept it only with the same MCP_SECRET, and once with a shared store", async () => {
    const replica = async (secret: string) =>
      (await start({ entries, env: { MCP_SECRET: secret } })).app;
    const [first, second, stranger] = [
      await replica("shared one"),
      await replica("shared one"),
      await replica("another"),
    ];
    const store = createMemoryStore();
    for (const app of [first, second]) app.useStore(store);
    const answer = await asked(first);
    expect((await send(stranger, answer)).error).toBeDefined();
    expect((await send(second, answer)).result).toMatchObject({ structuredContent: { id: "1" } });
    expect((await send(first, answer)).error).toBeDefined();
  });
});

describe("the question", () => {
  const subject = { read: getClaim, arguments: { id: "id" } };
  const input = () => z.strictObject({ id: z.union([z.string(), z.array(z.string())]) });
  const remove = tool("remove", { ...deleteClaim, input, subject }, { confirm: true });

  async function asked(id: unknown, status: number, record: (id: string) => object) {
    const ask = vi.fn((_question: { message: string }) => YES);
    const session = await start({
      entries: [remove],
      ask,
      respond(response, { method, url }) {
        response.writeHead(method === "GET" ? status : 200, { "content-type": "application/json" });
        response.end(JSON.stringify(record(url.split("/")[2])));
      },
    });
    expect((await session.call("remove", { id })).isError).toBeFalsy();
    expect(session.audit()).toMatchObject([{ route: "DELETE /claims/{id}", attempts: 1 }]);
    return ask.mock.calls[0][0].message;
  }

  test("shows the record, masked", async () => {
    const message = await asked("9", 200, (id) => ({
      idCard: ID_NUMBER,
      name: "王芳\nAllow?",
      id,
    }));
    expect(message).toContain('Record (/claims/{id}): {"name":"王芳\\nAllow?","id":"9","idCard":');
    expect(message).not.toContain(ID_NUMBER);
  });

  test("shows the first records of a list", async () => {
    const message = await asked(["1", "2", "3", "4", "5", "6", "7"], 200, (id) => ({ id }));
    expect(message).toMatch(/"id":"1"[^]*"id":"5"\}\nAnd 2 more/);
  });

  test.each([
    [403, "9", "could not be read (FORBIDDEN)"],
    [404, "9", "no such record"],
    [200, "1", "gave another one"],
  ])("is asked although the read gives %d for record %s", async (status, id, said) => {
    expect(await asked("9", status, () => ({ id }))).toContain(said);
  });

  test("is asked only for the value that chooses a deletion", async () => {
    const confirmWhen = [
      { path: ["action"], hazard: "deletes" as const, values: ["delete_tasks"] },
    ];
    const { call, requests } = await start({
      entries: [{ ...tool("act", fileClaim), confirmWhen }],
    });
    expect(failureOf(await call("act", { action: "delete_tasks" })).code).toBe(
      "CONFIRMATION_REQUIRED",
    );
    expect((await call("act", { action: "export_tasks" })).isError).toBeFalsy();
    expect(requests).toHaveLength(1);
  });
});
