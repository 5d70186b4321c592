import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it, vi } from "vitest";
import { createMemoryStore } from "../../../../src/runtime/base/store.js";
import { workspace } from "../../../support/project.js";
import { Browser, CALLBACK, LOGIN, OAUTH, ORIGIN, queryOf, type Setup, start } from "./harness.js";

const ALICE = { key: "key-of-alice" };
const space = workspace();
afterAll(() => space.remove());

describe("a host", () => {
  it("finds the authorization server from the 401", async () => {
    const { send } = await start();
    const challenge = (await send("/mcp", { method: "POST" })).headers.get("www-authenticate");
    const resource = await (await send(/resource_metadata="(.*?)"/.exec(challenge!)![1])).json();
    expect(resource).toMatchObject({ resource: `${ORIGIN}/mcp`, authorization_servers: [ORIGIN] });
    expect(await (await send("/.well-known/oauth-authorization-server")).json()).toMatchObject({
      issuer: ORIGIN,
      registration_endpoint: `${ORIGIN}/mcp/oauth/register`,
      revocation_endpoint: `${ORIGIN}/mcp/oauth/token`,
      code_challenge_methods_supported: ["S256"],
      client_id_metadata_document_supported: false,
    });
  });

  it("finds it behind a proxy that takes a prefix off, and gets secure cookies", async () => {
    const MCP_PUBLIC_URL = "https://tools.example.test/notes/mcp";
    const { send, visit } = await start({
      env: { MCP_PUBLIC_URL, MCP_STATE_DIR: join(space.dir, "proxy") },
    });
    expect(
      await (await send("/.well-known/oauth-authorization-server/notes/mcp")).json(),
    ).toMatchObject({
      issuer: MCP_PUBLIC_URL,
      token_endpoint: `${MCP_PUBLIC_URL}/oauth/token`,
    });
    const { response } = await visit({ resource: MCP_PUBLIC_URL });
    expect(response.headers.get("set-cookie")).toMatch(/^__Host-.*HttpOnly; SameSite=Lax; Secure$/);
  });

  it("signs in by its metadata document", async () => {
    const client_id = "https://host.example.test/client.json";
    const document = { client_id, client_name: "Host", redirect_uris: [CALLBACK] };
    const server = await start({ options: { fetchPublic: async () => Response.json(document) } });
    expect((await server.visit({ client_id })).browser.page).toContain(
      "published by host.example.test",
    );
    expect(await server.call((await server.signIn(ALICE, { client_id })).token)).toContain("alice");
    expect((await server.visit({ client_id: `${client_id}?other` })).response.status).toBe(400);
  });

  it("is told to register where no document can be fetched", async () => {
    const options = { fetchPublic: vi.fn() };
    const { send, visit } = await start({ options, env: { MCP_REGISTRATION_ONLY: "1" } });
    const metadata = await (await send("/.well-known/oauth-authorization-server")).json();
    expect(metadata.client_id_metadata_document_supported).toBe(false);
    expect((await visit({ client_id: "https://host.example.test/c" })).response.status).toBe(400);
    expect(options.fetchPublic).not.toHaveBeenCalled();
  });

  it("needs PKCE, its own redirect URI and this resource", async () => {
    const { visit, register, token } = await start();
    const confidential = await (
      await register({ token_endpoint_auth_method: "client_secret_post" })
    ).json();
    for (const [query, error] of [
      [
        { code_challenge: "", code_challenge_method: "", client_id: confidential.client_id },
        "invalid_request",
      ],
      [{ code_challenge_method: "plain" }, "invalid_request"],
      [{ resource: "https://other.example.test/mcp" }, "invalid_target"],
    ] as const)
      expect(queryOf((await visit(query)).response).error).toBe(error);
    expect((await visit({ redirect_uri: `${CALLBACK}/other` })).response.status).toBe(400);

    const { browser, redemption } = await visit();
    const back = await browser.submit(ALICE);
    expect(queryOf(back)).toMatchObject({ state: "the-state", iss: ORIGIN });
    expect((await token({ ...redemption(back), code_verifier: "x".repeat(50) })).error).toBe(
      "invalid_grant",
    );
  });

  it("can use a code once, even when two replicas get it together", async () => {
    const store = createMemoryStore();
    const get = store.records.get.bind(store.records);
    store.records.get = async (key) => {
      const value = await get(key);
      await new Promise((resolve) => setTimeout(resolve, 3));
      return value;
    };
    const one = await start({ options: { store } });
    const two = await start({ options: { store }, service: one.service });
    const { browser, redemption } = await one.visit();
    const form = redemption(await browser.submit(ALICE));
    const answers = await Promise.all([one, two, one, two].map(({ token }) => token(form)));
    expect(answers.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 400, 400, 400]);
  });

  it("rotates its refresh token, and signs out by revoking it", async () => {
    const { signIn, token, call } = await start();
    const [alice, bob] = [await signIn(ALICE), await signIn({ key: "key-of-bob" })];
    const second = await token(alice.refresh);
    const third = await token({ ...alice.refresh, refresh_token: second.refresh_token });
    expect((await token(alice.refresh)).error).toBe("invalid_grant");
    expect(await call(third.access_token)).toContain("alice");

    expect((await token({ ...alice.revoke, token: third.refresh_token })).status).toBe(200);
    for (const each of [alice.token, third.access_token]) expect(await call(each)).toBe("401");
    expect(await call(bob.token)).toContain("bob");
  });

  it("may register only so often", async () => {
    const { register } = await start();
    const answers = await Promise.all(Array.from({ length: 25 }, () => register()));
    expect(answers.filter(({ status }) => status === 201)).toHaveLength(20);
    expect(answers.find(({ status }) => status === 429)?.headers.get("retry-after")).toMatch(/\d/);
    expect((await register({ client_name: "x".repeat(20_000) })).status).toBe(413);
  });

  it("keeps its tokens while the store is down", async () => {
    const { ToolError } = await import("../../../../src/base/errors.js");
    const { signIn, token, call, store } = await start();
    const alice = await signIn(ALICE);
    const down = vi
      .spyOn(store.records, "get")
      .mockRejectedValue(new ToolError("UPSTREAM_UNAVAILABLE", "Down."));
    expect([await call(alice.token), (await token(alice.refresh)).status]).toEqual(["503", 503]);
    down.mockRestore();
    expect(await call(alice.token)).toContain("alice");
  });
});

describe("the consent page", () => {
  it("names the client as text and where it returns to, and cannot be framed", async () => {
    const { visit, register } = await start();
    const { client_id } = await (await register({ client_name: "<img src=x>\u202E" })).json();
    const { browser, response } = await visit({ client_id }, { "accept-language": "zh-CN" });
    expect(browser.page).toContain("允许“&#60;img src=x&#62;”");
    expect(browser.page).toContain("host.example.test");
    expect(response.headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
  });

  it("works once, in the browser that opened it, and from its own origin", async () => {
    const { visit, send, service } = await start();
    const { browser } = await visit();
    const { page } = browser;
    for (const stranger of [new Browser(send), (await visit()).browser])
      expect((await stranger.submit(ALICE, page)).status).toBe(400);
    expect((await browser.submit(ALICE, page, { origin: "http://127.0.0.1:3001" })).status).toBe(
      400,
    );
    expect(service.requests).toEqual([]);
    const both = await Promise.all([browser.submit(ALICE, page), browser.submit(ALICE, page)]);
    expect(both.map(({ status }) => status).sort((a, b) => a - b)).toEqual([303, 400]);
  });

  it("tells the host of a refusal, and sends nothing to the API", async () => {
    const { visit, service } = await start();
    const back = await (await visit()).browser.submit({ ...ALICE, decision: "deny" });
    expect([queryOf(back).error, service.requests]).toEqual(["access_denied", []]);
  });

  it("limits wrong passwords for a name, however they are spelt and timed", async () => {
    const { visit, service, signIn, log } = await start({ api: LOGIN });
    for (let count = 0; count < 6; count++)
      await signIn({ username: "bob", password: "bob's password" });
    const { browser } = await visit();
    const { page } = browser;
    const names = ["alice", "Alice", " ALICE", "ａlice", "alíce", "alice", "alice", "alice"];
    const answers = await Promise.all(
      names.map((username) => browser.submit({ username, password: "a-guess" }, page)),
    );
    expect(answers.filter(({ status }) => status === 429)).toHaveLength(3);
    expect(service.count("/login")).toBe(6 + 5);
    expect(log() + browser.page).not.toContain("a-guess");
  });

  it("limits wrong keys from an address", async () => {
    const { browser } = await (await start()).visit();
    for (let count = 0; count < 20; count++)
      expect((await browser.submit({ key: "guess" })).status).toBe(400);
    expect((await browser.submit(ALICE)).status).toBe(429);
  });
});

describe("MCP_STATE_DIR", () => {
  it("outlasts a restart, and shows no user or credential", async () => {
    const env = { MCP_STATE_DIR: join(space.dir, "state") };
    const first = await start({ api: LOGIN, env });
    const alice = await first.signIn({ username: "alice", password: "alice's 密码" });
    const again = (more = {}) =>
      start({ api: LOGIN, env: { ...env, ...more }, service: first.service });
    expect(await (await again()).call(alice.token)).toContain("alice");
    expect(await (await again({ MCP_SECRET: "another-secret-entirely" })).call(alice.token)).toBe(
      "401",
    );

    const files = readdirSync(env.MCP_STATE_DIR).map((name) => join(env.MCP_STATE_DIR, name));
    const read = (file: string) => readFileSync(file, "utf8");
    expect(files.map(read).join()).not.toMatch(/alice|密码|token-/);
    expect(files.map(read).join()).not.toContain(alice.token);

    // A newer format is neither read nor thrown away.
    for (const file of files) writeFileSync(file, read(file).replace(/^(\d+\n)1\./, "$12."));
    expect([await first.call(alice.token), (await first.token(alice.refresh)).status]).toEqual([
      "503",
      503,
    ]);
  });
});

const SHARED = { apis: { stock: {} }, env: { STOCK_API_AUTH_KEY: "key-of-admin" } };

it.each<[Setup, string]>([
  [{ env: { MCP_SECRET: "" } }, "needs MCP_SECRET"],
  [{ env: { MCP_SECRET: "short" } }, "needs MCP_SECRET"],
  [{ env: { MCP_TOKENS: "a:b" } }, "MCP_TOKENS is set"],
  [{ env: { MCP_OAUTH_ISSUER: "https://issuer.example.test" } }, "MCP_OAUTH_ISSUER is set"],
  [{ env: { MCP_ALLOW_UNAUTHENTICATED: "1" } }, "MCP_ALLOW_UNAUTHENTICATED is set"],
  [{ env: { MCP_PUBLIC_URL: "http://mcp.example.test" } }, "the https URL"],
  [{ options: { listener: undefined } }, "the https URL"],
  [{ env: { MCP_PUBLIC_URL: "https://mcp.example.test" } }, "nowhere to keep accounts"],
  [{ env: { MCP_STATE_DIR: join(import.meta.filename, "x") } }, "can write to"],
  [
    { env: { MCP_STATE_DIR: join(space.dir, "x"), MCP_FILES_DIR: space.dir } },
    "inside MCP_FILES_DIR",
  ],
  [{ env: { API_HEADERS: '{"X-API-Key":"key-of-admin"}' } }, "for everyone"],
  [{ env: { API_OAUTH_CLIENT: "a:b" } }, "no authorization code flow"],
  [{ api: OAUTH }, "needs API_OAUTH_CLIENT"],
  [{ api: { perUser: true, whoami: { operation: "GET /none" } } }, "whose a credential is"],
  [SHARED, "Set MCP_USERS"],
  [{ apis: { stock: { auth: { type: "command", command: ["token"] } } } }, "Set MCP_USERS"],
  [{ apis: { stock: { auth: { type: "token_exchange", tokenUrl: ORIGIN } } } }, "issues its own"],
  [{ api: {}, env: { MCP_USERS: "alice" } }, "keep nobody out"],
])("does not start with %j", async (setup, reason) => {
  await expect(start(setup)).rejects.toThrow(reason);
});

it("admits only MCP_USERS, and turns out one who is taken off it", async () => {
  const listing = (MCP_USERS: string, more = {}) =>
    start({ ...SHARED, env: { ...SHARED.env, MCP_USERS }, ...more });
  const server = await listing("alice");
  expect((await (await server.visit()).browser.submit({ key: "key-of-bob" })).status).toBe(403);
  const alice = await server.signIn(ALICE);
  expect(await server.call(alice.token, "get_stock")).toContain("admin");

  const later = await listing("bob", { service: server.service, options: { store: server.store } });
  expect([await later.call(alice.token), (await later.token(alice.refresh)).error]).toEqual([
    "401",
    "invalid_grant",
  ]);
});
