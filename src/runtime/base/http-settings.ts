import { SettingsError } from "../../base/errors.js";
import { isFields } from "../../base/fields.js";
import type { Caller } from "./caller.js";
import { type VariableReader, isUnexpanded } from "./variable-reader.js";

export interface HttpSettings {
  /** The MCP endpoint as clients reach it, or only its origin. */
  publicUrl: URL | undefined;
  allowedHosts: string[];
  allowedOrigins: string[];
  maxBodyBytes: number;
  maxConcurrency: number;
  /** Calls a minute for each caller. Zero is no limit. */
  rateLimit: number;
  maxSessions: number;
  sessionIdleMs: number;
  drainMs: number;
  redisUrl: string | undefined;
  /** Each is a scope, and then those that it includes. */
  impliedScopes: string[][];
  stateDir: string | undefined;
  auth: OpenSettings | TokenSettings | OAuthSettings | SignInSettings;
}

export interface OpenSettings {
  kind: "open";
  caller: Caller;
  /** `MCP_ALLOW_UNAUTHENTICATED`: whether it may listen beyond loopback. */
  allowPublic: boolean;
}

/** A caller may have several tokens, so that they can rotate. */
export interface TokenSettings {
  kind: "tokens";
  tokens: { token: string; caller: Caller }[];
}

export interface OAuthSettings {
  kind: "oauth";
  /** A valid URL, kept as text because issuers are compared as text and parsing adds a slash. */
  issuer: string;
  jwksUrl: URL | undefined;
  audiences: string[];
  /** What clients are told to ask for, if not the manifest's scopes. */
  scopes: string[] | undefined;
  scopeClaims: string[];
  /** This server's `id:secret` at the issuer. With it, tokens are introspected. */
  client: string | undefined;
  introspectionUrl: URL | undefined;
}

export interface SignInSettings {
  kind: "sign-in";
  secret: string;
  isRegistrationOnly: boolean;
  hasUserList: boolean;
  /** Whether `MCP_USERS` lets this user in. */
  allows: (id: string) => boolean;
  callerNamed: (id: string) => Caller;
}

const MIN_SECRET_LENGTH = 16;

const OAUTH_DETAILS = [
  "MCP_OAUTH_AUDIENCE",
  "MCP_OAUTH_JWKS_URL",
  "MCP_OAUTH_CLIENT",
  "MCP_OAUTH_INTROSPECTION_URL",
] as const;

/** Timers overflow past 24 days. */
const MAX_SECONDS = 2_000_000;

export function readHttpSettings(read: VariableReader, hasSignIn = false): HttpSettings {
  return {
    publicUrl: toUrl(read("MCP_PUBLIC_URL")),
    allowedHosts: read("MCP_ALLOWED_HOSTS")?.map(allowedHost) ?? [],
    allowedOrigins: read("MCP_ALLOWED_ORIGINS")?.map(allowedOrigin) ?? [],
    maxBodyBytes: read("MCP_MAX_BODY_BYTES"),
    maxConcurrency: read("MCP_MAX_CONCURRENCY"),
    rateLimit: read("MCP_RATE_LIMIT"),
    maxSessions: read("MCP_MAX_SESSIONS"),
    sessionIdleMs: Math.min(read("MCP_SESSION_SECONDS"), MAX_SECONDS) * 1000,
    drainMs: Math.min(read("MCP_DRAIN_SECONDS"), MAX_SECONDS) * 1000,
    redisUrl: read("MCP_REDIS_URL"),
    impliedScopes: read("MCP_SCOPE_HIERARCHY")?.map(impliedScopes) ?? [],
    stateDir: read("MCP_STATE_DIR"),
    auth: hasSignIn ? readSignIn(read) : readAuth(read),
  };
}

const toUrl = (text: string | undefined): URL | undefined => (text ? new URL(text) : undefined);

function impliedScopes(entry: string): string[] {
  if (/^[^\s=]+\s*=[^=]+$/.test(entry)) return entry.split(/[\s=]+/);
  throw new SettingsError(
    `MCP_SCOPE_HIERARCHY has "${entry}". Write a scope and those that it includes, as in admin=read write.`,
  );
}

function allowedHost(entry: string): string {
  if (entry === "*") return entry;
  const url = [`http://[${entry}]`, `http://${entry}`].find((each) => URL.canParse(each));
  if (url && !/[/*@]/.test(entry)) return new URL(url).hostname;
  throw new SettingsError(
    `MCP_ALLOWED_HOSTS has "${entry}". List whole host names, such as mcp.example.com, or use * alone.`,
  );
}

function allowedOrigin(entry: string): string {
  if (!/^[a-z][a-z\d+.-]*:\/\/[^/*@]+\/?$/i.test(entry) || !URL.canParse(entry)) {
    throw new SettingsError(
      `MCP_ALLOWED_ORIGINS has "${entry}". List whole origins, such as https://app.example.com.`,
    );
  }
  // `origin` is "null" for schemes such as vscode-webview.
  const { protocol, host } = new URL(entry);
  return `${protocol}//${host}`;
}

function readSignIn(read: VariableReader): SignInSettings {
  const rivals = ["MCP_TOKENS", "MCP_OAUTH_ISSUER", "MCP_ALLOW_UNAUTHENTICATED"] as const;
  const rival = [...rivals, ...OAUTH_DETAILS].find((name) => read(name) && read(name) !== "0");
  if (rival) {
    throw new SettingsError(
      `${rival} is set, but with perUser in mcp.yaml every caller signs in at this server. Remove one of them.`,
    );
  }
  const secret = read("MCP_SECRET") ?? "";
  if (secret.length < MIN_SECRET_LENGTH) {
    throw new SettingsError(
      `Sign-in needs MCP_SECRET, a random text of at least ${MIN_SECRET_LENGTH} characters that stays the same. \`openssl rand -hex 32\` makes one.`,
    );
  }
  const users = read("MCP_USERS");
  return {
    kind: "sign-in",
    secret,
    isRegistrationOnly: read("MCP_REGISTRATION_ONLY"),
    hasUserList: users !== undefined,
    allows: (id) => !users || users.includes("*") || users.includes(id),
    callerNamed: readCallers(read),
  };
}

function readAuth(read: VariableReader): HttpSettings["auth"] {
  if (read("MCP_USERS"))
    throw new SettingsError(
      "MCP_USERS is set, but no API has perUser, so it would keep nobody out.",
    );
  const tokens = read("MCP_TOKENS");
  const issuer = read("MCP_OAUTH_ISSUER");
  if (tokens && issuer) {
    throw new SettingsError(
      "MCP_TOKENS and MCP_OAUTH_ISSUER are both set, so one name could mean two callers. Keep one.",
    );
  }
  if (issuer) return readOAuth(read, issuer);
  // Half an OAuth configuration must not start a server that checks less than its operator thinks.
  const stray = OAUTH_DETAILS.find((name) => read(name)?.length);
  if (stray) throw new SettingsError(`${stray} is set, so MCP_OAUTH_ISSUER must be too.`);
  if (tokens) return { kind: "tokens", tokens: readTokens(read, tokens) };
  return {
    kind: "open",
    caller: readCallers(read, ["anonymous"])("anonymous"),
    allowPublic: read("MCP_ALLOW_UNAUTHENTICATED") === "1",
  };
}

function readOAuth(read: VariableReader, issuer: string): OAuthSettings {
  const client = read("MCP_OAUTH_CLIENT");
  const introspectionUrl = toUrl(read("MCP_OAUTH_INTROSPECTION_URL"));
  if ((introspectionUrl || client) && !client?.includes(":"))
    throw new SettingsError("Introspection needs MCP_OAUTH_CLIENT, written as id:secret.");
  return {
    kind: "oauth",
    issuer,
    jwksUrl: toUrl(read("MCP_OAUTH_JWKS_URL")),
    audiences: read("MCP_OAUTH_AUDIENCE") ?? [],
    scopes: read("MCP_OAUTH_SCOPES")?.flatMap((entry) => entry.split(/\s+/)),
    scopeClaims: read("MCP_OAUTH_SCOPE_CLAIMS") ?? ["scope", "scp"],
    client,
    introspectionUrl,
  };
}

function readTokens(read: VariableReader, list: string[]): TokenSettings["tokens"] {
  const entries = toPairs(list, "MCP_TOKENS", "caller:token");
  if (entries.length === 0) throw new SettingsError('MCP_TOKENS has no "caller:token" in it.');
  const names = entries.map(([name]) => name);
  const callerNamed = readCallers(read, names);
  return entries.map(([name, token], index) => {
    const place = `Entry ${index + 1} of MCP_TOKENS`;
    if (!/^[!-~]+$/.test(token)) {
      throw new SettingsError(`${place} has a token that is not printable ASCII without spaces.`);
    }
    if (isUnexpanded(token)) {
      throw new SettingsError(`${place} holds a variable that was never expanded. Set it.`);
    }
    if (entries.findIndex(([, other]) => other === token) < index) {
      throw new SettingsError(`${place} repeats a token. Give each caller its own.`);
    }
    return { token, caller: callerNamed(name) };
  });
}

/** Callers who bring no scopes or claims have those in `MCP_SCOPES` and `MCP_CLAIMS`, or none. */
function readCallers(read: VariableReader, names?: string[]): (name: string) => Caller {
  const scopes = toPairs(read("MCP_SCOPES") ?? [], "MCP_SCOPES", "caller:scope scope");
  const json = read("MCP_CLAIMS");
  if (!isFields(json) || !Object.values(json).every(isFields)) {
    throw new SettingsError('MCP_CLAIMS must be JSON such as {"alice":{"tenant":"north"}}.');
  }
  const claims = Object.entries(json as Record<string, object>);
  for (const [variable, entries] of Object.entries({ MCP_SCOPES: scopes, MCP_CLAIMS: claims })) {
    const stranger = entries.find(([name]) => names && !names.includes(name));
    if (stranger) {
      throw new SettingsError(
        `${variable} names "${stranger[0]}", who is not a caller. ` +
          'Use a name from MCP_TOKENS or, on a server without tokens, "anonymous".',
      );
    }
  }
  return (id) => {
    const granted = scopes.flatMap(([name, list]) => (name === id ? list.split(/\s+/) : []));
    return {
      id,
      ...(!granted.includes("*") && { scopes: granted }),
      claims: { sub: id, ...claims.find(([name]) => name === id)?.[1] },
    };
  };
}

/** Splits each entry at its first colon. Errors never quote an entry: it may be a bare token. */
function toPairs(list: string[], variable: string, form: string): [string, string][] {
  return list.map((entry, index) => {
    const [, name, value] = /^([^:]+?)\s*:\s*(.+)$/s.exec(entry) ?? [];
    if (name && value) return [name, value];
    throw new SettingsError(`Entry ${index + 1} of ${variable} is not in the form "${form}".`);
  });
}
