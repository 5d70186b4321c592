import type { ApiSettings } from "../contract/api-settings.js";

export const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "fatal", "silent"] as const;

/** Timers overflow past this. */
export const LONGEST_DELAY_MS = 2 ** 31 - 1;

export type Variable = {
  meaning: string;
  /** It holds a credential, so deployment files keep it with the secrets. */
  secret?: true;
  /** The server checks less without it, so a value that was never expanded stops the start. */
  guard?: true;
} & (
  | { kind: "text" | "path" | "url" | "list" | "json" | "switch" }
  | { kind: "choice"; values: readonly string[]; default: string }
  | { kind: "count"; default: number; least: number; most?: number }
);

const DELAY = { kind: "count", least: 1, most: LONGEST_DELAY_MS } as const;
const TIMES = { ...DELAY, least: 0 } as const;

/** Each API has its own set of these. See `apiVariable`. */
export const API_VARIABLES = {
  API_BASE_URL: {
    kind: "text",
    meaning: "The API's URL, with any base path. It replaces every server in the spec",
  },
  API_AUTH: { kind: "text", secret: true, meaning: "The credential of `api.auth`" },
  API_OAUTH_CLIENT: {
    kind: "text",
    secret: true,
    meaning: "With `perUser`, this server's `id:secret` at the API's own OAuth",
  },
  API_HEADERS: {
    kind: "json",
    secret: true,
    meaning: "A JSON object of headers for every request",
  },
  API_CLIENT_CERT: {
    kind: "path",
    meaning: "The client certificate for mutual TLS: a PEM file, or a `.p12` or `.pfx` file",
  },
  API_CLIENT_KEY: { kind: "path", meaning: "Its private key, where that is a PEM file of its own" },
  API_CLIENT_KEY_PASSWORD: {
    kind: "text",
    secret: true,
    meaning: "The password of that key, or of the `.p12` file",
  },
  API_TIMEOUT_MS: {
    ...DELAY,
    default: 30_000,
    meaning: "The limit for one call, with its login and retries. It replaces `api.timeoutMs`",
  },
  API_RETRIES: {
    ...TIMES,
    default: 2,
    meaning: "Further attempts after a passing failure. 0 turns them off",
  },
  API_BREAKER_THRESHOLD: {
    ...TIMES,
    default: 5,
    meaning: "Failed calls in a row that open the circuit breaker. 0 turns it off",
  },
  API_BREAKER_COOLDOWN_MS: {
    ...DELAY,
    default: 5000,
    meaning: "How long the breaker waits before it lets a call through",
  },
} as const satisfies Record<string, Variable>;

const SERVER_VARIABLES = {
  MCP_TOOLS: {
    kind: "choice",
    values: ["auto", "list", "search"],
    default: "auto",
    meaning: "Whether tools are listed or found by search",
  },
  MCP_READ_ONLY: {
    kind: "switch",
    guard: true,
    meaning: "`1` hides and refuses all that is not read-only",
  },
  MCP_TAGS: {
    kind: "list",
    guard: true,
    meaning: "A list of tags. All outside them is hidden and refused",
  },
  MCP_CONFIRM: {
    kind: "choice",
    values: ["ask", "page", "host"],
    default: "ask",
    meaning:
      "Who asks before a destructive call: the host, a page where the host cannot, or only the host's own approval",
  },
  MCP_SECRET: {
    kind: "text",
    secret: true,
    meaning:
      "Signs confirmations and links. Random unless set; sign-in and replicas need one long random value",
  },
  MCP_FILES_DIR: {
    kind: "path",
    meaning: "The only folder that uploads are read from and downloads are saved to",
  },
  MCP_MAX_RESULT_BYTES: {
    kind: "count",
    least: 0,
    default: 0,
    meaning: "The size of a result's text in UTF-8, at least 2,000. 0 means 30,000 characters",
  },
  MCP_MAX_PAGES: {
    kind: "count",
    least: 1,
    default: 500,
    meaning: "Pages that one call follows",
  },
  MCP_MAX_PAGING_BYTES: {
    kind: "count",
    least: 1,
    default: 20 * 1024 * 1024,
    meaning: "The JSON that one call gathers from pages",
  },
  MCP_PAGING_SECONDS: {
    kind: "count",
    least: 1,
    most: 86_400,
    default: 45,
    meaning: "How long one call follows pages",
  },
  MCP_CODE_SECONDS: {
    kind: "count",
    least: 1,
    most: 86_400,
    default: 30,
    meaning: "How long a script runs, with its calls, between questions",
  },
  MCP_CODE_MEMORY_MB: {
    kind: "count",
    least: 8,
    most: 2000,
    default: 128,
    meaning: "The memory of one script",
  },
  MCP_CODE_MAX_CALLS: {
    kind: "count",
    least: 1,
    most: 100_000,
    default: 200,
    meaning: "Calls that one script makes",
  },
  MCP_CODE_MAX_WRITES: {
    kind: "count",
    least: 1,
    default: 50,
    meaning: "Writes that one script makes",
  },
  LOG_LEVEL: { kind: "choice", values: LOG_LEVELS, default: "info", meaning: "How much is logged" },
  LOG_RESULTS: { kind: "switch", meaning: "`1` also logs each masked result" },
} as const satisfies Record<string, Variable>;

export const NETWORK_VARIABLES = {
  HTTP_PROXY: { kind: "text", meaning: "The proxy, as `http://user:password@host:port`" },
  HTTPS_PROXY: { kind: "text", meaning: "The proxy for `https` URLs, where it differs" },
  NO_PROXY: { kind: "text", meaning: "Hosts, domains and CIDR ranges that are reached directly" },
  NODE_EXTRA_CA_CERTS: { kind: "path", meaning: "A PEM file of private certificate authorities" },
} as const satisfies Record<string, Variable>;

/** Read only by a server that serves HTTP. */
const HTTP_VARIABLES = {
  MCP_TOKENS: {
    kind: "list",
    secret: true,
    guard: true,
    meaning: "Static bearer tokens: `caller:token,...`",
  },
  MCP_SCOPES: {
    kind: "list",
    meaning: "Their scopes, none unless set: `caller:scope scope,...`, or `caller:*` for all",
  },
  MCP_SCOPE_HIERARCHY: {
    kind: "list",
    meaning: "Scopes that include others: `admin=write audit,write=read`",
  },
  MCP_CLAIMS: {
    kind: "json",
    guard: true,
    meaning: 'Their claims, as JSON: `{"alice":{"tenant":"north"}}`',
  },
  MCP_OAUTH_ISSUER: {
    kind: "url",
    guard: true,
    meaning: "Turns OAuth on. Exactly the tokens' `iss`",
  },
  MCP_OAUTH_AUDIENCE: {
    kind: "list",
    guard: true,
    meaning: "Accepted values of `aud`, if not the endpoint's URL",
  },
  MCP_OAUTH_JWKS_URL: {
    kind: "url",
    guard: true,
    meaning: "The issuer's signing keys, which are otherwise discovered",
  },
  MCP_OAUTH_SCOPES: {
    kind: "list",
    meaning: "The scopes that clients are told to ask for, if not the manifest's",
  },
  MCP_OAUTH_SCOPE_CLAIMS: {
    kind: "list",
    meaning:
      "The claims that hold a caller's scopes, if not `scope,scp`. Entra ID's are `scp,roles`",
  },
  MCP_OAUTH_CLIENT: {
    kind: "text",
    secret: true,
    guard: true,
    meaning:
      "This server's `id:secret` at the issuer. With it, tokens are introspected and may be opaque",
  },
  MCP_OAUTH_INTROSPECTION_URL: {
    kind: "url",
    guard: true,
    meaning: "The issuer's introspection endpoint, which is otherwise discovered",
  },
  MCP_USERS: {
    kind: "list",
    guard: true,
    meaning: "With `perUser`, who may sign in, by `whoami`'s id, or `*`",
  },
  MCP_REGISTRATION_ONLY: {
    kind: "switch",
    meaning: "With `perUser`, `1` has hosts register, where their metadata cannot be fetched",
  },
  MCP_STATE_DIR: {
    kind: "path",
    guard: true,
    meaning: "Where linked accounts and refresh tokens are kept, encrypted, when there is no Redis",
  },
  MCP_ALLOW_UNAUTHENTICATED: {
    kind: "text",
    meaning: "`1` allows a public address with neither tokens nor OAuth, behind a gateway",
  },
  MCP_PUBLIC_URL: {
    kind: "url",
    guard: true,
    meaning: "The endpoint as clients reach it. `/mcp` is added to a bare origin",
  },
  MCP_ALLOWED_HOSTS: {
    kind: "list",
    meaning: "More names to answer to, or `*`. Ports are ignored",
  },
  MCP_ALLOWED_ORIGINS: {
    kind: "list",
    meaning: "Web origins that may call it, such as `https://app.example.com`",
  },
  MCP_RATE_LIMIT: {
    kind: "count",
    least: 0,
    default: 600,
    meaning: "Calls a minute for each caller. 0 turns it off",
  },
  MCP_MAX_CONCURRENCY: {
    kind: "count",
    least: 1,
    default: 512,
    meaning: "Requests in progress on one replica",
  },
  MCP_MAX_BODY_BYTES: {
    kind: "count",
    least: 1,
    default: 4 * 1024 * 1024,
    meaning: "The size of a request, base64 uploads included",
  },
  MCP_MAX_SESSIONS: {
    kind: "count",
    least: 1,
    default: 1000,
    meaning: "Sessions of older clients on one replica",
  },
  MCP_SESSION_SECONDS: {
    kind: "count",
    least: 1,
    default: 8 * 3600,
    meaning: "How long an unused session lasts",
  },
  MCP_DRAIN_SECONDS: {
    kind: "count",
    least: 0,
    default: 30,
    meaning: "How long running calls have after SIGTERM",
  },
  MCP_REDIS_URL: {
    kind: "text",
    secret: true,
    guard: true,
    meaning: "`redis://user:password@host:6379/0`, or `rediss://`. One server, not a cluster",
  },
} as const satisfies Record<string, Variable>;

/** Every variable that a server reads, besides those that its spec and manifest name. */
export const VARIABLES = {
  ...API_VARIABLES,
  ...SERVER_VARIABLES,
  ...NETWORK_VARIABLES,
  ...HTTP_VARIABLES,
};

export type VariableName = keyof typeof VARIABLES;

/** A named API's variables carry its name first, as in `POLICY_API_BASE_URL`. */
export function apiVariable(variable: string, apiName?: string): string {
  return apiName ? `${apiName.toUpperCase().replace(/\W/g, "_")}_${variable}` : variable;
}

/** Read only under `api.auth` of type `refresh_token`. */
export const REFRESH_TOKEN = "API_AUTH_REFRESH_TOKEN";

/** The variables that an API's security schemes, headers and arguments name. */
export function namedVariables(api: ApiSettings, apiName?: string): string[] {
  const { schemes = {}, headers = {}, argumentVariables = {} } = api;
  return [
    ...Object.values(schemes).map((scheme) => scheme.variable),
    ...(api.auth?.type === "refresh_token" ? [apiVariable(REFRESH_TOKEN, apiName)] : []),
    ...Object.values(headers).flatMap((source) => ("env" in source ? source.env : [])),
    ...Object.keys(argumentVariables),
  ];
}

const LACKED: [variable: RegExp, lack: string][] = [
  [/^MCP_(?:FILES|STATE)_DIR$/, "file system"],
  [/^MCP_REDIS_URL$/, "Redis client"],
  [/^https?_proxy$/i, "way to use a proxy"],
  [/^NODE_EXTRA_CA_CERTS$/, "way to trust a private certificate authority"],
  [/(?:^|_)API_CLIENT_(?:CERT|KEY)$/, "way to present a client certificate from a file"],
];

/** What a variable asks for that a Worker cannot give, if anything. */
export function lackedByWorkers(variable: string): string | undefined {
  return LACKED.find(([pattern]) => pattern.test(variable))?.[1];
}
