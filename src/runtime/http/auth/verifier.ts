import { type Fields, valueAt } from "../../../base/fields.js";
import type { Caller, Identity } from "../../base/caller.js";
import type { OAuthSettings } from "../../base/http-settings.js";
import type { Store } from "../../base/store.js";
import type { FetchPublic } from "../../features/sign-in/host.js";

/** One way of telling who holds a bearer token. */
export interface Verifier {
  kind: "tokens" | "oauth" | "sign-in";
  hasManyCallers: boolean;
  /** Resolves to the caller, or to the reason why the token is refused. */
  verify(token: string): Promise<Caller | Identity | string>;
  signIn?: SignInRoutes;
  /** The RFC 9728 document, and the URL at which clients find it. */
  metadata?: { url(): URL; read(): Promise<unknown>; scopes(): Promise<string[]> };
  /** A scope as a client must ask the issuer for it. Absent where asking would gain nothing. */
  requestable?: (scope: string) => string;
}

/** Built-in sign-in, as the HTTP handler sees it. */
export interface SignInRoutes {
  /** Undefined for a request that is not for sign-in. */
  serve(request: Request, address: string | undefined): Promise<Response | undefined>;
  /**
   * For a page below the endpoint: undefined if this browser has proved to be that caller.
   * Otherwise a page that asks for proof, and then returns to this request's address.
   */
  requireUser(request: Request, callerId: string): Promise<Response | undefined>;
  close(): Promise<void>;
}

export type FetchDocument = (
  url: string,
  init: {
    method: string;
    headers: Record<string, string>;
    body: string | undefined;
    redirect: "manual";
    signal: AbortSignal;
  },
) => Promise<Response>;

export interface AuthOptions {
  /** The address that the server listens on, where that is known. */
  host: string | undefined;
  /** The endpoint's URL, which may not be known until the server listens. */
  resource: () => URL;
  /** The endpoint's path in a request. */
  endpoint: string;
  store: Store;
  fetchPublic?: FetchPublic | undefined;
  fetchDocument?: FetchDocument;
}

/**
 * Takes a time that depends only on the length of `given`, so it reveals nothing about `secret`.
 * Web Crypto has no such comparison, and its digests cost a trip to another thread.
 */
export function timingSafeEqual(given: string, secret: string): boolean {
  let difference = given.length ^ secret.length;
  for (let index = 0; index < given.length; index++) {
    difference |= given.charCodeAt(index) ^ secret.charCodeAt(index % secret.length);
  }
  return difference === 0;
}

export interface TokenCheckOptions extends OAuthSettings {
  audiences: string[];
  fetchDocument: FetchDocument;
}

export type TokenVerdict = { caller: Caller; expiresAt: number } | string;

/** Resolves to the token's caller and expiry, or to the reason why it is refused. */
export type TokenCheck = (token: string) => Promise<TokenVerdict>;

export const EXPIRED = "The token has expired.";

/** Judges the claims of a token that the issuer vouches for. `type` is a JWT's `typ` header. */
export function judgeClaims(claims: Fields, scopeClaims: string[], type?: string): TokenVerdict {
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
  // Keycloak and Cognito say which it is. `at_hash` tells nothing, since Dex puts it in both.
  if (claims.typ === "ID" || claims.token_use === "id" || has("c_hash")) return true;
  if (has("scope", "scp", "client_id")) return false;
  // Entra ID names the client in every access token, and in no ID token.
  if (has("tid") && has("ver")) return !has("azp", "appid");
  return has("nonce", "auth_time");
}

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
