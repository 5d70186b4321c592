import {
  classifyInboundRequest,
  createMcpHandler,
  type McpHttpHandler,
} from "@modelcontextprotocol/server";
import { SettingsError } from "../../base/errors.js";
import type { TokenNeeds } from "../base/caller.js";
import { createMemoryStore, type Store } from "../base/store.js";
import type { App } from "../mcp/app.js";
import { createCallerCheck } from "./auth/authenticator.js";
import type { AuthOptions, FetchDocument, Verifier } from "./auth/verifier.js";
import {
  type HttpExchange,
  requestHeaderOf,
  jsonResponse,
  readJsonBody,
  requestsIn,
  identityOf,
  toAuthInfo,
} from "./exchange.js";
import { createLegacyHandler, SESSION_HEADER } from "./legacy.js";
import { ConcurrencyLimit, checkRate } from "./limits.js";
import { createOriginCheck, preflightResponse } from "./origin.js";
import { Refusal } from "./refusal.js";
import { type RequestState, refuse } from "./refuse.js";

const METADATA_PATH = "/.well-known/oauth-protected-resource";
const APPROVAL_PATH = "/approve/";
const DRAIN_TICK_MS = 250;
const ALLOW = { allow: "POST" };

export interface HandlerOptions {
  /** The MCP endpoint. `/mcp` by default. */
  path?: string;
  /** Where the server listens. Without it, the handler is taken to be on a public address. */
  listener?: { host: string; origin(): string };
  /** A store that replicas share. Whoever opened it closes it. */
  store?: Store;
  /** Fetches an OAuth issuer's metadata and keys. The global `fetch` by default. */
  fetchDocument?: FetchDocument;
  /** Fetches the metadata of a client that signs in. Without it, clients must register. */
  fetchPublic?: AuthOptions["fetchPublic"];
}

/** What only the owner of the socket knows about a request. */
export interface Connection {
  /** The client's address, for the log. */
  address?: string | undefined;
  /** Resolves once the response is written. Until then, a slow reader still counts as running. */
  written?: Promise<void>;
}

export interface HttpHandler {
  auth: Verifier["kind"] | "none";
  /** Never rejects. Aborting the request's signal, or cancelling the body, cancels its calls. */
  fetch(request: Request, connection?: Connection): Promise<Response>;
  /**
   * Waits up to `MCP_DRAIN_SECONDS` for the requests in progress, or for `drained` if it is given,
   * then cancels what is left. The app stays open.
   */
  close(drained?: Promise<void>): Promise<void>;
}

/** Streamable HTTP for both eras of the protocol. Throws `SettingsError` for an unsafe setup. */
export function createHttpHandler(app: App, options: HandlerOptions = {}): HttpHandler {
  const { listener, store = createMemoryStore() } = options;
  const endpoint = (options.path ?? "/mcp").replace(/^\/?/, "/");
  const paths = [endpoint.replace(/\/$/, ""), endpoint.replace(/\/?$/, "/")];
  const settings = app.settings.http();
  const { maxConcurrency, publicUrl } = settings;
  const host = listener?.host;
  const resource = (): URL =>
    publicUrl && publicUrl.pathname !== "/"
      ? publicUrl
      : new URL(endpoint, publicUrl ?? listener?.origin());
  const authenticator = createCallerCheck(app, { ...options, host, resource, endpoint, store });
  const { verifier } = authenticator;
  const signIn = verifier?.signIn;
  const hasPages = app.settings.confirm === "page";
  if (hasPages && !signIn) {
    throw new SettingsError(
      "Over HTTP, MCP_CONFIRM=page needs built-in sign-in, or anyone with the link could approve. Set api.perUser in mcp.yaml, or unset MCP_CONFIRM.",
    );
  }
  const checkOrigin = createOriginCheck(settings, host);
  const legacy = createLegacyHandler(app, settings);
  const modern = createModernHandler(app);
  // Where there are several callers, one of them may use only half of the limit.
  const share = verifier?.hasManyCallers ? Math.ceil(maxConcurrency / 2) : maxConcurrency;
  const concurrency = new ConcurrencyLimit(maxConcurrency, share);
  app.useStore(store);
  if (hasPages)
    app.usePages({ linkTo: (token) => resource().href.replace(/\/?$/, APPROVAL_PATH) + token });
  app.useRateLimit(({ id }) =>
    checkRate(store, settings.rateLimit, id, [{ method: "tools/call" }]),
  );

  const inProgress = new Set<RequestState>();
  let onIdle: (() => void) | undefined;
  let closing: Promise<void> | undefined;
  let isClosed = false;

  /** The checks run cheapest first. */
  async function route(state: RequestState, connection: Connection): Promise<Response> {
    const { request } = state;
    const { pathname } = new URL(request.url);
    // Probes use the bare address and learn nothing from the answer, so they skip the checks.
    if (pathname === "/healthz") return jsonResponse(isClosed ? 503 : 200, { ok: !isClosed });

    state.cors = checkOrigin(request);
    if (request.method === "OPTIONS") return preflightResponse(request);
    if (paths.includes(pathname)) return serveMcp(state, connection);
    const metadata = verifier?.metadata;
    if (metadata && [METADATA_PATH, metadata.url().pathname].includes(pathname)) {
      return jsonResponse(200, await metadata.read());
    }
    if (signIn && hasPages && pathname.startsWith(paths[0] + APPROVAL_PATH)) {
      const token = pathname.slice(pathname.lastIndexOf("/") + 1);
      return (await app.approvals()).respond(request, token, resource().origin, (caller) =>
        signIn.requireUser(request, caller),
      );
    }
    const signingIn = await signIn?.serve(request, connection.address);
    if (signingIn) return signingIn;
    throw new Refusal(404, "NOT_FOUND", `Nothing is here. The MCP endpoint is ${endpoint}.`);
  }

  async function serveMcp(state: RequestState, { written }: Connection): Promise<Response> {
    const { request } = state;
    let release: (() => void) | undefined;
    function end(): void {
      if (!inProgress.delete(state)) return;
      if (written) void written.then(release);
      else release?.();
      if (inProgress.size === 0) onIdle?.();
    }

    inProgress.add(state);
    try {
      const identity = await authenticator.identify(request);
      const caller = (state.caller = identity.caller.id);
      if (request.method !== "POST") {
        end();
        const session =
          request.method === "DELETE" ? requestHeaderOf(request, SESSION_HEADER) : undefined;
        // Older clients try GET for a stream of notifications. 405 tells them that there is none.
        if (session === undefined) return new Response(null, { status: 405, headers: ALLOW });
        legacy.endSession(caller, session);
        return new Response(null);
      }

      const body = (state.body = await readJsonBody(request, settings.maxBodyBytes));
      let needs: TokenNeeds | undefined;
      identity.stepUp = (given) => (needs = given);
      const exchange = { request, identity, body, end };
      state.isLegacy = isLegacy(exchange);
      // Responses and cancellations are never limited, because they let running calls finish.
      const requests = requestsIn(body);
      if (requests.length > 0) {
        await checkRate(store, settings.rateLimit, caller, requests);
        if (request.signal.aborted) {
          // The client hung up during the checks. 499 is what the SDK answers to that.
          end();
          return new Response(null, { status: 499 });
        }
        release = concurrency.acquire(caller, requests.length);
      }
      if (isClosed) throw new Refusal(503, "UPSTREAM_UNAVAILABLE", "The server has stopped.");
      const response = await (state.isLegacy ? legacy : modern).serve(exchange);
      // A client repeats a challenged request, and the rest of a batch may have run.
      if (!needs || !authenticator.stepUp || Array.isArray(body)) return response;
      return await authenticator.stepUp(needs, response);
    } catch (error) {
      end();
      throw error;
    }
  }

  function whenIdle(): Promise<void> {
    return new Promise((resolve) => (inProgress.size === 0 ? resolve() : (onIdle = resolve)));
  }

  async function close(drained = whenIdle()): Promise<void> {
    // Subscriptions and unanswered confirmations would never end by themselves.
    const ticker = setInterval(() => {
      legacy.failPendingRequests();
      modern.endSubscriptions();
    }, DRAIN_TICK_MS);
    const isDrained = await new Promise<boolean>((resolve) => {
      const deadline = setTimeout(resolve, settings.drainMs, false);
      void drained.then(() => resolve(true)).then(() => clearTimeout(deadline));
    });
    clearInterval(ticker);
    if (!isDrained) app.log.warn("MCP_DRAIN_SECONDS has passed: cancelling what still runs");
    isClosed = true;
    legacy.close();
    await Promise.all([modern.close(), signIn?.close()]);
  }

  return {
    auth: verifier?.kind ?? "none",
    async fetch(request, connection = {}) {
      const { address } = connection;
      const state: RequestState = { request, address, startedAt: performance.now() };
      const response = await route(state, connection).catch((error) => refuse(app, state, error));
      for (const [name, value] of state.cors ?? []) response.headers.set(name, value);
      return response;
    },
    close: (drained) => (closing ??= close(drained)),
  };
}

/** A body of neither era goes to the modern handler, which words the protocol's own errors. */
function isLegacy({ request, body }: HttpExchange): boolean {
  const { kind } = classifyInboundRequest({
    httpMethod: "POST",
    protocolVersionHeader: requestHeaderOf(request, "mcp-protocol-version"),
    mcpMethodHeader: requestHeaderOf(request, "mcp-method"),
    mcpNameHeader: requestHeaderOf(request, "mcp-name"),
    body,
  });
  return kind === "legacy";
}

export interface ModernHandler {
  serve(exchange: HttpExchange): Promise<Response>;
  endSubscriptions(): void;
  close(): Promise<void>;
}

/** Serves the 2026-07-28 protocol, in which every request stands alone. */
function createModernHandler(app: App): ModernHandler {
  const createHandler = (): McpHttpHandler =>
    createMcpHandler(() => app.createServer(identityOf), {
      legacy: "reject",
      onerror: (error) => app.log.debug({ reason: error.message }, "Protocol error"),
    });
  // Subscriptions have their own handler, so that they can be closed while calls are draining.
  const calls = createHandler();
  let subscriptions = createHandler();

  return {
    async serve({ request, identity, body, end }) {
      const handler =
        requestsIn(body)[0]?.method === "subscriptions/listen" ? subscriptions : calls;
      const authInfo = toAuthInfo(identity);
      const response = await handler.fetch(request, { authInfo, parsedBody: body });
      if (response.headers.get("content-type") !== "text/event-stream" || !response.body) {
        end();
        return response;
      }
      // The SDK asks to keep the connection alive, which is for the socket's owner to decide.
      response.headers.delete("connection");
      const { status, headers } = response;
      const { readable, writable } = new TransformStream();
      // The pipe fails only when the client has gone, which the SDK sees for itself.
      response.body.pipeTo(writable, { signal: request.signal }).then(end, end);
      return new Response(readable, { status, headers });
    },
    endSubscriptions() {
      void subscriptions.close();
      subscriptions = createHandler();
    },
    async close() {
      await Promise.all([calls.close(), subscriptions.close()]);
    },
  };
}
