import type { Envelope } from "../../../contract/api-settings.js";
import { type ErrorCode, ToolError } from "../../../base/errors.js";
import { defined } from "../../../base/json.js";
import { type FinalResponse, retryAfterMs } from "../net/client.js";
import { type Effect, unknownOutcome } from "../net/failures.js";
import type { ReplyContent } from "../types.js";
import { headerOf, type RawResponse } from "../net/transport.js";
import type { Verdict } from "./envelope.js";
import { explain } from "./error-body.js";

/** What an operation leads us to expect of its replies. */
export interface Expectation {
  effect: Effect;
  /** With `false`, only the status says whether the call failed. */
  envelope?: Envelope | false;
  /** Leaves a successful envelope on. */
  keepsEnvelope?: boolean;
  showsHeader?: (name: string) => boolean;
  /** Passes a successful body on as its text, even if it is JSON or empty. */
  exactText?: boolean;
  /** Of a reply that names none. */
  charset?: string;
  /** The charset that the framework writes on any reply, in lower case. */
  defaultLabel?: string;
  acceptsHtml?: boolean;
  /** Every declared reply is JSON, so a whole web page is a failure. */
  declaresJson?: boolean;
  /** A whole web page in place of data means that the caller is not logged in. */
  htmlMeansLogin?: boolean;
  /** The hint for a 403. */
  forbiddenHint?: string;
}

const CODES: Record<number, ErrorCode> = {
  401: "UNAUTHENTICATED",
  403: "FORBIDDEN",
  404: "NOT_FOUND",
  408: "TIMEOUT",
  409: "CONFLICT",
  429: "RATE_LIMITED",
  502: "UPSTREAM_UNAVAILABLE",
  503: "UPSTREAM_UNAVAILABLE",
  504: "TIMEOUT",
};

/** The error for a failing status, a failing envelope, or both. */
export async function replyError(
  response: FinalResponse,
  content: ReplyContent,
  verdict: Extract<Verdict, { ok: false }> | undefined,
  expectation: Expectation,
  statusText = "",
): Promise<ToolError> {
  const { status } = response;
  const code = verdict?.code ?? codeOf(response);
  const explanation = await explain(content, verdict?.message);
  const serviceCode = verdict?.serviceCode;
  const fallback =
    verdict && status < 300
      ? `The API reported a failure${serviceCode === undefined ? "" : `, with code ${serviceCode}`}.`
      : `The API answered ${`${status} ${statusText}`.trim()}.`;
  const message = explanation.message ?? fallback;
  const waitMs =
    retryAfterMs(response) ?? (code === "RATE_LIMITED" ? resetMs(response) : undefined);
  const retryAfterSeconds = waitMs === undefined ? undefined : Math.ceil(waitMs / 1000);
  const details = { ...defined({ code: serviceCode, retryAfterSeconds }), ...explanation.details };
  const reply =
    content.kind === "json" ? content.value : content.kind === "text" ? content.text : undefined;

  // A gateway sends these when it loses the service, which may have acted. Some have their own, such as 524.
  // After a redirect, the failure is that of a later request than the write.
  const isLost =
    code === "TIMEOUT" ||
    code === "UPSTREAM_UNAVAILABLE" ||
    status >= 520 ||
    (status >= 500 && waitMs !== undefined) ||
    (response.redirected && (code === "RATE_LIMITED" || status >= 500));
  if (isLost && expectation.effect !== "read") {
    const sentence = message.replace(/(?<![.。!?…])$/, ".");
    return unknownOutcome(code, sentence, expectation.effect, { status, details, reply });
  }
  return new ToolError(code, message, {
    status,
    reply,
    hint:
      retryAfterSeconds === undefined
        ? hintFor(code, response, content, expectation)
        : `Try again in ${retryAfterSeconds} s.`,
    details: Object.keys(details).length > 0 ? details : undefined,
  });
}

function codeOf(response: FinalResponse): ErrorCode {
  const { status } = response;
  // GitHub, among others, reports a used-up quota as a 403.
  if (status === 403 && (isQuotaSpent(response) || retryAfterMs(response) !== undefined))
    return "RATE_LIMITED";
  return (
    CODES[status] ??
    (status >= 500 || (status >= 300 && status < 400) ? "UPSTREAM_ERROR" : "REJECTED")
  );
}

function hintFor(
  code: ErrorCode,
  response: FinalResponse,
  content: ReplyContent,
  { effect, forbiddenHint }: Expectation,
): string | undefined {
  const { status, elsewhere, repeated } = response;
  if (elsewhere !== undefined) {
    return `This answer came from ${elsewhere}, where the API redirected and credentials are not sent. If the API has moved, set API_BASE_URL.`;
  }
  if (repeated && effect !== "read") {
    return "The request was repeated after a failure, and the first attempt may have made the change. Read the current state.";
  }
  if (status === 500 && effect === "write")
    return "The service failed while it worked on the request. Read the current state before trying again.";
  if (status === 403 && forbiddenHint !== undefined) return forbiddenHint;
  if (status === 404 && content.kind === "text" && content.mediaType === "text/html") {
    return "A web page answered. If every call fails like this, check the base path in API_BASE_URL.";
  }
  if (status === 407)
    return "The proxy wants credentials. Put them in HTTP_PROXY, as http://user:password@host:port.";
  return code === "RATE_LIMITED" ? "Wait before trying again." : undefined;
}

const LIMIT_HEADER = /^(?:x-)?(?:\w+-)?rate-?limit(?:-(.+))?$/;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
/** A number this large is a time since 1970, in seconds or else in milliseconds. */
const EPOCH = { seconds: 1e9, ms: 1e12 };

/** By what follows `RateLimit` in its name, the value of each header about a limit. */
function limitHeaders(response: RawResponse): Map<string, string> {
  return new Map(
    Object.keys(response.headers).flatMap((name) => {
      const match = LIMIT_HEADER.exec(name);
      return match ? [[match[1] ?? "", headerOf(response, name)?.trim() ?? ""]] : [];
    }),
  );
}

function isQuotaSpent(response: RawResponse): boolean {
  return [...limitHeaders(response)].some(([name, value]) =>
    name === "" ? /\b(?:r|remaining)=0\b/.test(value) : name.includes("remaining") && value === "0",
  );
}

/** How long until the limit that was reached resets, where the reply says so. */
function resetMs(response: RawResponse): number | undefined {
  const headers = limitHeaders(response);
  const resets = [...headers].flatMap(([name, value]) => {
    const text = name === "" ? /\b(?:t|reset)=(\d+)/.exec(value)?.[1] : value;
    const ms = text && (name === "" || name.includes("reset")) ? waitOf(text) : NaN;
    const isSpent = headers.get(name.replace("reset", "remaining")) === "0";
    return Number.isNaN(ms) ? [] : { ms: Math.max(ms, 0), isSpent };
  });
  // Of several limits, the one that is used up counts.
  const spent = resets.filter(({ isSpent }) => isSpent);
  if (spent.length > 0) return Math.max(...spent.map(({ ms }) => ms));
  return resets.length > 0 ? Math.min(...resets.map(({ ms }) => ms)) : undefined;
}

function waitOf(text: string): number {
  const number = Number(text);
  if (number >= EPOCH.ms) return number - Date.now();
  if (number >= 0) return number * 1000 - (number >= EPOCH.seconds ? Date.now() : 0);
  if (!/^(?:[\d.]+(?:ms|[smh]))+$/.test(text)) return Date.parse(text) - Date.now();
  const spans = Array.from(text.matchAll(/([\d.]+)(\D+)/g));
  return spans.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
}
