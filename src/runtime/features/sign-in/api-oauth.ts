import * as oauth from "oauth4webapi";
import { ToolError } from "../../../base/errors.js";
import { isFields } from "../../../base/fields.js";
import { parseJson } from "../../../wire/long-numbers.js";
import type { AuthContext } from "../../upstream/auth/token-request.js";
import { resolveBaseUrl } from "../../upstream/base-url.js";
import { Deadline } from "../../upstream/net/deadline.js";
import { splitPair } from "../../upstream/secrets.js";
import type { LinkMethod } from "./host.js";

export type ApiTokens = Pick<
  oauth.TokenEndpointResponse,
  "access_token" | "refresh_token" | "expires_in"
>;

/** These say that the server or its client is at fault, and nothing of the user's grant. */
const NOT_THE_GRANT = /^(?:invalid_client|server_error|temporarily_unavailable|slow_down)$/;

/** This server as a client of an API's own OAuth: the authorization code flow, with PKCE. */
export class ApiOAuth {
  readonly #context: AuthContext;
  readonly #server: oauth.AuthorizationServer & { authorization_endpoint: string };
  readonly #client: oauth.Client;
  readonly #scope: string;
  readonly #secret: string;

  constructor({ flow, client }: Extract<LinkMethod, { kind: "oauth" }>, context: AuthContext) {
    const absolute = (url: string): string =>
      URL.canParse(url)
        ? url
        : new URL(url, `${resolveBaseUrl(context.api, context.settings).prefix}/`).href;
    const [id, secret] = splitPair(client);
    const token = absolute(flow.tokenUrl);
    this.#context = context;
    this.#server = {
      issuer: token,
      authorization_endpoint: absolute(flow.authorizationUrl),
      token_endpoint: token,
    };
    this.#client = { client_id: id };
    this.#scope = flow.scopes?.join(" ") ?? "";
    this.#secret = secret;
  }

  async authorizationUrl(callback: string, state: string, verifier: string): Promise<string> {
    const url = new URL(this.#server.authorization_endpoint);
    const query = {
      response_type: "code",
      client_id: this.#client.client_id,
      redirect_uri: callback,
      state,
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      ...(this.#scope && { scope: this.#scope }),
    };
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    return url.href;
  }

  /** Undefined when the code is refused. The caller has checked `state`. */
  redeem(code: string, callback: string, verifier: string): Promise<ApiTokens | undefined> {
    const [server, client] = [this.#server, this.#client];
    // A spec names no issuer to compare `iss` with. Each API has its own callback instead.
    const answer = oauth.validateAuthResponse(server, client, new URLSearchParams({ code }));
    return this.#grant(oauth.processAuthorizationCodeResponse, (as, options) =>
      oauth.authorizationCodeGrantRequest(server, client, as, answer, callback, verifier, options),
    );
  }

  /** Undefined when the grant has ended. */
  refresh(token: string): Promise<ApiTokens | undefined> {
    return this.#grant(oauth.processRefreshTokenResponse, (as, options) =>
      oauth.refreshTokenGrantRequest(this.#server, this.#client, as, token, options),
    );
  }

  async #grant(
    read: typeof oauth.processRefreshTokenResponse,
    ask: (as: oauth.ClientAuth, options: oauth.TokenEndpointRequestOptions) => Promise<Response>,
  ): Promise<ApiTokens | undefined> {
    const options: oauth.TokenEndpointRequestOptions = {
      [oauth.allowInsecureRequests]: true,
      [oauth.customFetch]: (url, { headers, body }) => this.#post(url, headers, body.toString()),
    };
    const secret = this.#secret;
    let response = await ask(secret ? oauth.ClientSecretPost(secret) : oauth.None(), options);
    // A client may be registered for HTTP Basic alone. That refusal does not use up the grant.
    const refusal = response.ok ? "" : await response.clone().text();
    if (secret && (response.status === 401 || refusal.includes('"invalid_client"')))
      response = await ask(oauth.ClientSecretBasic(secret), options);
    try {
      return await read(this.#server, this.#client, response);
    } catch (error) {
      const code = error instanceof oauth.ResponseBodyError ? error.error : undefined;
      if (code && !NOT_THE_GRANT.test(code) && response.status !== 429) return undefined;
      throw new ToolError(
        "UPSTREAM_UNAVAILABLE",
        `The API's token endpoint answered ${response.status}: ${code ?? (error as Error).message}.`,
        { hint: "If this lasts, the operator should check the server's OAuth client." },
      );
    }
  }

  /** Goes by the API's proxy and certificates, and never twice, since a grant may work only once. */
  async #post(url: string, headers: Record<string, string>, body: string): Promise<Response> {
    const deadline = new Deadline(this.#context.settings.timeoutMs);
    const { status, bytes } = await this.#context.client
      .send(
        { method: "POST", url, headers, body },
        { effect: "write", deadline, followsRedirects: false },
      )
      .finally(() => deadline.release());
    const reply = parseJson(new TextDecoder().decode(bytes));
    // `whoami` names the user, so an ID token is not needed. GitHub, among others, fails with a 200.
    const { id_token: _, ...fields } = isFields(reply) ? reply : {};
    return Response.json(fields, { status: status >= 400 ? status : fields.error ? 400 : 200 });
  }
}
