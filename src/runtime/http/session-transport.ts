import {
  type JSONRPCMessage,
  ProtocolErrorCode,
  type RequestId,
  type Transport,
  type TransportSendOptions,
} from "@modelcontextprotocol/server";
import { type HttpExchange, jsonResponse, requestsIn, toAuthInfo } from "./exchange.js";
import { Refusal } from "./refusal.js";

const KEEP_ALIVE_MS = 15_000;

const EVENT_STREAM = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache, no-transform",
  "x-accel-buffering": "no",
};
const UTF8 = new TextEncoder();

/** The response to a POST, open until each of its requests is answered or cancelled. */
class OpenResponse {
  readonly waiting: Set<RequestId>;
  readonly response: Promise<Response>;
  readonly #exchange: HttpExchange;
  readonly #onHangUp: () => void;
  #respond!: (response: Response) => void;
  #stream: ReadableStreamDefaultController<Uint8Array> | undefined;
  #hasEnded = false;
  // Proxies cut a connection that stays silent, and a user may take minutes to confirm.
  readonly #keepAlive = setInterval(() => this.#write(": keep-alive\n\n"), KEEP_ALIVE_MS);

  constructor(ids: RequestId[], exchange: HttpExchange, onHangUp: () => void) {
    this.waiting = new Set(ids);
    this.response = new Promise((resolve) => (this.#respond = resolve));
    this.#exchange = exchange;
    this.#onHangUp = onHangUp;
    exchange.request.signal.addEventListener("abort", onHangUp);
  }

  send(message: JSONRPCMessage): void {
    if ("method" in message || this.#stream || Array.isArray(this.#exchange.body)) {
      return this.#write(`event: message\ndata: ${JSON.stringify(message)}\n\n`);
    }
    this.#respond(jsonResponse(200, message));
    this.#finish();
  }

  end(): void {
    if (this.#hasEnded) return;
    this.#openStream().close();
    this.#finish();
  }

  #finish(): void {
    this.#hasEnded = true;
    clearInterval(this.#keepAlive);
    this.#exchange.end();
  }

  #write(text: string): void {
    this.#openStream().enqueue(UTF8.encode(text));
  }

  #openStream(): ReadableStreamDefaultController<Uint8Array> {
    if (this.#stream) return this.#stream;
    const body = new ReadableStream<Uint8Array>({
      start: (controller) => void (this.#stream = controller),
      cancel: () => {
        this.#finish();
        this.#onHangUp();
      },
    });
    this.#respond(new Response(body, { headers: EVENT_STREAM }));
    return this.#stream!;
  }
}

/**
 * Streamable HTTP for one client of the 2025 protocols. A reply is plain JSON unless something
 * comes before it, such as progress or an elicitation; then it is an event stream.
 *
 * The SDK's transport must choose one of those forms for a whole session, runs on after a hang-up
 * and never ends the reply to a cancelled request, which would count against the limits for ever.
 */
export class SessionTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  readonly sessionId: string | undefined;
  readonly #responses = new Map<RequestId, OpenResponse>();
  /** The server's own requests that the client has yet to answer. */
  readonly #pending = new Set<RequestId>();

  constructor(sessionId?: string) {
    this.sessionId = sessionId;
  }

  get isBusy(): boolean {
    return this.#responses.size > 0;
  }

  start(): Promise<void> {
    return Promise.resolve();
  }

  receive(messages: JSONRPCMessage[], exchange: HttpExchange): Promise<Response> {
    const ids = requestsIn(messages).map(({ id }) => id);
    const response = ids.length > 0 ? this.#open(ids, exchange) : undefined;

    const extra = { authInfo: toAuthInfo(exchange.identity) };
    for (const message of messages) {
      this.onmessage?.(message, extra);
      if (!("method" in message)) this.#pending.delete(message.id as RequestId);
      const cancelled = cancelledBy(message);
      if (cancelled !== undefined) this.#settle(cancelled);
    }
    if (response) return response;
    exchange.end();
    return Promise.resolve(new Response(null, { status: 202 }));
  }

  send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    const isResponse = !("method" in message);
    const isRequest = !isResponse && "id" in message;
    const cancelled = cancelledBy(message);
    if (cancelled !== undefined) this.#pending.delete(cancelled);

    const id = isResponse ? message.id : options?.relatedRequestId;
    const open = id === undefined ? undefined : this.#responses.get(id);
    if (id === undefined || !open) {
      return isRequest ? Promise.reject(new Error("The client has hung up.")) : Promise.resolve();
    }

    if (isRequest) this.#pending.add(message.id);
    open.send(message);
    if (isResponse) this.#settle(id);
    return Promise.resolve();
  }

  /** Fails the calls that wait on the user, whose answer could no longer arrive. */
  failPendingRequests(): void {
    const error = { code: ProtocolErrorCode.InternalError, message: "The server is stopping." };
    for (const id of this.#pending) this.onmessage?.({ jsonrpc: "2.0", id, error });
    this.#pending.clear();
  }

  close(): Promise<void> {
    const error = { code: -32_001, message: "The session ended. The call may have taken effect." };
    for (const id of this.#responses.keys()) void this.send({ jsonrpc: "2.0", id, error });
    this.onclose?.();
    return Promise.resolve();
  }

  #open(ids: RequestId[], exchange: HttpExchange): Promise<Response> {
    if (new Set(ids).size < ids.length || ids.some((id) => this.#responses.has(id))) {
      throw new Refusal(400, "INVALID_ARGUMENTS", "A request with this id is still running.", {
        rpcCode: ProtocolErrorCode.InvalidRequest,
      });
    }
    const open: OpenResponse = new OpenResponse(ids, exchange, () => {
      for (const requestId of open.waiting) {
        this.#settle(requestId);
        const params = { requestId, reason: "The client hung up." };
        this.onmessage?.({ jsonrpc: "2.0", method: "notifications/cancelled", params });
      }
    });
    for (const id of ids) this.#responses.set(id, open);
    return open.response;
  }

  #settle(id: RequestId): void {
    const open = this.#responses.get(id);
    this.#responses.delete(id);
    open?.waiting.delete(id);
    if (open?.waiting.size === 0) open.end();
  }
}

function cancelledBy(message: JSONRPCMessage): RequestId | undefined {
  if (!("method" in message) || message.method !== "notifications/cancelled") return undefined;
  return message.params?.["requestId"] as RequestId | undefined;
}
