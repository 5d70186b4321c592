import { fail } from "../diagnostics/diagnostic.js";

const SECRET_PARAMETER = /token|key|secret|passw|pwd|sig|auth|credential|session|ticket|^code$/i;

export function isUrl(source: string): boolean {
  return /^https?:\/\//i.test(source);
}

export function parseUrl(source: string): URL {
  if (URL.canParse(source)) return new URL(source);
  return fail({
    code: "invalid-url",
    message: "The source starts like a URL but is not a valid one.",
    fix: "Check its host and port, and percent-encode any symbols in a password.",
  });
}

/** An address that is safe to show or store: no user, no password and no secret query values. */
export function publicUrl(address: string | URL): string {
  const url = parseUrl(String(address));
  url.username = url.password = "";
  url.search = url.search.replace(/([^?&=]+)=[^&]*/g, (pair, name: string) =>
    SECRET_PARAMETER.test(name) ? `${name}=***` : pair,
  );
  return url.href;
}

/** Adds the user and password of an address to `headers`, as a browser would send them. */
export function withUrlCredentials(
  url: URL,
  headers: Record<string, string> = {},
): Record<string, string> {
  const given = Object.keys(headers).some((name) => name.toLowerCase() === "authorization");
  if (given || (url.username === "" && url.password === "")) return headers;
  const pair = `${percentDecoded(url.username)}:${percentDecoded(url.password)}`;
  return { ...headers, authorization: `Basic ${Buffer.from(pair).toString("base64")}` };
}

/** Text with a stray `%` is taken as it stands. */
export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function isUnder(path: string, prefix: string): boolean {
  return path === prefix || path.startsWith(`${prefix}/`);
}
