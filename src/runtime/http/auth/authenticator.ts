import { SettingsError } from "../../../base/errors.js";
import { apisOf } from "../../../wire/apis.js";
import type { Caller, Identity, TokenNeeds } from "../../base/caller.js";
import type { HttpSettings, OpenSettings, TokenSettings } from "../../base/http-settings.js";
import type { App } from "../../mcp/app.js";
import { isLoopback } from "../origin.js";
import { requestHeaderOf } from "../exchange.js";
import { Refusal } from "../refusal.js";
import { createOAuthVerifier } from "./oauth.js";
import { createSignInVerifier } from "./sign-in.js";
import { type AuthOptions, type Verifier, timingSafeEqual } from "./verifier.js";

/** The characters that RFC 6750 allows in a challenge's scope. */
const SCOPE = /^[!#-[\]-~]+$/;

export interface CallerCheck {
  /** Absent when the server is open. */
  verifier?: Verifier;
  identify(request: Request): Promise<Identity>;
  /** The same response, as a challenge to get a token that has what a call needs. */
  stepUp?: ((needs: TokenNeeds, response: Response) => Promise<Response>) | undefined;
}

export function createCallerCheck(app: App, options: AuthOptions): CallerCheck {
  const { auth } = app.settings.http();
  if (auth.kind === "open") return open(app, auth, options);
  if (auth.kind === "sign-in") return bearer(app, createSignInVerifier(app, auth, options));
  if (auth.kind === "tokens") return bearer(app, createTokenVerifier(app, auth));
  return bearer(app, createOAuthVerifier(app, auth, options));
}

function open(app: App, { caller, allowPublic }: OpenSettings, { host }: AuthOptions): CallerCheck {
  if (!isLoopback(host) && !allowPublic) {
    throw new SettingsError(
      `Refusing to ${host ? `listen on ${host}` : "serve"} without authentication. ` +
        "Set MCP_TOKENS or MCP_OAUTH_ISSUER. " +
        "If something in front already checks callers, set MCP_ALLOW_UNAUTHENTICATED=1.",
    );
  }
  const { publicUrl, allowedHosts } = app.settings.http();
  if (![host, publicUrl?.hostname ?? host, ...allowedHosts].every(isLoopback)) {
    app.log.warn("Callers are not authenticated: anyone who can reach this server can use it.");
  }
  return {
    identify: (request) =>
      Promise.resolve({ caller, header: (name) => requestHeaderOf(request, name) }),
  };
}

function bearer(app: App, verifier: Verifier): CallerCheck {
  if (verifier.hasManyCallers && usesServiceAccount(app)) {
    app.log.warn(
      "Every caller shares one service account, so the API's own permissions and audit cannot " +
        "tell them apart. To change that, set api.perUser, or api.auth to token_exchange or caller, in mcp.yaml.",
    );
  }

  async function challengeOf(
    given: Record<string, string | undefined>,
    wanted?: string[],
  ): Promise<string> {
    const scopes = wanted ?? (await verifier.metadata?.scopes());
    const fields = Object.entries({
      realm: "mcp",
      ...given,
      resource_metadata: verifier.metadata?.url().href,
      scope: scopes?.filter((scope) => SCOPE.test(scope)).join(" "),
    });
    return `Bearer ${fields.flatMap(([name, text]) => (text ? `${name}="${text}"` : [])).join(", ")}`;
  }

  async function challenge(message: string, error?: string): Promise<Refusal> {
    const header = await challengeOf({ error, error_description: error && message });
    return new Refusal(401, "UNAUTHENTICATED", message, {
      headers: { "www-authenticate": header },
    });
  }

  const { requestable } = verifier;
  const { impliedScopes } = app.settings.http();
  return {
    verifier,
    stepUp:
      (requestable ?? verifier.signIn) &&
      (async (needs, response) => {
        const headers = new Headers(response.headers);
        if ("scopes" in needs) {
          // Built-in sign-in takes scopes from MCP_SCOPES, so signing in again would gain none.
          if (!requestable) return response;
          const scopes = needs.scopes.map(requestable);
          headers.set(
            "www-authenticate",
            await challengeOf({ error: "insufficient_scope" }, scopes),
          );
        } else {
          const claims = needs.claims && Buffer.from(needs.claims).toString("base64");
          const error = claims ? "insufficient_claims" : "invalid_token";
          headers.set("www-authenticate", await challengeOf({ error, claims }));
        }
        return new Response(response.body, { status: "scopes" in needs ? 403 : 401, headers });
      }),
    async identify(request) {
      const token = /^Bearer +(\S+)$/i.exec(requestHeaderOf(request, "authorization") ?? "")?.[1];
      if (!token)
        throw await challenge("Send a token in the header Authorization: Bearer <token>.");
      const caller = await verifier.verify(token);
      if (typeof caller === "string") throw await challenge(caller, "invalid_token");
      // No setting can make the MCP token an upstream credential.
      const header = (name: string): string | undefined =>
        name.toLowerCase() === "authorization" ? undefined : requestHeaderOf(request, name);
      const known = "caller" in caller ? caller : { caller };
      return { ...known, caller: withImplied(known.caller, impliedScopes), token, header };
    },
  };
}

/** A broader scope brings the narrower ones that the operator has named, and theirs in turn. */
function withImplied(caller: Caller, implied: HttpSettings["impliedScopes"]): Caller {
  if (!caller.scopes || implied.length === 0) return caller;
  const scopes = new Set(caller.scopes);
  for (const scope of scopes)
    for (const [broad, ...narrow] of implied)
      if (broad === scope) for (const each of narrow) scopes.add(each);
  return { ...caller, scopes: [...scopes] };
}

function usesServiceAccount({ catalog, settings }: App): boolean {
  return apisOf(catalog).some(
    ([name, { auth, perUser }]) =>
      !perUser &&
      !["token_exchange", "on_behalf_of", "caller"].includes(auth?.type ?? "") &&
      settings.api(name).hasCredentials,
  );
}

const SHORT_TOKEN = 16;

/** Checks the static tokens of `MCP_TOKENS`. */
function createTokenVerifier(app: App, { tokens }: TokenSettings): Verifier {
  for (const { token } of tokens) app.addSecret(token);
  if (tokens.some(({ token }) => token.length < SHORT_TOKEN)) {
    app.log.warn(`A token in MCP_TOKENS is under ${SHORT_TOKEN} characters, so easy to guess.`);
  }

  return {
    kind: "tokens",
    hasManyCallers: new Set(tokens.map(({ caller }) => caller.id)).size > 1,
    verify(given) {
      let found: Caller | undefined;
      for (const { token, caller } of tokens) if (timingSafeEqual(given, token)) found = caller;
      return Promise.resolve(found ?? "The token is not known.");
    },
  };
}
