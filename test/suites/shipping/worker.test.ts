import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { listen } from "../../runtime/support/api.js";
import { createDesk, type DeskApi, ID_NUMBER, startDeskApi } from "../../support/desk.js";
import { installTools } from "../../support/install.js";
import { mcpkiln, succeed, workspace } from "../../support/project.js";
import { workbookOf } from "../../support/workbook.js";
import {
  call,
  connectTo,
  COUNT,
  expectGuarded,
  expectWorking,
  RATE_LIMIT,
  answerOf,
  TOKENS,
  TOOLS,
} from "./checks.js";
import { startWorker } from "./workerd.js";

const space = workspace();
const out = join(space.dir, "worker");
let project: string;
let api: DeskApi;

beforeAll(async () => {
  await installTools(TOOLS);
  [project, api] = await Promise.all([createDesk(space), startDeskApi()]);
  await succeed(mcpkiln(["pack", "worker", "--out", out], { cwd: project }));
});
afterAll(() => {
  api.close();
  space.remove();
});

const start = (bindings: object, options?: object) =>
  startWorker(out, { ...api.env, ...bindings }, options);

it.each(["auto", "legacy"] as const)("answers a client in the mode %s", async (mode) => {
  const { url, log } = await start(TOKENS);
  const client = await connectTo(url, mode);
  await expectWorking(client, api);
  expect(await call(client, "call_read_tool", COUNT)).toContain("cannot run a filter");
  await client.close();
  expect(log()).toContain('"confirmedBy":"user"');
  expect(log()).not.toContain(ID_NUMBER);
});

it("reads a workbook, and refuses one that its memory cannot hold", async () => {
  let file = workbookOf([
    ["name", "amount"],
    ["a", 1.5],
  ]);
  const API_BASE_URL = await listen((_, response) => response.end(file));
  const client = await connectTo((await start({ ...TOKENS, API_BASE_URL })).url, "auto");
  const read = () => call(client, "call_read_tool", { name: COUNT.name, rows: true });
  expect(await read()).toContain('"amount":1.5');
  file = workbookOf(" ".repeat(10 * 2 ** 20));
  expect(await read()).toContain("TOO_LARGE");
  await client.close();
});

it("keeps its guards, and its counts when it loses its memory", async () => {
  const settings = [
    { ...TOKENS, MCP_RATE_LIMIT: RATE_LIMIT },
    { durableObjectsPersist: join(space.dir, "state") },
  ] as const;
  const first = await start(...settings);
  await expectGuarded(first.url);
  await first.stop();
  expect(await answerOf((await start(...settings)).url)).toContain("RATE_LIMITED");
});

it("warns when it has no Durable Object", async () => {
  const { url, log } = await start(TOKENS, { durableObjects: {} });
  const client = await connectTo(url);
  await expectWorking(client, api);
  await client.close();
  expect(log()).toContain("only within each isolate");
});

it.each([
  [{}, "without authentication"],
  [{ ...TOKENS, POLICY_API_CLIENT_CERT: "me.pem" }, "client certificate"],
  [{ ...TOKENS, MCP_FILES_DIR: "files" }, "no file system"],
])("does not start with %j", async (bindings, reason) => {
  const { url, log } = await start(bindings);
  expect(await answerOf(url)).toMatch(/^503/);
  await vi.waitFor(() => expect(log()).toContain(reason));
});

it("is not packed when the project's code needs a file system", async () => {
  const server = readFileSync(join(project, "src", "server.ts"), "utf8");
  space.write("desk/src/server.ts", `import "node:fs";\n${server}`);
  const { status, stderr } = await mcpkiln(["pack", "worker"], { cwd: project });
  expect(stderr).toContain("A Worker cannot use node:fs");
  expect(status).toBe(1);
});
