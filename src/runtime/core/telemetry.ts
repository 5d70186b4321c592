import {
  type Attributes,
  type Context,
  context,
  createContextKey,
  createTraceState,
  isSpanContextValid,
  metrics,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";
import type { ToolError } from "../../base/errors.js";
import type { RequestTracer } from "../upstream/types.js";
import type { Requester } from "./call.js";
import { isCallersFault, RequestError } from "./failure.js";
import type { Invoke } from "./invoke.js";
import type { Trace } from "./trace.js";

const SCOPE = "mcpkiln";
const METHODS = { tool: "tools/call", resource: "resources/read", prompt: "prompts/get" };
const NAME_KEYS = {
  tool: "gen_ai.tool.name",
  resource: "mcp.resource.name",
  prompt: "gen_ai.prompt.name",
};
const SECONDS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300];
/** The SDK's instrumentations obey this key. Their spans would hold the whole URL, unmasked. */
const SUPPRESS_TRACING = createContextKey("OpenTelemetry SDK Context Key SUPPRESS_TRACING");
const FLUSH_MS = 2000;

/**
 * Gives each call, and each request that it makes, a span and a duration. They hold names, route
 * templates and codes. No argument, result or message is recorded, so nothing in them needs masking.
 */
export function traced(invoke: Invoke): Invoke {
  return async (capability, args, requester, encoder) => {
    const method = METHODS[capability.kind];
    const attributes: Attributes = { "mcp.method.name": method };
    if (capability.kind === "tool") attributes["gen_ai.operation.name"] = "execute_tool";
    const parent = parentOf(requester.trace);
    const step = begin("mcp.server.operation.duration", method, SpanKind.SERVER, parent);
    const inner = trace.setSpan(parent, step.span);
    const within: Requester = {
      ...requester,
      trace: { ...requester.trace, ...propagated(step.span), tracer: requestTracer(inner) },
    };
    const invoked = await context.with(inner, () => invoke(capability, args, within, encoder));
    const error = invoked.status === "failed" ? invoked.error : undefined;
    // The name of an unknown capability is the caller's own text.
    if (capability.access || !(error instanceof RequestError || error?.code === "NOT_FOUND")) {
      attributes[NAME_KEYS[capability.kind]] = capability.name;
      step.span.updateName(`${method} ${capability.name}`);
    }
    if (!error) step.end(attributes, false);
    else endFailed(step, attributes, error, capability.kind === "tool");
    return invoked;
  };
}

/** By the conventions for MCP. A caller's mistake or a user's refusal is recorded, and fails no span. */
function endFailed(step: TimedSpan, given: Attributes, error: ToolError, isTool: boolean): void {
  const attributes = { ...given, "mcpkiln.error.code": error.code };
  const isCallers = isCallersFault(error);
  if (isTool && !(error instanceof RequestError)) {
    const isRefusal = isCallers || ["DECLINED", "CONFIRMATION_REQUIRED"].includes(error.code);
    const isOurs = !isRefusal || error.status !== undefined;
    return step.end({ ...attributes, "error.type": "tool_error" }, isOurs);
  }
  const code = isCallers ? "-32602" : "-32603";
  const type = isCallers ? {} : { "error.type": code };
  step.end({ ...attributes, "rpc.response.status_code": code, ...type }, !isCallers);
}

function requestTracer(parent: Context): RequestTracer {
  return async (template, request, send) => {
    const { hostname, port, protocol } = new URL(request.url);
    const attributes: Attributes = {
      "http.request.method": request.method,
      "url.template": template,
      "server.address": hostname,
      "server.port": Number(port || (protocol === "https:" ? 443 : 80)),
    };
    const name = `${request.method} ${template}`;
    const step = begin("http.client.request.duration", name, SpanKind.CLIENT, parent);
    const { traceparent } = propagated(step.span);
    // A redirect to another origin has lost its trace header, and does not get one back.
    const isTraced = traceparent !== undefined && "traceparent" in request.headers;
    const sent = isTraced ? { ...request, headers: { ...request.headers, traceparent } } : request;
    try {
      const response = await context.with(
        parent.setValue(SUPPRESS_TRACING, true),
        send,
        undefined,
        sent,
      );
      attributes["http.response.status_code"] = response.status;
      if (response.status >= 400) attributes["error.type"] = String(response.status);
      step.end(attributes, response.status >= 400);
      return response;
    } catch (error) {
      attributes["error.type"] = error instanceof Error ? error.name : "_OTHER";
      step.end(attributes, true);
      throw error;
    }
  };
}

interface TimedSpan {
  span: Span;
  end(attributes: Attributes, hasFailed: boolean): void;
}

function begin(metric: string, name: string, kind: SpanKind, parent: Context): TimedSpan {
  const span = trace.getTracer(SCOPE).startSpan(name, { kind }, parent);
  const startedAt = performance.now();
  return {
    span,
    end(attributes, hasFailed) {
      if (hasFailed) span.setStatus({ code: SpanStatusCode.ERROR });
      span.setAttributes(attributes).end();
      metrics
        .getMeter(SCOPE)
        .createHistogram(metric, { unit: "s", advice: { explicitBucketBoundaries: SECONDS } })
        .record((performance.now() - startedAt) / 1000, attributes);
    },
  };
}

/** The host's span if it sent one, and otherwise that of an app which the server is mounted in. */
function parentOf({ traceparent, tracestate }: Trace): Context {
  if (traceparent === undefined) return context.active();
  const [, traceId = "", spanId = "", flags = ""] = traceparent.split("-");
  return trace.setSpanContext(context.active(), {
    traceId,
    spanId,
    traceFlags: Number.parseInt(flags, 16),
    traceState: tracestate === undefined ? undefined : createTraceState(tracestate),
    isRemote: true,
  });
}

/** Empty when only metrics are on, since a span then has no ids. */
function propagated(span: Span): Partial<Trace> {
  const ids = span.spanContext();
  if (!isSpanContextValid(ids)) return {};
  const flags = ids.traceFlags.toString(16).padStart(2, "0");
  return { traceId: ids.traceId, traceparent: `00-${ids.traceId}-${ids.spanId}-${flags}` };
}

/** The SDK exports in batches, and a server that stops would lose the last. */
export async function flush(): Promise<void> {
  type Provider = { getDelegate?(): Provider; forceFlush?(): Promise<void> };
  const providers = [trace.getTracerProvider(), metrics.getMeterProvider()] as Provider[];
  const flushed = providers.map(async (each) => (each.getDelegate?.() ?? each).forceFlush?.());
  let timer: ReturnType<typeof setTimeout> | undefined;
  await Promise.race([
    Promise.allSettled(flushed),
    new Promise((resolve) => (timer = setTimeout(resolve, FLUSH_MS))),
  ]);
  clearTimeout(timer);
}
