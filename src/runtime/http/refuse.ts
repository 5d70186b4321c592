import type { IncomingMessage, ServerResponse } from "node:http";
import { ProtocolErrorCode } from "@modelcontextprotocol/server";
import type { App } from "../mcp/app.js";
import { readTrace } from "../core/trace.js";
import { describeFailure } from "../core/failure.js";
import { failureResult } from "../mcp/failure.js";
import { headerOf, type RpcRequest, requestsIn, sendJson } from "./exchange.js";
import { isCall } from "./limits.js";
import { Refusal } from "./refusal.js";

const MAX_LOGGED_CALLS = 100;
const MAX_LOGGED_TEXT = 256;

/** A request, and as much as the checks have learnt of it. */
export interface Attempt {
  request: IncomingMessage;
  response: ServerResponse;
  startedAt: number;
  caller?: string;
  body?: unknown;
  isLegacy?: boolean;
}

/** Logs why a request went no further, and tells the client. */
export function refuse(app: App, attempt: Attempt, thrown: unknown): void {
  const { request, response, body } = attempt;
  const refusal =
    thrown instanceof Refusal
      ? thrown
      : new Refusal(500, "INTERNAL", "The server failed. Its log says why.", {
          cause: thrown,
          rpcCode: ProtocolErrorCode.InternalError,
        });
  const requests = requestsIn(body);
  const only = Array.isArray(body) ? undefined : requests[0];
  const { traceId } = readTrace(only?.params?._meta, (name) => headerOf(request, name));
  const calls = requests.filter(isCall).slice(0, MAX_LOGGED_CALLS);
  for (const call of calls.length > 0 ? calls : [only]) log(app, attempt, refusal, call, traceId);

  if (response.headersSent) return void response.destroy();
  const failure = describeFailure(refusal, traceId);
  const reply = { jsonrpc: "2.0", id: only?.id ?? null };
  if (only?.method === "tools/call" && refusal.code === "RATE_LIMITED") {
    // Hosts take an HTTP error for a broken server. As a result, it tells the model to wait.
    const result = {
      ...failureResult(failure),
      ...(!attempt.isLegacy && { resultType: "complete" }),
    };
    return sendJson(response, 200, { ...reply, result }, refusal.headers);
  }
  const message = `${refusal.code}: ${[refusal.message, refusal.hint].filter(Boolean).join(" ")}`;
  const error = { code: refusal.rpcCode, message, data: failure };
  sendJson(response, refusal.httpStatus, { ...reply, error }, refusal.headers);
}

/** Leaves out the URL, headers, arguments and resource URIs, any of which may hold a secret. */
function log(
  app: App,
  { request, caller, startedAt }: Attempt,
  refusal: Refusal,
  call: RpcRequest | undefined,
  traceId: string,
): void {
  const name = call?.params?.name;
  app.log[refusal.cause === undefined ? "warn" : "error"](
    {
      capability: typeof name === "string" ? name.slice(0, MAX_LOGGED_TEXT) : undefined,
      method: call?.method.slice(0, MAX_LOGGED_TEXT),
      caller: caller ?? null,
      address: request.socket.remoteAddress,
      outcome: refusal.code,
      error: refusal.message.slice(0, MAX_LOGGED_TEXT),
      err: refusal.cause,
      durationMs: Math.round(performance.now() - startedAt),
      traceId,
    },
    "Request refused",
  );
}
