import { once } from "node:events";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { type ServerContext, createMcpHandler } from "@modelcontextprotocol/server";
import { describe, expect, test, vi } from "vitest";
import { type Identity, LOCAL_IDENTITY } from "../../../../src/runtime/base/caller.js";
import { createNodeApp } from "../../../../src/runtime/node/app.js";
import { json, listen } from "../../support/api.js";
import {
  catalogOf,
  deleteClaim,
  fileClaim,
  getClaim,
  promptOf,
  resourceOf,
  tool,
  user,
} from "../../support/catalog.js";
import { CLIENTS, connect, failureOf, start, textOf } from "../../support/session.js";

const entries = [tool("get_claim", getClaim), tool("file_claim", fileClaim)];
const TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736";
const traceparent = `00-${TRACE_ID}-00f067aa0ba902b7-01`;

describe.each(CLIENTS)("with the %s client", (client) => {
  test("a tool is listed, called and logged", async () => {
    const session = await start({ client, entries, respond: json({ id: "7", 状态: "已受理" }) });
    expect((await session.client.listTools()).tools).toEqual(
      entries.map((each) => each.definition),
    );
    const result = await session.call("get_claim", { id: "7", pageSize: null });
    expect(result.structuredContent).toEqual({ id: "7", 状态: "已受理" });
    expect(JSON.parse(textOf(result))).toEqual(result.structuredContent);
    expect(session.requests.map(({ url }) => url)).toEqual(["/claims/7"]);
    expect(session.logs).toEqual([
      {
        time: expect.stringMatching(/^\d{4}-.*Z$/),
        level: "info",
        capability: "get_claim",
        kind: "tool",
        caller: "local",
        args: { id: "7", pageSize: null },
        outcome: "ok",
        route: "GET /claims/{id}",
        status: 200,
        attempts: 1,
        durationMs: expect.any(Number),
        traceId: expect.stringMatching(/^[\da-f]{32}$/),
      },
    ]);
  });

  test("failures are structured, even for a tool with an outputSchema", async () => {
    const session = await start({
      client,
      entries: [
        tool("get_claim", getClaim, { outputSchema: { type: "object", required: ["id"] } }),
      ],
      respond: json({ message: "No such\nclaim" }, 404),
    });
    await session.client.listTools();
    expect(failureOf(await session.call("get_claim", { idd: "7" })).code).toBe("INVALID_ARGUMENTS");
    expect(session.requests).toEqual([]);
    const failure = failureOf(await session.call("get_claim", { id: "7" }));
    expect(failure).toMatchObject({ ok: false, code: "NOT_FOUND", status: 404, retryable: false });
    expect(session.audit()).toMatchObject([
      { outcome: "INVALID_ARGUMENTS" },
      { outcome: "NOT_FOUND", status: 404, traceId: failure.traceId },
    ]);
  });

  test("an unknown tool is a protocol error with a suggestion", async () => {
    const session = await start({ client, entries });
    await expect(session.call("get_clam")).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining("Did you mean get_claim?"),
    });
    await expect(session.call("constructor")).rejects.toMatchObject({ code: -32602 });
    await expect(session.call("search_tools")).rejects.toMatchObject({ code: -32602 });
    expect(session.audit()[0]).toMatchObject({ capability: "get_clam", outcome: "NOT_FOUND" });
  });
});

test("cancelling a call closes its upstream request", async () => {
  const controller = new AbortController();
  let closed: Promise<unknown> | undefined;
  const session = await start({
    entries,
    respond(response) {
      closed = once(response, "close");
      controller.abort();
    },
  });
  const call = session.client.callTool({ name: "get_claim", arguments: { id: "1" } }, controller);
  await expect(call).rejects.toThrow();
  await closed;
  await vi.waitFor(() => expect(session.audit()).toMatchObject([{ outcome: "CANCELLED" }]));
});

test("a valid traceparent goes upstream and into the log", async () => {
  const { client, requests, logs } = await start({ entries });
  for (const _meta of [{ traceparent, tracestate: "a=1" }, { traceparent: "nonsense" }]) {
    await client.callTool({ name: "get_claim", arguments: { id: "1" }, _meta });
  }
  expect(requests[0]?.headers).toMatchObject({ traceparent, tracestate: "a=1" });
  expect(requests[1]?.headers).not.toHaveProperty("traceparent");
  expect(logs[0]?.traceId).toBe(TRACE_ID);
});

test.each(["legacy", "auto"] as const)(
  "over HTTP, a %s client's traceparent header counts",
  async (mode) => {
    const { app, requests } = await start({ entries });
    const identify = ({ http }: ServerContext): Identity => ({
      ...LOCAL_IDENTITY,
      header: (name) => http?.req?.headers.get(name) ?? undefined,
    });
    const handle = toNodeHandler(createMcpHandler(() => app.createServer(identify)));
    const url = await listen((request, response) => void handle(request, response));
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
    await client.connect(
      new StreamableHTTPClientTransport(new URL(url), {
        requestInit: { headers: { traceparent } },
      }),
    );
    const result = await client.callTool({ name: "get_claim", arguments: { id: "1" } });
    await client.close();
    expect(result.structuredContent).toEqual({ id: "1" });
    expect(requests[0]?.headers.traceparent).toBe(traceparent);
  },
);

test("LOG_LEVEL and LOG_RESULTS decide what is logged", async () => {
  const quiet = await start({ entries, env: { LOG_LEVEL: "warn" } });
  await quiet.call("get_claim", { id: "1" });
  expect(quiet.logs).toEqual([]);
  const full = await start({
    entries,
    env: { LOG_RESULTS: "1" },
    respond: json({ id: "1", token: "abc" }),
  });
  await full.call("get_claim", { id: "1" });
  expect(full.logs[0]?.result).toEqual({ id: "1", token: "[redacted]" });
});

test("a mistyped setting stops the server", () => {
  const create = () =>
    createNodeApp({ catalog: catalogOf([]) }, { env: { MCP_READ_ONLY: "ture" } });
  expect(create).toThrow(/MCP_READ_ONLY is "ture"/);
});

describe("access", () => {
  const guarded = { scopes: ["claims:admin"], tags: ["Admin"] };
  const setup = {
    entries: [tool("get_claim", getClaim), tool("purge_claim", deleteClaim, guarded)],
    catalog: {
      resources: [
        resourceOf("rules", "admin://rules", { text: "Rules" }, guarded),
        resourceOf("rule", "admin://rules/{id}", { text: "Rule" }, guarded),
      ],
      prompts: [
        promptOf(
          "purge",
          { messages: user("Purge") },
          { ...guarded, arguments: [{ name: "a", values: ["x"] }] },
        ),
        promptOf("open", { embed: ["admin://rules"] }, { tags: ["claims"] }),
      ],
    },
  };
  const identity = (...scopes: string[]) => ({ caller: { id: "li", scopes, claims: {} } });

  test.each([
    ["a missing scope", { identity: identity("claims:read") }],
    ["MCP_TAGS", { env: { MCP_TAGS: "Claims, other" } }],
  ])("%s hides and refuses tools, resources and prompts", async (_, limit) => {
    const { client, call, requests, logs } = await start({ ...setup, ...limit });
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["get_claim"]);
    expect((await client.listResources()).resources).toEqual([]);
    expect((await client.listResourceTemplates()).resourceTemplates).toEqual([]);
    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(["open"]);
    const ref = { type: "ref/prompt", name: "purge" } as const;
    expect(
      (await client.complete({ ref, argument: { name: "a", value: "" } })).completion.values,
    ).toEqual([]);

    expect(failureOf(await call("purge_claim", { id: "1" })).code).toBe("FORBIDDEN");
    await expect(client.readResource({ uri: "admin://rules" })).rejects.toThrow(/FORBIDDEN/);
    await expect(client.getPrompt({ name: "purge" })).rejects.toThrow(/FORBIDDEN/);
    await expect(client.getPrompt({ name: "open" })).rejects.toThrow(/FORBIDDEN/);
    expect(logs.filter(({ outcome }) => outcome === "FORBIDDEN")).toHaveLength(4);
    await expect(call("purge_clam")).rejects.not.toThrow(/purge_claim/);
    expect(requests).toEqual([]);
  });

  test("MCP_READ_ONLY hides and refuses writes", async () => {
    const { client, call } = await start({ ...setup, env: { MCP_READ_ONLY: "1" } });
    expect((await client.listTools()).tools).toHaveLength(1);
    expect((await client.listResources()).resources).toHaveLength(1);
    expect(failureOf(await call("purge_claim", { id: "1" })).error).toContain("MCP_READ_ONLY");
  });

  test("each caller gets a list of their own, which no cache may share", async () => {
    const { app, client } = await start({ ...setup, identity: identity("claims:admin") });
    expect(await client.listTools()).toMatchObject({ tools: [{}, {}], cacheScope: "private" });
    const other = await connect(app, { identity: identity() });
    expect((await other.listTools()).tools).toHaveLength(1);
  });
});
