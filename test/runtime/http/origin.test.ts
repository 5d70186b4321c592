import { expect, it } from "vitest";
import { createOriginCheck } from "../../../src/runtime/http/origin.js";
import { readSettings } from "../../../src/runtime/base/settings.js";
import { rpc, send, startServer } from "./harness.js";

const LISTED = {
  MCP_ALLOWED_HOSTS: "Mcp.Internal:8443",
  MCP_ALLOWED_ORIGINS: "https://app.example.com/, vscode-webview://abc",
  MCP_PUBLIC_URL: "https://mcp.example.com",
};

it.each([
  [{}, { host: "localhost:1" }, 200],
  [{}, { host: "[::1]:1" }, 200],
  [{}, { host: "other.example" }, 403],
  [{}, { host: "localhost.other.example" }, 403],
  [{}, { host: "other.example@localhost" }, 403],
  [{}, { origin: "http://localhost:6274" }, 200],
  [{}, { origin: "https://other.example" }, 403],
  [{}, { origin: "null" }, 403],
  [{ MCP_ALLOWED_HOSTS: "*" }, { host: "other.example" }, 200],
  [LISTED, { host: "mcp.internal" }, 200],
  [LISTED, { host: "mcp.example.com", origin: "https://mcp.example.com" }, 200],
  [LISTED, { origin: "https://app.example.com" }, 200],
  [LISTED, { origin: "vscode-webview://abc" }, 200],
  [LISTED, { origin: "http://app.example.com" }, 403],
  [LISTED, { origin: "https://app.example.com:8443" }, 403],
])("with %j, answers %j with %i", async (env, headers, status) => {
  const reply = await send((await startServer(env)).url, rpc("ping"), headers);
  expect(reply.status).toBe(status);
  if (status === 403) expect(reply.text).toMatch(/MCP_ALLOWED_(HOSTS|ORIGINS)/);
});

it("on a public address, answers to any IP address but not to unlisted names or local pages", () => {
  const check = createOriginCheck(readSettings({}).http(), "0.0.0.0");
  const checking = (headers: Record<string, string>) => () =>
    check(new Request("http://localhost/mcp", { headers }));
  expect(checking({ host: "192.0.2.7:3000" })).not.toThrow();
  expect(checking({ host: "[2001:db8::7]:3000" })).not.toThrow();
  expect(checking({ host: "other.example" })).toThrow(/host/);
  expect(checking({ host: "192.0.2.7", origin: "http://localhost" })).toThrow(/Pages/);
});

it("lets a browser through only from a listed origin", async () => {
  const { url } = await startServer(LISTED);
  const preflight = (origin: string) =>
    send(url, undefined, { origin, "access-control-request-headers": "authorization" }, "OPTIONS");

  expect((await preflight("https://app.example.com")).headers).toMatchObject({
    "access-control-allow-origin": "https://app.example.com",
    "access-control-allow-headers": "authorization",
  });
  const { headers } = await preflight("http://localhost:8080");
  expect(headers).not.toHaveProperty("access-control-allow-origin");
});
