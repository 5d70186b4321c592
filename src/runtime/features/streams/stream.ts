import { lazy } from "../../../base/lazy.js";
import { essenceOf, isJsonLinesType } from "../../../wire/media-type.js";
import type { StreamFormat, Streaming } from "../../../contract/operation.js";
import { headerOf, type ResponseHead, type Watch } from "../../upstream/net/transport.js";
import type { Progress } from "../../upstream/types.js";

export const loadEvents = lazy(() => import("./events.js"));

/** Undefined for a failure, and for a reply that is no stream. */
export function streamFormatOf(head: ResponseHead, stated: Streaming): StreamFormat | undefined {
  if (head.status >= 300 || head.status === 202 || head.status === 204) return undefined;
  if (stated.format) return stated.format;
  const type = essenceOf(headerOf(head, "content-type") ?? "");
  if (type === "text/event-stream") return "sse";
  // A named attachment is a file to keep, whatever it holds.
  if (/^attachment/i.test(headerOf(head, "content-disposition") ?? "")) return undefined;
  return isJsonLinesType(type) || /\/(?:stream\+json|json-seq)$/.test(type) ? "ndjson" : undefined;
}

/** Counts a stream's events as they arrive, to report progress and to stop at `maxEvents`. */
export function watchStream(settings: Streaming, progress: Progress | undefined): Watch {
  return (head, stop) => {
    const format = streamFormatOf(head, settings);
    if (!format) return undefined;
    const { waitMs, maxEvents } = settings;
    // Compressed events can be counted only once the stream has been read.
    const isCounted = (progress ?? maxEvents) && !headerOf(head, "content-encoding");
    if (!isCounted) return { waitMs };
    const counter = loadEvents().then(({ countEvents }) =>
      countEvents(format, { maxEvents, progress, stop }),
    );
    return { waitMs, onData: (chunk) => void counter.then((feed) => feed(chunk)).catch(() => {}) };
  };
}
