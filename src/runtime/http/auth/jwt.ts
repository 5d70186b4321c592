import { createRemoteJWKSet, customFetch, errors, type JWTVerifyGetKey, jwtVerify } from "jose";
import { Refusal } from "../refusal.js";
import { type TokenCheckOptions, EXPIRED, judgeClaims, type TokenCheck } from "./verifier.js";
import { askIssuer, discover, untilLoaded } from "./issuer.js";

/** For an issuer whose clock is ahead of ours. Expiry gets no such allowance. */
const CLOCK_SKEW_SECONDS = 30;

export function createJwtCheck(options: TokenCheckOptions): TokenCheck {
  const { issuer, audiences: audience, scopeClaims } = options;
  const keys = createIssuerKeys(options);
  const rules = { issuer, audience, requiredClaims: ["exp"], clockTolerance: CLOCK_SKEW_SECONDS };

  return async (token) => {
    try {
      const { payload, protectedHeader } = await jwtVerify(token, keys, rules);
      return judgeClaims(payload, scopeClaims, protectedHeader.typ);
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

function createIssuerKeys({ issuer, jwksUrl, fetchDocument }: TokenCheckOptions): JWTVerifyGetKey {
  const keys = untilLoaded(async () =>
    createRemoteJWKSet(
      jwksUrl ?? (await discover(fetchDocument, issuer, "jwks_uri", "MCP_OAUTH_JWKS_URL")),
      { [customFetch]: (url) => askIssuer(fetchDocument, url) },
    ),
  );
  return async (header, token) => (await keys())(header, token);
}

/** Undefined when the fault is not the token's. The text goes in a header, so it has no quotes. */
function faultInToken(error: unknown): string | undefined {
  if (error instanceof errors.JWTExpired) return EXPIRED;
  if (error instanceof errors.JWTClaimValidationFailed) {
    if (error.claim === "iss" && error.payload.ver === "1.0")
      return "This is a version 1 token of Entra ID. Set requestedAccessTokenVersion to 2 in the server's app registration.";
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
