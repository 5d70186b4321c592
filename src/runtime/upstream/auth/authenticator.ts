import { ToolError } from "../../../base/errors.js";
import type { Auth } from "../../../contract/api-settings.js";
import { credentialHeader } from "../../../wire/apis.js";
import { reportSecret, withoutScheme } from "../secrets.js";
import { commandAuthenticator } from "./command.js";
import { type Authenticator, isSignedIn, placeToken, unsetHint } from "./credentials.js";
import { hookAuthenticator } from "./login-hook.js";
import { loginAuthenticator } from "./login.js";
import {
  clientCredentialsAuthenticator,
  refreshTokenAuthenticator,
  tokenExchangeAuthenticator,
} from "./oauth.js";
import { schemeAuthenticator, type StaticScheme } from "./schemes.js";
import type { AuthContext } from "./token-request.js";

export function createAuthenticator(context: AuthContext): Authenticator {
  const { login } = context;
  const declared = declaredAuthenticator(context);
  const shared = login ? hookAuthenticator(login, declared, context) : declared;
  if (!context.api.perUser) return shared;
  return (operation, identity) => {
    if (isSignedIn(identity)) return identity.authenticate(operation);
    // Only over stdio, where a caller has no headers, is the environment's account the user's own.
    if (identity.header === undefined) return shared(operation, identity);
    throw new ToolError("UNAUTHENTICATED", "This caller has linked no account.");
  };
}

export function declaredAuthenticator(context: AuthContext): Authenticator {
  const { auth, schemes = {}, security = [] } = context.api;
  const always = (scheme: StaticScheme): Authenticator =>
    schemeAuthenticator({ auth: scheme }, () => [["auth"]], context);
  switch (auth?.type) {
    case undefined:
      return schemeAuthenticator(schemes, (operation) => operation.security ?? security, context);
    case "bearer":
    case "basic":
      return always({ ...auth, variable: "API_AUTH" });
    case "header":
      return always({
        type: "apiKey",
        in: "header",
        name: auth.name,
        prefix: auth.prefix,
        variable: "API_AUTH",
      });
    case "login":
      return loginAuthenticator(auth, context);
    case "client_credentials":
      return clientCredentialsAuthenticator(auth, context);
    case "refresh_token":
      return refreshTokenAuthenticator(auth, context);
    case "command":
      return commandAuthenticator(auth, context);
    case "token_exchange":
    case "on_behalf_of":
      return tokenExchangeAuthenticator(auth, context);
    case "caller":
      return callerAuthenticator(auth, context);
  }
}

/** A shorter credential is masked only in its own call, since it may be an ordinary word or number. */
const MIN_SHARED_LENGTH = 24;

/** Each caller presents their own credential for the API. Over stdio the one caller's is `API_AUTH`. */
function callerAuthenticator(
  auth: Extract<Auth, { type: "caller" }>,
  { settings, onSecret }: AuthContext,
): Authenticator {
  const from = credentialHeader(auth, settings.apiName);
  const local = settings.auth;
  if (local !== undefined) reportSecret(local, onSecret);
  const presenting = (token: string, source: string): ReturnType<Authenticator> => ({
    headers: [placeToken(token, auth, source)],
    query: [],
    hint: `The API refused the credential in ${source}. Check that it is right and has not expired.`,
  });

  return (_operation, identity) => {
    if (identity.header === undefined) {
      return local === undefined
        ? { headers: [], query: [], hint: unsetHint("API_AUTH") }
        : presenting(local, "API_AUTH");
    }
    const token = identity.header(from.toLowerCase())?.trim();
    const hint = `Send your own credential for the API in the ${from} header of each MCP request.`;
    if (!token) throw new ToolError("UNAUTHENTICATED", `The ${from} header is missing.`, { hint });
    if (identity.token !== undefined && token.split(/\s+/).includes(identity.token)) {
      throw new ToolError(
        "UNAUTHENTICATED",
        `The ${from} header holds the MCP access token, which is never passed on.`,
        { hint },
      );
    }
    if (withoutScheme(token).length >= MIN_SHARED_LENGTH) reportSecret(token, onSecret);
    return presenting(token, `the ${from} header`);
  };
}
