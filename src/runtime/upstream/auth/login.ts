import type { Auth } from "../../../contract/api-settings.js";
import { ToolError } from "../../../contract/errors.js";
import { resolveBaseUrl } from "../base-url.js";
import { formText } from "../../../contract/request/forms.js";
import { encodeLiteral } from "../../../contract/request/percent.js";
import { FORM_TYPE, JSON_TYPE } from "../../../contract/media-type.js";
import { withQuery } from "../../../contract/request/request.js";
import { isFields, valueAt } from "../../../contract/fields.js";
import { type Authenticator, placeToken, unsetHint } from "./credentials.js";
import { reportSecret } from "../secrets.js";
import { type Token, TokenCache } from "./token-cache.js";
import { type AuthContext, readAccount, requestToken } from "./token-request.js";

type Login = Extract<Auth, { type: "login" }>;

/** Logs in on first need, and again when the API refuses the token. */
export function loginAuthenticator(auth: Login, context: AuthContext): Authenticator {
  const account = readAccount(context);
  if (account === undefined)
    return () => ({ headers: [], query: [], hint: unsetHint("API_AUTH (as username:password)") });
  const cache = new TokenCache(context.onSecret);
  return async () => {
    const { value, discard } = await cache.get("", () => logIn(auth, account, context));
    return {
      headers: [placeToken(value, auth, "The token from logging in")],
      query: [],
      hint: "The API refused a token that it had just issued. Check the header and prefix in api.auth, and the account in API_AUTH.",
      discard,
    };
  };
}

async function logIn(
  auth: Login,
  account: { id: string; secret: string },
  context: AuthContext,
): Promise<Token> {
  const { usernameField = "username", passwordField = "password" } = auth;
  const fields = { ...auth.fields, [usernameField]: account.id, [passwordField]: account.secret };
  const isForm = auth.format === "form";
  const base = resolveBaseUrl(context.api, context.settings);
  const url = withQuery(base.prefix + encodeLiteral(auth.path.replace(/^\/?/, "/")), [base.query]);
  const headers: Record<string, string> = {};
  context.headers.addFixed(headers);
  headers["content-type"] = isForm ? FORM_TYPE : JSON_TYPE;

  const reply = await requestToken(
    context,
    { url, headers, body: isForm ? formText(fields) : JSON.stringify(fields) },
    {
      failure: "Logging in failed",
      hint: "Check API_AUTH, which is username:password, and the path and field names in api.auth. The login must not need a captcha.",
      envelope: context.api.envelope,
    },
  );
  const value = valueAt(reply, auth.token);
  if (typeof value !== "string" || value === "") {
    const found = isFields(reply)
      ? `Its fields are ${Object.keys(reply).slice(0, 20).join(", ")}.`
      : "It is not a JSON object.";
    throw new ToolError(
      "UNAUTHENTICATED",
      `The reply to logging in has no token at "${auth.token}". ${found}`,
      {
        hint: "Check API_AUTH, and that api.auth.token is the dotted path of the token in the whole reply.",
      },
    );
  }
  reportSecret(value, context.onSecret);
  return { value };
}
