import { createHash } from "node:crypto";
import { getOAuthProtectedResourceMetadataUrl } from "@modelcontextprotocol/server";
import { errors, type JWTPayload, jwtVerify } from "jose";
import type { App } from "../../mcp/app.js";
import type { Caller } from "../../base/caller.js";
import type { Access, Catalog } from "../../../contract/catalog.js";
import { SettingsError } from "../../../contract/errors.js";
import { Refusal } from "../refusal.js";
import { type HttpSettings, isLoopback, readList, readUrl } from "../settings.js";
import type { Verifier } from "./authenticator.js";
import { createIssuerKeys } from "./issuer.js";

/** For an issuer whose clock is ahead of ours. Expiry gets no such allowance. */
const CLOCK_SKEW_SECONDS = 30;
/** How long a checked signature is trusted, and so how long a withdrawn key outlives its set. */
const REMEMBER_MS = 60_000;
const MAX_REMEMBERED = 10_000;

const EXPIRED = "The token has expired.";

/** Accepts JWT access tokens that `MCP_OAUTH_ISSUER` signed for this server. */
export function createOAuthVerifier(
  app: App,
  settings: HttpSettings,
  resource: () => URL,
): Verifier {
  const { issuer, jwksUrl, audiences } = readOAuthSettings(app, settings);
  const keys = createIssuerKeys(app, issuer, jwksUrl);
  const remembered = new Map<string, { caller: Caller; until: number }>();

  async function check(token: string): Promise<JWTPayload | string> {
    try {
      const { payload } = await jwtVerify(token, keys, {
        issuer,
        audience: audiences.length > 0 ? audiences : resource().href,
        requiredClaims: ["exp"],
        clockTolerance: CLOCK_SKEW_SECONDS,
      });
      return payload;
    } catch (error) {
      const fault = faultInToken(error);
      if (fault) return fault;
      // Not a 401, which would send every user to log in again.
      throw new Refusal(503, "UPSTREAM_UNAVAILABLE", "The issuer's keys could not be fetched.", {
        retryAfterSeconds: 5,
        cause: error,
      });
    }
  }

  async function verify(token: string): Promise<Caller | string> {
    const digest = createHash("sha256").update(token).digest("hex");
    const known = remembered.get(digest);
    if (known && known.until > Date.now()) return known.caller;

    const claims = await check(token);
    if (typeof claims === "string") return claims;
    const expiresAt = (claims.exp ?? 0) * 1000;
    if (expiresAt <= Date.now()) return EXPIRED;
    const caller = callerOf(claims);
    if (!caller) return "The token names no subject or client.";

    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    remembered.set(digest, { caller, until: Math.min(expiresAt, Date.now() + REMEMBER_MS) });
    return caller;
  }

  let scopes: Promise<string[]> | undefined;
  return {
    kind: "oauth",
    hasManyCallers: true,
    verify,
    metadata: {
      url: () => new URL(getOAuthProtectedResourceMetadataUrl(resource())),
      async read() {
        const supported = await (scopes ??= scopesIn(app.catalog));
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

function readOAuthSettings(
  { env, log }: App,
  { host, publicUrl }: HttpSettings,
): { issuer: string; jwksUrl: URL | undefined; audiences: string[] } {
  if (!publicUrl && !isLoopback(host)) {
    throw new SettingsError(
      "OAuth needs MCP_PUBLIC_URL, the URL that clients use, such as https://mcp.example.com/mcp.",
    );
  }
  const issuerUrl = readUrl(env, "MCP_OAUTH_ISSUER");
  const jwksUrl = readUrl(env, "MCP_OAUTH_JWKS_URL");
  const keySource = jwksUrl ?? issuerUrl;
  if (keySource?.protocol === "http:" && !isLoopback(keySource.hostname)) {
    log.warn("Signing keys are fetched over plain HTTP. Whoever can alter them can forge tokens.");
  }
  // Issuers are compared as text, and parsing would add a slash.
  const issuer = env["MCP_OAUTH_ISSUER"]?.trim() ?? "";
  return { issuer, jwksUrl, audiences: readList(env, "MCP_OAUTH_AUDIENCE") };
}

/** Undefined when the fault is not the token's. The text goes in a header, so it has no quotes. */
function faultInToken(error: unknown): string | undefined {
  if (error instanceof errors.JWTExpired) return EXPIRED;
  if (error instanceof errors.JWTClaimValidationFailed) {
    return `The token's ${error.claim} claim is missing or is not right for this server.`;
  }
  const isUnsigned = [
    errors.JWSInvalid,
    errors.JWTInvalid,
    errors.JWSSignatureVerificationFailed,
    errors.JWKSNoMatchingKey,
    errors.JWKSMultipleMatchingKeys,
    errors.JOSENotSupported,
  ].some((kind) => error instanceof kind);
  return isUnsigned ? "The token is not a JWT that the issuer signed." : undefined;
}

function callerOf(claims: JWTPayload): Caller | undefined {
  const id = [claims.sub, claims["client_id"], claims["azp"]].find(isText);
  // Issuers differ in the claim's name, and in whether it is a list or one spaced string.
  const scopes = [claims["scope"], claims["scp"]]
    .flat()
    .filter(isText)
    .flatMap((text) => text.split(" "));
  return id === undefined ? undefined : { id, scopes, claims };
}

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

async function scopesIn({ groups, resources = [], prompts = [] }: Catalog): Promise<string[]> {
  const modules = await Promise.all(groups.map((group) => group.listings()));
  const tools = modules.flatMap((module) => module.default as Access[]);
  const scopes = [...tools, ...resources, ...prompts].flatMap((item) => item.scopes ?? []);
  return [...new Set(scopes)].sort();
}
