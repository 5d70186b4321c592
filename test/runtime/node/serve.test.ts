import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parseFlags } from "../../../src/runtime/node/serve.js";
import { ID_NUMBER } from "../support/catalog.js";

const root = mkdtempSync(join(tmpdir(), "mcpkiln 项目-"));

beforeAll(async () => {
  await build({
    entryPoints: { server: fileURLToPath(new URL("fixtures/main.ts", import.meta.url)) },
    outdir: join(root, "dist"),
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    mainFields: ["module", "main"],
    banner: {
      js: 'import { createRequire as __require_ } from "node:module"; const require = __require_(import.meta.url);',
    },
  });
  mkdirSync(join(root, "dist/files"));
  writeFileSync(join(root, "dist/files/data.txt"), "shipped");
  writeFileSync(join(root, "package.json"), '{"type":"module"}');
  writeFileSync(join(root, ".env"), Buffer.from("\ufeffGREETING=你好\r\nWHO=file\r\n", "utf16le"));
});
afterAll(() => rmSync(root, { recursive: true, force: true }));

type Reply = { result: { _meta?: Record<string, { code: string }> } };

function start(nodeFlags: string[] = []) {
  const child = spawn(process.execPath, [...nodeFlags, join(root, "dist/server.js")]);
  const send = (id: number, method: string, params: unknown) =>
    child.stdin.write(`${JSON.stringify({ method, params, jsonrpc: "2.0", id })}\n`);
  const clientInfo = { name: "test", version: "1" };
  send(0, "initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
  const replies = new Map<number, (reply: Reply) => void>();
  createInterface(child.stdout).on("line", (line) => {
    const reply = JSON.parse(line);
    replies.get(reply.id)?.(reply);
  });
  const call = (name: string, args: object) =>
    new Promise<Reply>((resolve) => {
      replies.set(replies.size + 1, resolve);
      send(replies.size, "tools/call", { name, arguments: args });
    }).then(({ result }) => result._meta?.["mcpkiln/error"]?.code ?? "ok");
  return { child, call, exited: once(child, "exit") };
}

/** Sends everything at once and closes stdin, as a shell pipe does. */
async function run(options: { args?: string[]; env?: object; call?: object }) {
  const child = spawn(process.execPath, [join(root, "dist/server.js"), ...(options.args ?? [])], {
    cwd: tmpdir(),
    env: { SystemRoot: process.env.SystemRoot, ...options.env },
  });
  const params = {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  };
  const lines = [
    JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params }),
    "not JSON",
    JSON.stringify({ jsonrpc: "2.0", id: 2, method: "tools/call", params: options.call }),
  ];
  child.stdin.end(options.call ? lines.join("\n") : undefined);
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "exit"),
  ]);
  return { status, stdout, stderr, logs: parseLines(stderr) };
}

const parseLines = (output: string): Record<string, unknown>[] =>
  output
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

test("stdout carries the protocol alone, and all that was asked is answered before a clean exit", async () => {
  const { status, stdout, stderr, logs } = await run({
    env: { WHO: "host" },
    call: { name: "noisy", arguments: { idCard: ID_NUMBER } },
  });
  expect(status).toBe(0);
  expect(parseLines(stdout)).toMatchObject([
    { id: 1 },
    { id: 2, result: { structuredContent: { greeting: "你好", who: "host", data: "shipped" } } },
  ]);
  expect(logs.map(({ msg, outcome }) => msg ?? outcome)).toEqual(
    expect.arrayContaining([
      "Loading 你好",
      "Checking [redacted]",
      "straight to stdout",
      "straight to stderr",
      "Old habit",
      "Unhandled rejection",
      "ok",
    ]),
  );
  expect(stderr).not.toContain(ID_NUMBER);
});

test("an uncaught exception is a JSON line and status 1", async () => {
  const { status, logs } = await run({ call: { name: "crash" } });
  expect(status).toBe(1);
  expect(logs.at(-1)).toMatchObject({ level: "fatal", err: { message: "Thrown from a timer" } });
});

test("a bad setting is status 1 and a bad flag status 2, each with one plain message", async () => {
  const [setting, flag, help] = await Promise.all([
    run({ env: { MCP_TOOLS: "all" } }),
    run({ args: ["--htp"] }),
    run({ args: ["--help"] }),
  ]);
  expect(setting).toMatchObject({ status: 1, stdout: "" });
  expect(setting.logs.at(-1)).toEqual({
    time: expect.any(String),
    level: "fatal",
    msg: 'MCP_TOOLS is "all". Set it to one of: auto, list, search.',
  });
  expect(flag).toMatchObject({
    status: 2,
    stdout: "",
    logs: [{ msg: expect.stringMatching(/--htp.*--help/) }],
  });
  expect(help).toMatchObject({ status: 0, stdout: expect.stringContaining("--http"), stderr: "" });
});

test("an oversized call fails alone, in a small heap", async () => {
  const { child, call, exited } = start(["--max-old-space-size=256"]);
  child.stderr.resume();
  const many = (length: number, item: unknown) => Array.from({ length }, () => item);
  const cases: [object, string][] = [
    [{}, "ok"],
    [{ note: '"},{\\'.repeat(1_600_000) }, "TOO_LARGE"],
    [{ rows: many(600_000, {}) }, "TOO_LARGE"],
    [{ rows: many(400_000, {}) }, "INVALID_ARGUMENTS"],
    [{ rows: [...many(3000, { a: "", b: "ab" }), { a: "", b: "" }] }, "INVALID_ARGUMENTS"],
    [{ rows: many(3000, { a: "", b: "ab" }) }, "ok"],
    [{ rows: JSON.stringify(many(3000, { a: "", b: "ab" })) }, "ok"],
    [Object.fromEntries(many(30_000, 1).map((one, index) => [`k${index}`, one])), "TOO_LARGE"],
    [{ note: JSON.parse("[".repeat(2000) + "]".repeat(2000)) }, "INVALID_ARGUMENTS"],
    [{ email: `${"@.".repeat(10_000)} ` }, "TOO_LARGE"],
    [{ email: `${"a".repeat(7000)}@b.c` }, "ok"],
  ];
  const codes = await Promise.all(cases.map(([args]) => call("save", args)));
  expect(codes).toEqual(cases.map(([, code]) => code));
  child.stdin.end();
  expect(await exited).toEqual([0, null]);
});

test("log lines that are not read are dropped, counted, and change the exit status", async () => {
  const { child, call, exited } = start();
  expect(await call("chatty", {})).toBe("ok");
  const logs = text(child.stderr);
  child.stdin.end();
  const lines = parseLines(await logs);
  const lost = Number(lines.at(-1)?.lostLines);
  // Beside the handler's own, there are the module's greeting, the audit line and the report.
  expect(lines.length + lost).toBe(1203);
  expect(await exited).toEqual([74, null]);
});

test("flags are checked", () => {
  expect(parseFlags(["--http", "--port=0"])).toMatchObject({ http: true, port: 0 });
  expect(() => parseFlags(["--port", "80"])).toThrow("need --http");
  expect(() => parseFlags(["--http", "--port", "99999"])).toThrow("from 0 to 65535");
});
