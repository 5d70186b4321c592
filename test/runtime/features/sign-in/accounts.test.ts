import { readdirSync } from "node:fs";
import { afterAll, describe, expect, it, onTestFinished, vi } from "vitest";
import * as z from "zod";
import { file } from "../../../../src/runtime/schema/builders.js";
import { workspace } from "../../../support/project.js";
import { json, raw } from "../../support/api.js";
import { tool } from "../../support/catalog.js";
import {
  Browser,
  getNote,
  LOGIN,
  OAUTH,
  OAUTH_ENV,
  queryOf,
  type Setup,
  start,
} from "./harness.js";

const owner = (name: string) => expect.stringMatching(new RegExp(`owner\\W+${name}`));
const KEY = { key: "key-of-alice" };
const PASSWORD = { username: "alice", password: "alice's 密码" };
const COOKIE = { perUser: true, auth: { type: "login", path: "/login" } };
const space = workspace();
afterAll(() => space.remove());

const byPassword = (name: string) =>
  name === "alice" ? PASSWORD : { username: name, password: "bob's password" };
const hook: Setup["hooks"] = {
  login: async ({ account, request }) => (await request("/login", { json: account })).body.token,
};

describe.each<[string, Setup, (name: string) => Record<string, string>]>([
  ["a key", {}, (name) => ({ key: ` key-of-${name} ` })],
  ["a login's token", { api: LOGIN }, byPassword],
  ["a login's cookie", { api: COOKIE }, byPassword],
  ["the login hook", { api: { perUser: true, auth: { type: "bearer" } }, hooks: hook }, byPassword],
  ["the API's OAuth", { api: OAUTH, env: OAUTH_ENV }, () => ({})],
])("with %s", (_, setup, fieldsOf) => {
  const env = { API_AUTH: "key-of-admin", API_AUTH_KEY: "key-of-admin", ...setup.env };

  it("each user reaches their own data by every route, and no credential shows", async () => {
    const { signIn, call, rpc, service, log } = await start({ ...setup, env });
    const tokens: Record<string, string> = {};
    for (const name of ["alice", "bob"]) {
      service.visitor = name;
      tokens[name] = (await signIn(fieldsOf(name))).token;
    }
    const results = await Promise.all(
      Object.entries(tokens).flatMap(([name, token]) =>
        [
          call(token),
          call(token, "by_handler"),
          rpc(token, "resources/read", { uri: "notes://1" }),
        ].map(async (result) => {
          expect(await result).toEqual(owner(name));
          return result;
        }),
      ),
    );
    expect(log()).toContain('"capability":"get_note","kind":"tool","caller":"bob"');
    expect(results.join() + log()).not.toMatch(/key-of-|token-[\da-f]{8}|密码/);
    expect(JSON.stringify(service.requests)).not.toContain("key-of-admin");
    expect(JSON.stringify(service.requests)).not.toContain(tokens.alice);
  });

  it("one operation's 401 and an outage sign nobody out, but a lasting refusal does", async () => {
    const { signIn, call, token, service } = await start({ ...setup, env });
    const alice = await signIn(fieldsOf("alice"));
    expect(await call(alice.token, "get_note", { id: "locked" })).toContain("UNAUTHENTICATED");
    service.override = ({ url }) => json({}, url.startsWith("/notes") ? 401 : 503);
    expect(await call(alice.token)).toContain("UPSTREAM_UNAVAILABLE");
    service.override = undefined;
    expect(await call(alice.token)).toEqual(owner("alice"));

    service.endSessions();
    service.owners.delete(KEY.key);
    service.passwords.alice = "changed";
    service.refreshTokens.clear();
    expect(await call(alice.token)).toBe("401");
    expect([await call(alice.token), (await token(alice.refresh)).error]).toEqual([
      "401",
      "invalid_grant",
    ]);
    expect(JSON.stringify(service.requests)).not.toContain("key-of-admin");
  });

  it("a whoami that answers without a credential is refused", async () => {
    const { visit, service, log } = await start(setup);
    service.override = ({ url }) => url === "/user" && json({ login: "guest" });
    expect((await (await visit()).browser.submit(fieldsOf("alice"))).status).toBe(502);
    expect(log()).toContain("answers without a credential");
  });
});

describe("renewal", () => {
  it.each([
    ["a login", { api: LOGIN }, "/login", 1],
    ["a cookie", { api: COOKIE }, "/login", 1],
    // The client's secret is tried in the form, and then by HTTP Basic.
    ["a token that works once", { api: OAUTH, env: OAUTH_ENV }, "/token", 2],
  ])("of %s happens once for calls on two replicas", async (_, setup, path, requests) => {
    const one = await start(setup);
    const { service, store } = one;
    const two = await start({ ...setup, service, options: { store } });
    const { token } = await one.signIn(PASSWORD);
    for (const round of [2, 3]) {
      service.endSessions();
      const results = await Promise.all([one, two, one, two].map(({ call }) => call(token)));
      expect(results).toEqual(Array(4).fill(owner("alice")));
      expect(service.count(path)).toBe(round * requests);
    }
  });

  it("comes before a known expiry", async () => {
    const { signIn, call, service } = await start({ api: OAUTH, env: OAUTH_ENV });
    service.expiresIn = 600;
    const { token } = await signIn();
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 590_000 });
    onTestFinished(() => void vi.useRealTimers());
    service.endSessions();
    expect(await call(token)).toEqual(owner("alice"));
    expect(service.count("/notes")).toBe(1);
  });

  it("follows a 403 only if whoami refuses too", async () => {
    const { signIn, call, service } = await start({ api: LOGIN });
    const { token } = await signIn(PASSWORD);
    const checks = service.count("/user");
    service.override = ({ url }) => url.startsWith("/notes") && json({}, 403);
    expect(await call(token)).toContain("FORBIDDEN");
    expect([service.count("/user"), service.count("/notes")]).toEqual([checks + 1, 1]);
    expect(service.count("/login")).toBe(1);

    service.endSessions();
    service.override = ({ headers: { authorization = "" }, url }) =>
      url !== "/login" && !service.owners.has(authorization.slice(7)) && json({}, 403);
    expect(await call(token)).toEqual(owner("alice"));
    expect(service.count("/login")).toBe(2);
  });

  it("never moves to another owner", async () => {
    const { signIn, call, service } = await start({ api: LOGIN });
    const { token } = await signIn(PASSWORD);
    service.endSessions();
    service.override = ({ url }) => url === "/login" && json({ token: "key-of-bob" });
    expect(await call(token)).toBe("401");
  });

  const longLived = `a.${btoa(JSON.stringify({ exp: Date.now() / 1000 + 30 * 86_400 }))}.b`;
  it.each([
    ["the manifest forbids it", { ...LOGIN, keepPassword: false }, "token-short"],
    ["the session lasts", LOGIN, longLived],
  ])("has no password to use where %s", async (_, api, session) => {
    const { signIn, call, service } = await start({ api });
    service.owners.set(session, "alice");
    service.override = ({ url }) => url === "/login" && json({ token: session });
    const { token } = await signIn(PASSWORD);
    service.owners.delete(session);
    expect(await call(token)).toBe("401");
    expect(service.count("/login")).toBe(1);
  });

  it("keeps a cookie that the API replaces", async () => {
    const { signIn, call, service } = await start({ api: COOKIE });
    const { token } = await signIn(PASSWORD);
    service.endSessions();
    service.owners.set("the-next-cookie", "alice");
    service.override = () => json({}, 200, { "set-cookie": "SESSION=the-next-cookie" });
    await call(token);
    service.override = undefined;
    expect(await call(token)).toEqual(owner("alice"));
    expect(service.count("/login")).toBe(1);
  });
});

describe("linking", () => {
  it.each(["login", "data.login"])("finds the id %s in an envelope", async (id) => {
    const envelope = { field: "code", success: 0, data: "data" };
    const whoami = { operation: "GET /user", id };
    const { signIn, service, log } = await start({ api: { perUser: true, envelope, whoami } });
    service.override = ({ headers }) =>
      json(headers["x-api-key"] ? { code: 0, data: { login: "张三" } } : { code: 401 });
    await signIn(KEY);
    expect(log()).toContain('"caller":"张三"');
  });

  it("takes several APIs in one visit, and names the caller by the first", async () => {
    const { visit, token, call, service, log } = await start({
      apis: { policy: LOGIN, repos: OAUTH },
      env: { REPOS_API_OAUTH_CLIENT: OAUTH_ENV.API_OAUTH_CLIENT },
    });
    service.visitor = "admin";
    const { browser, redemption } = await visit();
    const fields = { ...KEY, "policy.username": "bob", "policy.password": "bob's password" };
    await browser.submit({ ...fields, "policy.password": "wrong" });
    expect(browser.page).toContain("policy: That was not accepted");
    const { access_token } = await token(redemption(await browser.submit(fields)));
    const results = await Promise.all(
      ["note", "policy", "repos"].map((name) => call(access_token, `get_${name}`)),
    );
    expect(results).toEqual(["alice", "bob", "admin"].map(owner));
    expect(log()).toContain('"capability":"get_repos","kind":"tool","caller":"alice"');
  });

  it("takes an API's code only in the browser that consented, and passes its refusal on", async () => {
    const { visit, send, service } = await start({ api: OAUTH, env: OAUTH_ENV });
    const { browser } = await visit();
    expect(service.requests).toEqual([]);
    service.override = () => json({});
    await browser.submit({});
    service.override = undefined;
    const trip = service.url + service.requests[0].url;
    for (const stranger of [new Browser(send), (await visit()).browser])
      expect((await stranger.open(trip)).status).toBe(400);
    expect(service.count("/token")).toBe(0);
    service.visitor = undefined;
    expect(queryOf(await browser.open(trip)).error).toBe("access_denied");
    expect((await browser.open(trip)).status).toBe(400);
  });

  it.each<Setup["hooks"]>([
    { login: () => "key-of-admin" },
    { login: ({ account }) => account && { shared: true } },
    { login: () => undefined },
  ])("refuses a hook that does not log in as the user (%#)", async (hooks) => {
    const { visit } = await start({
      api: { perUser: true, auth: { type: "bearer" } },
      hooks,
      env: { API_AUTH: "key-of-admin" },
    });
    expect((await (await visit()).browser.submit(PASSWORD)).headers.get("location")).toBeNull();
  });
});

it("keeps one user's downloads from another's uploads and links", async () => {
  const upload = tool("upload", {
    method: "POST",
    path: "/notes",
    input: () => z.object({ body: file() }),
    body: { mediaType: "application/octet-stream", argument: "body" },
  });
  const { signIn, call, rpc, service } = await start({
    tools: [upload],
    env: { MCP_FILES_DIR: space.dir },
  });
  const [alice, bob] = [await signIn(KEY), await signIn({ key: "key-of-bob" })];
  service.override = ({ url }) =>
    url === "/notes/1" && raw("application/pdf", Buffer.alloc(30_000, 1));
  const uri = /download:[^"\\]+/.exec(await call(alice.token))![0];
  await call(bob.token);
  const [first, second] = readdirSync(space.dir, { recursive: true, encoding: "utf8" }).filter(
    (path) => path.endsWith(".pdf"),
  );
  const sent = async (path: string) =>
    !(await call(bob.token, "upload", { body: { path: `${space.dir}/${path}` } })).includes(
      "isError",
    );
  expect(await sent(first)).toBe(!(await sent(second)));
  expect(await rpc(alice.token, "resources/read", { uri })).toContain("blob");
  expect(await rpc(bob.token, "resources/read", { uri })).toContain("not given to this caller");
});

it("keeps scripts, dictionaries and mask tokens to their user", async () => {
  const read = { method: "GET", path: "/codes", input: () => z.object({}) };
  const { signIn, call, service } = await start({
    tools: [tool("by_code", { ...getNote, dictionaries: [{ path: ["id"], read }] })],
    catalog: {
      redact: { everywhere: [{ field: "id", style: "token" }] },
      builtins: ["run_read_code"],
      sandbox: () => import("../../../../src/runtime/node/sandbox/index.js"),
    },
  });
  const [alice, bob] = [await signIn(KEY), await signIn({ key: "key-of-bob" })];
  const code = 'return await tools.get_note({ id: "1" });';
  expect(await call(bob.token, "run_read_code", { code })).toEqual(owner("bob"));

  service.override = ({ url, headers }) =>
    url === "/codes" && json([String(headers["x-api-key"]).slice(-3)]);
  expect(await call(alice.token, "by_code", { id: "ice" })).toEqual(owner("alice"));
  expect(await call(bob.token, "by_code", { id: "ice" })).toContain("INVALID_ARGUMENTS");

  service.override = () => json({ id: "private-1" });
  const [, id] = /"structuredContent":\{"id":"(.*?)"/.exec(await call(alice.token))!;
  await call(alice.token, "get_note", { id });
  expect(service.count("/notes/private-1")).toBe(1);
  expect(await call(bob.token, "get_note", { id })).toContain("another caller");
  expect(service.count("/notes/private-1")).toBe(1);
});
