import { ToolError } from "../../../base/errors.js";
import type { Auth } from "../../../contract/api-settings.js";
import { credentialHeader } from "../../../wire/apis.js";
import { valueAt } from "../../../base/fields.js";
import { parseJson } from "../../../wire/long-numbers.js";
import { reportSecret, withoutScheme } from "../secrets.js";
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
import { jwtLifetimeMs, type Token, TokenCache } from "./token-cache.js";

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

const COMMAND_HINT =
  "Run api.auth.command in the project's folder to see why. It must print only the token, or JSON with access_token.";

/** Runs the manifest's command on first need, and again when its token expires or is refused. */
function commandAuthenticator(
  auth: Extract<Auth, { type: "command" }>,
  { platform, onSecret }: AuthContext,
): Authenticator {
  const cache = new TokenCache((token) => reportSecret(token, onSecret));
  const { runCommand = () => Promise.reject(new Error("a Worker cannot run one")) } = platform;
  return async () => {
    const { value, discard } = await cache.get("", () =>
      runCommand(auth.command).then(tokenIn, ({ message }: Error) =>
        commandFailed(`failed: ${message}`),
      ),
    );
    return {
      headers: [placeToken(value, auth, "The token from the command")],
      query: [],
      hint: "The API refused the token that api.auth.command had just printed. Check it, and the header and prefix.",
      discard,
    };
  };
}

/** No message quotes the output, which may hold a credential. */
function commandFailed(problem: string): never {
  throw new ToolError("UNAUTHENTICATED", `The command for a token ${problem}.`, {
    hint: COMMAND_HINT,
  });
}

function tokenIn(output: string): Token {
  const json = parseJson(output.trim());
  const value = valueAt(json, "access_token") ?? valueAt(json, "token") ?? output.trim();
  if (typeof value !== "string" || !/^(?!\{)(?:[a-z-]+ )?[!-~]+$/i.test(value))
    commandFailed("printed something other than one token");
  const seconds = Number(valueAt(json, "expires_in"));
  return { value, lifetimeMs: seconds > 0 ? seconds * 1000 : jwtLifetimeMs(value) };
}
