import {
  isInitializeRequest,
  type JSONRPCMessage,
  ProtocolErrorCode,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import type { HttpSettings } from "../base/http-settings.js";
import type { App } from "../mcp/app.js";
import { type HttpExchange, requestHeaderOf, identityOf } from "./exchange.js";
import { Refusal } from "./refusal.js";
import { SessionTransport } from "./session-transport.js";

export const SESSION_HEADER = "mcp-session-id";

const MAX_BATCH = 100;

export interface LegacyHandler {
  serve(exchange: HttpExchange): Promise<Response>;
  endSession(caller: string, id: string): void;
  failPendingRequests(): void;
  close(): void;
}

/** Serves the protocols up to 2025-11-25. The SDK has classified the body, so it is well formed. */
export function createLegacyHandler(app: App, limits: SessionLimits): LegacyHandler {
  const sessions = new Sessions(limits);
  const sessionless = new Set<SessionTransport>();

  async function serve(exchange: HttpExchange): Promise<Response> {
    const { request, identity, body } = exchange;
    const messages = (Array.isArray(body) ? body : [body]) as JSONRPCMessage[];
    if (messages.length > MAX_BATCH) {
      throw invalid(`A batch may hold ${MAX_BATCH} messages at most.`);
    }

    if (messages.some((message) => "method" in message && message.method === "initialize")) {
      if (messages.length > 1) throw invalid("initialize must be sent alone.");
      if (!isInitializeRequest(messages[0])) {
        throw invalid("initialize needs protocolVersion, capabilities and clientInfo.");
      }
      const { id, transport } = sessions.open(identity.caller.id);
      await app.createServer(identityOf).connect(transport);
      const response = await transport.receive(messages, exchange);
      response.headers.set(SESSION_HEADER, id);
      return response;
    }

    const version = requestHeaderOf(request, "mcp-protocol-version");
    if (version !== undefined && !SUPPORTED_PROTOCOL_VERSIONS.includes(version)) {
      const supported = SUPPORTED_PROTOCOL_VERSIONS.join(", ");
      throw invalid(`MCP-Protocol-Version must be one of ${supported}.`);
    }

    const id = requestHeaderOf(request, SESSION_HEADER);
    if (id !== undefined) return sessions.use(identity.caller.id, id).receive(messages, exchange);

    // Without a session, as from curl, everything works except confirmation.
    const transport = new SessionTransport();
    await app.createServer(identityOf).connect(transport);
    function end(): void {
      sessionless.delete(transport);
      // The transport is still in the middle of sending.
      queueMicrotask(() => void transport.close());
      exchange.end();
    }
    const response = transport.receive(messages, { ...exchange, end });
    if (transport.isBusy) sessionless.add(transport);
    return response;
  }

  return {
    serve,
    endSession: (caller, id) => sessions.end(caller, id),
    failPendingRequests: () => sessions.failPendingRequests(),
    close() {
      sessions.close();
      for (const transport of sessionless) void transport.close();
    },
  };
}

function invalid(message: string): Refusal {
  return new Refusal(400, "INVALID_ARGUMENTS", message, {
    rpcCode: ProtocolErrorCode.InvalidRequest,
  });
}

interface Session {
  id: string;
  caller: string;
  transport: SessionTransport;
  usedAt: number;
}

type SessionLimits = Pick<HttpSettings, "maxSessions" | "sessionIdleMs">;

const SWEEP_MS = 60_000;

/** The sessions of older clients. Each caller has a table, so none can use another's session. */
class Sessions {
  readonly #byCaller = new Map<string, Map<string, Session>>();
  readonly #limits: SessionLimits;
  #sweptAt = 0;
  #size = 0;

  constructor(limits: SessionLimits) {
    this.#limits = limits;
  }

  open(caller: string): { id: string; transport: SessionTransport } {
    // Sweeping here needs no timer, which would keep the host's process alive.
    if (Date.now() - this.#sweptAt > SWEEP_MS) this.#sweep();
    if (this.#size >= this.#limits.maxSessions) this.#evict();
    const id = crypto.randomUUID();
    const session = { id, caller, transport: new SessionTransport(id), usedAt: Date.now() };
    const own = this.#byCaller.get(caller) ?? new Map<string, Session>();
    this.#byCaller.set(caller, own.set(id, session));
    this.#size += 1;
    return session;
  }

  use(caller: string, id: string): SessionTransport {
    const session = this.#find(caller, id);
    session.usedAt = Date.now();
    return session.transport;
  }

  end(caller: string, id: string): void {
    this.#remove(this.#find(caller, id));
  }

  failPendingRequests(): void {
    for (const { transport } of this.#all()) transport.failPendingRequests();
  }

  close(): void {
    for (const session of this.#all()) this.#remove(session);
  }

  #find(caller: string, id: string): Session {
    const session = this.#byCaller.get(caller)?.get(id);
    if (session && !this.#hasExpired(session)) return session;
    throw new Refusal(404, "NOT_FOUND", "Session not found.", {
      hint: "It has expired or is on another replica. Connect again.",
      rpcCode: -32_001,
    });
  }

  #hasExpired({ transport, usedAt }: Session): boolean {
    return !transport.isBusy && Date.now() - usedAt > this.#limits.sessionIdleMs;
  }

  #sweep(): void {
    this.#sweptAt = Date.now();
    for (const session of this.#all()) if (this.#hasExpired(session)) this.#remove(session);
  }

  /**
   * Few clients end their sessions, so a full table must not lock new ones out. The caller with the
   * most sessions loses the least recently used, so one that opens thousands evicts only its own.
   */
  #evict(): void {
    this.#sweep();
    if (this.#size < this.#limits.maxSessions) return;
    const held = ({ caller }: Session): number => this.#byCaller.get(caller)?.size ?? 0;
    let oldest: Session | undefined;
    for (const session of this.#all()) {
      if (session.transport.isBusy) continue;
      if (!oldest || (held(session) - held(oldest) || oldest.usedAt - session.usedAt) > 0) {
        oldest = session;
      }
    }
    if (!oldest) {
      throw new Refusal(503, "RATE_LIMITED", "Every session is in use.", {
        hint: "Try again, or raise MCP_MAX_SESSIONS.",
        retryAfterSeconds: 1,
      });
    }
    this.#remove(oldest);
  }

  #remove({ id, caller, transport }: Session): void {
    const own = this.#byCaller.get(caller);
    own?.delete(id);
    if (own?.size === 0) this.#byCaller.delete(caller);
    this.#size -= 1;
    void transport.close();
  }

  *#all(): Iterable<Session> {
    for (const own of this.#byCaller.values()) yield* own.values();
  }
}
