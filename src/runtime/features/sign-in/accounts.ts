import * as z from "zod";
import { reworded, ToolError } from "../../../base/errors.js";
import { isSendableHeaderValue, valueAt } from "../../../base/fields.js";
import { lazy } from "../../../base/lazy.js";
import type { Operation } from "../../../contract/operation.js";
import type { Caller } from "../../base/caller.js";
import type { Logger } from "../../base/logger.js";
import { declaredAuthenticator } from "../../upstream/auth/authenticator.js";
import type { Credentials, SignedIn } from "../../upstream/auth/credentials.js";
import { logInByHook, tokenPlacementOf } from "../../upstream/auth/login-hook.js";
import { logInAs } from "../../upstream/auth/login.js";
import { Session, type SessionData } from "../../upstream/auth/session.js";
import { jwtLifetimeMs } from "../../upstream/auth/token-cache.js";
import type { AuthContext } from "../../upstream/auth/token-request.js";
import { reportPair, reportSecret, splitPair } from "../../upstream/secrets.js";
import type { Upstream } from "../../upstream/sending.js";
import type { SecretListener } from "../../upstream/types.js";
import { ApiOAuth, type ApiTokens } from "./api-oauth.js";
import type { LinkedApi } from "./host.js";

/** It is stored, so a change of its shape needs a new `FORMAT_VERSION`. */
export type Credential = { renewAt?: number | undefined } &
  /** By the variable that would hold each value over stdio. */
  (
    | { kind: "key"; values: Record<string, string> }
    | { kind: "login"; session: SessionData; username: string; password?: string }
    | { kind: "oauth"; accessToken: string; refreshToken?: string | undefined }
  );

/** A credential that the API has accepted, and its owner. */
export type Account = Credential & { id: string };

/** Gives what the user put into one of an API's inputs. */
export type Typed = (input: "key" | "username" | "password", index?: number) => string;

type Presenting = Pick<AuthContext, "api" | "settings">;

/** A session that lasts this long will do without the password. */
const LONG_SESSION_MS = 7 * 24 * 3600_000;
const RENEWAL_MARGIN_MS = 30_000;
const MAX_ID_LENGTH = 256;
const STRANGER: Caller = { id: "sign-in", claims: {} };
const HINT = "The API refused this for the user's own account.";

/** Obtains, checks, renews and presents users' credentials for one API. Undefined is a refusal. */
export class Accounts {
  readonly linked: LinkedApi;
  readonly #upstream: Upstream;
  readonly #log: Logger;

  constructor(linked: LinkedApi, upstream: Upstream, log: Logger) {
    this.#log = log;
    this.linked = linked;
    this.#upstream = upstream;
  }

  async byForm(typed: Typed): Promise<Account | undefined> {
    const { method } = this.linked;
    if (method.kind !== "key") {
      const [username, password] = [typed("username").trim(), typed("password")];
      // A directory may take an empty password for an anonymous login, which succeeds.
      return username && password ? this.#byPassword(username, password) : undefined;
    }
    const values: Record<string, string> = {};
    let bare: string | undefined;
    for (const [index, scheme] of method.schemes.entries()) {
      const isPair = scheme.type === "basic";
      const given = typed(isPair ? "username" : "key", index).trim();
      if (!given || !(isPair || isSendableHeaderValue(given))) return undefined;
      values[scheme.variable] = isPair ? `${given}:${typed("password", index)}` : given;
      if ("name" in scheme && /^authorization$/i.test(scheme.name) && !given.includes(" "))
        bare = scheme.prefix ? undefined : scheme.variable;
    }
    // An `Authorization` that a spec calls a key often needs a word before it, which users leave out.
    for (const prefix of bare ? ["", "Bearer ", "Token "] : [""]) {
      const prefixed = bare && { [bare]: `${prefix}${values[bare]}` };
      const account = await this.#identified({ kind: "key", values: { ...values, ...prefixed } });
      if (account) return account;
    }
    return undefined;
  }

  async #byPassword(username: string, password: string): Promise<Account | undefined> {
    const context = await this.#context();
    // A header that is not set is the operator's fault, and must not look like a wrong password.
    context.headers.addFixed({});
    const login = await logIn(username, password, context).catch((error: unknown) => {
      // Some services answer a wrong password with a 500, and trying it again would lock the account.
      const isRefusal = error instanceof ToolError && !error.retryable && error.status !== 404;
      const secrets = secretsOf({ kind: "key", values: { password } });
      return this.#refused(error, isRefusal, secrets);
    });
    if (!login?.value) return undefined;
    const lifetimeMs = login.lifetimeMs ?? jwtLifetimeMs(login.value.token);
    const isKept = this.linked.api.keepPassword !== false && (lifetimeMs ?? 0) < LONG_SESSION_MS;
    return this.#identified({
      kind: "login",
      session: login.value.toData(),
      username,
      ...(isKept && { password, renewAt: renewalTime(lifetimeMs) }),
    });
  }

  async byTokens(tokens?: ApiTokens): Promise<Account | undefined> {
    return tokens && this.#identified(credentialOf(tokens));
  }

  readonly oauth = lazy(async () => {
    const { method } = this.linked;
    if (method.kind !== "oauth") throw new Error("This API is not linked by OAuth.");
    return new ApiOAuth(method, await this.#context());
  });

  /** A new credential of the same owner. */
  async renew(account: Account): Promise<Account | undefined> {
    if (account.kind === "login" && account.password !== undefined) {
      const renewed = await this.#byPassword(account.username, account.password);
      return renewed?.id === account.id ? renewed : undefined;
    }
    if (account.kind !== "oauth" || !account.refreshToken) return undefined;
    // The old refresh token may be spent now, so nothing that can fail comes before storing the new.
    const tokens = await (await this.oauth()).refresh(account.refreshToken);
    return tokens && { ...credentialOf(tokens, account.refreshToken), id: account.id };
  }

  /** Whether `whoami` still names the owner. Without one, that is not known. */
  async isAccepted(account: Account): Promise<boolean | undefined> {
    return this.linked.api.whoami && (await this.#ownerOf(account)) === account.id;
  }

  /** Only the credential is looked at, so nothing of the environment can take its place. */
  async present(credential: Credential, operation: Operation): Promise<Credentials> {
    const context = await this.#context();
    if (credential.kind === "login") {
      const headers = Session.from(credential.session).present(tokenPlacementOf(context));
      const { auth } = context.api;
      return {
        headers,
        query: [],
        hint: HINT,
        hasCsrfToken: auth?.type === "login" && !!auth.csrf,
      };
    }
    const { api, settings } =
      credential.kind === "key"
        ? withKeys(context, credential.values)
        : withToken(context, credential.accessToken, operation);
    const authenticate = declaredAuthenticator({ ...context, api, settings });
    return { ...(await authenticate(operation, { caller: STRANGER })), hint: HINT };
  }

  async #identified(credential: Credential): Promise<Account | undefined> {
    if (!this.linked.api.whoami && credential.kind === "login")
      return { ...credential, id: credential.username };
    const id = await this.#ownerOf(credential);
    return id === undefined ? undefined : { ...credential, id };
  }

  /** Throws if `whoami` would name someone whatever the user gave. */
  async checkWhoami(): Promise<void> {
    const { whoami } = this.linked.api;
    const id = await this.#ownerOf(undefined).catch((error: unknown) => {
      // Many services fail with a 500 where they expected a user.
      if (!(error instanceof ToolError) || error.status !== 500) throw error;
    });
    if (id === undefined) return;
    throw new ToolError(
      "INTERNAL",
      `whoami (${whoami?.method} ${whoami?.path}) answers without a credential, so it proves nothing. Name an operation that needs one, and send no shared credential in headers or hooks.`,
    );
  }

  async #ownerOf(credential: Credential | undefined): Promise<string | undefined> {
    const { name, api } = this.linked;
    if (!api.whoami) return undefined;
    const { id: path, ...request } = api.whoami;
    const operation = { ...request, api: name, effect: "read", input: () => z.object({}) } as const;
    const presented = credential && (await this.present(credential, operation));
    const identity: SignedIn = {
      caller: STRANGER,
      secrets: [],
      authenticate: () => presented ?? { headers: [], query: [], hint: HINT },
    };
    const { signal } = new AbortController();
    const call = { capability: "sign-in", identity, signal, isInternal: true };
    const reply = await this.#upstream.call(operation, {}, call).catch((error: unknown) => {
      const status = error instanceof ToolError && !error.retryable ? error.status : undefined;
      const isRefusal = status !== undefined && status !== 404 && status < 500;
      if (credential || !isRefusal)
        this.#refused(error, isRefusal, credential ? secretsOf(credential) : []);
    });
    const id = reply?.kind === "json" ? idIn(reply.value, path, api.envelope) : undefined;
    const text = typeof id === "string" || typeof id === "number" ? String(id) : "";
    if (text !== "" && text.length <= MAX_ID_LENGTH) return text;
    if (reply && credential) this.#log.warn({ api: name, path }, "whoami's reply has no id");
    return undefined;
  }

  /** Logs a refusal and throws any other failure. An API's message may quote the credential. */
  #refused(error: unknown, isRefusal: boolean, secrets: string[]): undefined {
    const said = error instanceof Error ? error.message : String(error);
    const message = secrets.reduce((text, secret) => text.replaceAll(secret, "***"), said);
    if (!isRefusal)
      throw error instanceof ToolError
        ? reworded(error, { message, hint: error.hint })
        : new Error(message);
    this.#log.warn(
      { api: this.linked.name, error: message },
      "The API refused a user's credential",
    );
    return undefined;
  }

  #context(): Promise<AuthContext> {
    return this.#upstream.authContext(this.linked.name);
  }
}

/** Every form in which a credential could show in a result or the log. */
export function secretsOf(credential: Credential): string[] {
  const secrets: string[] = [];
  const add: SecretListener = (secret) => void secrets.push(secret);
  if (credential.kind === "login") {
    Session.from(credential.session).reportSecrets(add);
    if (credential.password) reportSecret(credential.password, add);
  } else if (credential.kind === "oauth") {
    for (const token of [credential.accessToken, credential.refreshToken ?? ""])
      reportSecret(token, add);
  } else {
    for (const value of Object.values(credential.values)) {
      reportSecret(value, add);
      if (value.includes(":")) reportPair(...splitPair(value), add);
    }
  }
  return secrets;
}

/** A stated envelope is off the reply and a detected one is on it, so `path` may start on either side. */
function idIn(value: unknown, path: string, envelope: AuthContext["api"]["envelope"]): unknown {
  const data = envelope && envelope.data;
  if (!data) return valueAt(value, path);
  const inside = path.startsWith(`${data}.`) ? path.slice(data.length + 1) : path;
  return valueAt(value, path) ?? valueAt(value, envelope.detected ? `${data}.${inside}` : inside);
}

/** One token serves every scheme that takes a bearer token, and is never taken for an OAuth client. */
function withKeys({ api, settings }: AuthContext, values: Record<string, string>): Presenting {
  const all = Object.entries(api.schemes ?? {});
  const variable = all.find(([, it]) => it.type === "bearer" && values[it.variable])?.[1].variable;
  const schemes = all.map(([name, it]) =>
    variable && it.type === "bearer" ? [name, { type: "bearer", variable }] : [name, it],
  );
  return {
    api: { ...api, schemes: Object.fromEntries(schemes) },
    settings: { ...settings, auth: values.API_AUTH, variables: values },
  };
}

/** The token goes with every operation, except one on another server that asks for none. */
function withToken(
  { api, settings }: AuthContext,
  token: string,
  operation: Operation,
): Presenting {
  const isOpen = operation.baseUrl !== undefined && operation.security?.length === 0;
  const isPlaced = api.auth?.type === "bearer" || api.auth?.type === "header";
  return {
    api: isPlaced ? api : { auth: { type: "bearer" } },
    settings: { ...settings, auth: isOpen ? undefined : token, variables: {} },
  };
}

async function logIn(
  id: string,
  secret: string,
  context: AuthContext,
): ReturnType<typeof logInByHook> {
  const { auth } = context.api;
  let isRead = false;
  const typed = (): { id: string; secret: string } => {
    isRead = true;
    return { id, secret };
  };
  const hooked = context.login && (await logInByHook(context.login, STRANGER, typed, context));
  if (!hooked?.value && auth?.type === "login") return logInAs(auth, { id, secret }, context);
  if (hooked?.value && isRead) return hooked;
  throw new Error("The login hook must log in with `account`, which holds what the user typed.");
}

function credentialOf(tokens: ApiTokens, earlier?: string): Credential {
  const refreshToken = tokens.refresh_token ?? earlier;
  const lifetimeMs = refreshToken && tokens.expires_in ? tokens.expires_in * 1000 : undefined;
  const renewAt = renewalTime(lifetimeMs);
  return { kind: "oauth", accessToken: tokens.access_token, refreshToken, renewAt };
}

function renewalTime(lifetimeMs: number | undefined): number | undefined {
  return lifetimeMs && Date.now() + lifetimeMs - Math.min(lifetimeMs / 4, RENEWAL_MARGIN_MS);
}
