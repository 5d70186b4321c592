import { expect, it } from "vitest";
import { variableWarnings } from "../../../src/runtime/base/variable-warnings.js";

const api = { schemes: { staff: { type: "bearer", variable: "API_AUTH_STAFF" } } } as const;
const warningsOf = (env: Record<string, string>) => [...variableWarnings(env, { api })];

it.each([
  ["MCP_READONLY", "MCP_READ_ONLY"],
  ["mcp-read-only", "MCP_READ_ONLY"],
  ["MPC_READ_ONLY", "MCP_READ_ONLY"],
  ["MCP_TOKEN", "MCP_TOKENS"],
  ["API_BASEURL", "API_BASE_URL"],
  ["API_TIMEOUT", "API_TIMEOUT_MS"],
  ["NOPROXY", "NO_PROXY"],
  ["API_AUTH", "API_AUTH_STAFF"],
  ["API_AUTH_BEARER", "API_AUTH_STAFF"],
])("takes %s for %s, unless that is set", (given, meant) => {
  expect(warningsOf({ [given]: "hunter2" })).toEqual([
    `This server does not read ${given}. Did you mean ${meant}?`,
  ]);
  expect(warningsOf({ [given]: "hunter2", [meant]: "1" })).toEqual([]);
});

it("leaves the variables of other programs alone", () => {
  const names = ["GOPROXY", "FTP_PROXY", "https_proxy", "MCP_ARGS", "MCP_TIMEOUT", "API_PATH"];
  expect(warningsOf(Object.fromEntries(names.map((name) => [name, "${X}"])))).toEqual([]);
});

it("warns of an unexpanded variable, and not of an empty one", () => {
  expect(warningsOf({ API_BASE_URL: "${URL}", MCP_SECRET: "" })).toEqual([
    "API_BASE_URL holds a variable that was never expanded, so it has no value.",
  ]);
});
