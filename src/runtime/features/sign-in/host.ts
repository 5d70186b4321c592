// What sign-in is given: the server, and the way in which an account is linked at each API.
import type { Catalog } from "../../../contract/catalog.js";
import { SettingsError } from "../../../base/errors.js";
import type { ApiSettings, OAuthFlow, SecurityScheme } from "../../../contract/api-settings.js";
import { apiVariable } from "../../../conventions/variables.js";
import { apisOf } from "../../../wire/apis.js";
import type { SignInSettings } from "../../base/http-settings.js";
import type { Logger } from "../../base/logger.js";
import type { Settings, UpstreamSettings } from "../../base/settings.js";
import type { Store } from "../../base/store.js";
import type { SignedIn } from "../../upstream/auth/credentials.js";
import type { UpstreamPlatform } from "../../upstream/platform.js";
import type { UpstreamHooks } from "../../upstream/types.js";

/** Fetches from public addresses only, and follows no redirect to any other. */
export type FetchPublic = (url: string, init: RequestInit) => Promise<Response>;

/** What the HTTP layer gives to sign-in. */
export interface SignInHost extends SignInSettings {
  catalog: Catalog;
  settings: Settings;
  platform: UpstreamPlatform;
  hooks: UpstreamHooks | undefined;
  log: Logger;
  store: Store;
  apis: LinkedApi[];
  /** The MCP endpoint as clients reach it. The pages and OAuth's endpoints are below it. */
  resource: string;
  issuer: string;
  /** Without it, clients must register. */
  fetchPublic: FetchPublic | undefined;
}

/** The server as its own authorization server. Each `path` is what follows the endpoint. */
export interface SignIn {
  /** Resolves to the token's user, or to the reason why it is refused. */
  verify(token: string): Promise<SignedIn | string>;
  /** The RFC 8414 document. */
  metadata(): Promise<Response>;
  serve(request: Request, path: string, address: string | undefined): Promise<Response | undefined>;
  /** Undefined if this browser has proved to be `user`. Otherwise a page that asks, and returns to `path`. */
  requireUser(request: Request, path: string, user: string): Promise<Response | undefined>;
  close(): Promise<void>;
}

export type LinkMethod =
  /** The user pastes a value for each scheme. */
  | { kind: "key"; schemes: SecurityScheme[] }
  | { kind: "login" }
  | { kind: "oauth"; flow: OAuthFlow; client: string };

/** An API with `perUser`, and how a user links their account at it. */
export interface LinkedApi {
  /** Absent for the unnamed API. */
  name: string | undefined;
  api: ApiSettings;
  method: LinkMethod;
}

/** The first of them names the caller. Throws `SettingsError` for one that cannot be linked safely. */
export function linkedApis(catalog: Catalog, settings: Settings, hasHook: boolean): LinkedApi[] {
  const all = apisOf(catalog);
  return all.flatMap(([name, api]) => {
    if (!api.perUser) return [];
    const own = settings.api(name);
    // Among several APIs, a hook may be meant for another.
    const method = methodOf(api, own, hasHook && all.length === 1);
    // A token is proof of a right password. A cookie is not, since a refusal may set one too.
    const provesItself = api.auth?.type === "login" && api.auth.token && method.kind === "login";
    if (!api.whoami && !provesItself) {
      throw new SettingsError(
        `Sign-in cannot tell whose a credential is. In mcp.yaml, set ${keyOf(name)}.whoami to a read that names its owner, such as { operation: GET /user, id: login }.`,
      );
    }
    refuseSharedHeader(api, own);
    return { name, api, method };
  });
}

const keyOf = (name: string | undefined): string => (name === undefined ? "api" : `apis.${name}`);

function methodOf(api: ApiSettings, settings: UpstreamSettings, usesHook: boolean): LinkMethod {
  const { auth, oauth: flow } = api;
  const { apiName, oauthClient: client } = settings;
  const [key, variable] = [keyOf(apiName), apiVariable("API_OAUTH_CLIENT", apiName)];
  if (client && flow) return { kind: "oauth", flow, client };
  if (client)
    throw new SettingsError(
      `${variable} is set, but the spec has no authorization code flow. Give its addresses as ${key}.oauth in mcp.yaml.`,
    );
  const schemes = flow && flow.schemes === undefined ? undefined : pastedSchemes(api);
  if (auth?.type === "login" || usesHook) return { kind: "login" };
  if (schemes) return { kind: "key", schemes };
  throw new SettingsError(
    flow
      ? `Sign-in through the API's OAuth needs ${variable}, this server's id:secret there. To have users paste a token instead, set ${key}.auth to { type: bearer } and leave out ${key}.oauth.`
      : `Sign-in cannot tell what credential the API takes. Set ${key}.auth in mcp.yaml.`,
  );
}

/** Of the alternatives that `whoami` takes, the one that is safest to paste. */
function pastedSchemes(api: ApiSettings): SecurityScheme[] | undefined {
  const { auth, schemes = {}, whoami, security = [], oauth } = api;
  const variable = "API_AUTH";
  if (auth) return [{ type: auth.type === "basic" ? "basic" : "bearer", variable }];
  const alternatives = (whoami?.security ?? security)
    .filter((names) => names.length > 0 && !names.some((name) => oauth?.schemes?.includes(name)))
    .map((names) => names.flatMap((name) => schemes[name] ?? []));
  const cost = (each: SecurityScheme[]): number => each.reduce((sum, it) => sum + costOf(it), 0);
  return alternatives.toSorted((a, b) => cost(a) - cost(b))[0];
}

/** A key is better than a password, and a header better than a URL, which is logged. */
function costOf(scheme: SecurityScheme): number {
  if (scheme.type !== "apiKey") return scheme.type === "bearer" ? 10 : 14;
  if (!/auth|key|token/i.test(scheme.name)) return 15;
  return scheme.in !== "header" ? 13 : /^authorization$/i.test(scheme.name) ? 11 : 12;
}

/** The API might take such a header's word over the user's own credential. */
function refuseSharedHeader({ auth, schemes = {} }: ApiSettings, settings: UpstreamSettings): void {
  const places = [auth, ...Object.values(schemes)].flatMap((each) =>
    each && "name" in each ? each.name : (each && "header" in each && each.header) || [],
  );
  const shared = ["authorization", "cookie", ...places].find(
    (name) => name.toLowerCase() in settings.headers,
  );
  if (shared === undefined) return;
  throw new SettingsError(
    `${apiVariable("API_HEADERS", settings.apiName)} sends ${shared} for everyone, although each user has their own account. Remove it.`,
  );
}
