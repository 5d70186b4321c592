import { appendFileSync, cpSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { createProject } from "../../../src/index.js";
import { buildServer } from "../../../src/runtime/node/build/bundle.js";
import { lendDependencies, workspace } from "../../support/project.js";

const SERVER = `
import * as z from "zod";
import { catalog } from "./generated/catalog.js";
import { defineServer, defineTool } from "./runtime/index.js";

const greeting = await Promise.resolve("hello");

const greet = defineTool({
  name: "greet",
  description: "Greets.",
  readOnly: true,
  input: z.object({}),
  output: z.object({ greeting: z.string() }),
  handler: () => ({ greeting }),
});

export default defineServer({ catalog, tools: [greet] });
`;

const space = workspace();
const shipped = join(space.dir, "shipped");

const read = (path: string): string => readFileSync(join(shipped, path), "utf8");
const startChunks = (): string[] => read("server.js").match(/chunks\/chunk-\w+\.js/g) ?? [];

beforeAll(async () => {
  const { root } = await createProject({ dir: "project", cwd: space.dir });
  space.write("project/src/server.ts", SERVER);
  await buildServer({}, lendDependencies(root));
  cpSync(join(root, "dist"), shipped, { recursive: true });
  rmSync(root, { recursive: true });
}, 60_000);
afterAll(() => space.remove());

it("starts from a few files, without the libraries that only some calls need", () => {
  const atStart = startChunks();
  const all = readdirSync(join(shipped, "chunks")).map((name) => `chunks/${name}`);

  expect(atStart.length).toBeLessThanOrEqual(2);
  // Names from Ajv, undici and Handlebars.
  for (const mark of ["allowUnionTypes", "llhttp_execute", "HandlebarsEnvironment"]) {
    const holders = all.filter((path) => read(path).includes(mark));
    expect(holders, mark).toHaveLength(1);
    expect(atStart, mark).not.toContain(holders[0]);
  }
});

it("keeps the SDK's schemas that a server uses, and drops the rest", () => {
  const code = startChunks().map(read).join("");

  expect(code.includes("JSONRPCRequestSchema")).toBe(true);
  expect(code.includes("OAuthClientMetadataSchema")).toBe(false);
});

it("fails to build on an SDK that the patches do not fit, unless it is given as a range", async () => {
  const { root } = await createProject({ dir: "changed", cwd: space.dir });
  lendDependencies(root);
  // Found before the lent copy, since it is nearer to the runtime that imports it.
  const sdk = join(root, "vendor/node_modules/@modelcontextprotocol/server");
  cpSync(join(root, "node_modules/@modelcontextprotocol/server"), sdk, { recursive: true });
  appendFileSync(join(sdk, "dist/shimsNode.mjs"), "\n");
  await expect(buildServer({}, root)).rejects.toThrow("the installed copy differs");

  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  manifest.dependencies["@modelcontextprotocol/server"] = "^2.6.0";
  space.write("changed/package.json", manifest);
  expect(await buildServer({}, root)).toBe(join(root, "dist", "server.js"));
});

it("loads Ajv to check a result, away from the project and after a top-level await", async () => {
  const client = new Client({ name: "tests", version: "1.0.0" });
  onTestFinished(() => client.close());
  const args = [join(shipped, "server.js")];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" }),
  );

  const result = await client.callTool({ name: "greet", arguments: {} });

  expect(result.structuredContent).toEqual({ greeting: "hello" });
}, 30_000);
