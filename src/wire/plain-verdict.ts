import { type Fields, isFields, own } from "../base/fields.js";
import { memoizeByText } from "../base/lazy.js";
import {
  DATA_FIELDS,
  INCIDENTAL_FIELD,
  isFailureCode,
  isRecordId,
  MESSAGE_FIELDS,
  saysSuccess,
} from "./envelope-fields.js";

/** What a reply says of its call. `code` is the service's own, where it gives one. */
export type PlainVerdict = { outcome: "failure"; code: unknown } | { outcome: "unknown" };

/** A member with none of these roles belongs to a record. The first role that fits is taken. */
const ROLES = {
  flag: [/^(?:ok|(?:is_?)?success(?:ful)?|succeeded|flag|成功)$/i],
  errorCode: [/^err(?:or)?_?(?:code|no|cd)$/i],
  code: [/^(?:(?:re[st]|resp|rsp|response|result|return|rtn|status|biz|sub|inf)_?)?code$|^ret$/i],
  status: [/^stat(?:us|e)?$/i],
  error: [
    /^(?:err|(?:has_?|is_?)?errors?|error[_-]?(?:response|codes|details?|list)|exception|fault)$/i,
  ],
  message: [...MESSAGE_FIELDS, /^(?:messages|detail|reason|(?:error_?)?description|消息)$/i],
  data: [...DATA_FIELDS, /^results$/i],
  // Beside a failure stand its trace, a signature, the protocol's version and advice on a fix.
  incidental: [
    INCIDENTAL_FIELD,
    /^(?:jsonrpc|sign|path|extensions|(?:response_)?meta(?:data)?|warnings?|needed|provided|details|(?:stack_?)?trace|correlation_?id|(?:error|doc(?:umentation)?|help)_?ur[il])$/i,
    /^(?:hint|retry(?:_?after|able)|(?:api_?)?version|code_?name|err(?:or)?_?(?:type|name|class|id))$/i,
  ],
};

type Role = keyof typeof ROLES | "record";

const MAX_MEMBERS = 16;
const NO_ERROR = /^(?:0+|200)$/;
const UNKNOWN = { outcome: "unknown" } as const;

/**
 * Judges a reply that no known envelope explains. A failure is a reply that speaks only of the call.
 * Once anything of a record stands beside it, a `status` or an `error` is the record's own.
 */
export function plainVerdict(reply: Fields, isWrite: boolean): PlainVerdict | undefined {
  if (Object.keys(reply).length > MAX_MEMBERS) return undefined;
  const members = membersOf(reply);
  const valueOf = (role: Role): unknown => members.find((each) => each.role === role)?.value;
  const [flag, errorCode, status, message, data] = (
    ["flag", "errorCode", "status", "message", "data"] as const
  ).map(valueOf);
  const error = statesError(valueOf("error"), message !== undefined);
  const isWord = typeof status === "string" && /^\D+$/.test(status);
  const code = errorCode ?? valueOf("code") ?? (isWord ? undefined : status);
  // `success: 0` may be a count and `result: false` an answer, unless a message explains them.
  const isWeakNo = flag === 0 || (data === false && code === undefined);
  const saysNo = String(flag) === "false" || (isWeakNo && !saysSuccess(message ?? "ok"));
  if (String(flag) === "true" || saysSuccess(code) || saysSuccess(status)) return undefined;
  if (isNoError(errorCode) && !saysNo) return undefined;

  const isRefused = saysNo || errorCode !== undefined;
  const record = members.filter(({ role }) => role === "record");
  if (record.length > 0) {
    const isInDoubt =
      isWrite && (isRefused || error) && !record.some(({ name }) => isRecordId(name));
    return isInDoubt ? UNKNOWN : undefined;
  }

  const failure = { outcome: "failure", code: code ?? status } as const;
  const isExplained = message !== undefined || error;
  // A bare `false` may be the very answer to a read, as to "is this name free?".
  if (isRefused) return isWrite || isExplained || (code ?? data) != null ? failure : undefined;
  const word = [status, code, data].find((each) => typeof each === "string" && /^\D+$/.test(each));
  // JSend's `fail` keeps its reasons in `data`.
  if (/^(?:err(?:or)?|fail)$/i.test(String(word)))
    return isWrite || isExplained || (data ?? word) !== word ? failure : undefined;
  // A job or a payment is `failed`, and to read that is no failure.
  if (/^fail(?:ed|ure)$/i.test(String(word)))
    return (isWrite || word === code) && (data ?? word) === word ? failure : undefined;
  if (isWord) return isWrite && error ? UNKNOWN : undefined;
  // GraphQL gives errors beside the part of the data that it could get.
  if (error) return data === undefined ? failure : UNKNOWN;

  if (code === undefined) return hasOnlyErrorMessage(members) ? failure : undefined;
  const isWrapper = isExplained || Object.hasOwn(reply, "data");
  const isFailing = isFailureCode(code) || isFailureCode(status);
  if (isFailing && (isExplained || ((isWrite || isWrapper) && data === undefined))) return failure;
  return isWrapper ? UNKNOWN : undefined;
}

/** Whether a reply holds a wrapper's fields and nothing of a record. */
export function isBare(reply: Fields, known: (string | undefined)[]): boolean {
  return membersOf(reply).every(({ name, role }) => role !== "record" || known.includes(name));
}

export function holdsNoData(reply: Fields): boolean {
  return membersOf(reply).every(({ role }) => role !== "record" && role !== "data");
}

/** Whether a field of this name, such as `code` or `message`, may be about the call and not the record. */
export function speaksOfCall(name: string): boolean {
  return holdsNoData({ [name]: true });
}

/** A member of the reply that a spec declares. */
interface DeclaredMember {
  name: string;
  isList: boolean;
  /** A path parameter has its name. */
  isAskedFor: boolean;
  /** Those of its enum. */
  values: unknown[];
}

/** Whether a reply is declared to hold, as its own data, what `plainVerdict` would take for a failure. */
export function isOwnData(declared: DeclaredMember[]): boolean {
  const members = declared.map((each) => ({ ...each, role: roleOf(each.name, true) }));
  if (members.some(({ role }) => role === "record")) return false;
  const said = members.filter(({ role }) => role !== "incidental");
  return said.some(
    ({ name, role, isList, isAskedFor, values }) =>
      (role === "error" && isList && said.length === 1) ||
      (isAskedFor && /code$/i.test(name)) ||
      values.some((value) =>
        /^(?:running|pending|queued|processing|in.?progress)$/i.test(String(value)),
      ),
  );
}

interface Member {
  name: string;
  role: Role;
  value: unknown;
}

/** The members that say something, each with its role. */
function membersOf(reply: Fields): Member[] {
  const members = Object.entries(reply)
    .filter(([name, value]) => !isBlank(name, value) && !(name === "id" && "jsonrpc" in reply))
    .map(([name, value]) => ({ name, value, role: roleOf(name, value) }))
    .filter(({ role }) => role !== "incidental");
  // Alipay and Tencent Cloud put the whole answer under one key, and banks put it in a head.
  const [only, other] = members;
  const isHolder = only?.role === "record" && !other && /response$|^head(?:er)?$/i.test(only.name);
  return isHolder && isFields(only.value) ? membersOf(only.value) : members;
}

const roleByName = memoizeByText((name): Role => {
  const roles = Object.keys(ROLES) as (keyof typeof ROLES)[];
  return roles.find((each) => ROLES[each].some((pattern) => pattern.test(name))) ?? "record";
});

function roleOf(name: string, value: unknown): Role {
  const role = roleByName(name);
  // `success: 12` is a count, and `status: false` is a flag.
  const isBoolean = typeof value === "boolean" || value === "true" || value === "false";
  if (role === "flag") return isBoolean || (value === 0 && name !== "flag") ? role : "record";
  // Notion and Anthropic name the kind of every reply.
  if (value === "error" && /^(?:type|object)$/.test(name)) return "incidental";
  if (role === "status" && isBoolean) return "flag";
  const isCode = role === "errorCode" || role === "code" || role === "status";
  return isCode && typeof value === "object" ? "record" : role;
}

/** A failure often keeps the shape of a success, with nothing in it. */
function isBlank(name: string, value: unknown): boolean {
  if (value === 0) return /total|count|page|size/i.test(name);
  if (Array.isArray(value)) return value.length === 0;
  return isFields(value)
    ? Object.values(value).every((each) => each === null)
    : (value ?? "") === "";
}

function isNoError(code: unknown): boolean {
  return (
    (typeof code === "number" || typeof code === "string") &&
    (NO_ERROR.test(`${code}`) || saysSuccess(code))
  );
}

/** A number is a count or a measure, unless a message makes it a code. */
function statesError(error: unknown, hasMessage: boolean): boolean {
  if (isFields(error)) return !isNoError(own(error, "code"));
  if (Array.isArray(error)) return true;
  if (!error || error === "false" || isNoError(error)) return false;
  return typeof error !== "number" || (hasMessage && Number.isInteger(error));
}

function hasOnlyErrorMessage(members: Member[]): boolean {
  const messages = members.filter(({ role }) => role === "message");
  return (
    members.every(({ role }) => role !== "data") &&
    messages.some(({ name, value }) => /^err/i.test(name) && !saysSuccess(value))
  );
}
