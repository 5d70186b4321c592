import type { TokenPlacement } from "../../../contract/api-settings.js";
import { ToolError } from "../../../base/errors.js";
import { valueAt } from "../../../base/fields.js";
import type { Caller } from "../../base/caller.js";
import { resolveBaseUrl } from "../base-url.js";
import { reportSecret } from "../secrets.js";
import type { LoginCall, LoginHook, LoginResult, ReplyContent } from "../types.js";
import type { Authenticator } from "./credentials.js";
import { sendLoginRequest, Session } from "./session.js";
import { type Token, TokenCache } from "./token-cache.js";
import { type AuthContext, readAccount } from "./token-request.js";

const HINT = "Check the `login` hook in src/server.ts, and the account that it uses.";

/** These use the caller's own credential, so leaving a call to them shares nothing. */
const OF_THE_CALLER = new Set<string | undefined>(["caller", "token_exchange", "on_behalf_of"]);

/** Logs in through the user's hook. `declared` applies when the hook asks for it. */
export function hookAuthenticator(
  hook: LoginHook,
  declared: Authenticator,
  context: AuthContext,
): Authenticator {
  const cache = new TokenCache<Session | undefined>((it) => it?.reportSecrets(context.onSecret));
  const placement = tokenPlacementOf(context);
  const account = readAccount(context);
  return async (operation, identity) => {
    const { caller } = identity;
    // Two tokens with one subject may differ in their tenant, so the claims are part of the key.
    const key = context.api.sharedLogin ? "" : JSON.stringify([caller.id, stableClaims(caller)]);
    const { value: session, discard } = await cache.get(key, () =>
      logInByHook(hook, caller, () => account, context),
    );
    if (!session) return declared(operation, identity);
    return {
      headers: session.present(placement),
      query: [],
      hint: `The API refused what logging in had just given. ${HINT}`,
      discard,
      observe: session.cookies.size > 0 ? (head) => session.keepCookies(head) : undefined,
    };
  };
}

/** Without those that change with each token, which would make each renewal a new login. */
function stableClaims({ claims }: Caller): unknown[] {
  return Object.entries(claims ?? {}).filter(
    ([name]) => !/^(?:iat|exp|nbf|jti|uti|aio|rh)$/.test(name),
  );
}

/** A token goes where `api.auth`, or else the spec's only scheme, has its credential. */
export function tokenPlacementOf({ api: { auth, schemes = {} } }: AuthContext): TokenPlacement {
  if (auth?.type === "header") return { header: auth.name, prefix: auth.prefix };
  if (auth) return "header" in auth || "prefix" in auth ? auth : {};
  const [only, other] = Object.values(schemes);
  return only?.type === "apiKey" && only.in === "header" && !other ? { header: only.name } : {};
}

/** Gives no session where the hook leaves the call to `api.auth`. */
export async function logInByHook(
  hook: LoginHook,
  caller: Caller,
  accountOf: () => { id: string; secret: string } | undefined,
  context: AuthContext,
): Promise<Token<Session | undefined>> {
  const { api, settings, onSecret } = context;
  const jar = new Session();
  const purpose = { failure: "Logging in failed", hint: HINT, envelope: api.envelope };
  const call: LoginCall = {
    caller,
    api: settings.apiName,
    get baseUrl() {
      return resolveBaseUrl(api, settings).prefix;
    },
    get account() {
      const account = accountOf();
      return account && { username: account.id, password: account.secret };
    },
    get cookies() {
      return Object.fromEntries(jar.cookies);
    },
    async request(path, options = {}) {
      const { head, content } = await sendLoginRequest(context, jar, path, options, purpose);
      return { ...head, body: bodyOf(content) };
    },
    secret: (value) => reportSecret(value, onSecret),
  };
  const given = await hook(call);
  if (given == null) {
    if (OF_THE_CALLER.has(api.auth?.type)) return { value: undefined };
    throw new ToolError("UNAUTHENTICATED", "The login hook gave no account for this caller.", {
      hint: "Nothing was sent. If this caller may use the server's own account, the hook must return { shared: true }.",
    });
  }
  if (valueAt(given, "shared") === true) return { value: undefined };

  const result = typeof given === "string" ? { token: given } : (given as LoginResult);
  const session = new Session();
  session.token = result.token || undefined;
  for (const [name, value] of Object.entries(result.headers ?? {}))
    if (value) session.headers.set(name.toLowerCase(), value);
  for (const [name, value] of Object.entries(result.cookies ?? {}))
    if (value) session.cookies.set(name, value);
  if (session.present().length === 0) {
    const message = "The login hook returned no token, header or cookie.";
    throw new ToolError("UNAUTHENTICATED", message, { hint: HINT });
  }
  return { value: session, lifetimeMs: result.expiresIn ? result.expiresIn * 1000 : undefined };
}

function bodyOf(content: ReplyContent): unknown {
  if (content.kind === "empty") return undefined;
  if (content.kind === "json") return content.value;
  return content.kind === "text" ? content.text : content.bytes;
}
