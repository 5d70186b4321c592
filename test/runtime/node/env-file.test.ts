import { writeFileSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { expect, it } from "vitest";
import { loadEnvFile } from "../../../src/runtime/node/env-file.js";
import { temporaryFolder } from "../support/session.js";

async function load(content: string | Uint8Array, env: NodeJS.ProcessEnv = {}) {
  const root = temporaryFolder();
  writeFileSync(join(root, ".env"), content);
  return { root, env, warnings: await loadEnvFile(root, env) };
}

it("keeps JSON and quoted text, skips blanks, and has no warning for a sound file", async () => {
  const lines = [
    "\ufeff# Notes",
    "BLANK=",
    " ",
    "MCP_READ_ONLY=1 # for now",
    "SPACE= ",
    'API_HEADERS={"a":"b=c"}',
    "\t# Indented",
    "API_AUTH= 'p#ss word'",
    'PEM="-----BEGIN KEY-----',
    "c2VjcmV0==",
    '-----END KEY-----"',
    "export LAST=1",
  ];
  const { env, warnings } = await load(lines.join("\r\n"));
  expect(env).toEqual({
    MCP_READ_ONLY: "1",
    API_HEADERS: '{"a":"b=c"}',
    API_AUTH: "p#ss word",
    PEM: "-----BEGIN KEY-----\nc2VjcmV0==\n-----END KEY-----",
    LAST: "1",
  });
  expect(warnings).toEqual([]);
});

it.each(["utf-8", "utf-16le", "utf-16be"])("reads %s", async (encoding) => {
  const { env } = await load(iconv.encode("MCP_TAGS=理赔,保单\n", encoding, { addBOM: true }));
  expect(env).toEqual({ MCP_TAGS: "理赔,保单" });
});

it.each([
  ["A=1\nhunter2", "Line 2 of .env sets nothing"],
  ["MCP_TOKENS hunter2", "Line 1 of .env does not set MCP_TOKENS"],
  ["MCP_TOKENS＝hunter2", "Line 1 of .env does not set MCP_TOKENS"],
  ["set MCP_TOKENS=hunter2", "Line 1 of .env does not set MCP_TOKENS"],
  ['A="open\nMCP_TOKENS=hunter2\nB=shut"', "Line 2 of .env does not set MCP_TOKENS"],
  [
    "MCP_TOKENS=hunter2\nMCP_TOKENS=",
    "Line 1 of .env sets nothing, because a later line sets MCP_TOKENS",
  ],
  ["API_AUTH=hunter2#hunter2", "Line 1 of .env cuts the value of API_AUTH"],
  ["API_AUTH=#hunter2", "Line 1 of .env cuts the value of API_AUTH"],
  ['API_HEADERS={"a":"#hunter2"}', "Line 1 of .env cuts the value of API_HEADERS"],
])("warns of %j without quoting the value", async (content, warning) => {
  const { warnings } = await load(content);
  expect(warnings).toEqual([expect.stringContaining(warning)]);
  expect(warnings[0]).not.toContain("hunter2");
});

it("gives way only to a variable that has a value", async () => {
  const host = { A: "host", B: "", C: " ", D: "${env:D}", E: "$(E)" };
  const { env, warnings } = await load("A=file\nB=file\nC=file\nD=file\nE=file", host);
  expect(env).toEqual({ A: "host", B: "file", C: "file", D: "file", E: "file" });
  expect(warnings).toEqual([expect.stringMatching(/^D .*expanded/), expect.stringMatching(/^E /)]);
});

it("resolves paths against the project, wherever they are set", async () => {
  const { root, env } = await load("MCP_FILES_DIR=files", { NODE_EXTRA_CA_CERTS: "ca.pem" });
  expect(env).toEqual({
    MCP_FILES_DIR: join(root, "files"),
    NODE_EXTRA_CA_CERTS: join(root, "ca.pem"),
  });
});

it("refuses a value that is not UTF-8, and does not mind a comment", async () => {
  expect((await load(iconv.encode("# 理赔\nA=1\n", "gbk"))).env).toEqual({ A: "1" });
  await expect(load(iconv.encode("A=理赔\n", "gbk"))).rejects.toThrow(
    "A in .env is not valid UTF-8",
  );
});
