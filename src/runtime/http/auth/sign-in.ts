import { getOAuthProtectedResourceMetadataUrl } from "@modelcontextprotocol/server";
import { SettingsError, ToolError } from "../../../base/errors.js";
import { lazy } from "../../../base/lazy.js";
import { apisOf } from "../../../wire/apis.js";
import type { SignInSettings } from "../../base/http-settings.js";
import { type SignIn, type SignInHost, linkedApis } from "../../features/sign-in/host.js";
import type { App } from "../../mcp/app.js";
import { isLoopback } from "../origin.js";
import { Refusal } from "../refusal.js";
import type { AuthOptions, Verifier } from "./verifier.js";

const METADATA_PATH = "/.well-known/oauth-authorization-server";

/** Checks the settings at once, and loads the authorization server on first use. */
export function createSignInVerifier(
  app: App,
  settings: SignInSettings,
  options: AuthOptions,
): Verifier {
  const { catalog, hooks, platform, log } = app;
  const { resource, store } = options;
  const fetchPublic = settings.isRegistrationOnly ? undefined : options.fetchPublic;
  const apis = linkedApis(catalog, app.settings, hooks?.login !== undefined);
  checkSetup(app, settings, options);

  // Servers that share an origin each need an issuer of their own.
  const issuer = (): string =>
    /^\/mcp\/?$/.test(resource().pathname) ? resource().origin : resource().href.replace(/\/$/, "");
  let loading: Promise<SignIn> | undefined;
  const load = lazy(async () => {
    const loaded = (await catalog.signIn?.()) as { createSignIn: (host: SignInHost) => SignIn };
    const server = { catalog, settings: app.settings, platform, hooks, log, store, fetchPublic };
    const addresses = { resource: resource().href, issuer: issuer() };
    return loaded.createSignIn({ ...settings, ...server, ...addresses, apis });
  });
  const signIn = (): Promise<SignIn> => (loading = load());
  const base = options.endpoint.replace(/\/$/, "");

  return {
    kind: "sign-in",
    hasManyCallers: true,
    verify: async (token) => (await signIn()).verify(token).catch(unavailable),
    metadata: {
      url: () => new URL(getOAuthProtectedResourceMetadataUrl(resource())),
      scopes: async () => [],
      read: async () => ({
        resource: resource().href,
        resource_name: catalog.name,
        authorization_servers: [issuer()],
        bearer_methods_supported: ["header"],
      }),
    },
    signIn: {
      async serve(request, address) {
        const { pathname } = new URL(request.url);
        if (pathname === METADATA_PATH + new URL(issuer()).pathname.replace(/\/$/, ""))
          return (await signIn()).metadata();
        if (!pathname.startsWith(`${base}/oauth/`)) return undefined;
        return (await signIn()).serve(request, pathname.slice(base.length), address);
      },
      async requireUser(request, callerId) {
        const { pathname, search } = new URL(request.url);
        const path = pathname.slice(base.length) + search;
        return (await signIn()).requireUser(request, path, callerId).catch(unavailable);
      },
      close: async () => (await loading)?.close(),
    },
  };
}

/** A 401 would make the host throw away a token that is still good. */
function unavailable(error: unknown): never {
  if (!(error instanceof ToolError)) throw error;
  throw new Refusal(503, error.code, error.message, { retryAfterSeconds: 5 });
}

function checkSetup(app: App, { hasUserList }: SignInSettings, { host, store }: AuthOptions): void {
  const { catalog, settings, hooks } = app;
  const { publicUrl } = settings.http();
  const isLocal = isLoopback(publicUrl?.hostname ?? host);
  if ((!isLocal && publicUrl?.protocol !== "https:") || publicUrl?.search) {
    throw new SettingsError(
      "Sign-in needs MCP_PUBLIC_URL, the https URL that clients use, such as https://mcp.example.com/mcp. Plain http works only on loopback.",
    );
  }
  if (!store.records.isDurable) {
    const need = "Set MCP_STATE_DIR or MCP_REDIS_URL, or run the Worker in its Durable Object.";
    if (!isLocal) throw new SettingsError(`Sign-in has nowhere to keep accounts. ${need}`);
    app.log.warn(`A restart will sign everyone out. ${need}`);
  }
  const others = apisOf(catalog).filter(([, { perUser }]) => !perUser);
  if (others.some(([, { auth }]) => /^(?:token_exchange|on_behalf_of)$/.test(auth?.type ?? ""))) {
    throw new SettingsError(
      "An API's auth exchanges an issuer's tokens, but with perUser this server issues its own. Give that API perUser or another auth.",
    );
  }
  // What a hook adds to a request is not known, so it counts as a credential.
  const shared = others.find(([name, api]) => {
    const { hasCredentials, variables, baseUrl = api.baseUrl } = settings.api(name);
    const isFetched =
      api.auth?.type === "command" || hooks?.login || hooks?.beforeRequest !== undefined;
    return (
      hasCredentials ||
      isFetched ||
      baseUrl?.includes("?") ||
      Object.values(variables).some(Boolean)
    );
  });
  if (shared && !hasUserList) {
    throw new SettingsError(
      `Anyone who can sign in would use the shared credential of ${shared[0] ? `apis.${shared[0]}` : "api"}. Set MCP_USERS to those who may, or to * for all.`,
    );
  }
}
