import { LosslessNumber, parse } from "lossless-json";
import { ToolError } from "../../base/errors.js";
import { type Fields, isFields, own, valueAt } from "../../base/fields.js";
import type { Envelope } from "../../contract/api-settings.js";
import type { Edit, RecordRead } from "../../contract/operation.js";
import { isEnvelope } from "../../wire/envelope-fields.js";
import { speaksOfCall } from "../../wire/plain-verdict.js";
import { valuesFrom } from "../../wire/request/merge.js";
import { scalarText } from "../../wire/request/text.js";
import { isRounded } from "../../wire/schema/numbers.js";
import { holdsServiceMask } from "../../wire/service-masks.js";
import type { FeatureHost } from "./capabilities/host.js";
import type { ApiRequest } from "./call.js";
import { headerOf } from "../upstream/net/transport.js";
import { bodyText } from "../upstream/reply/decode.js";
import { judgeEnvelope, withoutWrapper } from "../upstream/reply/envelope.js";
import { readReply } from "../upstream/reply/read.js";

const ERROR_TEXT = /^(?:errors?|exception|detail|(?:err(?:or)?_?)?(?:msg|message))$/i;

export interface Stored {
  /** With every digit of its numbers. */
  record: Fields;
  etag?: string;
}

/** The values that a write's arguments give to `sources`. */
export function keyValues(
  { settings }: FeatureHost,
  { operation, args }: ApiRequest,
  sources: RecordRead["arguments"],
): Fields {
  return valuesFrom(sources, args, (name) => settings.api(operation.api).variables[name]);
}

/**
 * Reads the record that a write is about, and lets masking learn from it. Throws when the reply
 * holds no record, or is not the one that an edit's `fields` describe.
 */
export async function readRecord(
  host: FeatureHost,
  request: ApiRequest,
  { read, arguments: sources, within, fields = [], omit = [] }: RecordRead & Partial<Edit>,
): Promise<Stored> {
  const { call, signal } = request;
  let record: unknown;
  let etag: string | undefined;
  const reply = await host.send({
    call,
    signal,
    operation: read,
    args: keyValues(host, request, sources),
    isInternal: true,
    adjust({ headers }) {
      // A proxy that compresses a reply alters its ETag, which the service would then refuse.
      headers["accept-encoding"] = "identity";
      headers["cache-control"] ??= "no-cache";
    },
    async read(response, { route }) {
      const whole = await readReply(response, { ...route, keepsEnvelope: true }, host.platform);
      if (whole.kind !== "json") return whole;
      const body = parseExactly(await bodyText(response, host.platform, route));
      record = unwrapped(recordIn(body, route.envelope || undefined, fields), within, fields);
      etag = headerOf(response, "etag");
      return whole;
    },
  });
  const { status } = reply;
  if (reply.kind === "json") call.masking.observe(reply.value);
  if (reply.kind === "empty" || (reply.kind === "json" && isBlank(record)))
    throw new ToolError("NOT_FOUND", "The API has no such record.", { status });
  if (!isFields(record) || !isRecordOf(record, fields, omit)) {
    throw new ToolError("UPSTREAM_ERROR", "The reply is not the record that this tool writes.", {
      status,
      hint: "If every call fails so, the operator should set mergeFrom or the envelope in mcp.yaml.",
    });
  }
  return { record, etag };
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

function recordIn(
  body: unknown,
  envelope: Envelope | undefined,
  fields: readonly string[],
): unknown {
  const verdict = envelope && judgeEnvelope(envelope, body, 200);
  if (!envelope || !verdict || verdict.ok === false) return body;
  const payload = withoutWrapper(envelope, verdict.body);
  const hasData = envelope.data !== undefined && valueAt(payload, envelope.data) !== undefined;
  return unwrapped(payload, hasData ? envelope.data : undefined, fields);
}

/** Some services put part of a record beside the rest, as RuoYi does a user's `roleIds`. */
function unwrapped(
  payload: unknown,
  holder: string | undefined,
  fields: readonly string[],
): unknown {
  if (holder === undefined || !isFields(payload)) return payload;
  const data = valueAt(payload, holder) ?? null;
  if (!isFields(data) || isBlank(data)) return data;
  const isPart = (name: string): boolean => fields.includes(name) && !speaksOfCall(name);
  const beside = Object.entries(payload).filter(
    ([name]) => name !== holder && isPart(name) && own(data, name) == null,
  );
  return { ...data, ...Object.fromEntries(beside) };
}

/** For an unknown id, some services answer with a new object whose fields are all null. */
function isBlank(record: unknown): boolean {
  return record === null || (isFields(record) && Object.values(record).every((it) => it === null));
}

/** An error or an unknown wrapper may share a `name`, a `status` or a `code` with the record. */
function isRecordOf(record: Fields, fields: readonly string[], omit: string[][]): boolean {
  const names = Object.keys(record);
  if (fields.length === 0) return !isEnvelope(names);
  const known = fields.filter((name) => valueAt(record, name) !== undefined);
  if (known.length === 0) return false;
  if (known.length === fields.length || record["id"] != null) return true;
  const declared = [...fields, ...omit.map(([top]) => top)];
  const foreign = names.filter((name) => !declared.includes(name));
  if (foreign.some((name) => ERROR_TEXT.test(name) && record[name])) return false;
  const isGeneric = known.every(speaksOfCall) && !fields.every(speaksOfCall);
  return !isGeneric || (foreign.length === 0 && !isEnvelope(names));
}

/** The first field by which the record is not the one that `wanted` names. */
export function foreignKey(record: Fields, wanted: Fields): string | undefined {
  const texts = Object.values(record).flatMap((value) =>
    typeof value === "string" ? [value.toLowerCase()] : [],
  );
  return Object.keys(wanted).find((field) => {
    if (own(record, field) == null) return false;
    const [asked = "", stored = ""] = [wanted, record].map((each) =>
      scalarText(each[field])
        .toLowerCase()
        .replace(/^0+(?=\d+$)/, ""),
    );
    if (asked === stored || holdsServiceMask(stored)) return false;
    // An address may name a record by its slug, or as `me`.
    return /^\d+$/.test(asked) || !(texts.includes(asked) || /^@?(?:me|self|current)$/.test(asked));
  });
}
