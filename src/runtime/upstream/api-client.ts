import type { ApiSettings } from "../../contract/api-settings.js";
import { reworded, ToolError } from "../../base/errors.js";
import { memoize } from "../../base/lazy.js";
import type { Operation } from "../../contract/operation.js";
import { isSafeMethod, routeOf } from "../../wire/apis.js";
import type { Logger } from "../base/logger.js";
import type { Settings, UpstreamSettings } from "../base/settings.js";
import { createAuthenticator } from "./auth/authenticator.js";
import type { Authenticator, Credentials } from "./auth/credentials.js";
import type { AuthContext } from "./auth/token-request.js";
import { ConfiguredHeaders, setHeader } from "./headers.js";
import { essenceOf, FORM_TYPE, isConcreteType, isMultipartType } from "../../wire/media-type.js";
import { Client, type FinalResponse } from "./net/client.js";
import { Deadline, Interruption } from "./net/deadline.js";
import { interruptionError, unknownOutcome } from "./net/failures.js";
import {
  headerOf,
  type RawResponse,
  type Transport,
  UnreadReply,
  type Watch,
} from "./net/transport.js";
import type { SendOptions } from "./net/redirects.js";
import { LoginPageError } from "./login-page.js";
import { decodeFields } from "./reply/decode.js";
import { readReply } from "./reply/read.js";
import { otherCharsetOf } from "../../wire/request/labels.js";
import { type BodyLayout, type RequestLayout, withQuery } from "../../wire/request/request.js";
import { planRoute, type Route } from "./route.js";
import type { UpstreamPlatform } from "./platform.js";
import type { HookCall, Reply, SecretListener, UpstreamHooks, UpstreamRequest } from "./types.js";
import type { ReplyReader, UpstreamCall } from "./sending.js";
import type { Payload } from "./upload.js";
import { type Fields, isSendableHeaderValue } from "../../base/fields.js";

export interface UpstreamOptions {
  settings: Pick<Settings, "api" | "network" | "filesDir">;
  platform: UpstreamPlatform;
  log: Logger;
  hooks?: UpstreamHooks;
  onSecret: SecretListener;
  records: AuthContext["records"];
}

/** A call that is ready for its credentials. */
interface Prepared<Result> {
  route: Route;
  request: UpstreamRequest;
  hookCall: HookCall;
  deadline: Deadline;
  authenticate: () => ReturnType<Authenticator>;
  watch?: Watch;
  around?: SendOptions["around"];
  onAttempt?: () => void;
  /** Set once a later failure can no longer show that the request was not acted on. */
  mayHaveActed?: boolean;
  read: ReplyReader<Result>;
}

/** Calls one API, with credentials, retries and a circuit breaker that no other API shares. */
export class ApiClient {
  readonly authContext: AuthContext;
  readonly #api: ApiSettings;
  readonly #options: UpstreamOptions;
  readonly #timeoutMs: number;
  readonly #client: Client;
  readonly #headers: ConfiguredHeaders;
  readonly #authenticate: Authenticator;
  readonly #emptyBodyTypes = new Map<string, string>();
  readonly #routeOf: (operation: Operation) => Route;

  constructor(
    api: ApiSettings,
    settings: UpstreamSettings,
    transport: Transport,
    options: UpstreamOptions,
  ) {
    const { platform, log, onSecret } = options;
    const client = new Client(settings, transport, log);
    const headers = new ConfiguredHeaders(api.headers ?? {}, settings, onSecret);
    this.#api = api;
    this.#options = options;
    this.#timeoutMs = settings.timeoutMs;
    this.#client = client;
    this.#headers = headers;
    this.authContext = {
      api,
      settings,
      platform,
      client,
      headers,
      onSecret,
      records: options.records,
      login: options.hooks?.login,
    };
    this.#authenticate = createAuthenticator(this.authContext);
    this.#routeOf = memoize((operation) => planRoute(operation, api, settings));
  }

  async call(operation: Operation, args: Fields, call: UpstreamCall): Promise<Reply> {
    const { hooks, platform } = this.#options;
    const { tracer } = call;
    const route = withKeyedEffect(this.#routeOf(operation), operation, args);
    const request = await this.#compose(route, await route.layOut(args, call.reshape), call);
    call.adjust?.(request, route);
    const hookCall = hookCallOf(operation, args, call);
    const deadline = new Deadline(operation.timeoutMs ?? this.#timeoutMs, call.signal, call.hold);
    let reply: Reply;
    try {
      reply = await this.#sendAuthenticated({
        route,
        request,
        hookCall,
        deadline,
        authenticate: () => this.#authenticate(operation, call.identity),
        around: tracer && ((each, send) => tracer(operation.path, each, send)),
        watch: call.watch,
        onAttempt: call.onAttempt,
        read: call.read ?? ((response) => readReply(response, route, platform)),
      });
    } catch (error) {
      throw error instanceof Interruption
        ? interruptionError(error)
        : unreadFailure(error, route, call);
    } finally {
      deadline.release();
    }
    if (route.effect !== "read") call.onWrite?.();
    if (call.isInternal) return reply;
    if (reply.unconfirmed) call.onUnconfirmed?.();
    if (operation.decode) reply = decodeFields(reply, operation.decode);
    return (await hooks?.afterReply?.(reply, hookCall)) ?? reply;
  }

  async #compose(
    route: Route,
    layout: RequestLayout,
    call: UpstreamCall,
  ): Promise<UpstreamRequest> {
    const headers = { ...route.headers, ...layout.headers };
    // The transport writes these from what it really sends.
    delete headers["content-length"];
    delete headers["transfer-encoding"];
    const { traceparent, tracestate } = call;
    if (traceparent && isSendableHeaderValue(traceparent)) {
      headers["traceparent"] = traceparent;
      if (tracestate && isSendableHeaderValue(tracestate)) headers["tracestate"] = tracestate;
    }
    this.#headers.addFixed(headers);
    this.#headers.addClaims(headers, call.identity.caller);

    const payload = layout.body && (await this.#encode(layout.body, call));
    if (payload) headers["content-type"] = payload.mediaType;
    const url = withQuery(route.base.prefix + layout.url, [route.base.query]);
    return { method: layout.method, url, headers, body: payload?.content };
  }

  async #encode(body: BodyLayout, { identity }: UpstreamCall): Promise<Payload> {
    if ("text" in body && otherCharsetOf(body.mediaType) === undefined)
      return { mediaType: body.mediaType, content: body.text };
    const { encodeUpload } = await import("./upload.js");
    const { platform, settings } = this.#options;
    const folder = identity.filesDir ?? settings.filesDir;
    return encodeUpload(body, (path) => platform.readUpload(folder, path), platform);
  }

  /** A request that was refused for its token changed nothing, so even a write is sent once more. */
  async #sendAuthenticated<Result>(prepared: Prepared<Result>): Promise<Result> {
    for (let renewed = false; ; renewed = true) {
      const credentials = await prepared.deadline.run(prepared.authenticate);
      try {
        return await this.#send(prepared, credentials);
      } catch (error) {
        if (
          credentials.hasCsrfToken &&
          isForbidden(error) &&
          !isSafeMethod(prepared.request.method)
        ) {
          credentials.discard?.();
          const hint =
            "If the session had ended, the next call logs in again. Otherwise the account lacks the permission.";
          throw reworded(error, { hint });
        }
        const isForbiddenRead = isForbidden(error) && prepared.route.effect === "read";
        if (isForbiddenRead && !renewed && credentials.isReplaced) {
          if (await prepared.deadline.run(credentials.isReplaced)) continue;
        }
        if (!isRefusedByApi(error)) throw error;
        if (renewed || credentials.discard === undefined) throw withHint(error, credentials.hint);
        credentials.discard();
        const mayHaveActed = prepared.mayHaveActed ?? error instanceof LoginPageError;
        if (mayHaveActed && prepared.route.effect === "write") {
          throw withHint(
            error,
            "The next call logs in again. Read the current state before repeating this one.",
          );
        }
      }
    }
  }

  async #send<Result>(prepared: Prepared<Result>, credentials: Credentials): Promise<Result> {
    const { route, request: bare, hookCall, deadline, watch, around, onAttempt, read } = prepared;
    const request = {
      ...bare,
      url: withQuery(bare.url, credentials.query),
      headers: { ...bare.headers },
    };
    for (const [name, value] of credentials.headers) setHeader(request.headers, name, value);
    const { hooks } = this.#options;
    if (hooks?.beforeRequest) {
      await deadline.run(() => hooks.beforeRequest?.(request, hookCall));
      request.headers = inLowerCase(request.headers);
    }
    const secretQuery =
      route.base.query === ""
        ? credentials.query
        : [...route.base.query.split("&"), ...credentials.query];
    const options = { effect: route.effect, deadline, secretQuery, watch, around, onAttempt };
    const response = await this.#sendTyped(request, options, hookCall.route);
    if (response.redirected) prepared.mayHaveActed = true;
    if (response.elsewhere === undefined) credentials.observe?.(response);
    return read(response, {
      route,
      request: bare,
      deadline,
      follow: (next, readNext) => {
        prepared.mayHaveActed = true;
        const own = { watch: undefined, onAttempt: undefined, read: readNext };
        return this.#sendAuthenticated({ ...prepared, ...next, ...own });
      },
    });
  }

  /** Spring refuses a request with no body for its missing type. Only its `Accept` proves that no handler ran, so without one a write waits for its next call. */
  async #sendTyped(
    request: UpstreamRequest,
    options: SendOptions,
    route: string,
  ): Promise<FinalResponse> {
    if (!this.#api.quirks?.typesEmptyBody || request.body !== undefined)
      return this.#client.send(request, options);
    const known = this.#emptyBodyTypes.get(route);
    const typed = (type: string): UpstreamRequest => ({
      ...request,
      headers: { ...request.headers, "content-type": type },
    });
    const response = await this.#client.send(known ? typed(known) : request, options);
    if (response.status !== 415 || known) return response;
    const type = wantedMediaType(response);
    this.#emptyBodyTypes.set(route, type);
    if (options.effect !== "write" || headerOf(response, "accept"))
      return this.#client.send(typed(type), options);
    throw new ToolError("REJECTED", "The API refused the request for having no media type.", {
      status: 415,
      hint: `The next call of this tool is sent as ${type}.`,
    });
  }
}

/** The API knows a second request by its idempotency key, so a write that has one may be repeated. */
function withKeyedEffect(route: Route, { idempotencyKey }: Operation, args: Fields): Route {
  const isKeyed = route.effect === "write" && idempotencyKey !== undefined && args[idempotencyKey];
  return isKeyed ? { ...route, effect: "idempotent" } : route;
}

/** A write whose 2xx could not be read was made, unless an envelope in it might have said otherwise. */
function unreadFailure(error: unknown, { effect, envelope }: Route, call: UpstreamCall): unknown {
  const isAccepted = error instanceof UnreadReply && (error.status ?? 300) < 300;
  if (!isAccepted || effect === "read") return error;
  if (envelope) return unknownOutcome(error.code, error.message, effect, error);
  call.onWrite?.();
  return error;
}

function hookCallOf(operation: Operation, args: Fields, call: UpstreamCall): HookCall {
  const { capability, identity, signal } = call;
  return { capability, route: routeOf(operation), args, caller: identity.caller, signal };
}

/** The type that a 415 says it would take. The default is a form, which is valid when empty. */
function wantedMediaType(response: RawResponse): string {
  const listed = headerOf(response, "accept")?.split(",").map(essenceOf) ?? [];
  return listed.find((type) => type && isConcreteType(type) && !isMultipartType(type)) ?? FORM_TYPE;
}

function isRefusedByApi(error: unknown): error is ToolError {
  return (
    error instanceof ToolError && error.code === "UNAUTHENTICATED" && error.status !== undefined
  );
}

function isForbidden(error: unknown): error is ToolError {
  return error instanceof ToolError && error.status === 403;
}

function withHint(error: ToolError, hint: string): ToolError {
  return error.hint === undefined ? reworded(error, { hint }) : error;
}

/** A hook that sets `Authorization` means to replace `authorization`, and not to send both. */
function inLowerCase(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]),
  );
}
