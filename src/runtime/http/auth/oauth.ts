import { getOAuthProtectedResourceMetadataUrl } from "@modelcontextprotocol/server";
import { createIntrospection } from "./introspection.js";
import type { App } from "../../mcp/app.js";
import type { Caller } from "../../base/caller.js";
import type { OAuthSettings } from "../../base/http-settings.js";
import type { Catalog } from "../../../contract/catalog.js";
import { listingsIn } from "../../../conventions/runtime-package.js";
import { SettingsError } from "../../../base/errors.js";
import { lazy } from "../../../base/lazy.js";
import { isLoopback } from "../origin.js";
import { type AuthOptions, timingSafeEqual, type Verifier } from "./verifier.js";

/** How long a verified token is cached, and so how long one that was revoked is still accepted. */
const CACHE_MS = 60_000;
const MAX_CACHED = 10_000;
const SECRET_END = 16;

/** Accepts access tokens that `MCP_OAUTH_ISSUER` issued for this server. */
export function createOAuthVerifier(
  app: App,
  settings: OAuthSettings,
  { host, resource, fetchDocument = fetch }: AuthOptions,
): Verifier {
  checkSetup(app, settings, host);
  const { issuer, client } = settings;
  const check = lazy(async () => {
    const audiences = settings.audiences.length > 0 ? settings.audiences : [resource().href];
    const options = { ...settings, audiences, fetchDocument };
    return client === undefined
      ? (await import("./jwt.js")).createJwtCheck(options)
      : createIntrospection(options, client);
  });
  const cache = new Map<string, { token: string; caller: Caller; until: number }>();

  async function verify(token: string): Promise<Caller | string> {
    // The key leaves out the end, which is enough to keep the token secret and is compared in constant time.
    const key = token.slice(0, -SECRET_END);
    const hit = cache.get(key);
    if (hit && hit.until > Date.now() && timingSafeEqual(token, hit.token)) return hit.caller;

    const verified = await (await check())(token);
    if (typeof verified === "string") return verified;
    const { caller, expiresAt } = verified;
    if (cache.size >= MAX_CACHED) cache.clear();
    cache.set(key, { token, caller, until: Math.min(expiresAt, Date.now() + CACHE_MS) });
    return caller;
  }

  // Entra ID issues a scope's short name, but must be asked for it behind the resource's URL.
  const requestable = (scope: string): string =>
    settings.scopes?.find((each) => each === scope || each.endsWith(`/${scope}`)) ??
    (isEntra(issuer) && !scope.includes("://") ? `${resource().href}/${scope}` : scope);
  const scopes = lazy(
    async () => settings.scopes ?? (await scopesIn(app.catalog)).map(requestable),
  );
  return {
    kind: "oauth",
    hasManyCallers: true,
    verify,
    requestable,
    metadata: {
      url: () => new URL(getOAuthProtectedResourceMetadataUrl(resource())),
      scopes,
      async read() {
        const supported = await scopes();
        return {
          resource: resource().href,
          resource_name: app.catalog.name,
          authorization_servers: [issuer],
          bearer_methods_supported: ["header"],
          ...(supported.length > 0 && { scopes_supported: supported }),
        };
      },
    },
  };
}

/** Its issuers end like this in every cloud. */
const isEntra = (issuer: string): boolean => issuer.endsWith("/v2.0");

function checkSetup(
  app: App,
  { issuer, jwksUrl, introspectionUrl, scopes }: OAuthSettings,
  host: string | undefined,
): void {
  if (!app.settings.http().publicUrl && !isLoopback(host)) {
    throw new SettingsError(
      "OAuth needs MCP_PUBLIC_URL, the URL that clients use, such as https://mcp.example.com/mcp.",
    );
  }
  if (isEntra(issuer) && scopes?.some((scope) => scope.startsWith("api://"))) {
    app.log.warn(
      "Entra ID refuses an api:// scope from a client that names this server as its resource (AADSTS9010010). Make the endpoint's URL an Application ID URI, and put it before each scope in MCP_OAUTH_SCOPES.",
    );
  }
  const keySource = introspectionUrl ?? jwksUrl ?? new URL(issuer);
  if (keySource.protocol === "http:" && !isLoopback(keySource.hostname)) {
    app.log.warn(
      "The issuer is asked over plain HTTP. Whoever can alter its answers can forge tokens.",
    );
  }
}

async function scopesIn({ groups, resources = [], prompts = [] }: Catalog): Promise<string[]> {
  const tools = (await Promise.all(groups.map(listingsIn))).flat();
  const scopes = [...tools, ...resources, ...prompts].flatMap((item) => item.scopes ?? []);
  return [...new Set(scopes)].sort();
}
