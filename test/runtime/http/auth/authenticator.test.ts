import { expect, it } from "vitest";
import { createNodeApp } from "../../../../src/runtime/node/app.js";
import type { Environment } from "../../../../src/runtime/base/caller.js";
import { createCallerCheck } from "../../../../src/runtime/http/auth/authenticator.js";
import { ALICE, bearer, TOKENS } from "../harness.js";

/** As for a server on every interface. Nothing listens. */
async function remote(env: Environment) {
  const catalog = { name: "fixture", version: "1.0.0", toolMode: "list" as const, groups: [] };
  const resource = () => new URL("http://localhost/mcp");
  return createCallerCheck(createNodeApp({ catalog }, { env }), { host: "0.0.0.0", resource });
}

const requestWith = (headers: Record<string, string>) =>
  new Request("http://localhost/mcp", { headers });

it("leaves a public address open only when told to", async () => {
  await expect(remote({ MCP_ALLOW_UNAUTHENTICATED: "0" })).rejects.toThrow(/Refusing to listen/);
  const open = await remote({ MCP_ALLOW_UNAUTHENTICATED: "1" });
  expect((await open.identify(requestWith({}))).caller).toMatchObject({
    id: "anonymous",
    scopes: [],
  });
});

it("needs a public URL for OAuth on a public address", async () => {
  await expect(remote({ MCP_OAUTH_ISSUER: "http://127.0.0.1" })).rejects.toThrow(/MCP_PUBLIC_URL/);
});

it("does not offer the MCP token as a header to pass upstream", async () => {
  const request = requestWith({ ...bearer(ALICE), "x-upstream-authorization": "own" });
  const { header } = await (await remote(TOKENS)).identify(request);
  expect(header?.("X-Upstream-Authorization")).toBe("own");
  expect(header?.("Authorization")).toBeUndefined();
});
