import { type Fields, valueAt } from "../../../base/fields.js";
import type { Caller } from "../../base/caller.js";
import type { OAuthSettings } from "../../base/http-settings.js";
import type { FetchDocument } from "./verifier.js";

export interface CheckOptions extends OAuthSettings {
  audiences: string[];
  fetchDocument: FetchDocument;
}

export type Verdict = { caller: Caller; expiresAt: number } | string;

/** Resolves to the token's caller and expiry, or to the reason why it is refused. */
export type TokenCheck = (token: string) => Promise<Verdict>;

export const EXPIRED = "The token has expired.";

/** Judges the claims of a token that the issuer vouches for. `type` is a JWT's `typ` header. */
export function judgeClaims(claims: Fields, scopeClaims: string[], type?: string): Verdict {
  const expiresAt = typeof claims.exp === "number" ? claims.exp * 1000 : Infinity;
  if (expiresAt <= Date.now()) return EXPIRED;
  if (!/^(?:application\/)?at\+jwt$/i.test(type ?? "") && isIdToken(claims))
    return "This is an ID token. Send the access token.";
  const id = [claims.sub, claims.client_id, claims.azp].find(isText);
  if (id === undefined) return "The token names no subject or client.";
  // Issuers differ in whether the claim is a list or one spaced string.
  const scopes = scopeClaims
    .flatMap((name) => claims[name] ?? valueAt(claims, name))
    .filter(isText)
    .flatMap((text) => text.split(" "));
  return { caller: { id, scopes, claims }, expiresAt };
}

/** One issuer signs both kinds, often for the same audience, and few mark them in the standard way. */
function isIdToken(claims: Fields): boolean {
  const has = (...names: string[]): boolean => names.some((name) => claims[name] !== undefined);
  // Keycloak and Cognito say which it is.
  if (claims.typ === "ID" || claims.token_use === "id" || has("at_hash", "c_hash")) return true;
  if (has("scope", "scp", "client_id")) return false;
  // Entra ID names the client in every access token, and in no ID token.
  if (has("tid") && has("ver")) return !has("azp", "appid");
  return has("nonce", "auth_time");
}

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
