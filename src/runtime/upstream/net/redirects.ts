import { ToolError } from "../../errors.js";
import { withQuery } from "../request.js";
import type { UpstreamRequest } from "../types.js";
import type { Deadline } from "./deadline.js";
import { headerOf, type RawResponse, type Transport, TransportFailure } from "./transport.js";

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
const LOGIN_PATH =
  /\/(?:(?:to)?log[-_]?[io]n|sign[-_]?in|sso)(?:\.(?:html?|jsp|do|action|php|aspx))?\/?(?:;.*)?$|\/oauth2?\/(?:v[\d.]+\/)?authoriz|\/openid-connect\/auth|\/saml2?\//i;

/** Sends a request and follows the redirects that are safe. `secretQuery` holds its `name=value` credentials. */
export async function exchangeFollowing(
  transport: Transport,
  first: UpstreamRequest,
  secretQuery: readonly string[],
  deadline: Deadline,
): Promise<RawResponse> {
  let request = first;
  let response = await transport.exchange(request, deadline);
  let elsewhere: string | undefined;
  for (let count = 0; REDIRECTS.has(response.status); count++) {
    const from = new URL(request.url);
    const to = targetOf(response, from);
    const isFetch = request.method === "GET" || request.method === "HEAD";
    // The write is done, and failing to fetch its result must not make it look undone.
    if (response.status === 303 && !isFetch) break;
    if (count === MAX_REDIRECTS) throw refusal(response, to, `it is redirect number ${count + 1}`);
    if (from.protocol === "https:" && to.protocol === "http:")
      throw refusal(response, to, "it is not encrypted");
    if (to.origin !== from.origin || elsewhere !== undefined) elsewhere = to.origin;
    if (!isFetch && (elsewhere !== undefined || response.status < 307)) {
      throw refusal(
        response,
        to,
        `it would repeat or drop a ${request.method}, whose outcome is unknown`,
      );
    }

    request =
      elsewhere === undefined
        ? { ...request, url: withSecrets(to, secretQuery) }
        : {
            method: request.method,
            url: withoutSecrets(to, secretQuery),
            headers: publicHeaders(request),
          };
    response = await transport.exchange(request, deadline).catch((error: unknown) => {
      // Whatever became of this hop, the first one was received.
      throw error instanceof TransportFailure
        ? new TransportFailure(error.cause, error.origin, true)
        : error;
    });
  }
  return elsewhere === undefined ? response : { ...response, elsewhere };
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
  if (LOGIN_PATH.test(to.pathname) && !LOGIN_PATH.test(from.pathname)) {
    throw new ToolError(
      "UNAUTHENTICATED",
      `The API redirected to a login page, ${to.origin}${to.pathname.replace(/;.*/, "")}.`,
      { status },
    );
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

function withSecrets(url: URL, secretQuery: readonly string[]): string {
  return withQuery(withoutSecrets(url, secretQuery), secretQuery);
}

function normalised(piece: string): string {
  return new URLSearchParams(piece).toString();
}

function refusal({ status }: RawResponse, to: URL, reason: string): ToolError {
  return new ToolError(
    "UPSTREAM_ERROR",
    `The API redirected to ${to.origin}${to.pathname}, which was not followed: ${reason}.`,
    {
      status,
      hint: "If the API has moved, set API_BASE_URL to its new address.",
    },
  );
}
