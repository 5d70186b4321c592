import { ToolError } from "../../../base/errors.js";
import { type Fields, isFields, own } from "../../../base/fields.js";
import { ownMember } from "../../../base/json.js";
import type { ApiSettings } from "../../../contract/api-settings.js";
import type { Operation, ArgumentPath, Paging } from "../../../contract/operation.js";
import { IN_LAST_ITEM } from "../../../wire/paging-fields.js";
import { argumentOf } from "../../../wire/request/arguments.js";
import { withQuery } from "../../../wire/request/request.js";
import type { ApiRequest } from "../../core/call.js";
import { type Page, argumentIn } from "./page.js";

/** A request for one page. With `url`, its query replaces that of the arguments. */
export interface Step {
  args: Fields;
  url?: string;
  /** Where pages count from 1, this is the first page over again. */
  mayRepeat?: boolean;
}

/** No API caps its pages, or sizes them by default, below this. */
export const SMALLEST_CAP = 5;

/** The lengths at which APIs cap a page are round. */
export const mayBeCap = (length: number): boolean =>
  length >= 10 && length % (length > 100 ? 50 : 5) === 0;

/** How to get from page to page, for one call's arguments. */
export class Steps {
  /** Whether there is always a next request, so that only its reply shows the end. */
  readonly isCounted: boolean;
  /** Whether the caller's arguments start after the first page. */
  readonly isLate: boolean;
  /** Whether the cursor is a field of a page's last item, which even the last page has. */
  readonly isAfterLastItem: boolean;
  /** Whether each reply but the last names the next page. */
  readonly namesNextPage: boolean;
  /** Whether the operation takes any argument beside its path, and so may page in a way that is not known. */
  readonly hasOptions: boolean;
  readonly paging: Paging;
  /** The request as the caller made it. */
  readonly given: Step;

  constructor({ paging, parameters = [], body }: Operation, args: Fields) {
    this.paging = paging || {};
    this.given = { args };
    const { by, argument, first, next } = this.paging;
    const start = argumentAt(args, argument);
    this.isCounted = by === "page" || by === "offset";
    this.isLate = this.isCounted
      ? Number(start) > (first ?? (by === "page" ? 1 : 0))
      : Boolean(start) && start !== "*" && start !== "0";
    this.isAfterLastItem = next?.startsWith(IN_LAST_ITEM) === true;
    this.namesNextPage = by === "link" || (by === "cursor" && !!next && !this.isAfterLastItem);
    this.hasOptions = body !== undefined || parameters.some((each) => each.in !== "path");
  }

  /** Requests for the first page. Each is tried if the API refuses the one before. */
  openings(): Step[] {
    const { by, argument, first, sizeArgument, size } = this.paging;
    const given = this.given.args;
    // Without a known first number, no number at all is the surest way to the first page.
    const firstPage = first ?? (argumentAt(given, argument) == null ? undefined : 0);
    const numbers = firstPage === 0 ? [0, 1] : [firstPage];
    const isNumbered = by === "page" && !this.isLate;
    const starts = isNumbered ? numbers.map((it) => withValue(given, argument, it)) : [given];
    // Another size would move the page that the caller has asked for.
    const setsSize =
      size && argumentAt(given, sizeArgument) == null && (isNumbered || by !== "page");
    return starts
      .flatMap((args) => (setsSize ? [withValue(args, sizeArgument, size), args] : [args]))
      .map((args) => ({ args }));
  }

  /** The page number or offset that a step asks for. */
  numberOf({ args }: Step): number | undefined {
    const value = argumentAt(args, this.paging.argument);
    return value == null ? undefined : Number(value);
  }

  sizeOf({ args }: Step): number | undefined {
    return Number(argumentAt(args, this.paging.sizeArgument)) || undefined;
  }

  sized(step: Step, size: number): Step {
    return { ...step, args: withValue(step.args, this.paging.sizeArgument, size) };
  }

  at({ args }: Step, number: number): Step {
    const mayRepeat = this.paging.by === "page" && number === 1;
    return { args: withValue(args, this.paging.argument, number), mayRepeat };
  }

  /** Whether a page that says nothing of the rest is as long as the API would make it. */
  mayBeFull(step: Step, { items: { length }, size: reported }: Page): boolean {
    const { defaultSize } = this.paging;
    const asked = this.sizeOf(step);
    // PageHelper reports a page's own length as its `size`.
    const stated = reported !== undefined && reported > length ? reported : undefined;
    if (length === 0 || (stated !== undefined && stated !== asked)) return false;
    const size = asked ?? defaultSize;
    if (size === undefined) return length >= SMALLEST_CAP;
    if (length === size || length === defaultSize) return true;
    return length > (defaultSize ?? 0) && mayBeCap(length);
  }

  /** Whether a page names a later one, by its URL or its number. */
  leadsOn(step: Step, { url, nextNumber = 0 }: Page): boolean {
    const { by, first = by === "offset" ? 0 : 1 } = this.paging;
    return url !== undefined || nextNumber > (this.numberOf(step) ?? first);
  }

  /** The request after this one. `stride` is how far an offset moves, if the reply does not say. */
  after(step: Step, page: Partial<Page>, stride: number): Step | undefined {
    const { by, argument, first } = this.paging;
    const { cursor, nextNumber = 0, url, echo } = page;
    if (by === "page") return this.at(step, (this.numberOf(step) ?? 0) + 1);
    if (by === "offset") {
      const offset = this.numberOf(step) ?? first ?? (echo === 1 ? 1 : 0);
      return this.at(step, nextNumber > offset ? nextNumber : offset + stride);
    }
    const { args } = step;
    const isUrl = typeof cursor === "string" && /^https?:\/\//i.test(cursor);
    if (cursor !== undefined && !isUrl) return { args: withValue(args, argument, cursor) };
    const link = isUrl ? cursor : url;
    if (link === undefined) return undefined;
    // GitHub links to the same list under another path, so only the cursor is of use.
    const value = argumentIn(link, this.paging);
    return value ? { args: withValue(args, argument, value) } : { args, url: link };
  }
}

const argumentAt = (args: Fields, path: ArgumentPath | undefined): unknown =>
  path === undefined ? undefined : [path].flat().reduce<unknown>(ownMember, args);

/** A copy with one value set, and any object made that it lies in. */
export function withValue(fields: Fields, path: ArgumentPath | undefined, value: unknown): Fields {
  const [key, ...rest] = [path ?? []].flat();
  if (key === undefined || value === undefined) return fields;
  const inner = own(fields, key);
  return {
    ...fields,
    [key]: rest.length === 0 ? value : withValue(isFields(inner) ? inner : {}, rest, value),
  };
}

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
  const theirs = next.search.slice(1).split("&");
  const ours = first.search.slice(1).split("&");
  const pieces = [...theirs.filter((piece) => !isReserved(piece)), ...ours.filter(isReserved)];
  return withQuery(first.origin + first.pathname, pieces);
}

/** Servers differ in what they percent-encode, and in a closing slash. */
function segmentsOf({ pathname }: URL): string {
  return pathname
    .replace(/\/$/, "")
    .replace(/%(?!2f)([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)))
    .replaceAll("%2f", "%2F");
}
