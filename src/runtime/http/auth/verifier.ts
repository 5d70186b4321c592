import type { Caller } from "../../base/caller.js";

/** One way of telling who holds a bearer token. */
export interface Verifier {
  kind: "tokens" | "oauth";
  hasManyCallers: boolean;
  /** Resolves to the caller, or to the reason why the token is refused. */
  verify(token: string): Promise<Caller | string>;
  /** The RFC 9728 document, and the URL at which clients find it. */
  metadata?: { url(): URL; read(): Promise<unknown>; scopes(): Promise<string[]> };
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
