import {
  createRemoteJWKSet,
  customFetch,
  errors,
  type JWTPayload,
  type JWTVerifyGetKey,
  jwtVerify,
} from "jose";
import * as z from "zod";
import type { Caller } from "../../base/caller.js";
import { Refusal } from "../refusal.js";
import type { FetchDocument } from "./verifier.js";

const TIMEOUT_MS = 5000;
/** For an issuer whose clock is ahead of ours. Expiry gets no such allowance. */
const CLOCK_SKEW_SECONDS = 30;
const EXPIRED = "The token has expired.";

const Metadata = z.object({ issuer: z.string(), jwks_uri: z.url({ protocol: /^https?$/ }) });

export interface JwtOptions {
  issuer: string;
  audience: string | string[];
  jwksUrl: URL | undefined;
  fetchDocument: FetchDocument;
}

/** Resolves to the token's caller and expiry, or to the reason why it is refused. */
export type JwtCheck = (token: string) => Promise<{ caller: Caller; expiresAt: number } | string>;

export function createJwtCheck(options: JwtOptions): JwtCheck {
  const { issuer, audience } = options;
  const keys = createIssuerKeys(options);
  const rules = { issuer, audience, requiredClaims: ["exp"], clockTolerance: CLOCK_SKEW_SECONDS };

  return async (token) => {
    try {
      const { payload } = await jwtVerify(token, keys, rules);
      const expiresAt = (payload.exp ?? 0) * 1000;
      if (expiresAt <= Date.now()) return EXPIRED;
      const caller = callerOf(payload);
      return caller ? { caller, expiresAt } : "The token names no subject or client.";
    } catch (error) {
      const fault = faultInToken(error);
      if (fault) return fault;
      // Not a 401, which would send every user to log in again.
      throw new Refusal(503, "UPSTREAM_UNAVAILABLE", "The issuer's keys could not be fetched.", {
        retryAfterSeconds: 5,
        cause: error,
      });
    }
  };
}

/** The issuer's signing keys, fetched on first use, so that the server starts while it is down. */
function createIssuerKeys({ issuer, jwksUrl, fetchDocument }: JwtOptions): JWTVerifyGetKey {
  const get = (url: string): Promise<Response> =>
    fetchDocument(url, {
      headers: { accept: "application/json" },
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });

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
