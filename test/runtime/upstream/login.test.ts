import { describe, expect, it } from "vitest";
import type { LoginHook } from "../../../src/runtime/upstream/types.js";
import { type Answer, failure, type Received, serve } from "./harness.js";

const env = { API_AUTH: "ann:pass-word" };
const as = (id: string, claims = {}) => ({ identity: { caller: { id, claims } } });

/** A form login as Spring Security has it: the session and its token change on logging in. */
function formService(tokenIn: "page" | "cookie") {
  const state = { session: 0, isIn: false };
  const token = () => `csrf-token-${state.session}`;
  const cookie = () => `JSESSIONID=session-${state.session}`;
  const header = tokenIn === "page" ? "x-csrf-token" : "x-xsrf-token";
  const respond = ({ method, url, headers, text }: Received): Answer => {
    const hasSession = headers.cookie?.includes(cookie());
    if (method === "GET" && url === "/login") {
      const cookies = [`${cookie()}; Path=/; HttpOnly`, `XSRF-TOKEN=${token()}`];
      const field = tokenIn === "page" ? `<input name="_csrf" value="${token()}">` : "";
      return {
        headers: {
          "content-type": "text/html",
          "set-cookie": cookies.slice(0, tokenIn === "page" ? 1 : 2) as never,
        },
        body: `<html><form><input type="password">${field}</form></html>`,
      };
    }
    if (method !== "GET" && !(hasSession && headers[header] === token())) return { status: 403 };
    if (url !== "/login") return hasSession && state.isIn ? { json: {} } : { status: 401 };
    if (text !== "username=ann&password=pass-word")
      return { status: 302, headers: { location: "/login?error" } };
    Object.assign(state, { session: state.session + 1, isIn: true });
    return { status: 302, headers: { location: "/", "set-cookie": cookie() } };
  };
  return { state, respond };
}

describe("a session in a cookie", () => {
  const api = { auth: { type: "login", path: "/login", format: "form", csrf: {} } } as const;

  it.each(["page", "cookie"] as const)(
    "is renewed, with its CSRF token from a %s",
    async (place) => {
      const { state, respond } = formService(place);
      const { call, secrets, requests } = await serve(respond, { api, env });
      await Promise.all([call({ method: "POST" }), call()]);
      expect(state.session).toBe(1);
      expect([...secrets]).toEqual(expect.arrayContaining(["session-1", "csrf-token-1"]));

      Object.assign(state, { session: 5, isIn: false });
      await call();
      Object.assign(state, { session: 9, isIn: false });
      requests.length = 0;
      expect((await failure(call({ method: "POST" }))).hint).toContain("logs in again");
      expect(requests).toHaveLength(1);
      expect((await call({ method: "POST" })).status).toBe(200);
    },
  );

  it("is refused when the form leads back to itself", async () => {
    const { call } = await serve(formService("page").respond, { api, env: { API_AUTH: "ann:no" } });
    expect(await failure(call())).toMatchObject({
      code: "UNAUTHENTICATED",
      message: expect.stringContaining("Logging in failed"),
    });
  });
});

describe("the login hook", () => {
  const login: LoginHook = async ({ caller, account, request }) => {
    const { code } = (await request("/captcha")).body;
    const { body } = await request("/login", { json: { ...account, code, as: caller.id } });
    return { token: body.token, headers: { "X-Tenant": "1" } };
  };
  function service() {
    const state = { logins: 0, oldest: 0 };
    const respond = ({ url, headers, text }: Received): Answer => {
      if (url === "/captcha") return { json: { code: 7 }, headers: { "set-cookie": "c=1" } };
      if (url === "/login") {
        const { code, password, as: user } = JSON.parse(text);
        const isRight = code === 7 && password === "pass-word" && headers.cookie === "c=1";
        return isRight
          ? { json: { token: `token-of-${user}-${++state.logins}` } }
          : { status: 401 };
      }
      const number = Number(headers.authorization?.split("-").at(-1));
      return number > state.oldest
        ? { json: [headers.authorization, headers["x-tenant"]] }
        : { status: 401 };
    };
    return { state, respond };
  }

  it("runs once for each caller, and again after a 401", async () => {
    const { state, respond } = service();
    const { call, secrets } = await serve(respond, { env, hooks: { login } });
    await Promise.all([call({}, {}, as("a", { iat: 1 })), call({}, {}, as("a", { iat: 2 }))]);
    expect(await call({}, {}, as("b"))).toMatchObject({ value: ["Bearer token-of-b-2", "1"] });
    state.oldest = 2;
    expect(await call({}, {}, as("a"))).toMatchObject({ value: ["Bearer token-of-a-3", "1"] });
    expect(secrets).toContain("token-of-a-3");
    expect(secrets).not.toContain("1");
  });

  it("runs once for all with sharedLogin", async () => {
    const { state, respond } = service();
    const { call } = await serve(respond, { env, api: { sharedLogin: true }, hooks: { login } });
    await Promise.all([call({}, {}, as("a")), call({}, {}, as("b"))]);
    expect(state.logins).toBe(1);
  });

  it("uses the shared account only when it asks for it", async () => {
    const api = { auth: { type: "bearer" } } as const;
    const answers = { a: { shared: true }, b: {}, c: null, d: "", e: { shared: false } };
    const hooks = { login: (({ caller }) => answers[caller.id]) as LoginHook };
    const { call, requests } = await serve({ json: {} }, { api, env: { API_AUTH: "k" }, hooks });
    await call({}, {}, as("a"));
    for (const id of ["b", "c", "d", "e", "unknown"])
      expect((await failure(call({}, {}, as(id)))).code).toBe("UNAUTHENTICATED");
    expect(requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer k"]);
  });
});

it("puts a dotted field of a JSON login inside an object", async () => {
  const auth = {
    type: "login",
    path: "/login",
    token: "token",
    usernameField: "user.email",
    passwordField: "user.password",
  } as const;
  const { call, requests } = await serve(() => ({ json: { token: "t" } }), {
    api: { auth },
    env: { API_AUTH: "li:pw" },
  });
  await call();
  expect(JSON.parse(requests[0].text)).toEqual({ user: { email: "li", password: "pw" } });
});
