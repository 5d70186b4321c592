import { createRemoteJWKSet, customFetch, type JWTVerifyGetKey } from "jose";
import { fetch } from "undici";
import * as z from "zod";
import type { App } from "../../mcp/app.js";
import { createDispatcher } from "../../node/dispatchers.js";

const TIMEOUT_MS = 5000;

const Metadata = z.object({ issuer: z.string(), jwks_uri: z.url({ protocol: /^https?$/ }) });

/** The issuer's signing keys, fetched on first need: the server starts while the issuer is down. */
export function createIssuerKeys(app: App, issuer: string, jwksUrl?: URL): JWTVerifyGetKey {
  const { env, log } = app;
  const onSecret = (secret: string): void => app.addSecret(secret);

  /** With the API's proxy and certificates. Keys are seldom fetched, so nothing is kept open. */
  async function get(url: string): Promise<Response> {
    const dispatcher = await createDispatcher(url.startsWith("https:"), { env, log, onSecret });
    try {
      const reply = await fetch(url, {
        headers: { accept: "application/json" },
        redirect: "manual",
        signal: AbortSignal.timeout(TIMEOUT_MS),
        dispatcher,
      });
      return new Response(reply.ok ? await reply.text() : null, { status: reply.status });
    } finally {
      await dispatcher.destroy();
    }
  }

  async function discover(): Promise<URL> {
    for (const url of metadataUrls(new URL(issuer))) {
      const reply = await get(url);
      const { data } = Metadata.safeParse(await reply.json().catch(() => undefined));
      if (!reply.ok || !data) continue;
      if (data.issuer === issuer) return new URL(data.jwks_uri);
      throw new Error(`The issuer calls itself ${data.issuer}. Set MCP_OAUTH_ISSUER to just that.`);
    }
    throw new Error(`${issuer} publishes no metadata with a jwks_uri. Set MCP_OAUTH_JWKS_URL.`);
  }

  async function load(): Promise<JWTVerifyGetKey> {
    return createRemoteJWKSet(jwksUrl ?? (await discover()), { [customFetch]: get });
  }

  let keys: Promise<JWTVerifyGetKey> | undefined;
  return async (header, token) => {
    keys ??= load().catch((error: unknown) => {
      keys = undefined;
      throw error;
    });
    return (await keys)(header, token);
  };
}

/** RFC 8414 puts the well-known part before an issuer's path, and OpenID Connect after it. */
function metadataUrls({ origin, pathname }: URL): Set<string> {
  const path = pathname.replace(/\/$/, "");
  return new Set([
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ]);
}
