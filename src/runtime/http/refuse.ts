import { ProtocolErrorCode } from "@modelcontextprotocol/server";
import type { App } from "../mcp/app.js";
import { readTrace } from "../core/trace.js";
import { describeFailure } from "../core/failure.js";
import { failureResult } from "../mcp/failure.js";
import { requestHeaderOf, jsonResponse, type RpcRequest, requestsIn } from "./exchange.js";
import { isCall } from "./limits.js";
import { Refusal } from "./refusal.js";

const MAX_LOGGED_CALLS = 100;
const MAX_LOGGED_TEXT = 256;

/** A request, and as much as the checks have learnt about it so far. */
export interface RequestState {
  request: Request;
  address: string | undefined;
  startedAt: number;
  cors?: [string, string][];
  caller?: string;
  body?: unknown;
  isLegacy?: boolean;
}

/** Logs why a request was refused, and gives the response that tells the client. */
export function refuse(app: App, state: RequestState, thrown: unknown): Response {
  const { request, body } = state;
  const refusal =
    thrown instanceof Refusal
      ? thrown
      : new Refusal(500, "INTERNAL", "The server failed. Its log says why.", {
          cause: thrown,
          rpcCode: ProtocolErrorCode.InternalError,
        });
  const requests = requestsIn(body);
  const only = Array.isArray(body) ? undefined : requests[0];
  const { traceId } = readTrace(only?.params?._meta, (name) => requestHeaderOf(request, name));
  const calls = requests.filter(isCall).slice(0, MAX_LOGGED_CALLS);
  for (const call of calls.length > 0 ? calls : [only]) log(app, state, refusal, call, traceId);

  const failure = describeFailure(refusal, traceId);
  // MCP allows no null id, so one that was not read is left out.
  const reply = { jsonrpc: "2.0", id: only?.id };
  if (only?.method === "tools/call" && refusal.code === "RATE_LIMITED") {
    // Hosts treat an HTTP error as a broken server. A tool result lets the model wait and retry.
    const result = {
      ...failureResult(failure),
      ...(!state.isLegacy && { resultType: "complete" }),
    };
    return jsonResponse(200, { ...reply, result }, refusal.headers);
  }
  const message = `${refusal.code}: ${[refusal.message, refusal.hint].filter(Boolean).join(" ")}`;
  const error = { code: refusal.rpcCode, message, data: failure };
  return jsonResponse(refusal.httpStatus, { ...reply, error }, refusal.headers);
}

/** Leaves out the URL, headers, arguments and resource URIs, any of which may hold a secret. */
function log(
  app: App,
  { address, caller, startedAt }: RequestState,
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
      address,
      outcome: refusal.code,
      error: refusal.message.slice(0, MAX_LOGGED_TEXT),
      err: refusal.cause,
      durationMs: Math.round(performance.now() - startedAt),
      traceId,
    },
    "Request refused",
  );
}
