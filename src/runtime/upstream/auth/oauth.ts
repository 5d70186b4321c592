import type { Auth } from "../../../contract/api-settings.js";
import { ToolError } from "../../../base/errors.js";
import { apiVariable, REFRESH_TOKEN } from "../../../conventions/variables.js";
import { formText } from "../../../wire/request/forms.js";
import { encodeComponent } from "../../../wire/request/text.js";
import { FORM_TYPE } from "../../../wire/media-type.js";
import { type Fields, valueAt } from "../../../base/fields.js";
import { StepUpError } from "../../base/caller.js";
import { fingerprintOf } from "../../base/cryptography.js";
import { SealedRecords } from "../../base/sealed-records.js";
import { resolveBaseUrl } from "../base-url.js";
import { basicToken, reportSecret } from "../secrets.js";
import { type Authenticator, type Credentials, placeToken, unsetHint } from "./credentials.js";
import { type Token, TokenCache } from "./token-cache.js";
import { type AuthContext, readAccount, requestToken } from "./token-request.js";

type OAuth = Extract<Auth, { tokenUrl: string }>;

const ACCESS_TOKEN_TYPE = "urn:ietf:params:oauth:token-type:access_token";
const CLIENT_HINT =
  "Check API_AUTH, which is client_id:client_secret, and the tokenUrl, scopes and audience in api.auth.";

/** The client credentials grant of RFC 6749: one token for all callers. */
export function clientCredentialsAuthenticator(auth: OAuth, context: AuthContext): Authenticator {
  const endpoint = new TokenEndpoint(auth, context);
  if (context.settings.auth === undefined) return unset("API_AUTH (as client_id:client_secret)");
  return () =>
    endpoint.credentials("", () => endpoint.request({ grant_type: "client_credentials" }));
}

/** The same grant where the spec declares it. Each operation asks for only its own scopes. */
export function declaredFlow(
  { tokenUrl, variable, secret }: { tokenUrl: string; variable: string; secret: string },
  context: AuthContext,
): (scopes: string[] | undefined) => Promise<Credentials> {
  const endpoint = new TokenEndpoint(
    { type: "client_credentials", tokenUrl },
    { ...context, settings: { ...context.settings, auth: secret } },
    `Check ${variable}, which is taken for client_id:client_secret. If it is a token, put "Bearer " in front. For another tokenUrl, scopes or audience, set api.auth to client_credentials.`,
  );
  const request = (scope?: string): Promise<Token> =>
    endpoint.request({ grant_type: "client_credentials", scope });
  return (scopes) =>
    endpoint.credentials(String(scopes), () =>
      request(scopes?.join(" ")).catch((error: unknown) => {
        // Specs list scopes of which any one will do. Without any, a client gets its usual ones.
        if (scopes && refusalIn(error) === "invalid_scope") return request();
        throw error;
      }),
    );
}

/** The refresh token grant, from a token that the user has obtained once. */
export function refreshTokenAuthenticator(auth: OAuth, context: AuthContext): Authenticator {
  const { variables, apiName } = context.settings;
  const first = variables[apiVariable(REFRESH_TOKEN, apiName)];
  if (first === undefined) return unset(REFRESH_TOKEN);
  const hint = `Check the client in API_AUTH. If the refresh token has expired or been revoked, put a new one in ${REFRESH_TOKEN}.`;
  const endpoint = new TokenEndpoint(auth, context, hint);
  const renew = createRenewal(first, context, (refresh_token) =>
    endpoint.request({ grant_type: "refresh_token", refresh_token }, refresh_token),
  );
  return () => endpoint.credentials("", renew);
}

const unset =
  (variables: string): Authenticator =>
  () => ({ headers: [], query: [], hint: unsetHint(variables) });

const refusalIn = (error: unknown): unknown =>
  error instanceof ToolError ? valueAt(error.reply, "error") : undefined;

/** Token exchange (RFC 8693), or Entra ID's on-behalf-of grant: each caller's MCP token buys a token for the API in their name. */
export function tokenExchangeAuthenticator(auth: OAuth, context: AuthContext): Authenticator {
  const endpoint = new TokenEndpoint(auth, context);
  return (_operation, { token }) => {
    if (token === undefined) {
      throw new ToolError(
        "UNAUTHENTICATED",
        "This call has no access token to exchange for one of the API's.",
        {
          hint: `api.auth of type ${auth.type} needs the server to be called over HTTP, with an OAuth access token.`,
        },
      );
    }
    const exchange = (grant: Fields): Promise<Credentials> =>
      endpoint.credentials(token, () => endpoint.request(grant, token));
    if (auth.type === "on_behalf_of") {
      return exchange({
        grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer",
        assertion: token,
        requested_token_use: "on_behalf_of",
      }).catch(asStepUp);
    }
    return exchange({
      grant_type: "urn:ietf:params:oauth:grant-type:token-exchange",
      subject_token: token,
      subject_token_type: ACCESS_TOKEN_TYPE,
      requested_token_type: ACCESS_TOKEN_TYPE,
    });
  };
}

/** Conditional access may want more of the user, such as a second factor, which only their client can get. */
function asStepUp(error: unknown): never {
  if (!(error instanceof ToolError)) throw error;
  const asked = valueAt(error.reply, "claims");
  const claims = typeof asked === "string" ? asked : undefined;
  if (!claims && refusalIn(error) !== "interaction_required") throw error;
  const hint = "Tell the user to sign in to this server again.";
  throw new StepUpError("UNAUTHENTICATED", error.message, { claims }, { hint });
}

class TokenEndpoint {
  readonly #auth: OAuth;
  readonly #context: AuthContext;
  readonly #client: { id: string; secret: string } | undefined;
  readonly #cache: TokenCache;
  readonly #hint: string;
  /** Whether the server is known to want the client's secret in the form. */
  #wantsSecretInForm: boolean;

  constructor(auth: OAuth, context: AuthContext, hint = CLIENT_HINT) {
    this.#hint = hint;
    this.#auth = auth;
    this.#context = context;
    this.#wantsSecretInForm = auth.type === "on_behalf_of";
    this.#client = readAccount(context);
    this.#cache = new TokenCache(context.onSecret);
  }

  async credentials(key: string, obtain: () => Promise<Token>): Promise<Credentials> {
    const { value, discard } = await this.#cache.get(key, obtain);
    return {
      headers: [placeToken(value, this.#auth, "The token from the authorization server")],
      query: [],
      hint: `The API refused a token that had just been issued. ${this.#hint}`,
      discard,
    };
  }

  /** `subject` is the token that is given for it, if any. */
  async request(grant: Fields, subject = ""): Promise<IssuedToken> {
    const { scopes, audience, resource } = this.#auth;
    reportSecret(subject, this.#context.onSecret);
    const scope = scopes?.join(" ") || undefined;
    const reply = await this.#postAsClient({
      ...grant,
      scope: grant.scope ?? scope,
      audience,
      resource,
    });
    const value = valueAt(reply, "access_token");
    if (typeof value !== "string" || value === "" || value === subject) {
      throw new ToolError(
        "UNAUTHENTICATED",
        "The authorization server's reply has no new access_token.",
        { hint: this.#hint },
      );
    }
    reportSecret(value, this.#context.onSecret);
    const seconds = Number(valueAt(reply, "expires_in"));
    const refreshToken = valueAt(reply, "refresh_token");
    return {
      value,
      lifetimeMs: seconds > 0 ? seconds * 1000 : undefined,
      refreshToken: (typeof refreshToken === "string" && refreshToken) || undefined,
    };
  }

  /** The standard prefers HTTP Basic, but a client may be registered for the form alone. */
  async #postAsClient(form: Fields): Promise<unknown> {
    if (this.#client === undefined) return this.#post(form);
    const { id, secret } = this.#client;
    const withClient = { ...form, client_id: id, client_secret: secret || undefined };
    if (secret === "" || this.#wantsSecretInForm) return this.#post(withClient);

    const basic = basicToken(encodeComponent(id), encodeComponent(secret));
    reportSecret(basic, this.#context.onSecret);
    try {
      return await this.#post(form, { authorization: `Basic ${basic}` });
    } catch (error) {
      const isClientRefused =
        error instanceof ToolError &&
        (error.status === 401 || (error.status === 400 && /client/i.test(error.message)));
      if (!isClientRefused) throw error;
      const reply = await this.#post(withClient).catch(() => Promise.reject(error));
      this.#wantsSecretInForm = true;
      return reply;
    }
  }

  #post(form: Fields, headers: Record<string, string> = {}): Promise<unknown> {
    const { api, settings } = this.#context;
    const { tokenUrl } = this.#auth;
    const base = URL.canParse(tokenUrl) ? undefined : `${resolveBaseUrl(api, settings).prefix}/`;
    return requestToken(
      this.#context,
      {
        url: new URL(tokenUrl, base).href,
        headers: { ...headers, "content-type": FORM_TYPE },
        body: formText(form),
      },
      { failure: "Getting a token for the API failed", hint: this.#hint },
    );
  }
}

interface IssuedToken extends Token {
  refreshToken?: string | undefined;
}

/** The newest pair of tokens. */
interface KeptTokens {
  value: string;
  expiresAt: number | undefined;
  refreshToken: string;
}

const KEEP_MS = 3650 * 86_400_000;
const MIN_LIFE_MS = 30_000;

/**
 * An issuer may replace a refresh token at each use, and revoke them all if an old one comes again.
 * So the newest is stored, sealed and named by the first, and processes that share it take turns.
 */
function createRenewal(
  first: string,
  { records: openRecords, onSecret }: AuthContext,
  refresh: (refreshToken: string) => Promise<IssuedToken>,
): () => Promise<Token> {
  /** The token that is being replaced, since it has expired or been refused. */
  let spent: string | undefined;
  let unsaved: KeptTokens | undefined;

  async function newest(stored: KeptTokens | undefined): Promise<KeptTokens> {
    const isGood = (stored?.expiresAt ?? Infinity) > Date.now() + MIN_LIFE_MS;
    if (stored && stored.value !== spent && isGood) return stored;
    const used = stored?.refreshToken ?? first;
    const { value, lifetimeMs, refreshToken = used } = await refresh(used);
    return (unsaved = { value, refreshToken, expiresAt: lifetimeMs && Date.now() + lifetimeMs });
  }

  return async () => {
    const records = new SealedRecords(await openRecords(), first);
    const name = `refresh:${await fingerprintOf(`name:${first}`)}`;
    // Taking the lock also proves that the store can be written, before a token is used up.
    return records.exclusively(name, async () => {
      const { value, expiresAt, refreshToken } = await newest(unsaved ?? (await records.get(name)));
      reportSecret(refreshToken, onSecret);
      if (unsaved) await records.put(name, unsaved, KEEP_MS);
      unsaved = undefined;
      spent = value;
      return { value, lifetimeMs: expiresAt && expiresAt - Date.now() };
    });
  };
}
