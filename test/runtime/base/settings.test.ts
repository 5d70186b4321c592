import { expect, it } from "vitest";
import { readSettings, readUpstreamSettings } from "../../../src/runtime/base/settings.js";

it.each(["", " ", "${MCP_SECRET}", "${env:KEY}", "$(MCP_SECRET)", "$MCP_SECRET", "%MCP_SECRET%"])(
  "never signs with %j",
  (value) => expect(readSettings({ MCP_SECRET: value }).secret).toBeUndefined(),
);

it.each(["$2b$10$abc", "$ECRET123", "100%_SURE%"])("takes %j as a value", (value) => {
  expect(readSettings({ API_AUTH: value }).api().auth).toBe(value);
});

it.each([
  "MCP_READ_ONLY",
  "MCP_TAGS",
  "MCP_TOKENS",
  "MCP_CLAIMS",
  "MCP_OAUTH_ISSUER",
  "MCP_OAUTH_AUDIENCE",
  "MCP_OAUTH_JWKS_URL",
  "MCP_PUBLIC_URL",
  "MCP_REDIS_URL",
])("refuses to run without an unexpanded %s", (name) => {
  expect(() => readSettings({ [name]: "${X}" }).http()).toThrow(
    `${name} holds a variable that was never expanded`,
  );
});

it("gives other unexpanded variables their defaults", () => {
  const settings = readSettings({ MCP_CONFIRM: "${X}", MCP_RATE_LIMIT: "${X}", API_AUTH: "${X}" });
  expect(settings.confirm).toBe("ask");
  expect(settings.http().rateLimit).toBe(600);
  expect(settings.api().auth).toBeUndefined();
});

it("is stopped only by the variables of the parts that are used", () => {
  const env = { MCP_RATE_LIMIT: "many", API_RETRIES: "some" };
  const settings = readSettings(env);
  expect(settings.http).toThrow("MCP_RATE_LIMIT must be a whole number");
  expect(() => readSettings(env, { api: {} })).toThrow("API_RETRIES must be a whole number");
});

it("never gives a named API the variables of another", () => {
  const env = {
    API_BASE_URL: "http://unnamed.test",
    API_AUTH: "unnamed",
    API_TIMEOUT_MS: "1",
    POLICY_API_BASE_URL: "http://policy.test",
    PAYMENT_API_RETRIES: "x",
  };
  expect(readUpstreamSettings(env, { timeoutMs: 7 }, "policy")).toMatchObject({
    baseUrl: "http://policy.test",
    auth: undefined,
    timeoutMs: 7,
  });
  expect(readUpstreamSettings(env, { timeoutMs: 7 }).timeoutMs).toBe(1);
  expect(() => readUpstreamSettings(env, {}, "payment")).toThrow("PAYMENT_API_RETRIES must be");
});
