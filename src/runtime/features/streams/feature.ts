import { essenceOf, isJsonLinesType } from "../../../wire/media-type.js";
import type { StreamFormat, Streaming } from "../../../contract/operation.js";
import { headerOf, type ResponseHead, type Watch } from "../../upstream/net/transport.js";
import { reportProgress } from "../../core/call.js";
import type { Feature, FeatureHost } from "../../core/feature.js";
import { readReply } from "../../upstream/reply/read.js";
import { countEvents, type Progress, readEvents } from "./events.js";

/** Reads server-sent events and JSON lines as a list of events. */
export function streams({ platform }: FeatureHost): Feature {
  return {
    send(request, next) {
      const { call, operation, wanted } = request;
      const streaming = operation.stream ?? {};
      if (!streaming) return next(request);
      const progress: Progress | undefined =
        wanted &&
        call.progress &&
        ((done, text) => void reportProgress(call, done, undefined, text));
      return next({
        ...request,
        watch: watchStream(streaming, progress),
        read(response, exchange) {
          const { route } = exchange;
          const format = streamFormatOf(response, streaming);
          if (format) return readEvents(response, { ...streaming, format }, route, platform);
          return request.read?.(response, exchange) ?? readReply(response, route, platform);
        },
      });
    },
  };
}

/** Undefined for a failure, and for a reply that is no stream. */
function streamFormatOf(head: ResponseHead, stated: Streaming): StreamFormat | undefined {
  if (head.status >= 300 || head.status === 202 || head.status === 204) return undefined;
  if (stated.format) return stated.format;
  const type = essenceOf(headerOf(head, "content-type") ?? "");
  if (type === "text/event-stream") return "sse";
  // A named attachment is a file to keep, whatever it holds.
  if (/^attachment/i.test(headerOf(head, "content-disposition") ?? "")) return undefined;
  return isJsonLinesType(type) || /\/(?:stream\+json|json-seq)$/.test(type) ? "ndjson" : undefined;
}

/** Counts a stream's events as they arrive, to report progress and to stop at `maxEvents`. */
function watchStream(settings: Streaming, progress: Progress | undefined): Watch {
  return (head, stop) => {
    const format = streamFormatOf(head, settings);
    if (!format) return undefined;
    const { waitMs, maxEvents } = settings;
    // Compressed events can be counted only once the stream has been read.
    const isCounted = (progress ?? maxEvents) && !headerOf(head, "content-encoding");
    if (!isCounted) return { waitMs };
    return { waitMs, onData: countEvents(format, { maxEvents, progress, stop }) };
  };
}
