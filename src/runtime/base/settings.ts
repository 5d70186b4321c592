import type { ApiSettings } from "../../contract/api-settings.js";
import { apiIn, hasSignIn } from "../../wire/apis.js";
import type { Catalog } from "../../contract/catalog.js";
import { SettingsError } from "../../base/errors.js";
import { isFields, isSendableHeaderValue } from "../../base/fields.js";
import { lazy } from "../../base/lazy.js";
import type { ToolMode } from "../../conventions/builtins.js";
import { apiVariable, namedVariables, REFRESH_TOKEN } from "../../conventions/variables.js";
import type { Environment } from "./caller.js";
import { type HttpSettings, readHttpSettings } from "./http-settings.js";
import type { LogLevel } from "./logger.js";
import { variableValueOf, variableReader } from "./variable-reader.js";

/** All that a server takes from its environment. The table is in `contract/variables.ts`. */
export interface Settings {
  toolMode: ToolMode | "auto";
  readOnly: boolean;
  /** In lower case. Absent when every tag is served. */
  tags: ReadonlySet<string> | undefined;
  confirm: "ask" | "page" | "host";
  secret: string | undefined;
  filesDir: string | undefined;
  /** Absent when results are limited in characters. */
  maxResultBytes: number | undefined;
  paging: PagingLimits;
  code: CodeLimits;
  logLevel: LogLevel;
  logResults: boolean;
  /** The credentials in the environment, which no result or log line may show. */
  secrets: string[];
  network: NetworkSettings;
  /** A named API's, or the unnamed one's. A server that has no API is not stopped by a mistake in them. */
  api: (name?: string) => UpstreamSettings;
  /** Throws `SettingsError` when called, so a mistake in them does not stop a stdio server. */
  http: () => HttpSettings;
}

/** What one call may spend on following pages. */
export interface PagingLimits {
  pages: number;
  bytes: number;
  seconds: number;
}

/** What one script may spend. */
export interface CodeLimits {
  seconds: number;
  memoryMb: number;
  calls: number;
  writes: number;
}

/** The addresses are unchecked, because a bad one fails the calls and leaves the tools listed. */
export interface NetworkSettings {
  httpProxy: string | undefined;
  httpsProxy: string | undefined;
  noProxy: string | undefined;
  caFile: string | undefined;
}

export interface ClientCertificate {
  file: string;
  keyFile: string | undefined;
  password: string | undefined;
}

export interface UpstreamSettings {
  /** Absent for the unnamed API. `apiVariable` spells its variables for a message. */
  apiName: string | undefined;
  /** `API_BASE_URL`, unchecked: a bad one fails the calls and leaves the tools listed. */
  baseUrl: string | undefined;
  /** `API_AUTH`. */
  auth: string | undefined;
  /** `API_OAUTH_CLIENT`. */
  oauthClient: string | undefined;
  /** The variables that the API's schemes, headers and arguments name, by name. */
  variables: Environment;
  /** `API_HEADERS`, in lower case. */
  headers: Record<string, string>;
  clientCertificate: ClientCertificate | undefined;
  /** Whether `API_AUTH`, `API_HEADERS`, a certificate or a scheme's variable is set. */
  hasCredentials: boolean;
  timeoutMs: number;
  retries: number;
  breakerThreshold: number;
  breakerCooldownMs: number;
}

/** Less would leave no room beside the note on what was cut. */
const MIN_RESULT_BYTES = 2000;
const OWN_SECRET =
  /^(?:API_AUTH(?:_.+)?|(?:.+_)?API_(?:CLIENT_KEY_PASSWORD|OAUTH_CLIENT)|MCP_SECRET|MCP_OAUTH_CLIENT)$/;
/** Credentials that handlers read for themselves. A short value is more likely a setting. */
const OTHER_SECRET = /_(?:API_KEY|TOKEN|SECRET|SECRET_KEY|PASSWORD)$/;
const MIN_OTHER_LENGTH = 12;

/** An empty or unexpanded variable counts as unset. A mistyped one throws `SettingsError`. */
export function readSettings(
  env: Environment,
  catalog: Pick<Catalog, "api" | "apis"> = {},
): Settings {
  const read = variableReader(env);
  const tags = read("MCP_TAGS")?.map((tag) => tag.toLowerCase()) ?? [];
  const api = (name?: string): UpstreamSettings =>
    readUpstreamSettings(env, apiIn(catalog, name) ?? {}, name);
  // A mistake stops the start, and does not wait for the first call.
  if (catalog.api) api();
  const namedSecrets = Object.entries(catalog.apis ?? {}).flatMap(([name, { schemes = {} }]) => {
    const { auth, variables } = api(name);
    return [auth, ...Object.values(schemes).map(({ variable }) => variables[variable])].flatMap(
      (secret) => secret ?? [],
    );
  });
  const maxResultBytes = read("MCP_MAX_RESULT_BYTES");
  if (maxResultBytes > 0 && maxResultBytes < MIN_RESULT_BYTES) {
    throw new SettingsError(`MCP_MAX_RESULT_BYTES must be at least ${MIN_RESULT_BYTES}, or 0.`);
  }

  return {
    toolMode: read("MCP_TOOLS"),
    readOnly: read("MCP_READ_ONLY"),
    tags: tags.length > 0 ? new Set(tags) : undefined,
    confirm: read("MCP_CONFIRM"),
    secret: read("MCP_SECRET"),
    filesDir: read("MCP_FILES_DIR"),
    maxResultBytes: maxResultBytes || undefined,
    paging: {
      pages: read("MCP_MAX_PAGES"),
      bytes: read("MCP_MAX_PAGING_BYTES"),
      seconds: read("MCP_PAGING_SECONDS"),
    },
    code: {
      seconds: read("MCP_CODE_SECONDS"),
      memoryMb: read("MCP_CODE_MEMORY_MB"),
      calls: read("MCP_CODE_MAX_CALLS"),
      writes: read("MCP_CODE_MAX_WRITES"),
    },
    logLevel: read("LOG_LEVEL"),
    logResults: read("LOG_RESULTS"),
    secrets: [...readSecrets(env), ...namedSecrets],
    network: {
      httpProxy: variableValueOf(env.http_proxy) ?? read("HTTP_PROXY"),
      httpsProxy: variableValueOf(env.https_proxy) ?? read("HTTPS_PROXY"),
      noProxy: variableValueOf(env.no_proxy) ?? read("NO_PROXY"),
      caFile: read("NODE_EXTRA_CA_CERTS"),
    },
    api,
    http: lazy(() => readHttpSettings(read, hasSignIn(catalog))),
  };
}

/** It never throws, so the message that refuses a start can be masked too. */
export function readSecrets(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, text]) => {
    const value = text?.trim() ?? "";
    const isOther = OTHER_SECRET.test(name) && value.length >= MIN_OTHER_LENGTH;
    return value && (isOther || OWN_SECRET.test(name)) ? [value] : [];
  });
}

/** A named API reads only the variables that carry its name. */
export function readUpstreamSettings(
  env: Environment,
  api: ApiSettings,
  apiName?: string,
): UpstreamSettings {
  const read = variableReader(env, apiName);
  const schemes = Object.values(api.schemes ?? {}).map((scheme) => scheme.variable);
  const variables = Object.fromEntries(
    namedVariables(api, apiName).map((name) => [name, variableValueOf(env[name])]),
  );
  const auth = read("API_AUTH");
  const headers = parseHeaders(apiVariable("API_HEADERS", apiName), read("API_HEADERS"));
  const [file, keyFile] = [read("API_CLIENT_CERT"), read("API_CLIENT_KEY")];
  if (keyFile && !file) {
    throw new SettingsError(
      `${apiVariable("API_CLIENT_KEY", apiName)} is set, so ${apiVariable("API_CLIENT_CERT", apiName)} must name its certificate.`,
    );
  }
  const hasTimeout = variableValueOf(env[apiVariable("API_TIMEOUT_MS", apiName)]) !== undefined;

  return {
    apiName,
    baseUrl: read("API_BASE_URL"),
    auth,
    oauthClient: read("API_OAUTH_CLIENT"),
    variables,
    headers,
    clientCertificate: file
      ? { file, keyFile, password: read("API_CLIENT_KEY_PASSWORD") }
      : undefined,
    hasCredentials: [
      auth,
      file,
      api.auth?.type === "command",
      variables[apiVariable(REFRESH_TOKEN, apiName)],
      ...Object.keys(headers),
      ...schemes.map((name) => variables[name]),
    ].some(Boolean),
    timeoutMs: (hasTimeout ? undefined : api.timeoutMs) ?? read("API_TIMEOUT_MS"),
    retries: read("API_RETRIES"),
    breakerThreshold: read("API_BREAKER_THRESHOLD"),
    breakerCooldownMs: read("API_BREAKER_COOLDOWN_MS"),
  };
}

function parseHeaders(variable: string, json: unknown): Record<string, string> {
  if (!isFields(json)) {
    throw new SettingsError(`${variable} must be a JSON object, such as {"X-Tenant": "acme"}.`);
  }
  const entries = Object.entries(json).map(([name, value]): [string, string] => {
    const isExact =
      typeof value === "string" || typeof value === "boolean" || Number.isSafeInteger(value);
    if (/^[\w!#$%&'*+.^`|~-]+$/.test(name) && isExact && isSendableHeaderValue(String(value))) {
      return [name.toLowerCase(), String(value)];
    }
    throw new SettingsError(
      `${variable} cannot send "${name}". Use a plain header name, and a quoted value on one line in Latin-1.`,
    );
  });
  return Object.fromEntries(entries.filter(([, value]) => variableValueOf(value) !== undefined));
}
