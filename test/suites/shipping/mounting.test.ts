import { spawn } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { createDesk, type DeskApi, ID_NUMBER, ROWS, startDeskApi } from "../../support/desk.js";
import { blocksOf } from "../../support/doc-blocks.js";
import { installTools } from "../../support/install.js";
import { REPO, run, workspace } from "../../support/project.js";
import {
  call,
  connectTo,
  COUNT,
  expectGuarded,
  expectWorking,
  RATE_LIMIT,
  TOKENS,
  TOOLS,
} from "./checks.js";
import { freePort } from "../../support/free-port.js";

const space = workspace();
const bin = (name: string) => join(TOOLS, "node_modules", ".bin", name);
const NODE = [process.execPath, "--import", "tsx"];
const DENO = [bin("deno"), "run", "--sloppy-imports", "--allow-net", "--allow-env", "--allow-read"];
let project: string;
let api: DeskApi;

beforeAll(async () => {
  const modules = await installTools(TOOLS);
  [project, api] = await Promise.all([createDesk(space), startDeskApi()]);
  for (const { title, text } of blocksOf("examples/mounting/README.md"))
    if (title) space.write(`desk/${title}`, text);
  mkdirSync(join(space.dir, "node_modules"));
  symlinkSync(join(modules, "express"), join(space.dir, "node_modules", "express"), "junction");
});
afterAll(() => {
  api.close();
  space.remove();
});

it.each([
  ["express", NODE, "/mcp"],
  ["hono", NODE, "/agents/mcp"],
  ["bun", [bin("bun"), "--no-install"], "/mcp"],
  ["deno", DENO, "/mcp"],
])("the manual's example for %s keeps every guard", async (name, [program = "", ...args], path) => {
  const port = await freePort();
  const own = {
    PATH: process.env.PATH,
    HOME: space.dir,
    DENO_NO_UPDATE_CHECK: "1",
    DO_NOT_TRACK: "1",
  };
  const env = { ...own, ...api.env, ...TOKENS, PORT: `${port}`, MCP_RATE_LIMIT: `${RATE_LIMIT}` };
  const child = spawn(program, [...args, `src/${name}.ts`], {
    cwd: project,
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  onTestFinished(() => void child.kill());
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const url = `http://127.0.0.1:${port}${path}`;
  await vi.waitFor(() => fetch(url).catch(() => expect.fail(log)), {
    timeout: 30_000,
    interval: 200,
  });

  for (const mode of ["auto", "legacy"] as const) {
    const client = await connectTo(url, mode);
    await expectWorking(client, api);
    expect(await call(client, "call_read_tool", COUNT), log).toContain(`rows: ${ROWS}`);
    await client.close();
  }
  await expectGuarded(url);
  expect(log).toMatch(/^(?=.*"caller":"alice")(?=.*delete_claim)(?=.*"confirmedBy":"user")/m);
  expect(log).not.toContain(ID_NUMBER);
});

it("refuses to be mounted without authentication", async () => {
  const tsx = join(REPO, "node_modules", "tsx", "dist", "cli.mjs");
  const { stderr } = await run(process.execPath, [tsx, "src/hono.ts"], { cwd: project });
  expect(stderr).toContain("Refusing to serve without authentication");
});
