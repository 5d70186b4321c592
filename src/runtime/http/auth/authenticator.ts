import type { IncomingMessage } from "node:http";
import type { App } from "../../mcp/app.js";
import type { Caller, Identity } from "../../base/caller.js";
import { SettingsError } from "../../../contract/errors.js";
import { headerOf } from "../exchange.js";
import { Refusal } from "../refusal.js";
import { type HttpSettings, isLoopback } from "../settings.js";
import { createTokenVerifier, readNamedCallers } from "./tokens.js";

/** One way of telling who holds a bearer token. */
export interface Verifier {
  kind: "tokens" | "oauth";
  hasManyCallers: boolean;
  /** Resolves to the caller, or to why the token is no good. */
  verify(token: string): Promise<Caller | string>;
  /** The RFC 9728 document, and the URL at which clients find it. */
  metadata?: { url(): URL; read(): Promise<unknown> };
}

export interface Authenticator {
  /** Absent when the server is open. */
  verifier?: Verifier;
  identify(request: IncomingMessage): Promise<Identity>;
}

/** `resource` gives the endpoint's URL, which is not known until the server listens. */
export async function createAuthenticator(
  app: App,
  settings: HttpSettings,
  resource: () => URL,
): Promise<Authenticator> {
  const { env } = app;
  const [hasTokens, hasIssuer] = [env["MCP_TOKENS"]?.trim(), env["MCP_OAUTH_ISSUER"]?.trim()];
  if (hasTokens && hasIssuer) {
    throw new SettingsError(
      "MCP_TOKENS and MCP_OAUTH_ISSUER are both set, so one name could mean two callers. Keep one.",
    );
  }
  if (hasIssuer) {
    const { createOAuthVerifier } = await import("./oauth.js");
    return bearer(createOAuthVerifier(app, settings, resource));
  }
  // Half an OAuth configuration must not start a server that checks less than its operator thinks.
  const stray = ["MCP_OAUTH_AUDIENCE", "MCP_OAUTH_JWKS_URL"].find((name) => env[name]?.trim());
  if (stray) throw new SettingsError(`${stray} is set, so MCP_OAUTH_ISSUER must be too.`);
  return hasTokens ? bearer(createTokenVerifier(app)) : open(app, settings);
}

function open({ env }: App, { host }: HttpSettings): Authenticator {
  if (!isLoopback(host) && env["MCP_ALLOW_UNAUTHENTICATED"] !== "1") {
    throw new SettingsError(
      `Refusing to listen on ${host} without authentication. Set MCP_TOKENS or MCP_OAUTH_ISSUER. ` +
        "If something in front already checks callers, set MCP_ALLOW_UNAUTHENTICATED=1.",
    );
  }
  const caller = readNamedCallers(env, ["anonymous"])("anonymous");
  return {
    identify: (request) => Promise.resolve({ caller, header: (name) => headerOf(request, name) }),
  };
}

function bearer(verifier: Verifier): Authenticator {
  function challenge(message: string, error?: string): Refusal {
    const metadata = verifier.metadata?.url().href;
    const fields = [
      'realm="mcp"',
      error && `error="${error}", error_description="${message}"`,
      metadata && `resource_metadata="${metadata}"`,
    ];
    return new Refusal(401, "UNAUTHENTICATED", message, {
      headers: { "www-authenticate": `Bearer ${fields.filter(Boolean).join(", ")}` },
    });
  }

  return {
    verifier,
    async identify(request) {
      const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
      if (!token) throw challenge("Send a token in the header Authorization: Bearer <token>.");
      const caller = await verifier.verify(token);
      if (typeof caller === "string") throw challenge(caller, "invalid_token");
      // No setting can make the MCP token an upstream credential.
      const header = (name: string): string | undefined =>
        name.toLowerCase() === "authorization" ? undefined : headerOf(request, name);
      return { caller, token, header };
    },
  };
}
