import { readdirSync, readFileSync } from "node:fs";
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { afterAll, beforeAll, expect, it } from "vitest";
import * as z from "zod";
import type { App } from "../../src/runtime/mcp/app.js";
import { startStub, type Stub, type StubRequest } from "../../src/runtime/testing/stub.js";
import { hostFaults } from "../support/host-rules.js";
import { succeed, typecheck, workspace } from "../support/project.js";
import { buildCaseServers, type CaseServers } from "./case-servers.js";

const texts = z.array(z.string()).optional();
const optionalText = z.string().optional();

/** A one-operation spec, a call, the upstream's reply and what must happen. An unknown key fails. */
const Case = z.strictObject({
  why: z.string(),
  /** The public bug report, as `owner/repository#number`, that the case was written from. */
  report: optionalText,
  spec: z.custom<object>(),
  env: z.record(z.string(), z.string()).optional(),
  /** Null where only the listing is checked. */
  args: z.custom<Record<string, unknown> | null>(),
  reply: z
    .strictObject({
      status: z.number(),
      headers: z.record(z.string(), z.string()).optional(),
      body: optionalText,
      base64: optionalText,
      keepOpen: z.boolean().optional(),
    })
    .optional(),
  expect: z.strictObject({
    isError: z.boolean().optional(),
    noRequest: z.boolean().optional(),
    /** The request that is checked gets a token, which the call then uses and the server keeps. */
    forToken: z.boolean().optional(),
    method: optionalText,
    url: optionalText,
    path: optionalText,
    query: z.array(z.array(z.string())).optional(),
    headers: z.record(z.string(), z.string().nullable()).optional(),
    json: z.unknown().optional(),
    body: optionalText,
    bodyIncludes: texts,
    bodyExcludes: texts,
    bodyOrder: texts,
    bodyHexIncludes: texts,
    resultIncludes: texts,
    resultExcludes: texts,
    listingIncludes: texts,
    listingExcludes: texts,
  }),
});
type Case = z.output<typeof Case>;

const FOLDER = new URL("fixtures/calls/", import.meta.url);
const cases = readdirSync(FOLDER).map((file) => ({
  name: file.replace(".json", ""),
  ...Case.parse(JSON.parse(readFileSync(new URL(file, FOLDER), "utf8")), {
    error: ({ code }) => `${file} has ${code}`,
  }),
}));

const space = workspace();
let servers: CaseServers;
let stub: Stub;

beforeAll(async () => {
  stub = await startStub();
  servers = await buildCaseServers(space, new Map(cases.map(({ name, spec }) => [name, spec])));
});
afterAll(async () => {
  await stub.close();
  space.remove();
});

it("emits code that type-checks for every case", async () => {
  await succeed(typecheck(space.dir));
});

it.for(cases)("$name", async ({ name, why, env, args, reply, expect: wanted }, context) => {
  const catalog = servers.catalogs[name];
  if (typeof catalog !== "object") throw new Error(catalog);
  const app = servers.createNodeApp(
    { catalog },
    {
      env: { MCP_CONFIRM: "host", API_RETRIES: "0", ...env, API_BASE_URL: stub.url },
      root: space.dir,
      logTo: { write() {} },
    },
  );
  context.onTestFinished(() => app.close());

  for (const Kind of [OlderClient as unknown as typeof Client, Client]) {
    const client = await connected(app, Kind);
    context.onTestFinished(() => client.close());
    const { tools } = await client.listTools();
    expect(tools.flatMap(hostFaults)).toEqual([]);
    for (const text of wanted.listingIncludes ?? [])
      expect(JSON.stringify(tools), why).toContain(text);
    for (const text of wanted.listingExcludes ?? [])
      expect(JSON.stringify(tools), why).not.toContain(text);
    if (args === null) continue;

    stub.reply(
      reply?.base64
        ? { ...reply, body: Buffer.from(reply.base64, "base64") }
        : (reply ?? { json: {} }),
    );
    const result = await client.callTool({ name: "probe", arguments: args });
    const printed = JSON.stringify(result);
    expect(Boolean(result.isError), `${why}\n${printed}`).toBe(wanted.isError ?? false);
    for (const text of wanted.resultIncludes ?? []) expect(printed, why).toContain(text);
    for (const text of wanted.resultExcludes ?? []) expect(printed, why).not.toContain(text);

    if (wanted.forToken) return checkRequest(stub.requests[0], wanted, why);
    expect(stub.requests, why).toHaveLength(wanted.noRequest ? 0 : 1);
    for (const request of stub.requests) checkRequest(request, wanted, why);
  }
});

async function connected(app: App, Kind: typeof Client): Promise<Client> {
  const client = new Kind({ name: "mcpkiln-tests", version: "1.0.0" });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await app.createServer().connect(far);
  await client.connect(near);
  return client;
}

function checkRequest(request: StubRequest, wanted: Case["expect"], why: string): void {
  const [path, query] = request.url.split(/\?(.*)/);
  const body = String(request.body);
  if (wanted.method) expect(request.method, why).toBe(wanted.method);
  if (wanted.url) expect(request.url, why).toBe(wanted.url);
  if (wanted.path) expect(path, why).toBe(wanted.path);
  if (wanted.query)
    expect(sorted([...new URLSearchParams(query)]), why).toEqual(sorted(wanted.query));
  if ("json" in wanted) expect(JSON.parse(body), why).toEqual(wanted.json);
  if ("body" in wanted) expect(body, why).toBe(wanted.body);
  for (const text of wanted.bodyIncludes ?? []) expect(body, why).toContain(text);
  for (const text of wanted.bodyExcludes ?? []) expect(body, why).not.toContain(text);
  for (const hex of wanted.bodyHexIncludes ?? [])
    expect(request.body.toString("hex"), why).toContain(hex);
  let rest = body;
  for (const text of wanted.bodyOrder ?? []) {
    expect(rest, why).toContain(text);
    rest = rest.slice(rest.indexOf(text) + text.length);
  }
  for (const [name, value] of Object.entries(wanted.headers ?? {})) {
    const sent = request.headers[name];
    const compared =
      name === "content-type" && !value?.includes(";") ? sent?.toString().split(";")[0] : sent;
    expect(compared ?? null, why).toBe(value);
  }
}

function sorted(pairs: string[][]): string[] {
  return pairs.map((pair) => JSON.stringify(pair)).sort();
}
