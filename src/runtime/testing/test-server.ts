import { type CallToolResult, Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, beforeEach } from "vitest";
import { createNodeApp } from "../node/app.js";
import type { ServerDefinition } from "../index.js";
import { isolated, testEnvironment } from "./isolation.js";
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
    const app = createNodeApp(isolated(definition), {
      env: { ...testEnvironment(definition.catalog, stub), ...env },
      root: process.cwd(),
      logTo: { write: (line) => void logs.push(JSON.parse(line)) },
    });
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

/** The structured error of a result, or undefined if the call succeeded. */
export function errorOf(result: CallToolResult): Record<string, unknown> | undefined {
  return result.isError ? (result._meta?.["mcpkiln/error"] as Record<string, unknown>) : undefined;
}
