import { createParser } from "eventsource-parser";
import type { StreamFormat, Streaming } from "../../../contract/operation.js";
import { parseJson } from "../../../wire/long-numbers.js";
import { essenceOf, isJsonLinesType } from "../../../wire/media-type.js";
import { reportProgress } from "../../core/call.js";
import type { Feature } from "../../core/feature.js";
import type { FeatureHost } from "../../core/capabilities/host.js";
import type { FinalResponse } from "../../upstream/net/client.js";
import {
  headerOf,
  type ResponseHead,
  type Watch,
  type Unfinished,
} from "../../upstream/net/transport.js";
import type { UpstreamPlatform } from "../../upstream/platform.js";
import type { Expectation } from "../../upstream/reply/failure.js";
import { readReply } from "../../upstream/reply/read.js";
import type { Reply } from "../../upstream/types.js";

/** Reads server-sent events and JSON lines as a list of events. */
export function streams({ platform }: FeatureHost): Feature {
  return {
    send(request, next) {
      const { call, operation, wanted } = request;
      const streaming = operation.stream ?? {};
      if (!streaming) return next(request);
      const progress = (count: number): void =>
        void reportProgress(call, count, undefined, `Events read: ${count}`);
      return next({
        ...request,
        watch: watchStream(streaming, wanted && call.progress && progress),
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
function watchStream(settings: Streaming, progress?: (count: number) => void): Watch {
  return (head, stop) => {
    const format = streamFormatOf(head, settings);
    if (!format) return undefined;
    const { waitMs, maxEvents = Infinity } = settings;
    // Compressed events can be counted only once the stream has been read.
    const isCounted = (progress ?? settings.maxEvents) && !headerOf(head, "content-encoding");
    if (!isCounted) return { waitMs };
    const decoder = new TextDecoder();
    let count = 0;
    let reported = { count: 0, at: -Infinity };
    const feed = eventReader(format, () => count++);
    const onData = (chunk: Uint8Array): void => {
      feed(decoder.decode(chunk, { stream: true }));
      const at = performance.now();
      if (count > reported.count && at - reported.at >= PROGRESS_INTERVAL_MS) {
        reported = { count, at };
        progress?.(count);
      }
      if (count >= maxEvents) stop();
    };
    return { waitMs, onData };
  };
}

const PROGRESS_INTERVAL_MS = 250;
const [LINE_FEED, CARRIAGE_RETURN] = [0x0a, 0x0d];

const CAUSES: Record<Unfinished | "broken", string> = {
  broken: "The stream closed in the middle of an event, which is left out",
  time: "The stream was still open when the time for reading it ran out",
  events: "Reading stopped at this tool's limit on events",
  size: "Reading stopped at the limit on a reply's size",
  lost: "The connection was lost before the stream ended",
};

/** Gives the function that takes a stream's text, piece by piece. */
function eventReader(
  format: StreamFormat,
  onEvent: (event: () => unknown) => void,
): (text: string) => void {
  if (format === "sse") {
    const parser = createParser({
      onEvent: ({ event, id, data }) =>
        onEvent(() => ({
          ...(event !== undefined && { event }),
          ...(id !== undefined && { id }),
          // A model's token such as `42` or `true` is text, and must not change type.
          data: (/^\s*[[{]/.test(data) ? parseJson(data) : undefined) ?? data,
        })),
    });
    return (text) => parser.feed(text);
  }
  let open = "";
  return (text) => {
    const lines = text.split("\n");
    lines[0] = open + lines[0];
    open = lines.pop() ?? "";
    for (const whole of lines) {
      // RFC 7464 puts a record separator before each text.
      const line = whole.replace("\x1e", "").trim();
      if (line !== "") onEvent(() => (line === "null" ? null : (parseJson(line) ?? line)));
    }
  };
}

/** Reads a stream as `{events, ended}`. Throws as `readReply` does. */
async function readEvents(
  response: FinalResponse,
  { format, maxEvents = Infinity }: Streaming & { format: StreamFormat },
  expectation: Expectation,
  platform: UpstreamPlatform,
): Promise<Reply> {
  const isCutInCharacter = new TextDecoder().decode(response.bytes.subarray(-4)).endsWith("\uFFFD");
  const isPlain = response.headers["content-encoding"] === undefined;
  let unfinished: keyof typeof CAUSES | undefined =
    response.unfinished ?? (isCutInCharacter && isPlain ? "broken" : undefined);
  const whole = unfinished ? wholeLines(response) : response;
  // The stated format outranks a label that would make a binary of the body.
  const label = String(whole.headers["content-type"] ?? "").replace(/^[^;]*/, "text/plain");
  const headers = { ...whole.headers, "content-type": label };
  const reply = await readReply({ ...whole, headers }, expectation, platform);
  if (reply.kind === "binary") return reply;

  const events: unknown[] = reply.kind === "json" ? [reply.value] : [];
  if (reply.kind === "text") {
    const isMislabelled = format === "sse" && !/^(?:data|event|id|retry)?:/m.test(reply.text);
    if (isMislabelled && reply.text.trim() !== "" && !unfinished) return reply;
    if (!endsWhole(format, reply.text)) unfinished ??= "broken";
    const feed = eventReader(format, (event) => events.push(event()));
    feed(unfinished ? reply.text : `${reply.text}\n\n`);
  }

  const cause = events.length > maxEvents ? "events" : unfinished;
  const value = { events: events.slice(0, maxEvents), ended: cause === undefined };
  const result = { status: reply.status, headers: reply.headers, kind: "json", value } as const;
  if (cause === undefined) return result;
  const hint =
    expectation.effect === "read"
      ? "More may follow. To read on, call again with an argument that starts later, if the tool has one."
      : "The request was received, so do not repeat it. Read its outcome with a read-only tool.";
  return { ...result, notes: { _stream: { message: `Incomplete: ${CAUSES[cause]}.`, hint } } };
}

/** Servers often close a stream without ending its last event, which counts if it is plainly whole. */
function endsWhole(format: StreamFormat, text: string): boolean {
  // A number may have lost its last digits.
  const isJson = (data: string): boolean => /\D$/.test(data) && parseJson(data) !== undefined;
  const lines = text.split(/\r\n|\r|\n/);
  const last = lines.pop() ?? "";
  if (format === "ndjson") return last.trim() === "" || isJson(last.replace("\x1e", ""));
  const open = [...lines.slice(lines.lastIndexOf("") + 1), last].filter((line) =>
    /^[^:]/.test(line),
  );
  const data = open.flatMap((line) => /^data: ?(.*)/s.exec(line)?.[1] ?? []).join("\n");
  // A line of plain text is whole once it has its line break.
  const isWholeLine = /^(?::|$)/.test(last) && !/^\s*[[{]/.test(data);
  if (data === "") return isWholeLine && !open.some((line) => /^(?:event|id)/.test(line));
  return isWholeLine || data === "[DONE]" || isJson(data);
}

/** Drops the line that was cut. Half a character would make the whole text unreadable. */
function wholeLines(response: FinalResponse): FinalResponse {
  const { bytes } = response;
  const end = bytes.findLastIndex((byte) => byte === LINE_FEED || byte === CARRIAGE_RETURN);
  return { ...response, bytes: bytes.subarray(0, end + 1) };
}
