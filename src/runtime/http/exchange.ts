import {
  type AuthInfo,
  isJsonContentType,
  ProtocolErrorCode,
  type RequestId,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Identity } from "../base/caller.js";
import { readRequestBody } from "../base/request-body.js";
import { Refusal } from "./refusal.js";

/** One authenticated POST to the MCP endpoint. */
export interface HttpExchange {
  request: Request;
  identity: Identity;
  body: unknown;
  /** Reports that the response is complete or abandoned, which frees its share of the limits. */
  end: () => void;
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

export function requestHeaderOf(request: Request, name: string): string | undefined {
  return request.headers.get(name) ?? undefined;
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

export async function readJsonBody(request: Request, maxBytes: number): Promise<unknown> {
  if (!isJsonContentType(request.headers.get("content-type"))) {
    throw new Refusal(415, "INVALID_ARGUMENTS", "Content-Type must be application/json.");
  }
  const bytes = await readRequestBody(request, maxBytes).catch(() => {
    throw new Refusal(400, "INVALID_ARGUMENTS", "The request ended before its body did.");
  });
  if (!bytes || bytes.byteLength > maxBytes) {
    throw new Refusal(413, "TOO_LARGE", `The request body is over ${maxBytes} bytes.`, {
      hint: "Send less, or raise MCP_MAX_BODY_BYTES.",
    });
  }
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

export function jsonResponse(
  status: number,
  value: unknown,
  headers?: Record<string, string>,
): Response {
  return new Response(JSON.stringify(value), {
    status,
    headers: { "content-type": "application/json", ...headers },
  });
}
