import { randomUUID } from "node:crypto";
import type { ServerContext } from "@modelcontextprotocol/server";
import type { Identity } from "../caller.js";

export interface Trace {
  traceId: string;
  /** Present only when the host sent a valid one. */
  traceparent?: string;
  tracestate?: string;
}

const TRACEPARENT = /^(?!ff)[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})[\da-f]{16}-[\da-f]{2}$/;
const TRACESTATE = /^[\x20-\x7e]{1,512}$/;

/** The host's W3C trace context, from the request's `_meta` or else its HTTP headers. */
export function readTrace(context: ServerContext, identity: Identity): Trace {
  const fromMeta = (name: string): unknown => context.mcpReq._meta?.[name];
  const fromHeader = (name: string): unknown =>
    identity.header?.(name) ?? context.http?.req?.headers.get(name);
  for (const read of [fromMeta, fromHeader]) {
    const parent = read("traceparent");
    const [traceparent, traceId] = (typeof parent === "string" && TRACEPARENT.exec(parent)) || [];
    if (!traceId) continue;
    const state = read("tracestate");
    const tracestate = typeof state === "string" && TRACESTATE.test(state) ? state : undefined;
    return { traceId, traceparent, tracestate };
  }
  // No traceparent is made up: its sampling flag would overrule the upstream's own choice.
  return { traceId: randomUUID().replaceAll("-", "") };
}
