import { callerAuthenticator } from "./caller.js";
import type { Authenticator } from "./credentials.js";
import { loginAuthenticator } from "./login.js";
import { clientCredentialsAuthenticator, tokenExchangeAuthenticator } from "./oauth.js";
import { schemeAuthenticator, type StaticScheme } from "./schemes.js";
import type { AuthContext } from "./token-request.js";

/** `api.auth` applies to every operation. Without it, each follows the spec's security. */
export function createAuthenticator(context: AuthContext): Authenticator {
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
      return loginAuthenticator(auth, context);
    case "client_credentials":
      return clientCredentialsAuthenticator(auth, context);
    case "token_exchange":
      return tokenExchangeAuthenticator(auth, context);
    case "caller":
      return callerAuthenticator(auth, context);
  }
}
