import { type CallToolResult, Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, beforeEach } from "vitest";
import type { ApiSettings } from "../../contract/api-settings.js";
import { apisOf } from "../../contract/apis.js";
import { apiVariable } from "../../contract/variables.js";
import { createNodeApp } from "../node/app.js";
import type { Catalog } from "../../contract/catalog.js";
import type { ServerDefinition } from "../index.js";
import { orphanTestedBy } from "./orphans.js";
import { type Stub, startStub } from "./stub.js";

/** A server in this process, with a real MCP client in front and a stub behind. */
export interface TestServer {
  client: Client;
  stub: Stub;
  /** Each line that the server has logged, parsed. */
  logs: Record<string, unknown>[];
  call(tool: string, args?: Record<string, unknown>): Promise<CallToolResult>;
}

/** Starts the server before this file's tests and stops it after them. Its fields exist in between. */
export function useTestServer(
  definition: ServerDefinition,
  env: Record<string, string> = {},
): TestServer {
  const server = {
    call: (name, args = {}) => server.client.callTool({ name, arguments: args }),
  } as TestServer;
  let stop: (() => Promise<void>) | undefined;

  beforeAll(async () => {
    const stub = await startStub();
    const logs: TestServer["logs"] = [];
    const { catalog } = definition;
    const apis = Object.fromEntries(
      Object.entries(catalog.apis ?? {}).map(([name, api]) => [name, withoutIdentity(api)]),
    );
    const app = createNodeApp(
      {
        ...definition,
        hooks: { ...definition.hooks, login: undefined },
        catalog: { ...catalog, api: catalog.api && withoutIdentity(catalog.api), apis },
      },
      {
        env: { ...testEnvironment(catalog, stub), ...env },
        root: process.cwd(),
        logTo: { write: (line) => void logs.push(JSON.parse(line)) },
      },
    );
    const client = new Client({ name: "tests", version: "1.0.0" });
    const [near, far] = InMemoryTransport.createLinkedPair();
    await app.createServer().connect(far);
    await client.connect(near);
    Object.assign(server, { client, stub, logs });
    stop = async () => {
      await client.close();
      await app.close();
      await stub.close();
    };
  });
  beforeEach(({ task, skip }) => {
    const orphan = orphanTestedBy(task.file.filepath);
    if (orphan) skip(`No capability in mcp.yaml uses ${orphan}`);
  });
  afterAll(() => stop?.());
  return server;
}

/** Sends every call to the stub, once, without asking. */
export function testEnvironment(catalog: Catalog, stub: Stub): Record<string, string> {
  const ofApis = apisOf(catalog).flatMap(([name, api]) => [
    ...Object.values(api.headers ?? {}).flatMap((header) =>
      "env" in header ? [[header.env, "test"]] : [],
    ),
    ...Object.entries(api.argumentVariables ?? {}),
    [apiVariable("API_BASE_URL", name), stub.url],
    [apiVariable("API_RETRIES", name), "0"],
    [apiVariable("API_BREAKER_THRESHOLD", name), "0"],
  ]);
  return {
    // A handler of a server that wraps no API may still read it.
    API_BASE_URL: stub.url,
    ...Object.fromEntries(ofApis),
    MCP_CONFIRM: "host",
    MCP_TOOLS: "list",
  };
}

/** Tests have no signed-in caller, and must not reach a real token service. */
function withoutIdentity(api: ApiSettings): ApiSettings {
  const isStatic = ["bearer", "basic", "header"].includes(api.auth?.type ?? "");
  const headers = Object.entries(api.headers ?? {}).filter(([, header]) => !("claim" in header));
  return { ...api, auth: isStatic ? api.auth : undefined, headers: Object.fromEntries(headers) };
}

/** The structured error of a result, or undefined if the call succeeded. */
export function errorOf(result: CallToolResult): Record<string, unknown> | undefined {
  return result.isError ? (result._meta?.["mcpkiln/error"] as Record<string, unknown>) : undefined;
}
