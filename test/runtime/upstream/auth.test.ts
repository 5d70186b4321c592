import { describe, expect, it, vi } from "vitest";
import type { ApiSettings, Auth } from "../../../src/contract/api-settings.js";
import type { Identity } from "../../../src/runtime/base/caller.js";
import { TokenCache } from "../../../src/runtime/upstream/auth/token-cache.js";
import { type Answer, failure, type Received, serve, startService } from "./harness.js";

const REFUSE = { status: 401 };

function remote(
  id: string,
  headers: Record<string, string> = {},
  claims = {},
): { identity: Identity } {
  return {
    identity: { caller: { id, claims }, token: `mcp-${id}`, header: (name) => headers[name] },
  };
}

const authorizations = (requests: Received[]) =>
  requests.map(({ headers }) => headers.authorization);

/** Moves the clock that tokens expire by, for the length of `act`. */
async function later<Result>(ms: number, act: () => Promise<Result>): Promise<Result> {
  const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now() + ms);
  return act().finally(() => clock.mockRestore());
}

describe("the spec's schemes", () => {
  const api: ApiSettings = {
    schemes: {
      jwt: { type: "bearer", variable: "API_AUTH_JWT" },
      key: { type: "apiKey", variable: "API_AUTH_KEY", in: "query", name: "key" },
      app: { type: "apiKey", variable: "API_AUTH_APP", in: "header", name: "X-App" },
      sid: { type: "apiKey", variable: "API_AUTH_SID", in: "cookie", name: "sid" },
    },
    security: [["jwt"], ["key", "app"]],
  };

  it("sends the first alternative that is complete, and nothing where none is asked for", async () => {
    const { call, requests, secrets } = await serve(undefined, {
      api,
      env: { API_AUTH_JWT: "${JWT}", API_AUTH_KEY: "k/1 +", API_AUTH_APP: "app-1" },
    });
    await call();
    await call({ security: [] });
    await call({ security: [[], ["app"]] });
    expect(
      requests.map(({ url, headers }) => [url, headers["x-app"], headers.authorization]),
    ).toEqual([
      ["/things?key=k%2F1%20%2B", "app-1", undefined],
      ["/things", undefined, undefined],
      ["/things", "app-1", undefined],
    ]);
    expect([...secrets]).toEqual(
      expect.arrayContaining(["k/1 +", "k%2F1%20%2B", "k%2F1+%2B", "app-1"]),
    );
  });

  it("keeps cookie arguments, but none that poses as the credential", async () => {
    const { call, requests } = await serve(undefined, { api, env: { API_AUTH_SID: "real" } });
    await call(
      {
        security: [["sid"]],
        parameters: [
          { name: "lang", in: "cookie" },
          { name: "sid", in: "cookie" },
        ],
      },
      { lang: "zh", sid: "fake" },
    );
    expect(requests[0]?.headers.cookie).toBe("lang=zh; sid=real");
  });

  it.each([
    [{}, "Set API_AUTH_JWT, or API_AUTH_KEY and API_AUTH_APP"],
    [{ API_AUTH_KEY: "k" }, "also needs API_AUTH_APP"],
    [{ API_AUTH_JWT: "t" }, "refused the credential in API_AUTH_JWT"],
  ])("names the variable on a 401 with %j", async (env, hint) => {
    const { call, requests } = await serve(REFUSE, { api, env });
    expect(await failure(call())).toMatchObject({
      code: "UNAUTHENTICATED",
      status: 401,
      hint: expect.stringContaining(hint),
    });
    expect(requests).toHaveLength(1);
  });
});

it.each<[Auth, string, string, string, string]>([
  [{ type: "bearer" }, "abc", "authorization", "Bearer abc", "abc"],
  [{ type: "bearer" }, "Bearer abc\n", "authorization", "Bearer abc", "abc"],
  [{ type: "bearer", prefix: "Token " }, "abc", "authorization", "Token abc", "abc"],
  [{ type: "bearer", prefix: "Token " }, "token abc", "authorization", "Token abc", "abc"],
  [{ type: "bearer", prefix: "Token " }, "Bearer abc", "authorization", "Bearer abc", "abc"],
  [{ type: "bearer", prefix: "" }, "abc", "authorization", "abc", "abc"],
  [{ type: "bearer", header: "X-Token" }, "abc", "x-token", "abc", "abc"],
  [{ type: "basic" }, "me:密:码", "authorization", "Basic bWU65a+GOueggQ==", "密:码"],
  [{ type: "basic" }, "Basic bWU6cHc=", "authorization", "Basic bWU6cHc=", "bWU6cHc="],
  [{ type: "header", name: "X-Token" }, "abc", "x-token", "abc", "abc"],
  [
    { type: "header", name: "Authorization", prefix: "Bearer " },
    "bearer abc",
    "authorization",
    "Bearer abc",
    "abc",
  ],
])("sends %j with %j", async (auth, API_AUTH, header, value, secret) => {
  const { call, requests, secrets } = await serve(undefined, { api: { auth }, env: { API_AUTH } });
  await call({ security: [] }, {}, remote("ann"));
  expect(requests[0]?.headers[header]).toBe(value);
  expect(JSON.stringify(requests)).not.toContain("mcp-ann");
  expect([...secrets]).toEqual(expect.arrayContaining([secret, value.split(" ").at(-1)]));
});

describe("configured headers", () => {
  const headers = {
    "Tenant-Id": { claim: "org.id" },
    Region: { env: "REGION" },
    Channel: { value: "mcp" },
    Extra: { env: "EXTRA", optional: true },
  };
  const posing = { parameters: [{ name: "tenant-id", in: "header" as const }] };

  it("replace arguments, and only the secret ones are reported", async () => {
    const env = { REGION: "north", API_HEADERS: '{"X-Api-Key": "key-1", "Channel": "ops"}' };
    const { call, requests, secrets } = await serve(undefined, { api: { headers }, env });
    await call(posing, { "tenant-id": "9" }, remote("ann", {}, { org: { id: 7 } }));
    expect(requests[0]?.headers).toMatchObject({
      "tenant-id": "7",
      region: "north",
      channel: "ops",
      "x-api-key": "key-1",
    });
    expect([...secrets]).toEqual(["key-1"]);
  });

  it("refuse the call when one is missing", async () => {
    const unset = await serve(undefined, { api: { headers } });
    expect((await failure(unset.call())).message).toContain("REGION");
    const set = await serve(undefined, { api: { headers }, env: { REGION: "north" } });
    for (const claims of [{}, { org: { id: 2 ** 60 } }]) {
      expect(await failure(set.call({}, {}, remote("ann", {}, claims)))).toMatchObject({
        code: "FORBIDDEN",
        message: expect.stringContaining("org.id"),
      });
    }
    expect([...unset.requests, ...set.requests]).toEqual([]);
  });
});

describe("login", () => {
  const api: ApiSettings = {
    auth: { type: "login", path: "/login", token: "data.token", fields: { app: 1 } },
    envelope: { field: "code", success: [200], message: "msg", data: "data" },
    headers: { tenant: { value: "1" } },
  };

  async function serveWithLogin(expired: Answer, password = "secret") {
    const state = { logins: 0, valid: "" };
    const service = await serve(
      ({ url, text, headers }) => {
        if (url !== "/login")
          return headers.authorization === `Bearer ${state.valid}`
            ? { json: { code: 200, data: "fine" } }
            : expired;
        state.logins++;
        if (text !== '{"app":1,"username":"ann","password":"secret"}' || headers["tenant"] !== "1")
          return { json: { code: 500, msg: "密码错误" } };
        state.valid = `token-${state.logins}`;
        return { json: { code: 200, data: { token: state.valid } } };
      },
      { api, env: { API_AUTH: `ann:${password}` } },
    );
    return { ...service, state };
  }

  it.each<Answer>([REFUSE, { json: { code: 401, msg: "expired" } }])(
    "is shared, and repeated once on %j",
    async (expired) => {
      const { call, state, secrets } = await serveWithLogin(expired);
      const burst = () => Promise.all(Array.from({ length: 8 }, () => call({ method: "POST" })));
      await burst();
      expect(state.logins).toBe(1);
      state.valid = "revoked";
      expect(await burst()).toMatchObject(Array.from({ length: 8 }, () => ({ value: "fine" })));
      expect(state.logins).toBe(2);
      expect([...secrets]).toEqual(expect.arrayContaining(["secret", "token-1", "token-2"]));
    },
  );

  it("repeats a read that met a login page, but not a write", async () => {
    const { call, state, requests } = await serveWithLogin({
      status: 302,
      headers: { location: "/login" },
    });
    await call();
    state.valid = "revoked";
    expect(await call()).toMatchObject({ value: "fine" });
    state.valid = "revoked";
    expect((await failure(call({ method: "PATCH" }))).code).toBe("UNAUTHENTICATED");
    expect(requests.filter(({ method }) => method === "PATCH")).toHaveLength(1);
    expect(await call({ method: "PATCH" })).toMatchObject({ value: "fine" });
  });

  it("gives up when a fresh token is refused too", async () => {
    const { call, requests } = await serve(
      ({ url }) => (url === "/login" ? { json: { data: { token: "t" } } } : REFUSE),
      { api, env: { API_AUTH: "a:b" } },
    );
    expect((await failure(call())).code).toBe("UNAUTHENTICATED");
    expect(requests.map(({ url }) => url)).toEqual(["/login", "/things", "/login", "/things"]);
  });

  it("does not hammer an account with a wrong password", async () => {
    const { call, state } = await serveWithLogin(REFUSE, "wrong");
    await failure(call());
    expect(await failure(call())).toMatchObject({
      code: "UNAUTHENTICATED",
      message: "Logging in failed: 密码错误",
      hint: expect.stringContaining("API_AUTH"),
    });
    expect(state.logins).toBe(1);
    await later(11_000, () => failure(call()));
    expect(state.logins).toBe(2);
  });

  it("survives the cancellation of the call that started it", async () => {
    const first = new AbortController();
    const { call, requests } = await serve(
      ({ url }) => {
        first.abort();
        return { json: url === "/login" ? { data: { token: "t" } } : {} };
      },
      { api, env: { API_AUTH: "a:b" } },
    );
    const outcomes = await Promise.allSettled([call({}, {}, { signal: first.signal }), call()]);
    expect(outcomes.map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
    expect(requests.map(({ url }) => url)).toEqual(["/login", "/things"]);
  });
});

describe("OAuth", () => {
  const env = { API_AUTH: "client:s+1" };

  it("renews client credentials before they expire", async () => {
    const issuer = await startService((_request, count) => ({
      json: { access_token: `t${count}`, expires_in: 600 },
    }));
    const { call, requests } = await serve(undefined, {
      api: { auth: { type: "client_credentials", tokenUrl: issuer.url, scopes: ["a", "b"] } },
      env,
    });
    await call();
    await later(500_000, call);
    await later(580_000, call);
    expect(authorizations(requests)).toEqual(["Bearer t1", "Bearer t1", "Bearer t2"]);
    expect(issuer.requests[0]).toMatchObject({
      text: "grant_type=client_credentials&scope=a%20b",
      headers: { authorization: `Basic ${btoa("client:s%2B1")}` },
    });
  });

  it("puts the client's secret in the form for a server that wants it there", async () => {
    const { call, requests } = await serve(
      ({ url, text }) => {
        if (url !== "/token") return { json: {} };
        return text.endsWith("client_id=client&client_secret=s%2B1")
          ? { json: { access_token: "t" } }
          : { status: 401, json: { error: "invalid_client" } };
      },
      { api: { auth: { type: "client_credentials", tokenUrl: "/token" } }, env },
    );
    await call();
    expect(authorizations(requests).at(-1)).toBe("Bearer t");
  });

  it("exchanges each caller's token once, and never passes it on", async () => {
    const issuer = await startService(({ text }) => {
      const subject = new URLSearchParams(text).get("subject_token") ?? "";
      return {
        json: { access_token: subject === "mcp-eve" ? subject : subject.replace("mcp", "api") },
      };
    });
    const { call, requests } = await serve(undefined, {
      api: { auth: { type: "token_exchange", tokenUrl: issuer.url, audience: "claims" } },
      env,
    });
    await Promise.all(
      ["ann", "bob", "ann", "bob"].map((id) => call({ path: `/${id}` }, {}, remote(id))),
    );
    expect(requests.map(({ url, headers }) => `${url} ${headers.authorization}`).sort()).toEqual([
      "/ann Bearer api-ann",
      "/ann Bearer api-ann",
      "/bob Bearer api-bob",
      "/bob Bearer api-bob",
    ]);
    expect(issuer.requests).toHaveLength(2);
    expect(Object.fromEntries(new URLSearchParams(issuer.requests[0]?.text))).toMatchObject({
      grant_type: "urn:ietf:params:oauth:grant-type:token-exchange",
      subject_token_type: "urn:ietf:params:oauth:token-type:access_token",
      audience: "claims",
    });
    expect((await failure(call())).code).toBe("UNAUTHENTICATED");
    expect((await failure(call({}, {}, remote("eve")))).code).toBe("UNAUTHENTICATED");
    expect(requests).toHaveLength(4);
  });

  it("asks Entra ID for a token on the caller's behalf", async () => {
    const issuer = await startService({ json: { access_token: "for-the-api" } });
    const auth = { type: "on_behalf_of", tokenUrl: issuer.url, scopes: ["api://claims/.default"] };
    const { call, requests } = await serve(undefined, {
      api: { auth } as never,
      env: { API_AUTH: "app:secret" },
    });
    const { identity } = remote("ann");
    await call({}, {}, { identity });
    expect(Object.fromEntries(new URLSearchParams(issuer.requests[0]?.text))).toEqual({
      grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer",
      requested_token_use: "on_behalf_of",
      assertion: identity.token,
      scope: "api://claims/.default",
      client_id: "app",
      client_secret: "secret",
    });
    expect(requests[0]?.headers.authorization).toBe("Bearer for-the-api");
  });

  it("forgets the least recently used token when it holds too many", async () => {
    const cache = new TokenCache(() => {});
    const get = async (key: string, value: string) =>
      (await cache.get(key, async () => ({ value }))).value;
    await get("idle", "first");
    for (let index = 0; index < 1000; index++)
      await Promise.all([get("busy", `busy-${index}`), get(String(index), "t")]);
    expect([await get("busy", "again"), await get("idle", "again")]).toEqual(["busy-0", "again"]);
  });
});

it("sends each caller's own credential, and never the server's or the MCP token", async () => {
  const { call, requests, secrets } = await serve(undefined, {
    api: { auth: { type: "caller" } },
    env: { API_AUTH: "local" },
  });
  const presenting = (value: string) => remote("ann", { "x-upstream-authorization": value });
  const token = "a-long-credential-of-ann";
  await call({}, {}, presenting(`Bearer ${token}`));
  await call({}, {}, presenting("Basic YTpi"));
  await call();
  for (const caller of [remote("bob"), presenting("Bearer mcp-ann")]) {
    expect(await failure(call({}, {}, caller))).toMatchObject({
      code: "UNAUTHENTICATED",
      hint: expect.stringContaining("X-Upstream-Authorization"),
    });
  }
  expect(authorizations(requests)).toEqual([`Bearer ${token}`, "Basic YTpi", "Bearer local"]);
  expect(secrets).toContain(token);
});
