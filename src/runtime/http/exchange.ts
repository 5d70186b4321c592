import type { IncomingMessage, ServerResponse } from "node:http";
import {
  type AuthInfo,
  isJsonContentType,
  ProtocolErrorCode,
  type RequestId,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Identity } from "../base/caller.js";
import { Refusal } from "./refusal.js";

/** One authenticated POST to the MCP endpoint. */
export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  identity: Identity;
  body: unknown;
}

/** A message that wants a reply, before the SDK has validated it. */
export interface RpcRequest {
  id: RequestId;
  method: string;
  params?: { name?: unknown; _meta?: Record<string, unknown> } | null;
}

export function requestsIn(body: unknown): RpcRequest[] {
  const messages = (Array.isArray(body) ? body : [body]) as (Partial<RpcRequest> | null)[];
  return messages.filter(
    (message): message is RpcRequest =>
      typeof message?.method === "string" &&
      (typeof message.id === "string" || typeof message.id === "number"),
  );
}

export function headerOf(request: IncomingMessage, name: string): string | undefined {
  const key = name.toLowerCase();
  const value = Object.hasOwn(request.headers, key) ? request.headers[key] : undefined;
  return Array.isArray(value) ? value.join(", ") : value;
}

/** The SDK hands `AuthInfo` to each request's handler, so the identity travels inside it. */
export function toAuthInfo(identity: Identity): AuthInfo {
  return { token: "", clientId: identity.caller.id, scopes: [], extra: { identity } };
}

export function identityOf(context: ServerContext): Identity {
  const identity = context.http?.authInfo?.extra?.["identity"];
  if (!identity) throw new Error("An HTTP request reached its handler without an identity.");
  return identity as Identity;
}

export async function readJson(request: IncomingMessage, maxBytes: number): Promise<unknown> {
  if (!isJsonContentType(request.headers["content-type"] ?? null)) {
    throw new Refusal(415, "INVALID_ARGUMENTS", "Content-Type must be application/json.");
  }
  const bytes = await readBytes(request, maxBytes);
  try {
    return JSON.parse(UTF8.decode(bytes));
  } catch {
    // The parser's own message quotes the body.
    throw new Refusal(400, "INVALID_ARGUMENTS", "The request body is not JSON in UTF-8.", {
      rpcCode: ProtocolErrorCode.ParseError,
    });
  }
}

const UTF8 = new TextDecoder("utf-8", { fatal: true });

function readBytes(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = (): void =>
      reject(
        new Refusal(413, "TOO_LARGE", `The request body is over ${maxBytes} bytes.`, {
          hint: "Send less, or raise MCP_MAX_BODY_BYTES.",
        }),
      );
    const cutShort = (): void =>
      reject(new Refusal(400, "INVALID_ARGUMENTS", "The request ended before its body did."));
    if (request.destroyed) return cutShort();
    if (Number(request.headers["content-length"]) > maxBytes) return refuse();

    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", function collect(chunk: Buffer) {
      size += chunk.length;
      if (size <= maxBytes) return void chunks.push(chunk);
      // The rest flows away unread. Closing now would reset the socket before the refusal is read.
      request.off("data", collect);
      chunks.length = 0;
      refuse();
    });
    request.on("end", () => resolve(Buffer.concat(chunks)));
    request.on("error", cutShort);
  });
}

export function sendJson(
  response: ServerResponse,
  status: number,
  value: unknown,
  headers?: Record<string, string>,
): void {
  const text = JSON.stringify(value);
  response.writeHead(status, {
    "content-type": "application/json",
    "content-length": Buffer.byteLength(text),
    ...headers,
  });
  response.end(text);
}
