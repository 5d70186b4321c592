import { essenceOf, isJsonLinesType } from "../../../wire/media-type.js";
import type { ApiOperation } from "../../api/api.js";
import type { Schema, Property } from "../../api/schema/schema.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import { encodedReplyFields } from "../arguments/base64.js";
import type { Planning } from "../context.js";

const WORKBOOK_TYPE = /spreadsheetml|excel|[/-]xlsx?\b/i;
const VAGUE_TYPE = /^\*\/\*$|octet-stream|download/;
const WORKBOOK_WORD = /excel(?!len)|xlsx?|spreadsheet/i;
/** A template is wanted as a file, to be filled in. */
const NOT_AN_EXPORT = /template|模[板版]|import(?!ed)|upload|导入|上传/i;

/**
 * The entry with `poll` and `decode` as its operation calls for them, unless it states them. The
 * operations in `uses` get neither, since a handler's `api` gives what the service sent.
 */
export function withPlannedReading(
  { schemas }: Planning,
  { reply }: ApiOperation,
  entry: ToolEntry,
): ToolEntry {
  return {
    ...entry,
    poll: entry.poll ?? reply.startsJob,
    decode: entry.decode ?? encodedReplyFields(reply, schemas),
  };
}

/** Whether the reply is a spreadsheet to read as rows. Many specs only say so in words. */
export function exportsRows({ reply, path, operationId, summary }: ApiOperation): boolean {
  const { mediaTypes, schema } = reply;
  const words = [path, operationId, summary].join(" ");
  const isWorkbook =
    mediaTypes.some((type) => WORKBOOK_TYPE.test(type)) ||
    (!schema && mediaTypes.every((type) => VAGUE_TYPE.test(type)) && WORKBOOK_WORD.test(words));
  const offersJson = schema !== undefined && mediaTypes.some((type) => type.includes("json"));
  return isWorkbook && !offersJson && !NOT_AN_EXPORT.test(words);
}

/** The schema of a result that is read as rows. Only the file knows its headings. */
export function rowsSchema(pointer: string): Schema {
  const schema: Schema = { kind: "array", pointer, items: { kind: "any", pointer } };
  return {
    kind: "object",
    pointer,
    properties: [{ name: "rows", required: false, schema }],
    additional: { kind: "any", pointer },
  };
}

/** Whether a reply that is declared as text or a file is passed on without looking for JSON in it. */
export function keepsText(
  { stringsMayBeJson }: Planning,
  { api, reply }: ApiOperation,
  entry: ToolEntry,
): boolean {
  // On text, `select` would keep everything, and so show what it was meant to leave out.
  if (!reply.holds || (entry.select && !entry.handler)) return false;
  const isString =
    reply.holds === "text" &&
    reply.mediaTypes.every((type) => ["text/plain", "text/html"].includes(essenceOf(type)));
  return !(isString && stringsMayBeJson.has(api));
}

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
