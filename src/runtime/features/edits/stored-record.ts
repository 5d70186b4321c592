import { LosslessNumber, parse } from "lossless-json";
import { reworded, ToolError } from "../../../base/errors.js";
import { type Fields, isFields, own, valueAt } from "../../../base/fields.js";
import type { Merge } from "../../../contract/operation.js";
import { isRounded } from "../../../wire/schema/numbers.js";
import type { FinalResponse } from "../../upstream/net/client.js";
import { headerOf } from "../../upstream/net/transport.js";
import type { UpstreamPlatform } from "../../upstream/platform.js";
import { bodyText } from "../../upstream/reply/decode.js";
import { judgeEnvelope, withoutWrapper } from "../../upstream/reply/envelope.js";
import type { Expectation } from "../../upstream/reply/failure.js";
import { readReply } from "../../upstream/reply/read.js";

/** What `mergeFrom` read. */
export interface Stored {
  /** With every digit of its numbers. */
  record: Fields;
  /** The whole reply as plain JSON, for masking to learn from. */
  reply: unknown;
  /** To send as `If-Match`. */
  etag?: string;
}

/** Throws when the reply holds no record, since the write would then wipe every field. */
export async function readStored(
  response: FinalResponse,
  expectation: Expectation,
  merge: Merge,
  platform: UpstreamPlatform,
): Promise<Stored> {
  const reply = await readReply(response, { ...expectation, keepsEnvelope: true }, platform);
  const body =
    reply.kind === "json"
      ? parseExactly(await bodyText(response, platform, expectation))
      : undefined;
  const record = recordIn(body, expectation, merge.fields);
  const { status } = response;
  if (reply.kind === "empty" || (reply.kind === "json" && isBlank(record))) {
    throw new ToolError("NOT_FOUND", "The API has no such record.", { status });
  }
  const isKnown = (name: string): boolean => valueAt(record, name) !== undefined;
  const isRecord = isFields(record) && (merge.fields.length === 0 || merge.fields.some(isKnown));
  if (reply.kind !== "json" || !isRecord) {
    throw new ToolError("UPSTREAM_ERROR", "The reply is not the record that this tool writes.", {
      status,
      hint: "The operator should check mergeFrom and the envelope in mcp.yaml.",
    });
  }
  const etag = merge.ifMatch === false ? undefined : headerOf(response, "etag");
  return { record, reply: reply.value, etag };
}

function parseExactly(text: string): unknown {
  return parse(text, undefined, {
    parseNumber(digits) {
      const number = Number(digits);
      return String(number) === digits && !isRounded(number) ? number : new LosslessNumber(digits);
    },
    onDuplicateKey: ({ newValue }) => newValue,
  });
}

/** Some services put part of a record beside the envelope's data, as RuoYi does a user's `roleIds`. */
function recordIn(body: unknown, { envelope }: Expectation, fields: string[]): unknown {
  const verdict = envelope && judgeEnvelope(envelope, body, 200);
  if (!envelope || !verdict || verdict.ok === false) return body;
  const payload = withoutWrapper(envelope, verdict.body);
  const data = envelope.data === undefined ? undefined : valueAt(payload, envelope.data);
  if (data === undefined) return payload;
  if (!isFields(data) || isBlank(data)) return data;
  const beside = Object.entries(payload).filter(
    ([name]) => name !== envelope.data && fields.includes(name) && own(data, name) == null,
  );
  return { ...data, ...Object.fromEntries(beside) };
}

/** For an unknown id, some services answer with a new object whose fields are all null. */
function isBlank(record: unknown): boolean {
  return record === null || (isFields(record) && Object.values(record).every((it) => it === null));
}

/** The failure of the read, as the caller of the write should hear it. */
export function readFailure(error: unknown, { read }: Merge): unknown {
  if (!(error instanceof ToolError)) return error;
  const said = `Nothing was written, because reading the record with ${read.method} ${read.path} failed.`;
  return reworded(error, { hint: error.hint ? `${said} ${error.hint}` : said });
}

/** A 412 answers the `If-Match` that was made from the record's ETag. */
export function writeFailure(error: unknown, { etag }: Stored): unknown {
  if (!(error instanceof ToolError) || error.status !== 412 || etag === undefined) return error;
  const weak = etag.startsWith("W/")
    ? " If every call fails so, the API does not take its own weak ETags, and the operator can set mergeFrom.ifMatch to false."
    : "";
  return new ToolError("CONFLICT", "The record changed between reading it and writing it.", {
    status: error.status,
    reply: error.reply,
    hint:
      error.hint ??
      `Nothing was written. Read the record, and call again if the change is still right.${weak}`,
  });
}

/** Runs the edits of one record one after another. Otherwise the later would undo the earlier. */
export class EditQueue {
  readonly #last = new Map<string, Promise<unknown>>();

  async run<Result>(record: string, edit: () => Promise<Result>): Promise<Result> {
    const turn = (this.#last.get(record) ?? Promise.resolve()).then(edit, edit);
    this.#last.set(record, turn);
    try {
      return await turn;
    } finally {
      if (this.#last.get(record) === turn) this.#last.delete(record);
    }
  }
}
