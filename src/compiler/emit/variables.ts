import type { ApiSettings, Auth, SecurityScheme } from "../../contract/api-settings.js";
import { apisOf, hasSignIn, type WithApis } from "../../wire/apis.js";
import {
  API_VARIABLES,
  apiVariable,
  REFRESH_TOKEN,
  VARIABLES,
  type Variable,
} from "../../conventions/variables.js";
import { runsCode, type Server } from "../plan/server.js";
import { oneLine } from "../../base/line.js";

export interface VariableEntry {
  name: string;
  meaning: string;
  secret: boolean;
}

const AUTH_MEANINGS: Record<Auth["type"], string | undefined> = {
  bearer: "The bearer token",
  basic: "The user and password, as user:password",
  header: "The API key",
  login: "The account to log in with, as user:password",
  client_credentials: "The OAuth client, as id:secret",
  refresh_token: "The OAuth client, as id:secret or only its id",
  command: undefined,
  token_exchange: "The OAuth client, as id:secret",
  on_behalf_of: "The OAuth client, as id:secret",
  caller: undefined,
};

/** The variables that this server's APIs need: their addresses, credentials, headers and arguments. */
export function apiVariables(server: WithApis): VariableEntry[] {
  const all = apisOf(server).flatMap(([name, api]) => variablesOf(api, name));
  return [...new Map(all.map((variable) => [variable.name, variable])).values()];
}

function variablesOf(api: ApiSettings, apiName: string | undefined): VariableEntry[] {
  const variables = new Map<string, VariableEntry>();
  const add = (name: string, meaning: string | undefined, secret = true): void => {
    if (meaning) variables.set(name, { name, meaning: oneLine(meaning), secret });
  };
  const address = api.baseUrl ? `Default: ${api.baseUrl}` : "Required";
  add(
    apiVariable("API_BASE_URL", apiName),
    `The ${apiName ? `${apiName} ` : ""}API's address, with any base path. ${address}`,
    false,
  );
  add(apiVariable("API_AUTH", apiName), api.auth && AUTH_MEANINGS[api.auth.type]);
  if (api.auth?.type === "refresh_token")
    add(apiVariable(REFRESH_TOKEN, apiName), "The refresh token to start from");
  for (const [name, scheme] of Object.entries(api.schemes ?? {})) {
    const meaning = `${schemeMeaning(scheme)} (${name})`;
    add(scheme.variable, scheme.description ? `${meaning}. ${scheme.description}` : meaning);
  }
  for (const [header, source] of Object.entries(api.headers ?? {})) {
    if ("env" in source) {
      add(source.env, `The ${header} header${source.optional ? "" : ". Required"}`);
    }
  }
  for (const name of Object.keys(api.argumentVariables ?? {}))
    add(name, "The value of an argument that the model does not see");
  return [...variables.values()];
}

function schemeMeaning(scheme: SecurityScheme): string | undefined {
  if ("tokenUrl" in scheme) return "The OAuth client, as id:secret, or a bearer token";
  return scheme.type === "apiKey"
    ? `The API key, sent as the ${scheme.in} value ${scheme.name}`
    : AUTH_MEANINGS[scheme.type];
}

/** The rows of the table of variables, with their meanings in Markdown. */
export function tableVariables(): (VariableEntry & { default: string })[] {
  return Object.entries<Variable>(VARIABLES).map(([name, variable]) => {
    const values = variable.kind === "choice" ? `: \`${variable.values.join("`, `")}\`` : "";
    return {
      name,
      meaning: variable.meaning + values,
      secret: variable.secret ?? false,
      default: "default" in variable ? String(variable.default) : "",
    };
  });
}

/** The variables that most owners set first. */
const COMMON = ["MCP_READ_ONLY", "LOG_LEVEL"];
/** What keeps `.env.example`, with its heading, within 40 lines. */
const MAX_EXAMPLE_LINES = 38;

/** What a server with `perUser` needs over HTTP. */
const SIGN_IN_VARIABLES = [
  { name: "MCP_SECRET", meaning: "Sign-in's key, from `openssl rand -hex 32`. Keep it the same" },
  { name: "MCP_STATE_DIR", meaning: "The folder for users' linked accounts, such as .state" },
  { name: "MCP_PUBLIC_URL", meaning: "The https URL that hosts use. Not needed on loopback" },
];

function oauthClients(server: WithApis): VariableEntry[] {
  const meaning = "This server's id:secret at the API's own OAuth";
  return apisOf(server).flatMap(([name, { oauth }]) =>
    oauth ? { name: apiVariable("API_OAUTH_CLIENT", name), meaning, secret: true } : [],
  );
}

/** What the APIs need over HTTP, where users bring their own credentials for those with `perUser`. */
export function deployedVariables(server: WithApis): VariableEntry[] {
  const own = apisOf(server).flatMap(([name, { perUser }]) =>
    perUser ? apiVariable("API_AUTH", name) : [],
  );
  const shared = apiVariables(server).filter(({ name }) => !own.some((it) => name.startsWith(it)));
  return [...shared, ...oauthClients(server)];
}

/** The paragraphs of `.env.example`. A server with many variables gets their names without their meanings. */
export function exampleBlocks(server: WithApis): string[] {
  const signIn = hasSignIn(server) ? [...SIGN_IN_VARIABLES, ...oauthClients(server)] : [];
  const needed = [...signIn, ...apiVariables(server)];
  const common = tableVariables().filter(({ name }) => COMMON.includes(name));
  const blocks = [
    ...needed.map(({ name, meaning }) => `# ${meaning}\n${name}=`),
    ...common.map(({ name, meaning, default: value }) => `# ${meaning}\n# ${name}=${value}`),
  ];
  if (blocks.length * 3 <= MAX_EXAMPLE_LINES) return blocks;
  const names = needed.slice(0, MAX_EXAMPLE_LINES - 1).map(({ name }) => `${name}=`);
  return [names.join("\n")];
}

/** The table's variables that apply to this server, without those that `apiVariables` describes. */
export function optionalVariables(server: Server): VariableEntry[] {
  const table = tableVariables().filter(
    ({ name, meaning }) =>
      !/^API_(?:BASE_URL|AUTH)$/.test(name) &&
      (runsCode(server) || !name.startsWith("MCP_CODE_")) &&
      (hasSignIn(server) || !meaning.includes("`perUser`")),
  );
  const ofAnApi = table.filter(({ name }) => name in API_VARIABLES);
  return [
    ...apisOf(server).flatMap(([apiName]) =>
      ofAnApi.map((variable) => ({ ...variable, name: apiVariable(variable.name, apiName) })),
    ),
    ...table.filter((variable) => !ofAnApi.includes(variable)),
  ];
}
