import { type Fields, isFields, own } from "../../../base/fields.js";
import type { ArgumentPath, Paging } from "../../../contract/paging.js";
import type { Page } from "./page.js";

/** A request for one page. With `url`, its query replaces that of the arguments. */
export interface Step {
  args: Fields;
  url?: string;
  /** Where pages count from 1, this is the first page over again. */
  mayRepeat?: boolean;
}

/** How to get from page to page. */
export interface Steps {
  /** Requests for the first page. Each is tried if the API refuses the one before. */
  openings: Step[];
  /** Whether the caller's arguments start after the first page. */
  isLate: boolean;
  /** Whether there is always a next request, so that only its reply shows the end. */
  isCounted: boolean;
  after(step: Step, page: Page, isFirst: boolean): Step | undefined;
}

/** A shorter first page than this is taken for the whole list, and not for the API's cap. */
const SMALLEST_CAP = 5;

export function stepsOf(paging: Partial<Paging>, given: Fields): Steps {
  const { by, argument, first, sizeArgument, size } = paging;
  const start = argumentAt(given, argument);
  const isCounted = by === "page" || by === "offset";
  const isLate = isCounted
    ? Number(start) > (first ?? (by === "page" ? 1 : 0))
    : Boolean(start) && start !== "*" && start !== "0";

  // Without a known first number, no number at all is the surest way to the first page.
  const firstPage = first ?? (start == null ? undefined : 0);
  const numbers = firstPage === 0 ? [0, 1] : [firstPage];
  const starts =
    by === "page" && !isLate ? numbers.map((it) => withArgument(given, argument, it)) : [given];
  // Another size would move the page that the caller has asked for.
  const setsSize = size && argumentAt(given, sizeArgument) == null && !(by === "page" && isLate);
  const openings = starts
    .flatMap((args) => (setsSize ? [withArgument(args, sizeArgument, size), args] : [args]))
    .map((args) => ({ args }));

  function nextNumber({ args }: Step, { items }: Page, isFirst: boolean): Step {
    const number = Number(argumentAt(args, argument) ?? 0) + 1;
    // An API that caps the size may still count pages in the size that was asked for, and skip rows.
    const asked = Number(argumentAt(args, sizeArgument));
    const isCapped = isFirst && !isLate && items.length >= SMALLEST_CAP && items.length < asked;
    const sized = isCapped ? withArgument(args, sizeArgument, items.length) : args;
    return { args: withArgument(sized, argument, number), mayRepeat: number === 1 };
  }

  function nextOffset({ args }: Step, { items, echo }: Page): Step {
    const offset = Number(argumentAt(args, argument) ?? first ?? (echo === 1 ? 1 : 0));
    return { args: withArgument(args, argument, offset + items.length) };
  }

  function nextNamed({ args }: Step, { cursor, url }: Page): Step | undefined {
    const isUrl = typeof cursor === "string" && /^https?:\/\//i.test(cursor);
    if (cursor !== undefined && !isUrl) return { args: withArgument(args, argument, cursor) };
    const link = isUrl ? cursor : url;
    if (link === undefined) return undefined;
    // GitHub links to the same list under another path, so only the cursor is of use.
    const query = new URLSearchParams(/\?([^#]*)/.exec(link)?.[1]);
    const value = typeof argument === "string" ? query.get(argument) : null;
    return value ? { args: withArgument(args, argument, value) } : { args, url: link };
  }

  const after = by === "page" ? nextNumber : by === "offset" ? nextOffset : nextNamed;
  return { openings, isLate, isCounted, after };
}

function argumentAt(args: Fields, path: ArgumentPath | undefined): unknown {
  if (path === undefined) return undefined;
  return [path]
    .flat()
    .reduce<unknown>((at, key) => (isFields(at) ? own(at, key) : undefined), args);
}

/** A copy with one value set, and any object made that it lies in. */
export function withArgument(args: Fields, path: ArgumentPath | undefined, value: unknown): Fields {
  const [key, ...rest] = [path ?? []].flat();
  if (key === undefined || value === undefined) return args;
  const inner = own(args, key);
  return {
    ...args,
    [key]: rest.length === 0 ? value : withArgument(isFields(inner) ? inner : {}, rest, value),
  };
}
