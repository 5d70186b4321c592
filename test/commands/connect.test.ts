import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { afterAll, expect, it, vi } from "vitest";
import { type ConnectFlags, run } from "../../src/commands/connect/connect.js";
import { mcpkiln, succeed, workspace } from "../support/project.js";

const space = workspace();
const dir = join(space.dir, "理赔 server");
const url = "http://127.0.0.1:3000/mcp";
space.write("理赔 server/mcp.yaml", "name: Claims_API\n");
vi.spyOn(process.stdout, "write").mockReturnValue(true);
vi.spyOn(process.stderr, "write").mockReturnValue(true);
afterAll(() => space.remove());

const bearer = (reference: string): object => ({
  headers: { Authorization: `Bearer ${reference}` },
});

it.each([
  ["claude", ".mcp.json", "mcpServers", { type: "http", url, ...bearer("${T}") }],
  ["cursor", ".cursor/mcp.json", "mcpServers", { url, ...bearer("${env:T}") }],
  ["VS Code", ".vscode/mcp.json", "servers", { type: "http", url, ...bearer("${env:T}") }],
  ["codex", ".codex/config.toml", "mcp_servers", { url, bearer_token_env_var: "T" }],
  ["gemini-cli", ".gemini/settings.json", "mcpServers", { httpUrl: url, ...bearer("${T}") }],
])("writes %s's file, for stdio and then for HTTP", async (host, file, section, remote) => {
  const written = async (flags: ConnectFlags): Promise<unknown> => {
    await run(host, { dir, write: true, ...flags });
    return (host === "codex" ? parse : JSON.parse)(readFileSync(join(dir, file), "utf8"));
  };
  expect(await written({})).toMatchObject({
    [section]: { "claims-api": { command: "node", args: [join(dir, "dist", "server.js")] } },
  });
  expect(await written({ url, tokenEnv: "T" })).toEqual({ [section]: { "claims-api": remote } });
});

it("prints only the configuration on stdout, and writes a user's file with an absolute Node", async () => {
  const home = join(space.dir, "home");
  const env = { HOME: home, USERPROFILE: home, APPDATA: home, XDG_CONFIG_HOME: home };
  const args = ["connect", "claude-desktop", "--dir", dir];
  const printed = await succeed(mcpkiln(args, { env }));
  expect(JSON.parse(printed.stdout).mcpServers["claims-api"].command).toBe(process.execPath);
  const { stdout } = await succeed(mcpkiln([...args, "--write"], { env }));
  const file = stdout.replace("Added claims-api in ", "").trim();
  expect(file).toContain(home);
  expect(readFileSync(file, "utf8")).toBe(printed.stdout);
});

it.each<[string, ConnectFlags, string]>([
  ["cursor", { url: "http://me:s3cret@127.0.0.1/mcp" }, "credential"],
  ["cursor", { url: `${url}?api_key=s3cret` }, "credential"],
  ["cursor", { url, tokenEnv: "sk-s3cret" }, "not the token"],
  ["claude-desktop", { url }, "starts itself"],
  ["claude-desktop", { scope: "project" }, "no project scope"],
  ["cursor", { dir: space.dir }, "no mcp.yaml"],
])("refuses %s with %j", async (host, flags, message) => {
  await expect(run(host, { dir, ...flags })).rejects.toThrow(message);
});

it("writes opencode's entry, with the header that auth: caller needs", async () => {
  const own = join(space.dir, "own");
  space.write("own/mcp.yaml", "name: own\napi: { source: a.json, auth: { type: caller } }\n");
  const written = async (flags: ConnectFlags): Promise<unknown> => {
    await run("opencode", { dir: own, write: true, ...flags });
    return JSON.parse(readFileSync(join(own, "opencode.json"), "utf8")).mcp.own;
  };
  expect(await written({})).toMatchObject({ environment: { MCP_CONFIRM: "page" } });
  await written({ hostConfirms: true });
  expect(await written({})).toMatchObject({
    command: ["node", join(own, "dist", "server.js")],
    environment: { MCP_CONFIRM: "host" },
  });
  const headers = { "X-Upstream-Authorization": "{env:OWN_API_TOKEN}" };
  expect(await written({ url })).toEqual({ type: "remote", url, headers });
});
