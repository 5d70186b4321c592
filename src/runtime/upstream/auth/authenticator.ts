import { lazy } from "../../../base/lazy.js";
import { callerAuthenticator } from "./caller.js";
import type { Authenticator } from "./credentials.js";
import { clientCredentialsAuthenticator, tokenExchangeAuthenticator } from "./oauth.js";
import { schemeAuthenticator, type StaticScheme } from "./schemes.js";
import type { AuthContext } from "./token-request.js";

export function createAuthenticator(context: AuthContext): Authenticator {
  const { login } = context;
  const declared = declaredAuthenticator(context);
  return login
    ? onFirstUse(async () =>
        (await import("./login-hook.js")).hookAuthenticator(login, declared, context),
      )
    : declared;
}

function onFirstUse(load: () => Promise<Authenticator>): Authenticator {
  const authenticator = lazy(load);
  return async (operation, identity) => (await authenticator())(operation, identity);
}

/** `api.auth` applies to every operation. Without it, each follows the spec's security. */
function declaredAuthenticator(context: AuthContext): Authenticator {
  const { auth, schemes = {}, security = [] } = context.api;
  const always = (scheme: StaticScheme): Authenticator =>
    schemeAuthenticator({ auth: scheme }, () => [["auth"]], context);
  switch (auth?.type) {
    case undefined:
      return schemeAuthenticator(schemes, (operation) => operation.security ?? security, context);
    case "bearer":
    case "basic":
      return always({ type: auth.type, variable: "API_AUTH" });
    case "header":
      return always({
        type: "apiKey",
        in: "header",
        name: auth.name,
        prefix: auth.prefix,
        variable: "API_AUTH",
      });
    case "login":
      return onFirstUse(async () => (await import("./login.js")).loginAuthenticator(auth, context));
    case "client_credentials":
      return clientCredentialsAuthenticator(auth, context);
    case "token_exchange":
    case "on_behalf_of":
      return tokenExchangeAuthenticator(auth, context);
    case "caller":
      return callerAuthenticator(auth, context);
  }
}
