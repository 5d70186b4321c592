import type { ApiSettings, Auth, SecurityScheme } from "../contract/api-settings.js";
import { oneLine } from "../text/line.js";

export interface Variable {
  name: string;
  meaning: string;
}

const AUTH_MEANINGS: Record<Auth["type"], string | undefined> = {
  bearer: "The bearer token",
  basic: "The user and password, as user:password",
  header: "The API key",
  login: "The account to log in with, as user:password",
  client_credentials: "The OAuth client, as id:secret",
  token_exchange: "The OAuth client, as id:secret",
  caller: undefined,
};

/** The environment variables that this server's API needs. */
export function apiVariables(api: ApiSettings | undefined): Variable[] {
  if (!api) return [];
  const auth = api.auth && AUTH_MEANINGS[api.auth.type];
  const variables = [
    {
      name: "API_BASE_URL",
      meaning: `The API's address, with any base path. ${api.baseUrl ? `Default: ${api.baseUrl}` : "Required"}`,
    },
    ...(auth ? [{ name: "API_AUTH", meaning: auth }] : []),
    ...Object.entries(api.schemes ?? {}).map(([name, scheme]) => ({
      name: scheme.variable,
      meaning: `${schemeMeaning(scheme)} (${name})`,
    })),
    ...Object.entries(api.headers ?? {}).flatMap(([header, source]) =>
      "env" in source
        ? [
            {
              name: source.env,
              meaning: `The ${header} header${source.optional ? "" : ". Required"}`,
            },
          ]
        : [],
    ),
  ];
  return variables.map(({ name, meaning }) => ({ name, meaning: oneLine(meaning) }));
}

function schemeMeaning(scheme: SecurityScheme): string | undefined {
  return scheme.type === "apiKey"
    ? `The API key, sent as the ${scheme.in} value ${scheme.name}`
    : AUTH_MEANINGS[scheme.type];
}
