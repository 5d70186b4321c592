import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { exportJWK, generateKeyPair, type JWTPayload, SignJWT, UnsecuredJWT } from "jose";
import { expect, it, onTestFinished, vi } from "vitest";
import type { ApiSettings } from "../../../../src/contract/api-settings.js";
import { catalogOf, getClaim, tool } from "../../support/catalog.js";
import { startService } from "../../upstream/harness.js";
import {
  bearer,
  CLIENTS,
  callOf,
  connect,
  openSession,
  rpc,
  send,
  startServer,
} from "../harness.js";

const keys = await generateKeyPair("ES256");
const strangerKeys = await generateKeyPair("ES256");
const jwks = { keys: [{ ...(await exportJWK(keys.publicKey)), kid: "one" }] };

const now = () => Math.floor(Date.now() / 1000);

/** An issuer with a path, which publishes only OpenID Connect's form of metadata. */
async function start(env: Record<string, string> = {}, api?: ApiSettings) {
  const state = { isUp: true, name: "", opaque: {} as Record<string, object> };
  const answer = async (request: IncomingMessage, response: ServerResponse) => {
    const token = new URLSearchParams(await text(request)).get("token") ?? "";
    const isClient = request.headers.authorization === `Basic ${btoa("mcp:s3cret")}`;
    const documents: Record<string, unknown> = {
      "/realms/a/.well-known/openid-configuration": {
        issuer: state.name,
        jwks_uri: `${issuer}/keys`,
        introspection_endpoint: `${issuer}/introspect`,
      },
      "/realms/a/keys": jwks,
      "/realms/a/introspect": isClient && (state.opaque[token] ?? { active: false }),
    };
    const document = state.isUp && documents[request.url ?? ""];
    response.writeHead(document ? 200 : 404).end(JSON.stringify(document));
  };
  const server = createServer((request, response) => void answer(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}/realms/a`;
  state.name = issuer;

  const prompts = [{ name: "review", scopes: ["claims:review"], load: () => Promise.reject() }];
  const mcp = await startServer(
    { MCP_OAUTH_ISSUER: issuer, ...env },
    { catalog: api ? catalogOf([tool("get_claim", getClaim)], { api }) : { prompts } },
  );
  const claimsOf = (claims: JWTPayload) => ({
    iss: issuer,
    aud: mcp.url,
    sub: "alice",
    exp: now() + 600,
    ...claims,
  });
  const sign = (claims: JWTPayload = {}, key = keys.privateKey) =>
    new SignJWT(claimsOf(claims)).setProtectedHeader({ alg: "ES256", kid: "one" }).sign(key);
  const whoami = (token: string) => send(mcp.url, callOf("whoami"), bearer(token));
  return { ...mcp, issuer, state, claimsOf, sign, whoami };
}

it("leads a client without a token to its metadata and issuer", async () => {
  const { url, issuer } = await start();
  const challenge = String((await send(url, callOf("whoami"))).headers["www-authenticate"]);
  const metadataUrl = /resource_metadata="(.*?)"/.exec(challenge)?.[1] ?? "";
  expect(metadataUrl).toBe(new URL("/.well-known/oauth-protected-resource/mcp", url).href);
  expect(challenge).toContain('scope="claims:review"');
  expect((await send(metadataUrl)).json()).toMatchObject({
    resource: url,
    authorization_servers: [issuer],
    scopes_supported: ["claims:review"],
  });
});

it.each(CLIENTS)("serves the %s client by its token's subject and scopes", async (kind) => {
  const { url, sign } = await start();
  const client = await connect(kind, url, { token: await sign({ scope: "claims:read" }) });
  expect(await client.toolNames()).toContain("read_claims");
  expect((await client.call("whoami")).structuredContent).toMatchObject({ id: "alice" });
});

it.each([
  [{ scope: "a b" }, { scopes: ["a", "b"] }],
  [{ scope: ["a", "b"] }, { scopes: ["a", "b"] }],
  [{ scp: "a b" }, { scopes: ["a", "b"] }],
  [{}, { scopes: [] }],
  // As Dex writes an access token.
  [{ at_hash: "h", email: "a@example.com" }, { id: "alice" }],
  [{ sub: undefined, client_id: "batch" }, { id: "batch" }],
])("reads the claims %j", async (claims, caller) => {
  const { sign, whoami } = await start();
  expect((await whoami(await sign(claims))).json().result.structuredContent).toMatchObject(caller);
});

it("refuses every token that was not made for it, and logs none", async () => {
  const { sign, claimsOf, whoami, logs } = await start();
  const tokens = {
    "another audience": await sign({ aud: "https://other.example/mcp" }),
    "no audience": await sign({ aud: undefined }),
    "another issuer": await sign({ iss: "https://other.example" }),
    expired: await sign({ exp: now() - 1 }),
    "no expiry": await sign({ exp: undefined }),
    "not yet valid": await sign({ nbf: now() + 500 }),
    "no subject": await sign({ sub: undefined }),
    "another key": await sign({}, strangerKeys.privateKey),
    unsigned: new UnsecuredJWT(claimsOf({})).encode(),
    "a shared secret": await new SignJWT(claimsOf({}))
      .setProtectedHeader({ alg: "HS256", kid: "one" })
      .sign(Buffer.from(JSON.stringify(jwks.keys[0]))),
    opaque: "an-opaque-token",
    "an ID token": await sign({ nonce: "n" }),
    "Dex's ID token": await sign({ at_hash: "h", c_hash: "h" }),
    "Keycloak's ID token": await sign({ typ: "ID" }),
    "Entra's ID token": await sign({ tid: "t", ver: "2.0", roles: ["claims:review"] }),
  };
  for (const [fault, token] of Object.entries(tokens)) {
    const reply = await whoami(token);
    expect(reply.status, fault).toBe(401);
    expect(reply.headers["www-authenticate"]).toContain('error="invalid_token"');
    expect(JSON.stringify(logs)).not.toContain(token);
  }
});

it("advertises Entra ID's long scopes, and grants its short ones and roles", async () => {
  const { url, sign, whoami } = await start({
    MCP_OAUTH_SCOPES: "api://claims/read api://claims/write",
    MCP_OAUTH_SCOPE_CLAIMS: "scp,roles",
  });
  const refused = await send(url, callOf("whoami"));
  expect(refused.headers["www-authenticate"]).toContain(
    'scope="api://claims/read api://claims/write"',
  );
  expect(refused.json()).not.toHaveProperty("id");
  const token = await sign({ tid: "t", ver: "2.0", azp: "app", scp: "read", roles: ["audit"] });
  expect((await whoami(token)).json().result.structuredContent.scopes).toEqual(["read", "audit"]);
});

it("has Entra ID asked for scopes under the endpoint's URL, and explains its version 1 tokens", async () => {
  const { issuer } = await start();
  const entra = "http://127.0.0.1:1/tenant/v2.0";
  const { url, sign, whoami } = await start({
    MCP_OAUTH_ISSUER: entra,
    MCP_OAUTH_JWKS_URL: `${issuer}/keys`,
  });
  const refused = await whoami(await sign({ ver: "1.0" }));
  expect(refused.headers["www-authenticate"]).toContain("requestedAccessTokenVersion");
  expect(refused.headers["www-authenticate"]).toContain(`scope="${url}/claims:review"`);
  const lacking = await send(url, callOf("read_claims"), bearer(await sign({ iss: entra })));
  expect(lacking.headers["www-authenticate"]).toContain(`scope="${url}/claims:read"`);
});

it("challenges for a scope that is missing, unless no token could help", async () => {
  const { url, sign } = await start();
  const token = await sign({ scope: "claims" });
  const call = await send(url, callOf("read_claims"), bearer(token));
  expect(call.status).toBe(403);
  expect(call.headers["www-authenticate"]).toMatch(
    /error="insufficient_scope", resource_metadata=".+", scope="claims:read"/,
  );
  const modern = await connect("modern", url, { token });
  await expect(modern.call("read_claims")).rejects.toMatchObject({ requiredScope: "claims:read" });
  const batch = [callOf("whoami", 1), callOf("read_claims", 2)];
  expect((await send(url, batch, bearer(token))).status).toBe(200);

  const closed = await start({ MCP_TAGS: "other" });
  const refused = await send(closed.url, callOf("read_claims"), bearer(await closed.sign()));
  expect([refused.status, refused.json().result.isError]).toEqual([200, true]);
});

it("lets a broader scope stand for a narrower one", async () => {
  const MCP_SCOPE_HIERARCHY = "claims:write=claims:read, admin = audit claims:write";
  const { url, sign } = await start({ MCP_SCOPE_HIERARCHY });
  const statuses = { admin: 200, "claims:*": 200, audit: 403, "*": 403, "claim*": 403 };
  for (const [scope, status] of Object.entries(statuses)) {
    const reply = await send(url, callOf("read_claims"), bearer(await sign({ scope })));
    expect(reply.status, scope).toBe(status);
  }
});

it("passes on Entra ID's demand that the user sign in again", async () => {
  const claims = '{"access_token":{"acrs":{"essential":true,"value":"c1"}}}';
  const errors = [{ error: "interaction_required", claims }, { error: "invalid_client" }];
  const { url: tokenUrl } = await startService((_, count) => ({
    status: 400,
    json: errors[count - 1],
  }));
  const { url, sign } = await start(
    { API_AUTH: "id:secret", API_BASE_URL: tokenUrl },
    { auth: { type: "on_behalf_of", tokenUrl } },
  );
  const call = rpc("tools/call", { name: "get_claim", arguments: { id: "1" } });
  const reply = await send(url, call, bearer(await sign()));
  expect(reply.status).toBe(401);
  expect(reply.headers["www-authenticate"]).toContain(
    `error="insufficient_claims", claims="${btoa(claims)}"`,
  );
  expect((await send(url, call, bearer(await sign({ sub: "bob" })))).status).toBe(200);
});

it("asks the issuer about an opaque token", async () => {
  const { state, claimsOf, whoami } = await start({ MCP_OAUTH_CLIENT: "mcp:s3cret" });
  const active = (claims: JWTPayload) => ({ active: true, ...claimsOf(claims) });
  state.opaque = {
    good: active({ scope: "a" }),
    foreign: active({ aud: "https://other.example" }),
    unaddressed: active({ aud: undefined }),
    refresh: active({ token_type: "refresh_token" }),
    expired: active({ exp: now() - 1 }),
  };
  expect((await whoami("good")).json().result.structuredContent).toMatchObject({
    id: "alice",
    scopes: ["a"],
  });
  for (const token of ["foreign", "unaddressed", "refresh", "expired", "unknown"])
    expect((await whoami(token)).status, token).toBe(401);
  state.isUp = false;
  expect((await whoami("another")).status).toBe(503);
});

it("takes its audience from MCP_PUBLIC_URL, or from MCP_OAUTH_AUDIENCE", async () => {
  for (const [env, aud] of [
    [{ MCP_PUBLIC_URL: "https://mcp.example.com" }, "https://mcp.example.com/mcp"],
    [{ MCP_OAUTH_AUDIENCE: "api://claims" }, "api://claims"],
  ] as const) {
    const { sign, whoami } = await start(env);
    expect((await whoami(await sign({ aud }))).status).toBe(200);
    expect((await whoami(await sign())).status).toBe(401);
  }
});

it("stops accepting a token that it has seen once that expires", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const { sign, whoami } = await start();
  const token = await sign({ exp: now() + 5 });
  expect((await whoami(token)).status).toBe(200);
  vi.setSystemTime(Date.now() + 6000);
  expect((await whoami(token)).status).toBe(401);
});

it("judges each request of a session by its own token", async () => {
  const { url, sign } = await start();
  const session = await openSession(url, bearer(await sign({ scope: "claims:read" })));
  const narrower = { ...session, ...bearer(await sign()) };
  expect((await send(url, callOf("read_claims"), session)).text).toContain('"claims":[]');
  expect((await send(url, callOf("read_claims"), narrower)).text).not.toContain('"claims":[]');
});

it("answers 503 while the issuer is down or misnamed, and recovers", async () => {
  const { state, issuer, sign, whoami, logs } = await start();
  const token = await sign();
  state.isUp = false;
  expect((await whoami(token)).status).toBe(503);

  Object.assign(state, { isUp: true, name: `${issuer}/` });
  expect((await whoami(token)).status).toBe(503);
  expect(JSON.stringify(logs.at(-1))).toContain(`calls itself ${issuer}/`);

  state.name = issuer;
  expect((await whoami(token)).status).toBe(200);
});
