import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type CallToolResult, Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, beforeEach } from "vitest";
import { lazy } from "../../base/lazy.js";
import type { ServerDefinition } from "../index.js";
import { createNodeApp } from "../node/app.js";
import { isolated, testEnvironment } from "./isolation.js";
import { type Stub, startStub } from "./stub.js";

const CLIENT = { name: "tests", version: "1.0.0" };

/** The user's part: `true` confirms a call, an object fills in a form, and `false` declines either. */
export type TestAnswer = boolean | Record<string, string | number | boolean | string[]>;

/** A server in this process, with a real MCP client in front and a stub behind. */
export interface TestServer {
  client: Client;
  stub: Stub;
  /** Each line that the server has logged, parsed. */
  logs: Record<string, unknown>[];
  /** What the user was asked during the last call that had `answers`. */
  questions: string[];
  /** With `answers`, the user is asked as in a real host, and gives them in order. Without, calls count as confirmed. */
  call(
    tool: string,
    args?: Record<string, unknown>,
    options?: { answers: TestAnswer[] },
  ): Promise<CallToolResult>;
}

/** Starts the server before this file's tests and stops it after them. Its fields exist in between. */
export function useTestServer(
  definition: ServerDefinition,
  env: Record<string, string> = {},
): TestServer {
  const opened: { close(): Promise<void> }[] = [];
  // One secret, so that a token from either client is good for the other.
  const shared = { MCP_SECRET: crypto.randomUUID() };
  let unused: TestAnswer[] = [];

  async function connect(client: Client, settings?: Record<string, string>): Promise<Client> {
    const app = createNodeApp(isolated(definition), {
      env: { ...testEnvironment(definition.catalog, server.stub), ...shared, ...settings, ...env },
      root: process.cwd(),
      logTo: { write: (line) => void server.logs.push(JSON.parse(line)) },
    });
    const [near, far] = InMemoryTransport.createLinkedPair();
    await app.createServer().connect(far);
    await client.connect(near);
    opened.unshift(client, app);
    return client;
  }

  const answering = lazy(() => {
    const client = new Client(CLIENT, { capabilities: { elicitation: { form: {} } } });
    client.setRequestHandler("elicitation/create", ({ params }) => {
      server.questions.push(params.message);
      const answer = unused.shift();
      if (!answer) return { action: "decline" };
      const fields = "requestedSchema" in params ? params.requestedSchema.properties : {};
      const agreed = Object.fromEntries(Object.keys(fields).map((name) => [name, true]));
      return { action: "accept", content: answer === true ? agreed : answer };
    });
    return connect(client, { MCP_CONFIRM: "ask" });
  });

  const server = {
    async call(name, args = {}, options) {
      if (!options) return server.client.callTool({ name, arguments: args });
      unused = [...options.answers];
      server.questions = [];
      const result = await (await answering()).callTool({ name, arguments: args });
      if (server.questions.length === options.answers.length) return result;
      throw new Error(
        `The test gave ${options.answers.length} answers, and ${name} asked ${JSON.stringify(server.questions)}. Its result: ${JSON.stringify(result.content)}`,
      );
    },
  } as TestServer;

  beforeAll(async () => {
    Object.assign(server, { stub: await startStub(), logs: [], questions: [] });
    opened.push(server.stub);
    server.client = await connect(new Client(CLIENT));
  });
  beforeEach(({ task, skip }) => {
    const orphan = orphanTestedBy(task.file.filepath);
    if (orphan) skip(`No capability in mcp.yaml uses ${orphan}`);
  });
  afterAll(async () => {
    for (const each of opened) await each.close();
  });
  return server;
}

/** The structured error of a result, or undefined if the call succeeded. */
export function errorOf(result: CallToolResult): Record<string, unknown> | undefined {
  return result.isError ? (result._meta?.["mcpkiln/error"] as Record<string, unknown>) : undefined;
}

/** The handler that `test/<name>.test.ts` was written for, if its capability has since been removed. */
function orphanTestedBy(testFile: string): string | undefined {
  const root = dirname(dirname(testFile));
  const name = basename(testFile, ".test.ts");
  const handler = `src/handlers/${name}.ts`;
  const isOrphan =
    existsSync(join(root, handler)) &&
    !existsSync(join(root, `src/generated/handlers/${name}.ts`)) &&
    // Other modules may be kept beside the handlers, and have tests too.
    readFileSync(join(root, handler), "utf8").includes(`/generated/handlers/${name}.js`);
  return isOrphan ? handler : undefined;
}
