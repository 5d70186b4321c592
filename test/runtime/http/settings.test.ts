import { expect, it } from "vitest";
import { SettingsError } from "../../../src/base/errors.js";
import { isLoopback } from "../../../src/runtime/http/origin.js";
import { readSettings } from "../../../src/runtime/base/settings.js";
import { withDefaults } from "../../../src/runtime/node/listen.js";
import { startServer, TOKENS } from "./harness.js";

it("defaults to port 3000 on loopback, at 600 calls a minute", () => {
  const settings = { ...readSettings({ MCP_RATE_LIMIT: "" }).http(), ...withDefaults({}) };
  expect(settings).toMatchObject({ host: "127.0.0.1", port: 3000, rateLimit: 600 });
});

it("knows loopback in each spelling", () => {
  const local = ["localhost", "127.0.0.1", "127.8.0.1", "::1", "[::1]", "::ffff:127.0.0.1"];
  const others = ["0.0.0.0", "::", "0", "10.0.0.1", "127.0.0.1.example.com", ""];
  expect([...local, ...others].filter(isLoopback)).toEqual(local);
});

it.each([
  [{ MCP_RATE_LIMIT: "ten" }, /MCP_RATE_LIMIT must be a whole number/],
  [{ MCP_MAX_SESSIONS: "0" }, /MCP_MAX_SESSIONS .* 1 or more/],
  [{ MCP_ALLOWED_HOSTS: "https://mcp.example.com" }, /whole host names/],
  [{ MCP_ALLOWED_ORIGINS: "*" }, /whole origins/],
  [{ MCP_PUBLIC_URL: "mcp.example.com" }, /MCP_PUBLIC_URL must be/],
  [{ MCP_TOKENS: "hunter2" }, /Entry 1 of MCP_TOKENS/],
  [{ MCP_TOKENS: "a:hunter2,b:" }, /Entry 2 of MCP_TOKENS/],
  [{ MCP_TOKENS: "," }, /has no "caller:token"/],
  [{ MCP_TOKENS: "a:${A_TOKEN}" }, /never expanded/],
  [{ MCP_TOKENS: "a:hunter2,b:hunter2" }, /repeats a token/],
  [{ MCP_TOKENS: "a:hunter2 b:other" }, /without spaces/],
  [{ ...TOKENS, MCP_SCOPES: "alicia:claims:read" }, /MCP_SCOPES names "alicia"/],
  [{ ...TOKENS, MCP_CLAIMS: '{"alice":"north"}' }, /MCP_CLAIMS must be JSON/],
  [{ ...TOKENS, MCP_OAUTH_ISSUER: "http://127.0.0.1" }, /both set/],
  [{ MCP_OAUTH_AUDIENCE: "mcp" }, /MCP_OAUTH_ISSUER must be too/],
  [{ MCP_REDIS_URL: "http://:hunter2@127.0.0.1" }, /MCP_REDIS_URL must look like/],
])("refuses to start with %j", async (env, message) => {
  const error = await startServer(env).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(SettingsError);
  expect(String(error)).toMatch(message);
  expect(String(error)).not.toContain("hunter2");
});
