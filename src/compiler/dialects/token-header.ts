import type { Auth, SecurityScheme } from "../../contract/api-settings.js";
import type { Preset } from "./dialect.js";

/** What a source says about where its credentials go. */
interface Declared {
  schemes: Record<string, SecurityScheme>;
  credentialHeaders: readonly string[];
}

/**
 * The manifest's `auth`, or else the preset's. A token that the server obtains goes in the header
 * that the preset or the source names, unless the manifest names one.
 */
export function authFor(
  stated: Auth | undefined,
  preset: Preset | undefined,
  source: Declared,
): Auth | undefined {
  if (stated === undefined) return preset?.auth;
  switch (stated.type) {
    case "bearer":
    case "basic":
    case "header":
      return stated;
    default: {
      const [header, ...others] = preset?.auth ? [headerOf(preset.auth)] : tokenHeaders(source);
      const isUnusual = others.length === 0 && header?.toLowerCase() !== "authorization";
      const placed =
        stated.header === undefined && header && isUnusual ? { ...stated, header } : stated;
      const prefix = stated.prefix ?? prefixIn(placed.header ?? "Authorization", source);
      return prefix === undefined ? placed : { ...placed, prefix };
    }
  }
}

/** The prefix that the spec describes for a header, unless another scheme fills that header too. */
function prefixIn(header: string, { schemes }: Declared): string | undefined {
  const [only, ...others] = Object.values(schemes).filter(
    (scheme) => scheme.type !== "basic" && headerOf(scheme).toLowerCase() === header.toLowerCase(),
  );
  return only?.type === "apiKey" && others.length === 0 ? only.prefix : undefined;
}

function headerOf(sender: Auth | SecurityScheme): string {
  return "name" in sender ? sender.name : "Authorization";
}

/** An API key is not what logging in gives, so only a header that is named as a token counts. */
function tokenHeaders({ schemes, credentialHeaders }: Declared): string[] {
  const declared = Object.values(schemes)
    .filter((scheme) => scheme.type !== "apiKey" || scheme.in === "header")
    .map(headerOf);
  const names = [...declared, ...credentialHeaders].filter(isTokenHeader);
  return [...new Map(names.map((name) => [name.toLowerCase(), name])).values()];
}

const TOKEN = /^((x-?)?authorization|[\w-]*token|[\w-]*-auth)$/i;
const NOT_A_LOGIN =
  /[xc]srf|refresh|captcha|verif|idempoten|repeat|submit|form-|confirm|device|push|lock|page|next|continu|cursor|sync|upload/i;

/** Whether a header's name says that it carries the caller's login. Other tokens belong to one request. */
export function isTokenHeader(name: string): boolean {
  return TOKEN.test(name) && !NOT_A_LOGIN.test(name);
}
