import { expect, it } from "vitest";
import { ALICE, BOB, bearer, callOf, connect, send, startServer, TOKENS } from "../harness.js";

it.each([
  ["no token", {}, 'Bearer realm="mcp"'],
  ["another scheme", { authorization: `Basic ${ALICE}` }, 'Bearer realm="mcp"'],
  ["part of a token", bearer(ALICE.slice(0, -1)), 'error="invalid_token"'],
  ["a caller's name", bearer("alice"), 'error="invalid_token"'],
])("refuses and logs %s, without what was sent", async (_, headers, challenge) => {
  const { url, logs } = await startServer(TOKENS);
  const reply = await send(`${url}?access_token=${BOB}`, callOf("whoami"), headers);
  expect(reply.status).toBe(401);
  expect(reply.headers["www-authenticate"]).toContain(challenge);
  expect(logs.at(-1)).toMatchObject({ outcome: "UNAUTHENTICATED", address: "127.0.0.1" });
  expect(JSON.stringify(logs) + reply.text).not.toContain("-0123456789");
});

it("takes several tokens for one caller, with colons in them", async () => {
  const { url } = await startServer({ MCP_TOKENS: " 张三:old:token , 张三:new-token== ," });
  for (const token of ["old:token", "new-token=="]) {
    const reply = await send(url, callOf("whoami"), { authorization: `bearer ${token}` });
    expect(reply.json().result.structuredContent.id).toBe("张三");
  }
});

it.each([
  [{}, false],
  [{ MCP_SCOPES: "bob:claims:read" }, false],
  [{ MCP_SCOPES: "alice:other claims:read" }, true],
  [{ MCP_SCOPES: "alice:*" }, true],
])("grants only the scopes in %j", async (scopes, allowed) => {
  const { url } = await startServer({ ...TOKENS, ...scopes });
  const alice = await connect("modern", url, { token: ALICE });
  expect((await alice.toolNames()).includes("read_claims")).toBe(allowed);
  const reply = await send(url, callOf("read_claims"), bearer(ALICE));
  expect(reply.text.includes('"claims":[]')).toBe(allowed);
});

it("gives the callers of an open server no scopes unless told to", async () => {
  const names = async (env = {}) =>
    (await connect("legacy", (await startServer(env)).url)).toolNames();
  expect(await names()).not.toContain("read_claims");
  expect(await names({ MCP_SCOPES: "anonymous:*" })).toContain("read_claims");
});

it("gives each caller its own claims", async () => {
  const { url } = await startServer({ ...TOKENS, MCP_CLAIMS: '{"alice":{"tenant":"north"}}' });
  const claimsOf = async (token: string) =>
    (await send(url, callOf("whoami"), bearer(token))).json().result.structuredContent.claims;
  expect(await claimsOf(ALICE)).toEqual({ sub: "alice", tenant: "north" });
  expect(await claimsOf(BOB)).toEqual({ sub: "bob" });
});
