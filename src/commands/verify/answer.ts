import type { CallToolResult } from "@modelcontextprotocol/client";
import type { ErrorCode } from "../../base/errors.js";
import { type Fields, isFields, isScalar } from "../../base/fields.js";
import { objectView } from "../../compiler/api/schema/inspect.js";
import type { NamedSchemas } from "../../compiler/api/schema/schema.js";
import type { ToolPlan } from "../../compiler/plan/server.js";
import type { Notes } from "../../contract/notes.js";
import { fieldsIn, findList, innerRecord, isIdName } from "../../wire/paging-fields.js";

/** A failed call. Its texts may quote real values, so they are matched and never reported. */
interface Refusal {
  code: ErrorCode;
  status?: number;
  error: string;
  retryable?: boolean;
  hint?: string;
  details?: { code?: unknown; body?: unknown; retryAfterSeconds?: number };
}

/** What one call gave, masked as the model would get it. */
export interface ToolAnswer {
  ok: boolean;
  /** The reply's JSON, without the server's notes. */
  value?: unknown;
  notes: Notes;
  text?: string;
  /** The media type of a reply that is a file. It is empty when the file was too large or withheld. */
  file?: string;
  error?: Refusal;
  /** The `WWW-Authenticate` header. */
  challenge?: string;
  /** It came from the project's own mock. */
  isSample?: boolean;
  /** The other origin that the API redirected to. */
  elsewhere?: string;
}

/** By its type, a new note fails the build until it is listed. `_note` stands beside `_reply`. */
const NOTES: Record<keyof Notes | "_note", true> = {
  _paging: true,
  _ignored: true,
  _edit: true,
  _stream: true,
  _job: true,
  _rows: true,
  _encoded: true,
  _files: true,
  _select: true,
  _filter: true,
  _headers: true,
  _fallback: true,
  _truncated: true,
  _text: true,
  _logs: true,
  _calls: true,
  _writes: true,
  _note: true,
};

export function readAnswer(
  result: CallToolResult,
  tool: ToolPlan,
  schemas: NamedSchemas,
): ToolAnswer {
  const failure = result._meta?.["mcpkiln/error"] ?? result._meta?.["mcpkiln/fallback"];
  if (result.isError || failure) {
    const error = (failure ?? { code: "INTERNAL", error: "" }) as Refusal;
    // The server's own limits keep a file from the model, and say nothing against the API.
    const isFile =
      error.status === undefined && /^The call succeeded|is withheld/.test(error.error);
    return isFile ? { ok: true, notes: {}, file: "" } : { ok: false, notes: {}, error };
  }
  const [first] = result.content;
  if (!isFields(result.structuredContent)) {
    if (first?.type === "text") return { ok: true, notes: {}, text: first.text };
    const held = first?.type === "resource" ? first.resource : first;
    if (held && "text" in held) return { ok: true, notes: {}, text: held.text };
    return { ok: true, notes: {}, file: held?.mimeType ?? "" };
  }
  const entries = Object.entries(result.structuredContent);
  const notes: Notes = Object.fromEntries(entries.filter(([key]) => Object.hasOwn(NOTES, key)));
  const body = Object.fromEntries(entries.filter(([key]) => !Object.hasOwn(NOTES, key)));
  const keys = Object.keys(body).join();
  if (keys === "ok,status" || keys === "ok,status,message") return { ok: true, notes };
  if (keys === "_reply") return { ok: true, notes, value: body._reply };
  // A result is an object, so the server puts any other reply under `result`.
  const reply = tool.operation?.reply;
  const declared = reply && objectView(reply, "reply", schemas)?.object.properties;
  const isWrapped =
    keys === "result" && !isFields(body.result) && !declared?.some(({ name }) => name === keys);
  return { ok: true, notes, value: isWrapped ? body.result : body };
}

/** An envelope's codes are the only values that a report may hold, so anything longer is taken for data. */
export function isEnvelopeCode(code: unknown): boolean {
  return (
    isScalar(code) && /^(?:-?\d{1,10}|[a-z_.-]{1,24}\d{0,6}|\p{sc=Han}{1,4})$/iu.test(String(code))
  );
}

/** Whether a call ended before its own request, on the way to a token or a session. */
export function failedToLogIn({ error }: ToolAnswer): boolean {
  return /^(?:Logging in|Getting a token|Fetching the CSRF|The reply to logging in)/.test(
    error?.error ?? "",
  );
}

const ABOUT_LOGIN =
  /unauthori[sz]ed|unauthenticated|not (?:logged|signed) in|(?:invalid|missing|expired|bad|no)\W+(?:\w+ )?(?:token|credentials?|api.?key)|(?:token|credentials?|api.?key)\W+(?:is |has )?(?:invalid|missing|expired|required)|[未请先重新]登[录陆]|登[录陆].{0,4}(?:过期|失效|超时)|认证失败|未认证|(?:token|令牌).{0,4}(?:无效|过期|失效|为空|非法|错误)/i;
const HEADER_NAMED =
  /header\W{1,3}([a-z]\w*(?:-\w+)+|\w+(?=['"`]))|([a-z]\w*(?:-\w+)+)\W{1,3}header|请求头\W{0,3}([a-z][\w-]+)|\b(x-[a-z]+(?:-[a-z]+)*)\b/i;

/** Whether a failure is about who is calling, whatever its status. */
export function refusesCaller(answer: ToolAnswer): boolean {
  const { code, error = "" } = answer.error ?? {};
  return code === "UNAUTHENTICATED" || failedToLogIn(answer) || ABOUT_LOGIN.test(error);
}

/** The header that a refusal names. */
export function missingHeader({ error }: ToolAnswer): string | undefined {
  const name = HEADER_NAMED.exec(error?.error ?? "")
    ?.slice(1)
    .find(Boolean);
  return name && /^[a-z_-]{3,40}$/i.test(name) ? name : undefined;
}

/** Whether other values would fail in the same way. */
export const isBlocked = ({ error }: ToolAnswer): boolean =>
  /UNAUTHENTICATED|FORBIDDEN|TIMEOUT|UNAVAILABLE/.test(error?.code ?? "");

/** How a call failed, in words that hold nothing of the service's but its codes. */
export function describeRefusal({ error, elsewhere }: ToolAnswer): string {
  if (elsewhere) return `The API redirects to ${elsewhere}`;
  const { code = "INTERNAL", status, details } = error ?? {};
  if (status === undefined) return `The call ended in ${code}`;
  if (status >= 300) return `The API answered ${status}`;
  const own = isEnvelopeCode(details?.code) && String(details?.code);
  if (code === "REJECTED" || own)
    return `The API reported a failure${own ? `, with code ${own}` : ""}`;
  return `The API answered ${status}, and the call ended in ${code}`;
}

/** The records of a reply's list. Undefined when the reply is no list, or is one record that has lists. */
export function rowsIn({ value }: ToolAnswer, { operation }: ToolPlan): Fields[] | undefined {
  const paging = operation?.data.paging || undefined;
  const fields = fieldsIn(value);
  const list = findList(fields, paging?.items);
  if (!list || list.kind === "scalars") return undefined;
  const holder = fields.find(({ keys }) => keys.join() === list.keys.slice(0, -1).join())?.value;
  if (!paging && isFields(holder) && Object.keys(holder).some(isIdName)) return undefined;
  const items: unknown[] = Array.isArray(list.value) ? list.value : [];
  return items.filter(isFields).map((row) => ({ ...row, ...innerRecord(row) }));
}

/** What tells a row from the others, and stays the same from one request to the next. */
export function rowKey(row: Fields): string {
  const id = Object.entries(row).find(([name, value]) => isIdName(name) && value != null);
  return JSON.stringify(id ?? row);
}

/** Whether the server put this in place of a value. A token can still be passed to a tool. */
export const isToken = (value: unknown): boolean => /^mtk_[\w-]+$/.test(String(value));
export const isMasked = (value: unknown): boolean =>
  typeof value === "string" && /mtk_[\w-]{8}|\[redacted\]|\[withheld |\*\*/.test(value);
/** Whether the server put this in place of a file that the reply held as base64. */
export const isOmittedFile = (value: unknown): boolean =>
  isFields(value) && value.omitted === "base64";
