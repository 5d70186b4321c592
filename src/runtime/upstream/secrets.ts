import type { SecretListener } from "./types.js";

const SCHEME_PREFIX = /^(?:bearer|basic|token)\s+/i;
const SECRET_NAME = /auth|token|key|secret|passw|cookie|session|signature|credential/i;

export const withoutScheme = (credential: string): string => credential.replace(SCHEME_PREFIX, "");

/** Reports a credential without its scheme, as it is and as a URL, a form or JSON would hold it. */
export function reportSecret(credential: string, onSecret: SecretListener): void {
  const secret = withoutScheme(credential);
  if (secret === "") return;
  const inForm = new URLSearchParams({ secret }).toString().slice("secret=".length);
  const inUrl = inForm.replaceAll("+", "%20").replaceAll("%7E", "~");
  const forms = [
    secret,
    inForm,
    inUrl,
    inUrl.replaceAll("*", "%2A"),
    JSON.stringify(secret).slice(1, -1),
  ];
  for (const form of new Set(forms)) onSecret(form);
}

/** Reports a password, alone and with its user. The user's name is no secret, unless it is all there is. */
export function reportPair(id: string, secret: string, onSecret: SecretListener): void {
  reportSecret(secret === "" ? id : secret, onSecret);
  reportSecret(basicToken(id, secret), onSecret);
}

/** Masking a value that is no secret, such as a tenant of `1`, would damage results. So the name decides. */
export function reportHeaderSecret(name: string, value: string, onSecret: SecretListener): void {
  if (!SECRET_NAME.test(name) && !SCHEME_PREFIX.test(value)) return;
  reportSecret(value, onSecret);
  if (!/cookie/i.test(name)) return;
  for (const cookie of value.split(/;\s*/)) {
    const content = cookie.slice(cookie.indexOf("=") + 1);
    // The short ones are preferences.
    if (content.length >= 8) reportSecret(content, onSecret);
  }
}

export function basicToken(id: string, secret: string): string {
  return btoa(String.fromCharCode(...new TextEncoder().encode(`${id}:${secret}`)));
}

/** Splits `id:secret` at the first colon, since a secret may hold more. */
export function splitPair(pair: string): [id: string, secret: string] {
  const colon = pair.indexOf(":");
  return colon < 0 ? [pair, ""] : [pair.slice(0, colon), pair.slice(colon + 1)];
}
