import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type CallToolResult, Client, type ElicitResult } from "@modelcontextprotocol/client";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { expect, onTestFinished } from "vitest";
import type { App } from "../../../src/runtime/mcp/app.js";
import { createNodeApp } from "../../../src/runtime/node/app.js";
import type { Identity } from "../../../src/runtime/base/caller.js";
import type { Catalog } from "../../../src/contract/catalog.js";
import type { ServerDefinition } from "../../../src/runtime/core/definition.js";
import type { Failure } from "../../../src/runtime/core/failure.js";
import { type Received, type Responder, json, startApi } from "./api.js";
import { type Entry, catalogOf } from "./catalog.js";

export const CLIENTS = ["1.x", "2.x legacy", "2.x modern"] as const;

export interface Connection {
  client?: (typeof CLIENTS)[number];
  identity?: Identity;
  /** Lets the client ask its user. */
  ask?: (question: { message: string }) => ElicitResult;
}

export interface Setup extends Connection, Omit<ServerDefinition, "catalog"> {
  entries?: Entry[];
  catalog?: Partial<Catalog>;
  env?: Record<string, string>;
  root?: string;
  respond?: Responder;
}

export interface Session {
  app: App;
  client: Client;
  requests: Received[];
  logs: Record<string, unknown>[];
  /** The log lines that close a call. */
  audit: () => Record<string, unknown>[];
  call: (name: string, args?: Record<string, unknown>) => Promise<CallToolResult>;
}

const INFO = { name: "test", version: "1.0.0" };

export async function connect(
  app: App,
  { client: kind = "2.x modern", identity, ask }: Connection,
): Promise<Client> {
  const [near, far] = InMemoryTransport.createLinkedPair();
  serveStdio(() => app.createServer(identity && (() => identity)), { transport: far });
  const capabilities = ask ? { elicitation: {} } : {};
  let client: Client;
  if (kind === "1.x") {
    const old = new OldClient(INFO, { capabilities });
    if (ask) old.setRequestHandler(ElicitRequestSchema, ({ params }) => ask(params));
    // The methods that tests use are the same in both.
    client = old as unknown as Client;
  } else {
    const mode = kind === "2.x modern" ? "auto" : "legacy";
    client = new Client(INFO, { capabilities, versionNegotiation: { mode } });
    if (ask) client.setRequestHandler("elicitation/create", ({ params }) => ask(params));
  }
  await client.connect(near);
  onTestFinished(() => client.close());
  return client;
}

/** A real client, the server and a loopback API. */
export async function start(setup: Setup): Promise<Session> {
  const api = await startApi(setup.respond ?? json({ id: "1" }));
  const logs: Session["logs"] = [];
  const app = createNodeApp(
    {
      catalog: catalogOf(setup.entries ?? [], setup.catalog),
      hooks: setup.hooks,
      tools: setup.tools,
    },
    {
      env: { API_BASE_URL: api.url, ...setup.env },
      root: setup.root,
      logTo: { write: (line) => void logs.push(JSON.parse(line)) },
    },
  );
  onTestFinished(() => app.close());
  const client = await connect(app, setup);
  return {
    app,
    client,
    requests: api.requests,
    logs,
    audit: () => logs.filter((line) => "outcome" in line),
    call: (name, args = {}) => client.callTool({ name, arguments: args }),
  };
}

export function textOf(result: CallToolResult): string {
  return result.content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
}

/** The error of a result, which must have the shape of every failure. */
export function failureOf(result: CallToolResult): Failure {
  expect(result.isError, textOf(result)).toBe(true);
  expect(result.structuredContent).toBeUndefined();
  const [headline, body = ""] = textOf(result).split("\n");
  const failure = JSON.parse(body) as Failure;
  expect(headline).toMatch(new RegExp(`^${failure.code}: `));
  expect(result._meta?.["mcpkiln/error"]).toEqual(failure);
  return failure;
}

export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "mcpkiln-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
