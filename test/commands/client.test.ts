import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { mcpkiln, type Ran, succeed, workspace } from "../support/project.js";
import { SHOP } from "./wizard/shop.js";
import { ENTER, inTerminal } from "./wizard/terminal.js";

const MANIFEST = `
name: shop
api: { source: shop.json }
tools:
  get_pet: GET /pets/{id}
  delete_pet: DELETE /pets/{id}
resources:
  pet: { operation: "GET /pets/{id}", uri: "pet://{id}" }
  logo: { uri: "shop://logo", file: logo.png }
prompts:
  greet:
    input: { times: { type: integer } }
    template: Say hello {{times}} times.
`;

const space = workspace();
const requests: string[] = [];
const api = createServer(({ method, url }, response) => {
  requests.push(`${method} ${url}`);
  response.writeHead(url === "/pets/404" ? 404 : 200, { "content-type": "application/json" });
  response.end(JSON.stringify({ url }));
});
let project: string;
let env: Record<string, string>;
let first: Ran;
const client = (...args: string[]): Promise<Ran> => mcpkiln(args, { cwd: project, env });

beforeAll(async () => {
  await once(api.listen(0, "127.0.0.1"), "listening");
  env = { API_BASE_URL: `http://127.0.0.1:${(api.address() as AddressInfo).port}` };
  space.write("shop.json", SHOP);
  space.write("logo.png", Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0, 0xff));
  project = await space.create("shop", ["--from", space.write("mcp.yaml", MANIFEST)]);
  first = await succeed(mcpkiln(["list", "--dir", "shop"], { cwd: space.dir }));
});
afterAll(() => {
  api.close();
  space.remove();
});

it("builds the project first, and lists what it offers", () => {
  expect(first.stderr).toContain("dist/ is missing");
  expect(first.stdout).toMatch(/^shop 1.0.0\n\nTools \(2\)\n {2}delete_pet\(id\) \[destructive\]/);
  expect(first.stdout).toMatch(/shop:\/\/logo[^]*pet:\/\/\{id\}[^]*greet\(times\)/);
});

it.concurrent("prints the result on stdout, and the log and the trace on stderr", async () => {
  const args = '{"id": 1234567890123456789}';
  const { stdout, stderr } = await succeed(client("call", "get_pet", "--args", args, "--trace"));
  expect(JSON.parse(stdout)).toEqual({ url: "/pets/1234567890123456789" });
  expect(stderr).toMatch(/^--> .*tools\/call[^]*^<-- .*structuredContent/m);
  expect(stderr).toContain('"outcome":"ok"');
  expect(stderr).not.toContain("Building");
});

it.concurrent("exits with 1 for a failed call and for a refused one", async () => {
  const failed = await client("call", "get_pet", "--args", '{"id":404}', "--json");
  expect([failed.status, JSON.parse(failed.stdout).isError]).toEqual([1, true]);
  const refused = await client("call", "get_pets", "--json");
  expect([refused.status, JSON.parse(refused.stdout).error.code]).toEqual([1, -32602]);
});

it.concurrent("reads resources and gets prompts", async () => {
  expect((await client("read", "pet://{id}", "--args", '{"id":7}')).stdout).toContain("/pets/7");
  expect((await client("read", "shop://logo")).stdout).toMatch(/^\(image\/png, 6 bytes/);
  const prompt = await client("prompt", "greet", "--args", '{"times":3}');
  expect(prompt.stdout).toBe("[user]\nSay hello 3 times.\n");
});

it.concurrent("says why the server did not start", async () => {
  const { status, stderr } = await mcpkiln(["list"], { cwd: project, env: { MCP_TOOLS: "x" } });
  expect(status).toBe(1);
  expect(stderr).toMatch(/MCP_TOOLS[^]*The server did not start/);
});

it("asks for confirmation only in a terminal", async () => {
  const args = ["call", "delete_pet", "--args", '{"id":5}'];
  expect((await client(...args)).stdout).toMatch(/^CONFIRMATION_REQUIRED/);
  const terminal = inTerminal(args, { cwd: project, env });
  await terminal.answer("Go ahead? [y/N]", ENTER);
  await terminal.answer("DECLINED: ");
  expect(await terminal.exited).toBe(1);
  expect(requests).not.toContain("DELETE /pets/5");
});

it("talks to a running server, with a header", async () => {
  const token = "a-long-enough-token-for-the-tests";
  const server = spawn(process.execPath, ["dist/server.js", "--http", "--port", "0"], {
    cwd: project,
    env: { ...env, MCP_TOKENS: `me:${token}` },
  });
  onTestFinished(() => void server.kill("SIGKILL"));
  let log = "";
  server.stderr.on("data", (chunk) => (log += String(chunk)));
  await vi.waitFor(() => expect(log).toContain("Listening"), { timeout: 60_000 });
  const url = /"url":"(.*?)"/.exec(log)?.[1] ?? "";

  expect((await client("list", "--url", url)).stderr).toContain("Give a valid credential");
  const remote = ["--url", url, "--header", `Authorization: Bearer ${token}`, "--trace"];
  const terminal = inTerminal(["call", "delete_pet", "--args", '{"id":6}', ...remote], {});
  await terminal.answer("Go ahead? [y/N]", "y", ENTER);
  expect(await terminal.exited).toBe(0);
  expect(requests).toContain("DELETE /pets/6");
  expect(terminal.screen()).toMatch(/<-- .*input_required/);
  expect(terminal.screen()).not.toContain(token);
});

it("gives a host a command that names the built server, and no secret", async () => {
  space.write("shop/.env", "API_AUTH=s3cret\n");
  await succeed(client("connect", "Claude_Code", "--write"));
  expect(JSON.parse(readFileSync(join(project, ".mcp.json"), "utf8")).mcpServers).toEqual({
    shop: { type: "stdio", command: "node", args: [join(project, "dist", "server.js")] },
  });
});

it("builds again when a source has changed, and reports a build that fails", async () => {
  rmSync(join(project, "src", "server.ts"));
  const { status, stderr } = await client("list");
  expect(status).toBe(1);
  expect(stderr).toMatch(/out of date[^]*run build` failed/);
});
