import { parsePath } from "../../../base/dotted-path.js";
import type { Auth } from "../../../contract/api-settings.js";
import { type Fields, isFields, valueAt } from "../../../base/fields.js";
import { ToolError } from "../../../base/errors.js";
import type { ReplyContent } from "../types.js";
import { type Authenticator, unsetHint } from "./credentials.js";
import { sendLoginRequest, Session } from "./session.js";
import { type Token, TokenCache } from "./token-cache.js";
import { type AuthContext, readAccount } from "./token-request.js";

type Login = Extract<Auth, { type: "login" }>;

const HINT =
  "Check API_AUTH, which is username:password, and the path and field names in api.auth. A captcha or an encrypted password needs a `login` hook.";

/** Logs in on first need, and again when the API refuses the token or the session. */
export function loginAuthenticator(auth: Login, context: AuthContext): Authenticator {
  const account = readAccount(context);
  if (account === undefined)
    return () => ({ headers: [], query: [], hint: unsetHint("API_AUTH (as username:password)") });
  const cache = new TokenCache<Session>((session) => session.reportSecrets(context.onSecret));
  return async () => {
    const { value: session, discard } = await cache.get("", () => logInAs(auth, account, context));
    return {
      headers: session.present(auth),
      query: [],
      hint: "The API refused what it had just issued. Check the header and prefix in api.auth, and the account in API_AUTH.",
      discard,
      observe: keepsCookies(auth) ? (head) => session.keepCookies(head) : undefined,
      hasCsrfToken: auth.csrf !== undefined,
    };
  };
}

function keepsCookies({ token, csrf }: Login): boolean {
  return token === undefined || csrf !== undefined;
}

/** In JSON, a dotted name such as `user.email` is a field inside an object. */
function nested(fields: Fields): Fields {
  const root: Fields = {};
  for (const [name, value] of Object.entries(fields)) {
    const keys = parsePath(name);
    const last = keys.pop() ?? name;
    keys.reduce((parent, key) => (parent[key] ??= {}) as Fields, root)[last] = value;
  }
  return root;
}

export async function logInAs(
  auth: Login,
  account: { id: string; secret: string },
  context: AuthContext,
): Promise<Token<Session>> {
  const { path, csrf, usernameField = "username", passwordField = "password" } = auth;
  const fields = { ...auth.fields, [usernameField]: account.id, [passwordField]: account.secret };
  const session = new Session();
  const refreshCsrf = async (): Promise<void> => {
    if (csrf) await (await import("./csrf.js")).fetchCsrfToken(context, session, { path, ...csrf });
  };

  await refreshCsrf();
  const { content } = await sendLoginRequest(
    context,
    session,
    path,
    auth.format === "form" ? { form: fields } : { json: nested(fields) },
    {
      failure: "Logging in failed",
      hint: HINT,
      envelope: context.api.envelope,
      followsRedirects: !keepsCookies(auth),
      refusesLoginPage: true,
    },
  );
  if (auth.token === undefined && session.cookies.size === 0) {
    throw new ToolError("UNAUTHENTICATED", "The reply to logging in set no cookie.", {
      hint: "If the reply holds a token, give its dotted path as api.auth.token.",
    });
  }
  // A login replaces the CSRF token.
  await refreshCsrf();
  if (auth.token !== undefined) session.token = tokenIn(content, auth.token);
  if (!keepsCookies(auth)) session.cookies.clear();
  return { value: session };
}

function tokenIn(content: ReplyContent, path: string): string {
  const reply = content.kind === "json" ? content.value : undefined;
  const value = valueAt(reply, path);
  if (typeof value === "string" && value !== "") return value;
  const found = isFields(reply)
    ? `Its fields are ${Object.keys(reply).slice(0, 20).join(", ")}.`
    : "It is not a JSON object.";
  throw new ToolError(
    "UNAUTHENTICATED",
    `The reply to logging in has no token at "${path}". ${found}`,
    {
      hint: "Check API_AUTH, and that api.auth.token is the dotted path of the token in the whole reply.",
    },
  );
}
