import type { ApiOperation } from "../../api/api.js";
import type { Property, Schema } from "../../api/schema/schema.js";
import { essenceOf, isJsonLinesType } from "../../../wire/media-type.js";
import type { ToolEntry } from "../../manifest/manifest.js";

/** How long a new project listens to a feed, which has no end to wait for. */
const FEED_WAIT_MS = 5000;

const isEventStream = (type: string): boolean => essenceOf(type) === "text/event-stream";

/** The setting that a new entry gets for a feed. */
export function draftFeed({ method, reply }: ApiOperation): Pick<ToolEntry, "stream"> {
  const isFeed = method === "GET" && reply.mediaTypes.some(isEventStream);
  return isFeed ? { stream: { waitMs: FEED_WAIT_MS } } : {};
}

/** The schema of what a call gives. `declared` is that of the operation's own reply. */
export function replySchemaOf(
  { reply: { mediaTypes }, pointer }: ApiOperation,
  { poll, stream }: ToolEntry,
  declared: Schema | undefined,
): Schema | undefined {
  // It is the reply of another address, or a report that the job still runs.
  if (poll) return { kind: "any", pointer };
  if (stream === false) return declared;
  const streams = mediaTypes.filter((type) => isEventStream(type) || isJsonLinesType(type));
  if (stream && !stream.format && streams.length < mediaTypes.length)
    return { kind: "any", pointer };
  if (!(stream && stream.format) && (streams.length === 0 || streams.length < mediaTypes.length))
    return declared;

  const properties: Property[] = [
    {
      name: "events",
      required: true,
      schema: { kind: "array", pointer, items: { kind: "any", pointer } },
    },
    { name: "ended", required: true, schema: { kind: "boolean", pointer } },
  ];
  return { kind: "object", pointer, properties };
}
