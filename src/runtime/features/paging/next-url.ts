import type { ApiSettings } from "../../../contract/api-settings.js";
import { ToolError } from "../../../base/errors.js";
import type { Operation } from "../../../contract/operation.js";
import { argumentOf } from "../../../wire/request/arguments.js";
import { withQuery } from "../../../wire/request/request.js";
import type { ApiRequest } from "../../core/feature.js";
import type { Step } from "./steps.js";

/** The request for one page. */
export function forPage(request: ApiRequest, { args, url }: Step): ApiRequest {
  if (url === undefined) return { ...request, args };
  return {
    ...request,
    args,
    adjust(sent, { api, base }) {
      sent.url = nextPageUrl(url, sent.url, request.operation, api, base.query);
    },
  };
}

/**
 * The URL of the page that `link` names, where `own` is the first page's. Only the link's query is
 * taken, and not the parts of it that a call may not set. Throws when it is for anything else.
 */
function nextPageUrl(
  link: string,
  own: string,
  { path, parameters = [] }: Operation,
  { schemes = {} }: ApiSettings,
  baseQuery: string,
): string {
  const first = new URL(own);
  const next = URL.canParse(link, own) ? new URL(link, own) : undefined;
  if (next?.origin !== first.origin || segmentsOf(next) !== segmentsOf(first)) {
    throw new ToolError(
      "FORBIDDEN",
      "Its URL is not this operation's under the API's base URL, so it was not followed.",
    );
  }
  const reserved = [
    ...parameters.flatMap((it) =>
      it.in === "query" && argumentOf(it) === undefined ? it.name : [],
    ),
    ...Object.values(schemes).flatMap((it) => ("in" in it && it.in === "query" ? it.name : [])),
    ...new URLSearchParams(`${path.split("?")[1] ?? ""}&${baseQuery}`).keys(),
  ].map((name) => name.toLowerCase());
  const isReserved = (piece: string): boolean => {
    const [name = ""] = new URLSearchParams(piece.toLowerCase()).keys();
    return reserved.some(
      (it) => name === it || name.startsWith(`${it}[`) || name.startsWith(`${it}.`),
    );
  };
  return withQuery(first.origin + first.pathname, [
    ...piecesOf(next).filter((piece) => !isReserved(piece)),
    ...piecesOf(first).filter(isReserved),
  ]);
}

function piecesOf({ search }: URL): string[] {
  return search.slice(1).split("&");
}

/** Servers differ in what they percent-encode, and in a closing slash. */
function segmentsOf({ pathname }: URL): string {
  return pathname
    .replace(/\/$/, "")
    .replace(/%(?!2f)([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)))
    .replaceAll("%2f", "%2F");
}
