import type { Auth } from "../../../contract/api-settings.js";
import { ToolError } from "../../../base/errors.js";
import { StepUpError } from "../../base/caller.js";
import { resolveBaseUrl } from "../base-url.js";
import { formText } from "../../../wire/request/forms.js";
import { encodeComponent } from "../../../wire/request/text.js";
import { FORM_TYPE } from "../../../wire/media-type.js";
import { type Fields, valueAt } from "../../../base/fields.js";
import { type Authenticator, type Credentials, placeToken, unsetHint } from "./credentials.js";
import { basicToken, reportSecret } from "../secrets.js";
import { type Token, TokenCache } from "./token-cache.js";
import { type AuthContext, readAccount, requestToken } from "./token-request.js";

type OAuth = Extract<Auth, { tokenUrl: string }>;

const ACCESS_TOKEN_TYPE = "urn:ietf:params:oauth:token-type:access_token";
const CLIENT_HINT =
  "Check API_AUTH, which is client_id:client_secret, and the tokenUrl, scopes and audience in api.auth.";

/** The client credentials grant of RFC 6749: one token for all callers. */
export function clientCredentialsAuthenticator(auth: OAuth, context: AuthContext): Authenticator {
  const endpoint = new TokenEndpoint(auth, context);
  if (!endpoint.hasClient)
    return () => ({
      headers: [],
      query: [],
      hint: unsetHint("API_AUTH (as client_id:client_secret)"),
    });
  return () => endpoint.credentials("", { grant_type: "client_credentials" });
}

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
    if (auth.type === "on_behalf_of") {
      return endpoint
        .credentials(token, {
          grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer",
          assertion: token,
          requested_token_use: "on_behalf_of",
        })
        .catch(asStepUp);
    }
    return endpoint.credentials(token, {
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
  if (!claims && valueAt(error.reply, "error") !== "interaction_required") throw error;
  const hint = "Tell the user to sign in to this server again.";
  throw new StepUpError("UNAUTHENTICATED", error.message, { claims }, { hint });
}

class TokenEndpoint {
  readonly #auth: OAuth;
  readonly #context: AuthContext;
  readonly #client: { id: string; secret: string } | undefined;
  readonly #cache: TokenCache;
  /** Whether the server is known to want the client's secret in the form. */
  #wantsSecretInForm: boolean;

  constructor(auth: OAuth, context: AuthContext) {
    this.#auth = auth;
    this.#context = context;
    this.#wantsSecretInForm = auth.type === "on_behalf_of";
    this.#client = readAccount(context);
    this.#cache = new TokenCache(context.onSecret);
  }

  get hasClient(): boolean {
    return this.#client !== undefined;
  }

  /** `subject` is the token that is exchanged, if any. Tokens are cached by it. */
  async credentials(subject: string, grant: Fields): Promise<Credentials> {
    const { value, discard } = await this.#cache.get(subject, () => this.#obtain(subject, grant));
    return {
      headers: [placeToken(value, this.#auth, "The token from the authorization server")],
      query: [],
      hint: "The API refused a token that had just been issued. Check the scopes, audience and resource in api.auth, and the client in API_AUTH.",
      discard,
    };
  }

  async #obtain(subject: string, grant: Fields): Promise<Token> {
    const { scopes, audience, resource } = this.#auth;
    reportSecret(subject, this.#context.onSecret);
    const reply = await this.#postAsClient({
      ...grant,
      scope: scopes?.join(" ") || undefined,
      audience,
      resource,
    });
    const value = valueAt(reply, "access_token");
    if (typeof value !== "string" || value === "" || value === subject) {
      throw new ToolError(
        "UNAUTHENTICATED",
        "The authorization server's reply has no new access_token.",
        { hint: CLIENT_HINT },
      );
    }
    reportSecret(value, this.#context.onSecret);
    const seconds = Number(valueAt(reply, "expires_in"));
    return { value, lifetimeMs: seconds > 0 ? seconds * 1000 : undefined };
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
      { failure: "Getting a token for the API failed", hint: CLIENT_HINT },
    );
  }
}
