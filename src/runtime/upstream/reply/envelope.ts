import type { Envelope } from "../../../contract/api-settings.js";
import type { ErrorCode } from "../../../base/errors.js";
import type { Reply, ReplyContent } from "../types.js";
import { type Fields, isFields, isScalar, own, valueAt } from "../../../base/fields.js";
import { isFailureCode, isRecordId, saysSuccess } from "../../../wire/envelope-fields.js";
import { isBare, plainVerdict } from "../../../wire/plain-verdict.js";

type Scalar = string | number | boolean;

/** `ok` is undefined where a reply has a code, and nothing says whether that one means success. */
export type Verdict =
  | { ok: true | undefined; body: Fields }
  | { ok: false; message: unknown; serviceCode: Scalar | undefined; code: ErrorCode | undefined };

const AUTHENTICATION_CODES: Record<string, ErrorCode> = {
  401: "UNAUTHENTICATED",
  403: "FORBIDDEN",
};
const MESSAGE_NAMES = ["message", "msg", "error"];

/**
 * What a reply's JSON says about the call: by its envelope, or else by its plain words, since a
 * gateway or a filter refuses before the service's own wrapper is made.
 */
export function judgeReply(
  envelope: Envelope | undefined,
  value: unknown,
  status: number,
  isWrite: boolean,
): Verdict | undefined {
  const verdict = envelope && judgeEnvelope(envelope, value, status);
  if (verdict?.ok !== undefined || !isFields(value)) return verdict;
  const plain = plainVerdict(value, isWrite);
  const serviceCode = plain?.outcome === "failure" && isScalar(plain.code) ? plain.code : undefined;
  const code = own(AUTHENTICATION_CODES, String(serviceCode));
  // A failing status says enough, unless the body shows that the cause is the login.
  if (status >= 300 && !(envelope && code)) return verdict;
  if (plain?.outcome !== "failure") return verdict ?? (plain && { ok: undefined, body: value });
  return { ok: false, message: undefined, serviceCode, code };
}

/** What an envelope says about the call. Undefined when the value is not one. */
export function judgeEnvelope(
  envelope: Envelope,
  value: unknown,
  status: number,
): Verdict | undefined {
  const flag = valueAt(value, envelope.field);
  if (!isFields(value) || !isScalar(flag)) return undefined;
  const ok = envelope.success.some((success) => String(success) === String(flag));
  if (envelope.detected && !fitsDetected(envelope, value)) {
    if (ok || messageOf(envelope, value) == null || Object.keys(value).some(isRecordId))
      return undefined;
    if (!isFailureCode(flag)) return { ok: undefined, body: value };
  }
  if (!isWrapper(envelope, value, flag, ok)) return undefined;
  if (ok) return { ok, body: value };
  if (envelope.detected && mayBeSuccess(envelope, value, flag))
    return { ok: undefined, body: value };

  // `success: false` does not say why, and the `code` beside it may mean an expired token.
  const codeField = envelope.code ?? (typeof flag === "boolean" ? "code" : envelope.field);
  const stated = valueAt(value, codeField);
  const serviceCode = isScalar(stated) ? stated : flag;
  const code =
    own(envelope.errors, String(serviceCode)) ??
    // Some services put their own codes in the status line, such as 424 for an expired token.
    (status >= 400 ? own(envelope.errors, String(status)) : undefined) ??
    own(AUTHENTICATION_CODES, String(serviceCode));
  const message = messageOf(envelope, value) ?? messageInData(envelope, value);
  return { ok, message, serviceCode, code };
}

/** Nobody has vouched for a detected envelope, so a record that shares some of its names is not one. */
function fitsDetected(
  { field, code, message, data, ignore = [] }: Envelope,
  body: Fields,
): boolean {
  const has = (name: string | undefined): boolean =>
    name !== undefined && Object.hasOwn(body, name);
  const isWhole = has(message) && has(data) && !Object.keys(body).some(isRecordId);
  return isWhole || isBare(body, [field, code, message, data, ...ignore]);
}

/** What was detected may be incomplete, and a write that is wrongly called failed would be made again. */
function mayBeSuccess(envelope: Envelope, body: Fields, code: Scalar): boolean {
  const { field, success } = envelope;
  if (code === false || isFailureCode(code)) return false;
  if (success.length === 0 || success.includes(true)) return true;
  // A service that answers 200 may also answer 201, and one that says `success` may also say `pending`.
  const isLikeHttp = (each: Scalar): boolean => /^20[0-6]$/.test(String(each));
  return (
    saysSuccess(messageOf(envelope, body)) ||
    (isLikeHttp(code) && success.some(isLikeHttp)) ||
    (/^stat(?:us|e)$/i.test(field) && /^\D+$/.test(String(code)))
  );
}

/** Takes the wrapper off. When `data` has siblings, such as a total, they stay beside it. */
export function unwrapEnvelope(envelope: Envelope, body: Fields, status: number): ReplyContent {
  const payload = withoutWrapper(envelope, body);
  const data = envelope.data === undefined ? undefined : valueAt(payload, envelope.data);
  const siblings = envelope.data === undefined ? payload : without(payload, envelope.data);
  if (Object.keys(siblings).length > 0) return { kind: "json", value: payload };
  if (data !== undefined) return { kind: "json", value: data };
  // With no data, the message may be the answer: RuoYi returns plain strings in it.
  const message = messageOf(envelope, body);
  return message == null || message === ""
    ? { kind: "empty" }
    : { kind: "json", value: { ok: true, status, message } };
}

/** What a successful envelope says in place of data, when its data is null. */
export function receiptOf(envelope: Envelope, body: Fields): Reply["receipt"] {
  if (envelope.data === undefined || valueAt(body, envelope.data) !== null) return undefined;
  const message = messageOf(envelope, body);
  return message ? { message } : {};
}

/** A record may have a `code` or `status` of its own, so that field alone does not make an envelope. */
function isWrapper(envelope: Envelope, value: Fields, flag: Scalar, ok: boolean): boolean {
  const parts = [envelope.message, envelope.data].filter((path) => path !== undefined);
  if (parts.length === 0 || parts.some((path) => valueAt(value, path) !== undefined)) return true;
  if (Object.keys(withoutWrapper(envelope, value)).length === 0) return true;
  if (ok) return false;
  return (
    flag === false ||
    own(envelope.errors, String(flag)) !== undefined ||
    MESSAGE_NAMES.some((name) => Object.hasOwn(value, name))
  );
}

function messageOf(envelope: Envelope, body: Fields): unknown {
  return envelope.message === undefined ? undefined : valueAt(body, envelope.message);
}

/** A wrapper with no field for a message puts it in place of the data, or inside. */
function messageInData(envelope: Envelope, body: Fields): unknown {
  const data = envelope.data === undefined ? undefined : valueAt(body, envelope.data);
  const candidates = [data, ...MESSAGE_NAMES.map((name) => valueAt(data, name))];
  return candidates.find((each) => typeof each === "string");
}

export function withoutWrapper(
  { field, message, code, ignore = [] }: Envelope,
  body: Fields,
): Fields {
  return [field, message, code, ...ignore]
    .filter((path) => path !== undefined)
    .reduce(without, body);
}

/** Removes a dotted path, and any object that this leaves empty. */
function without(fields: Fields, path: string): Fields {
  const dot = Object.hasOwn(fields, path) ? -1 : path.indexOf(".");
  const key = dot < 0 ? path : path.slice(0, dot);
  const { [key]: child, ...others } = fields;
  if (dot < 0) return others;
  if (!Object.hasOwn(fields, key) || !isFields(child)) return fields;
  const rest = without(child, path.slice(dot + 1));
  return Object.keys(rest).length === 0 ? others : { ...fields, [key]: rest };
}
