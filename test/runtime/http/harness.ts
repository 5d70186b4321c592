import { request as httpRequest } from "node:http";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as V1Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as V1Transport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { onTestFinished } from "vitest";
import { createNodeApp } from "../../../src/runtime/node/app.js";
import type { Environment } from "../../../src/runtime/base/caller.js";
import type { Catalog } from "../../../src/contract/catalog.js";
import { defineTool } from "../../../src/runtime/core/definition.js";
import { type Address, listen } from "../../../src/runtime/node/listen.js";

export const ALICE = "alice-0123456789abcdef";
export const BOB = "bob-0123456789abcdef";
export const TOKENS = { MCP_TOKENS: `alice:${ALICE},bob:${BOB}` };

export const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

/** A running call of the `hold` tool, which ends when the test says so. */
interface Held {
  signal: AbortSignal;
  finish(): void;
}

export async function startServer(
  env: Environment = {},
  options: { address?: Address; catalog?: Partial<Catalog> } = {},
) {
  const held: Held[] = [];
  const logs: Record<string, unknown>[] = [];
  const done: string[] = [];
  const tools = [
    defineTool({
      name: "whoami",
      description: "Names the caller.",
      readOnly: true,
      handler: (_, { caller }) => ({ ...caller }),
    }),
    defineTool({
      name: "hold",
      description: "Waits.",
      readOnly: true,
      handler: (_, { signal }) =>
        new Promise((resolve) => held.push({ signal, finish: () => resolve({ held: true }) })),
    }),
    defineTool({
      name: "count_up",
      description: "Reports progress.",
      readOnly: true,
      async handler(_, { progress }) {
        await progress(1, 2);
        await progress(2, 2);
        return { counted: 2 };
      },
    }),
    defineTool({
      name: "read_claims",
      description: "Needs a scope.",
      readOnly: true,
      scopes: ["claims:read"],
      handler: () => ({ claims: [] }),
    }),
    defineTool({
      name: "erase",
      description: "Needs confirmation.",
      destructive: true,
      handler: (_, { caller }) => ({ erased: done.push(caller.id) }),
    }),
  ];
  const catalog: Catalog = {
    name: "fixture",
    version: "1.0.0",
    toolMode: "list",
    groups: [],
    ...options.catalog,
  };
  const logTo = { write: (line: string) => void logs.push(JSON.parse(line)) };
  const app = createNodeApp({ catalog, tools }, { env, logTo });
  onTestFinished(() => app.close());
  const service = await listen(app, { port: 0, ...options.address });
  onTestFinished(() => {
    for (const call of held) call.finish();
    return service.close();
  });
  return { ...service, held, logs, done };
}

export const CLIENTS = ["v1", "legacy", "modern"] as const;

interface CallOptions {
  signal?: AbortSignal;
  onprogress?: (progress: { progress: number }) => void;
}

/** The official clients behind one face. With `confirm`, they can ask the user. */
export async function connect(
  kind: (typeof CLIENTS)[number],
  url: string,
  { token, confirm }: { token?: string; confirm?: () => boolean | Promise<boolean> } = {},
) {
  const info = { name: "test", version: "1.0.0" };
  const capabilities = confirm ? { elicitation: { form: {} } } : {};
  const http = { requestInit: { headers: token ? bearer(token) : {} } };
  const answer = async () => ({
    action: "accept" as const,
    content: { confirm: await confirm!() },
  });

  if (kind === "v1") {
    const client = new V1Client(info, { capabilities });
    if (confirm) client.setRequestHandler(ElicitRequestSchema, answer);
    await client.connect(new V1Transport(new URL(url), http));
    onTestFinished(() => client.close());
    return {
      call: (name: string, options?: CallOptions) => client.callTool({ name }, undefined, options),
      toolNames: async () => (await client.listTools()).tools.map(({ name }) => name),
      close: () => client.close(),
    };
  }
  const versionNegotiation = {
    mode: kind === "modern" ? { pin: "2026-07-28" } : "legacy",
  } as const;
  const client = new Client(info, { capabilities, versionNegotiation });
  if (confirm) client.setRequestHandler("elicitation/create", answer);
  await client.connect(new StreamableHTTPClientTransport(new URL(url), http));
  onTestFinished(() => client.close());
  return {
    call: (name: string, options?: CallOptions) => client.callTool({ name }, options),
    toolNames: async () => (await client.listTools()).tools.map(({ name }) => name),
    close: () => client.close(),
  };
}

export const rpc = (method: string, params: object = {}, id: number | string = 1) => ({
  jsonrpc: "2.0",
  id,
  method,
  params,
});

export const callOf = (name: string, id: number | string = 1) => rpc("tools/call", { name }, id);

export const INITIALIZE = rpc("initialize", {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "test", version: "1.0.0" },
});

/** Unlike `fetch`, this can set `Host`. A string or buffer body is sent as it is, in chunks. */
export function send(
  url: string | URL,
  body?: unknown,
  headers: Record<string, string> = {},
  method = body === undefined ? "GET" : "POST",
) {
  return new Promise<{
    status: number | undefined;
    headers: Record<string, string | string[] | undefined>;
    text: string;
    json: () => ReturnType<typeof JSON.parse>;
  }>((resolve, reject) => {
    const all = { "content-type": "application/json", ...headers };
    const request = httpRequest(url, { method, headers: all, agent: false }, (response) => {
      response.toArray().then((chunks) => {
        const text = Buffer.concat(chunks).toString();
        const { statusCode: status, headers } = response;
        resolve({ status, headers, text, json: () => JSON.parse(text) });
      }, reject);
    });
    request.on("error", reject);
    const isRaw = typeof body === "string" || Buffer.isBuffer(body);
    if (isRaw) request.write(body);
    request.end(isRaw ? undefined : JSON.stringify(body));
  });
}

/** Opens a session, and gives the headers that use it. */
export async function openSession(url: string, headers: Record<string, string> = {}) {
  const reply = await send(url, INITIALIZE, headers);
  return { ...headers, "mcp-session-id": String(reply.headers["mcp-session-id"]) };
}

export const until = { timeout: 20_000, interval: 5 };
