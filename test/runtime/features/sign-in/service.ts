import { createHash, randomUUID } from "node:crypto";
import { json, type Received, type Responder, startApi } from "../../support/api.js";

/** An API whose users have a key, a password and OAuth. `/notes` tells whose credential came. */
export async function startService() {
  const state = {
    /** The owner of each credential that it accepts. */
    owners: new Map(["alice", "bob", "admin"].map((name) => [`key-of-${name}`, name])),
    passwords: { alice: "alice's 密码", bob: "bob's password" } as Record<string, string>,
    refreshTokens: new Map<string, string>(),
    /** Who is signed in on its own pages. */
    visitor: "alice" as string | undefined,
    expiresIn: 3600,
    /** Answers in place of the service. */
    override: undefined as ((request: Received) => Responder | false | undefined) | undefined,
  };
  const codes = new Map<string, { user: string; challenge: string }>();
  const issue = (user: string): string => {
    const token = `token-${randomUUID()}`;
    state.owners.set(token, user);
    return token;
  };

  function grant({ body, headers }: Received): Responder {
    const form = Object.fromEntries(new URLSearchParams(body));
    if (headers.authorization !== `Basic ${btoa("kiln:clientsecret")}`)
      return json({ error: "invalid_client" }, 401);
    const code = codes.get(form.code);
    const challenge = createHash("sha256")
      .update(form.code_verifier ?? "")
      .digest("base64url");
    const user =
      code?.challenge === challenge ? code.user : state.refreshTokens.get(form.refresh_token);
    codes.delete(form.code);
    state.refreshTokens.delete(form.refresh_token);
    if (!user) return json({ error: "invalid_grant" }, 400);
    const refresh_token = randomUUID();
    state.refreshTokens.set(refresh_token, user);
    const tokens = { access_token: issue(user), refresh_token, id_token: "not.checked.here" };
    return json({ ...tokens, token_type: "bearer", expires_in: state.expiresIn });
  }

  function answer(request: Received): Responder {
    const { pathname, searchParams: query } = new URL(request.url, "http://service");
    const { authorization, cookie, "x-api-key": key } = request.headers;
    if (pathname === "/token") return grant(request);
    if (pathname === "/authorize") {
      const back = new URL(query.get("redirect_uri")!);
      const code = randomUUID();
      codes.set(code, { user: state.visitor!, challenge: query.get("code_challenge")! });
      const outcome = state.visitor ? { code } : { error: "access_denied" };
      back.search = String(new URLSearchParams({ ...outcome, state: query.get("state")! }));
      return json({}, 302, { location: back.href });
    }
    if (pathname === "/login") {
      const { username, password } = JSON.parse(request.body);
      if (state.passwords[username] !== password)
        return json({ message: `${password} is wrong` }, 401);
      const token = issue(username);
      return json({ token }, 200, { "set-cookie": `SESSION=${token}` });
    }
    const given = String(key ?? authorization?.replace("Bearer ", "") ?? cookie?.slice(8));
    const login = state.owners.get(given);
    if (!login || pathname === "/notes/locked") return json({ message: "No." }, 401);
    return json(pathname === "/user" ? { login } : { owner: login, echo: `sent ${given}` });
  }

  const api = await startApi((response, request) =>
    (state.override?.(request) || answer(request))(response, request),
  );
  return Object.assign(state, api, {
    count: (path: string) => api.requests.filter(({ url }) => url.startsWith(path)).length,
    endSessions() {
      for (const token of state.owners.keys())
        if (token.startsWith("token-")) state.owners.delete(token);
    },
  });
}
