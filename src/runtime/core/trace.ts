import type { RequestTracer } from "../upstream/types.js";

export interface Trace {
  traceId: string;
  /** Present when the host sent a valid one, or the call has a span. */
  traceparent?: string;
  tracestate?: string;
  /** Present only while OpenTelemetry is on. */
  tracer?: RequestTracer;
}

const OPENTELEMETRY = Symbol.for("opentelemetry.js.api.1");

/** Whether an OpenTelemetry SDK has registered itself. It looks where the API does, without loading it. */
export function hasTelemetry(): boolean {
  const api = Reflect.get(globalThis, OPENTELEMETRY) as Record<string, unknown> | undefined;
  return (api?.trace ?? api?.metrics) !== undefined;
}

const TRACEPARENT = /^(?!ff)[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})[\da-f]{16}-[\da-f]{2}$/;
const TRACESTATE = /^[\x20-\x7e]{1,512}$/;

/** The host's W3C trace context, from the request's `_meta` or else its HTTP headers. */
export function readTrace(
  meta: Record<string, unknown> | undefined,
  header: ((name: string) => string | undefined) | undefined,
): Trace {
  const fromMeta = (name: string): unknown => meta?.[name];
  const fromHeader = (name: string): unknown => header?.(name);
  for (const read of [fromMeta, fromHeader]) {
    const parent = read("traceparent");
    const [traceparent, traceId] = (typeof parent === "string" && TRACEPARENT.exec(parent)) || [];
    if (!traceId) continue;
    const state = read("tracestate");
    const tracestate = typeof state === "string" && TRACESTATE.test(state) ? state : undefined;
    return { traceId, traceparent, tracestate };
  }
  // No traceparent is made up: its sampling flag would overrule the upstream's own choice.
  return { traceId: newTraceId() };
}

/** An id must be unique but need not be secret, and `node:crypto` is slow to load. */
function newTraceId(): string {
  const eightDigits = (): string =>
    (2 ** 32 + ((Math.random() * 2 ** 32) >>> 0)).toString(16).slice(1);
  return eightDigits() + eightDigits() + eightDigits() + eightDigits();
}
