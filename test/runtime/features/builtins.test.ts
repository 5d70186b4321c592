import { readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import * as z from "zod";
import { chooseToolMode, estimateTokens } from "../../../src/conventions/builtins.js";
import { json } from "../support/api.js";
import { catalogOf, deleteClaim, fileClaim, getClaim, handled, tool } from "../support/catalog.js";
import {
  CLIENTS,
  type Setup,
  failureOf,
  start,
  temporaryFolder,
  textOf,
} from "../support/session.js";

const OWN = ["search_tools", "describe_tool", "call_read_tool", "call_write_tool"];
const entries = [
  tool("get_claim", getClaim),
  tool("file_claim", fileClaim),
  tool("delete_claim", deleteClaim, { scopes: ["admin"] }),
  tool("get_policy", getClaim, { description: "查询保单详情", tags: ["policies"] }),
  ...Array.from({ length: 45 }, (_, index) =>
    tool(`report_${index}`, getClaim, { tags: ["reports"] }),
  ),
];
const large = (setup: Setup = {}) =>
  start({ entries, ...setup, catalog: { toolMode: "search", ...setup.catalog } });
const names = (result: { structuredContent?: unknown }) =>
  (result.structuredContent as { results: { name: string }[] }).results.map(({ name }) => name);

test("auto turns to search past 40 tools or 20,000 tokens", () => {
  const definitions = entries.map(({ definition }) => definition);
  expect(chooseToolMode(definitions.slice(0, 40))).toBe("list");
  expect(chooseToolMode(definitions.slice(0, 41))).toBe("search");
  expect(chooseToolMode([{ ...definitions[0]!, description: "保".repeat(20_001) }])).toBe("search");
});

test("a large server lists four small tools, and a call loads only its own group", async () => {
  const groups = catalogOf(entries).groups.map((group) => ({
    ...group,
    listings: vi.fn(group.listings),
    load: vi.fn(group.load),
  }));
  const loaded = () =>
    groups.map(({ listings, load }) => listings.mock.calls.length + load.mock.calls.length);
  const { client, call } = await large({ catalog: { groups } });
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(OWN);
  expect(estimateTokens(JSON.stringify(tools))).toBeLessThan(700);
  expect(loaded()).toEqual([0, 0, 0]);
  await call("get_claim", { id: "1" });
  await call("call_read_tool", { name: "get_claim", arguments: { id: "1" } });
  expect(loaded()).toEqual([2, 0, 0]);
});

test.each<[Setup, string[] | number]>([
  [{ catalog: { pinned: ["get_policy"] } }, ["get_policy", ...OWN]],
  [{ env: { MCP_TOOLS: "list" } }, entries.length],
  [{ env: { MCP_TAGS: "policies" } }, ["get_policy"]],
  [{ catalog: { builtins: ["call_read_tool"] } }, OWN],
  [{ env: { MCP_READ_ONLY: "1" }, catalog: { pinned: ["file_claim"] } }, OWN.slice(0, 3)],
])("the list under %j", async (setup, expected) => {
  const listed = (await (await large(setup)).client.listTools()).tools.map(({ name }) => name);
  expect(typeof expected === "number" ? listed.length : listed).toEqual(expected);
});

test("a plain list has the built-in tools that the manifest names, and no others", async () => {
  const catalog = { builtins: ["call_read_tool"] };
  const { client, call } = await start({ entries: entries.slice(0, 2), catalog });
  const listed = (await client.listTools()).tools.map(({ name }) => name);
  expect(listed).toEqual(["get_claim", "file_claim", "call_read_tool"]);
  const result = await call("call_read_tool", { name: "get_claim", arguments: { id: "1" } });
  expect(result.structuredContent).toEqual({ id: "1" });
  await expect(call("call_write_tool", { name: "file_claim" })).rejects.toThrow("call_write_tool");
});

describe.each(CLIENTS)("with the %s client", (client) => {
  test("a tool is found, described and run, and logged as itself", async () => {
    const session = await large({
      client,
      respond: json([{ id: "1", holder: { name: "Li", age: 3 } }]),
    });
    expect(names(await session.call("search_tools", { query: "保单" }))).toEqual(["get_policy"]);
    expect(
      (await session.call("describe_tool", { name: "get_policy" })).structuredContent,
    ).toMatchObject({
      inputSchema: { required: ["id"] },
      callWith: "call_read_tool",
    });
    const result = await session.call("call_read_tool", {
      name: "get_policy",
      arguments: '{"id":"1"}',
      select: ["holder.name", "nope"],
    });
    expect(result.structuredContent).toEqual({
      result: [{ holder: { name: "Li" } }],
      _select: { unmatched: ["nope"], fields: ["id", "holder"] },
    });
    expect(session.audit().at(-1)).toMatchObject({
      capability: "get_policy",
      via: "call_read_tool",
      args: { id: "1" },
      status: 200,
    });
  });
});

test("browsing reaches every tool, and a miss offers the tags", async () => {
  const { call } = await large();
  const tags = { claims: 3, policies: 1, reports: 45 };
  expect((await call("search_tools")).structuredContent).toMatchObject({
    tags,
    total: 49,
    nextOffset: 10,
  });
  const last = await call("search_tools", { tag: "Reports", offset: 40 });
  expect(names(last)).toEqual(["report_40", "report_41", "report_42", "report_43", "report_44"]);
  expect(last.structuredContent).not.toHaveProperty("nextOffset");
  expect((await call("search_tools", { query: "xyzzy" })).structuredContent).toMatchObject({
    results: [],
    tags,
  });
  expect(failureOf(await call("search_tools", { tag: "polices" })).hint).toContain("policies");
});

test("executors refuse what they should, and answer bad arguments with the schema", async () => {
  const { call, requests } = await large({
    identity: { caller: { id: "li", scopes: [], claims: {} } },
  });
  expect(failureOf(await call("call_read_tool", { name: "file_claim" })).hint).toContain(
    "call_write_tool",
  );
  expect(
    failureOf(await call("call_write_tool", { name: "delete_claim", arguments: { id: "1" } })).code,
  ).toBe("FORBIDDEN");
  expect(failureOf(await call("describe_tool", { name: "delete_claim" })).code).toBe("FORBIDDEN");
  expect(names(await call("search_tools", { query: "delete claim" }))).not.toContain(
    "delete_claim",
  );
  expect(failureOf(await call("call_read_tool", { name: "get_clam" })).error).toContain(
    "get_claim",
  );
  expect(failureOf(await call("call_write_tool", { name: "call_write_tool" })).code).toBe(
    "NOT_FOUND",
  );
  const invalid = failureOf(
    await call("call_write_tool", { name: "file_claim", arguments: { password: 1 } }),
  );
  expect(invalid.details?.inputSchema).toEqual(entries[1]?.definition.inputSchema);
  expect(requests).toEqual([]);
});

test("describe_tool expands a part of the schema", async () => {
  const input = () =>
    z.object({ order: z.object({ address: z.object({ postcode: z.string() }) }) });
  const { call } = await large({
    entries: [
      tool(
        "ship",
        handled(() => 1, { input }),
        { inputSchema: { type: "object" } },
      ),
    ],
  });
  expect(textOf(await call("describe_tool", { name: "ship" }))).not.toContain("postcode");
  expect(
    (await call("describe_tool", { name: "ship", path: "order.address" })).structuredContent,
  ).toMatchObject({
    schema: { properties: { postcode: { type: "string" } } },
  });
  expect(failureOf(await call("describe_tool", { name: "ship", path: "nope" })).code).toBe(
    "INVALID_ARGUMENTS",
  );
});

test("the best matches say enough to be called by, and each lookup once", async () => {
  const input = () =>
    z.strictObject({
      note: z
        .string()
        .describe("Plain text, never a binary file. Do not encode it: the server does.")
        .optional(),
      id: z.string(),
      fee: z.int().describe("The fee. It is in cents.").optional(),
      state: z.enum(["open", "paid"]).optional(),
      lines: z.array(z.object({ code: z.string(), urgent: z.boolean().optional() })).optional(),
    });
  const idsFrom = { id: ["get_policy"] };
  const writes = ["amend_refund", "amend_refund_reason"].map((name) => ({
    ...tool(name, { ...fileClaim, input }, { confirm: true }),
    idsFrom,
  }));
  const { call } = await large({ entries: [...entries, ...writes] });
  const { results } = (await call("search_tools", { query: "amend refund" })).structuredContent as {
    results: object[];
  };
  expect(results[0]).toEqual({
    name: "amend_refund",
    description: "amend refund",
    readOnly: false,
    args: "id, note? (plain text, not base64), fee?: int (It is in cents), state?: open|paid, lines?: [{code, urgent?: bool}]",
    asksUser: true,
    idsFrom: { id: "get_policy" },
  });
  expect(results[1]).toMatchObject({ name: "amend_refund_reason", args: expect.any(String) });
  expect(results[1]).not.toHaveProperty("idsFrom");
  const both = await call("search_tools", { query: "amend refund; 保单", limit: 2 });
  expect(names(both)).toEqual(["amend_refund", "get_policy"]);
});

test("a server says how to use it, unless its project does", async () => {
  const said = async (setup: Setup) => (await large(setup)).client.getInstructions();
  expect(await said({})).toMatch(/^Find tools with search_tools.*`each`/);
  expect(await said({ env: { MCP_TOOLS: "list" } })).toMatch(/^(?!.*search_tools).*_paging/);
  expect(await said({ catalog: { instructions: "Ask first." } })).toBe("Ask first.");
});

test("a file in JSON is saved, and a filter can still ask for its text", async () => {
  const bytes = Buffer.from(`%PDF-1.4${"lease ".repeat(200)}`);
  const respond = json({ scan: bytes.toString("base64") });
  const { call } = await large({ respond, env: { MCP_FILES_DIR: temporaryFolder() } });
  const read = { name: "get_claim", arguments: { id: "1" } };
  const { scan } = (await call("call_read_tool", read)).structuredContent as {
    scan: { path: string };
  };
  expect(readFileSync(scan.path)).toEqual(bytes);
  const asked = await call("call_read_tool", { ...read, filter: ".scan" });
  expect(asked.structuredContent).toEqual({ result: bytes.toString("base64") });
});

test("a value that is mended or left out still makes a call ask", async () => {
  const input = () =>
    z.strictObject({ how: z.object({ mode: z.enum(["pay", "plan"]).optional() }) });
  const trigger = {
    path: ["how", "mode"],
    hazard: "pays" as const,
    values: ["pay"],
    byDefault: true,
  };
  const settle = {
    ...tool("settle", { ...fileClaim, input, creates: true }),
    confirmWhen: [trigger],
  };
  const { call, requests } = await start({ entries: [settle] });
  for (const how of ['{"mode":"pay"}', { mode: null }])
    expect(failureOf(await call("settle", { how })).code).toBe("CONFIRMATION_REQUIRED");
  expect(requests).toEqual([]);
});

test("a create's null is left out of its record, and of nothing else", async () => {
  const input = () => z.strictObject({ note: z.string().optional(), dry: z.boolean().optional() });
  const parameters = [{ name: "dry", in: "query" as const }];
  const create = { ...fileClaim, input, parameters, creates: true as const };
  const { call, requests } = await start({
    entries: [tool("in_body", create), tool("in_query", { ...create, body: undefined })],
  });
  expect(failureOf(await call("in_body", { dry: null })).code).toBe("INVALID_ARGUMENTS");
  await call("in_body", { note: null });
  await call("in_query", { dry: null });
  expect(requests.map(({ url, body }) => url + body)).toEqual(["/claims", "/claims"]);
});
