import type { ServerResponse } from "node:http";
import {
  type JSONRPCMessage,
  ProtocolErrorCode,
  type RequestId,
  type Transport,
  type TransportSendOptions,
} from "@modelcontextprotocol/server";
import { type Exchange, requestsIn, sendJson, toAuthInfo } from "./exchange.js";
import { Refusal } from "./refusal.js";

const KEEP_ALIVE_MS = 15_000;

/** A POST whose requests are not all answered. */
interface OpenPost {
  response: ServerResponse;
  waiting: Set<RequestId>;
  isBatch: boolean;
}

/**
 * Streamable HTTP for one client of the 2025 protocols. A reply is plain JSON unless something
 * comes before it, such as progress or a question; then it is an event stream.
 *
 * The SDK's transport must choose one of those forms for a whole session, runs on after a hang-up
 * and never ends the reply to a cancelled request, which would hold its place under the limits.
 */
export class SessionTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  readonly sessionId: string | undefined;
  readonly #posts = new Map<RequestId, OpenPost>();
  /** The server's own requests that the client has yet to answer. */
  readonly #questions = new Set<RequestId>();

  constructor(sessionId?: string) {
    this.sessionId = sessionId;
  }

  get isBusy(): boolean {
    return this.#posts.size > 0;
  }

  start(): Promise<void> {
    return Promise.resolve();
  }

  receive(messages: JSONRPCMessage[], { response, identity, body }: Exchange): void {
    const ids = requestsIn(messages).map(({ id }) => id);
    if (ids.length === 0) response.writeHead(202).end();
    else this.#open(ids, response, Array.isArray(body));

    const extra = { authInfo: toAuthInfo(identity) };
    for (const message of messages) {
      this.onmessage?.(message, extra);
      if (!("method" in message)) this.#questions.delete(message.id as RequestId);
      const cancelled = cancelledBy(message);
      if (cancelled !== undefined) this.#settle(cancelled);
    }
  }

  send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    const isReply = !("method" in message);
    const isQuestion = !isReply && "id" in message;
    const withdrawn = cancelledBy(message);
    if (withdrawn !== undefined) this.#questions.delete(withdrawn);

    const id = isReply ? message.id : options?.relatedRequestId;
    const post = id === undefined ? undefined : this.#posts.get(id);
    if (id === undefined || !post) {
      return isQuestion ? Promise.reject(new Error("The client has hung up.")) : Promise.resolve();
    }

    if (isQuestion) this.#questions.add(message.id);
    if (isReply && !post.isBatch && !post.response.headersSent) {
      sendJson(post.response, 200, message);
    } else {
      stream(post.response).write(`event: message\ndata: ${JSON.stringify(message)}\n\n`);
    }
    if (isReply) this.#settle(id);
    return Promise.resolve();
  }

  /** Fails the calls that wait on the user, whose answer could no longer arrive. */
  withdrawQuestions(): void {
    const error = { code: ProtocolErrorCode.InternalError, message: "The server is stopping." };
    for (const id of this.#questions) this.onmessage?.({ jsonrpc: "2.0", id, error });
    this.#questions.clear();
  }

  close(): Promise<void> {
    const error = { code: -32_001, message: "The session ended. The call may have taken effect." };
    for (const id of this.#posts.keys()) void this.send({ jsonrpc: "2.0", id, error });
    this.onclose?.();
    return Promise.resolve();
  }

  #open(ids: RequestId[], response: ServerResponse, isBatch: boolean): void {
    const post = { response, waiting: new Set(ids), isBatch };
    if (post.waiting.size < ids.length || ids.some((id) => this.#posts.has(id))) {
      throw new Refusal(400, "INVALID_ARGUMENTS", "A request with this id is still running.", {
        rpcCode: ProtocolErrorCode.InvalidRequest,
      });
    }
    for (const id of ids) this.#posts.set(id, post);

    // Proxies cut a connection that stays silent, and a user may take minutes to confirm.
    const keepAlive = setInterval(() => {
      if (!response.writableEnded) stream(response).write(": keep-alive\n\n");
    }, KEEP_ALIVE_MS);
    response.once("close", () => {
      clearInterval(keepAlive);
      for (const requestId of post.waiting) {
        this.#posts.delete(requestId);
        const params = { requestId, reason: "The client hung up." };
        this.onmessage?.({ jsonrpc: "2.0", method: "notifications/cancelled", params });
      }
    });
  }

  #settle(id: RequestId): void {
    const post = this.#posts.get(id);
    if (!post) return;
    this.#posts.delete(id);
    post.waiting.delete(id);
    if (post.waiting.size === 0 && !post.response.writableEnded) stream(post.response).end();
  }
}

function cancelledBy(message: JSONRPCMessage): RequestId | undefined {
  if (!("method" in message) || message.method !== "notifications/cancelled") return undefined;
  return message.params?.["requestId"] as RequestId | undefined;
}

function stream(response: ServerResponse): ServerResponse {
  if (response.headersSent) return response;
  return response.writeHead(200, {
    "content-type": "text/event-stream",
    "cache-control": "no-cache, no-transform",
    "x-accel-buffering": "no",
  });
}
