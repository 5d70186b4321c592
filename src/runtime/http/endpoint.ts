import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { classifyInboundRequest } from "@modelcontextprotocol/server";
import type { App } from "../mcp/app.js";
import type { Store } from "../base/store.js";
import type { Authenticator } from "./auth/authenticator.js";
import { type Exchange, headerOf, readJson, requestsIn, sendJson } from "./exchange.js";
import { SESSION_HEADER, serveLegacy } from "./legacy.js";
import { Capacity, checkRate } from "./limits.js";
import { createModernHandler } from "./modern.js";
import { answerPreflight, createOriginCheck } from "./origin.js";
import { Refusal } from "./refusal.js";
import { type Attempt, refuse } from "./refuse.js";
import { Sessions } from "./sessions.js";
import type { HttpSettings } from "./settings.js";

const METADATA_PATH = "/.well-known/oauth-protected-resource";

export interface Endpoint {
  handle(request: IncomingMessage, response: ServerResponse): void;
  /** Ends what would keep a stopping server waiting for ever. */
  stopWaiting(): void;
  /** Cancels whatever still runs. */
  close(): Promise<void>;
}

/** Takes a request through the checks, cheapest first, and on to its era of the protocol. */
export function createEndpoint(
  app: App,
  settings: HttpSettings,
  authenticator: Authenticator,
  store: Store,
): Endpoint {
  const { maxConcurrency } = settings;
  const { verifier } = authenticator;
  const checkOrigin = createOriginCheck(settings);
  const sessions = new Sessions(settings);
  const modern = createModernHandler(app);
  // One caller among many cannot take every place.
  const share = verifier?.hasManyCallers ? Math.ceil(maxConcurrency / 2) : maxConcurrency;
  const capacity = new Capacity(maxConcurrency, share);

  async function route(attempt: Attempt): Promise<void> {
    const { request, response } = attempt;
    // A pipelined request waits its turn. Until then it would not hear of a hang-up, and would
    // hold its place for ever.
    if (!response.socket) await once(response, "socket");
    const path = request.url?.split("?", 1)[0] ?? "";
    // Probes come by address, and learn nothing, so they skip the checks.
    if (path === "/healthz") return sendJson(response, 200, { ok: true });

    checkOrigin(request, response);
    if (request.method === "OPTIONS") return answerPreflight(request, response);
    if (path === "/mcp" || path === "/mcp/") return serveMcp(attempt);
    if (verifier?.metadata && [METADATA_PATH, verifier.metadata.url().pathname].includes(path)) {
      return sendJson(response, 200, await verifier.metadata.read());
    }
    throw new Refusal(404, "NOT_FOUND", "Nothing is here. The MCP endpoint is /mcp.");
  }

  async function serveMcp(attempt: Attempt): Promise<void> {
    const { request, response } = attempt;
    const identity = await authenticator.identify(request);
    const caller = identity.caller.id;
    attempt.caller = caller;

    if (request.method !== "POST") {
      const session = request.method === "DELETE" ? headerOf(request, SESSION_HEADER) : undefined;
      // Older clients try GET for news from the server. There is none, and 405 tells them so.
      if (session === undefined) return void response.writeHead(405, { allow: "POST" }).end();
      sessions.end(caller, session);
      return void response.end();
    }

    const body = await readJson(request, settings.maxBodyBytes);
    const exchange = { request, response, identity, body };
    const isLegacy = isLegacyExchange(exchange);
    Object.assign(attempt, { body, isLegacy });

    // Answers and cancellations are never held back: they are what frees a place.
    const requests = requestsIn(body);
    if (requests.length > 0) {
      await checkRate(store, settings.rateLimit, caller, requests);
      if (response.destroyed) return;
      response.once("close", capacity.take(caller, requests.length));
    }
    return isLegacy ? serveLegacy(app, sessions, exchange) : modern.serve(exchange);
  }

  return {
    handle(request, response) {
      const attempt: Attempt = { request, response, startedAt: performance.now() };
      route(attempt).catch((error: unknown) => refuse(app, attempt, error));
    },
    stopWaiting() {
      sessions.withdrawQuestions();
      modern.endSubscriptions();
    },
    async close() {
      sessions.close();
      await modern.close();
    },
  };
}

/** What is neither era's goes to the modern handler, which words the protocol's own errors. */
function isLegacyExchange({ request, body }: Exchange): boolean {
  const { kind } = classifyInboundRequest({
    httpMethod: "POST",
    protocolVersionHeader: headerOf(request, "mcp-protocol-version"),
    mcpMethodHeader: headerOf(request, "mcp-method"),
    mcpNameHeader: headerOf(request, "mcp-name"),
    body,
  });
  return kind === "legacy";
}
