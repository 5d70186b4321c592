import { reworded, ToolError } from "../../../base/errors.js";
import { isLoginAddress, LoginPageError } from "../login-page.js";
import { withQuery } from "../../../wire/request/request.js";
import type { UpstreamRequest } from "../types.js";
import type { Deadline } from "./deadline.js";
import { type Effect, unknownOutcome } from "./failures.js";
import {
  headerOf,
  type RawResponse,
  type Transport,
  TransportFailure,
  type Watch,
} from "./transport.js";

const MAX_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** All that another origin is sent. Any other header may be a credential. */
const PUBLIC_HEADERS = new Set([
  "accept",
  "accept-encoding",
  "accept-language",
  "range",
  "user-agent",
]);

export interface SendOptions {
  effect: Effect;
  deadline: Deadline;
  /** The `name=value` pieces of the query that are credentials. */
  secretQuery?: readonly string[];
  watch?: Watch;
  followsRedirects?: boolean;
  onAttempt?: () => void;
  /** Sees each request that goes out, a retry or a redirect too. */
  around?: (
    request: UpstreamRequest,
    send: (request: UpstreamRequest) => Promise<RawResponse>,
  ) => Promise<RawResponse>;
}

/** Sends a request and follows the redirects that are safe. */
export async function exchangeFollowing(
  transport: Transport,
  first: UpstreamRequest,
  { effect, deadline, secretQuery = [], around, watch, followsRedirects = true }: SendOptions,
): Promise<RawResponse> {
  const send = (each: UpstreamRequest): Promise<RawResponse> =>
    transport.exchange(each, deadline, watch);
  const exchange = around ? (each: UpstreamRequest) => around(each, send) : send;
  let request = first;
  let response = await exchange(request);
  let elsewhere: string | undefined;
  let isSeeOther = false;
  const visited = new Set<string>();
  for (let count = 1; followsRedirects && REDIRECTS.has(response.status); count++) {
    const from = new URL(request.url);
    const to = targetOf(response, from);
    visited.add(from.pathname);
    if (response.status === 303 && !isFetch(request)) {
      // A write is done by now, and failing to fetch its result must not make it look undone.
      if (effect !== "read") break;
      request = asFetch(request);
    }
    isSeeOther ||= response.status === 303;
    if (to.origin !== from.origin || elsewhere !== undefined) elsewhere = to.origin;

    const refuse = (reason: string): never => {
      throw refusal(response, to, reason, effect);
    };
    if (count > MAX_REDIRECTS) refuse(`it is redirect number ${count}`);
    if (from.protocol === "https:" && to.protocol === "http:") refuse("it is not encrypted");
    if (effect === "write" && !elsewhere && visited.has(to.pathname))
      refuse("that would send the write again");
    if (!isFetch(request) && (elsewhere !== undefined || response.status < 307))
      refuse(`a ${request.method} is not sent on in this way`);

    const url = withoutSecrets(to, secretQuery);
    request =
      elsewhere === undefined
        ? { ...request, url: withQuery(url, secretQuery) }
        : { method: request.method, url, headers: publicHeaders(request) };
    response = await exchange(request).catch((error: unknown) => {
      // Whatever became of this hop, the first one was received.
      throw error instanceof TransportFailure ? error.asSent() : error;
    });
  }
  return request === first ? response : { ...response, elsewhere, redirected: true, isSeeOther };
}

function isFetch({ method }: UpstreamRequest): boolean {
  return method === "GET" || method === "HEAD";
}

function asFetch(request: UpstreamRequest): UpstreamRequest {
  const headers = { ...request.headers };
  delete headers["content-type"];
  return { method: "GET", url: request.url, headers };
}

function targetOf(response: RawResponse, from: URL): URL {
  const { status } = response;
  const location = headerOf(response, "location");
  // Header bytes arrive as Latin-1, and servers put UTF-8 in this one.
  const text = location?.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16)}`);
  const to = text !== undefined && URL.canParse(text, from.href) ? new URL(text, from) : undefined;
  if (to === undefined || !/^https?:$/.test(to.protocol)) {
    throw new ToolError(
      "UPSTREAM_ERROR",
      `The API answered ${status} with no http address to go to.`,
      { status },
    );
  }
  if (isLoginAddress(to) && !isLoginAddress(from)) {
    const page = to.origin + to.pathname.replace(/;.*/, "");
    throw new LoginPageError(`The API redirected to a login page, ${page}.`, status);
  }
  return to;
}

function publicHeaders({ headers }: UpstreamRequest): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => PUBLIC_HEADERS.has(name)));
}

/** Servers often copy the query into the redirect. The rest keeps its bytes, since it may be signed. */
function withoutSecrets(url: URL, secretQuery: readonly string[]): string {
  const secrets = new Set(secretQuery.map(normalised));
  const pieces = url.search
    .slice(1)
    .split("&")
    .filter((piece) => piece !== "" && !secrets.has(normalised(piece)));
  return withQuery(url.origin + url.pathname, pieces);
}

function normalised(piece: string): string {
  return new URLSearchParams(piece).toString();
}

/** A form often answers with a redirect once it has made its change. */
function refusal({ status }: RawResponse, to: URL, reason: string, effect: Effect): ToolError {
  const problem = `The API redirected to ${to.origin}${to.pathname}, which was not followed: ${reason}.`;
  const hint = "If the API has moved, set API_BASE_URL to its new address.";
  if (effect === "read") return new ToolError("UPSTREAM_ERROR", problem, { status, hint });
  const error = unknownOutcome("UPSTREAM_ERROR", problem, "write", { status });
  return reworded(error, { hint: `${error.hint} ${hint}` });
}
