// What a single reply shows of the rest of its list.
import type { Fields } from "../../../base/fields.js";
import type { PagingNote } from "../../../contract/notes.js";
import {
  fieldsIn,
  isAboutRecord,
  isPositionName,
  nameOf,
  pagingRoleOf,
} from "../../../wire/paging-fields.js";
import type { Reply } from "../../upstream/types.js";
import { type Page, saidPartial } from "./page.js";
import type { Steps } from "./steps.js";

/** The size of a page that PageHelper's services use when they are given none. */
const PAGE_HELPER_SIZE = 10;

/** One record that names no other page. Unless its operation pages, it gets no note, and need not be read. */
export function isLoneRecord(reply: Reply): boolean {
  const fields = fieldsIn(reply.kind === "json" ? reply.value : undefined);
  return (
    isAboutRecord(fields.filter(({ keys }) => keys.length === 1)) &&
    !fields.some((field) => isPositionName(nameOf(field))) &&
    !Object.keys(reply.headers).some(isPositionName)
  );
}

/** What to say of a single reply, unless it is known to hold the whole list. */
export function onePageNote(steps: Steps, page: Page): PagingNote | undefined {
  const { paging, isCounted, isLate } = steps;
  const { at, items, isInRecord, partialBy } = page;
  const isKnown = (paging.by ?? paging.sizeArgument) !== undefined;
  if (!isKnown && page.url === undefined && !at) return undefined;
  if (!isKnown && isInRecord && !page.more && !page.url?.includes("?")) return undefined;

  const total = page.total !== undefined && page.total > items.length ? page.total : undefined;
  const about = { complete: false, items: at && items.length, total } as const;
  const more = hasMore(steps, page);
  if (more !== false) {
    const nextArguments = nextArgumentsOf(steps, page);
    const message = `This is one page, and there ${more ? "is" : "may be"} more.`;
    const hint = nextArguments ? "For the next one, use `nextArguments`." : wayOn(steps, page);
    return { ...about, message, nextArguments, hint };
  }
  // Without paging, an `error` or a `status` beside a list is likely that of a record.
  if (partialBy && (isKnown || /truncated|incomplete|partial|timed/i.test(partialBy)))
    return { ...about, message: saidPartial(partialBy), hint: "Try a narrower request." };
  // A caller who passes a cursor has read the earlier pages. One who passes a number may not have.
  if (!at || !(total ?? (isCounted && isLate))) return undefined;
  const message = isLate
    ? "This is the end of the list, and its earlier pages are left out."
    : `The API reports ${total} items, and gave ${items.length}.`;
  return { ...about, message };
}

/** Whether a later page has items. Undefined when it may. */
function hasMore(steps: Steps, page: Page): boolean | undefined {
  const { given, isCounted, isLate } = steps;
  const { by, first, argument, sizeArgument, defaultSize } = steps.paging;
  const { items, total, atLeast, totalPages, more, cursor, at } = page;
  if (total === items.length && !more) {
    // A service that maps PageHelper's rows loses the total, and describes each page as the whole list.
    const mayBeLost = isCounted && (isLate || argument === "pageNum");
    const size = steps.sizeOf(given) ?? defaultSize ?? PAGE_HELPER_SIZE;
    return mayBeLost && total === size ? undefined : false;
  }
  if (more !== undefined) return more;
  if (steps.leadsOn(given, page)) return true;
  if (cursor !== undefined && !steps.isAfterLastItem) return undefined;
  if (!at) return by && total ? undefined : false;
  if (!isLate && Math.max(total ?? 0, (atLeast ?? -1) + 1) > items.length) return true;

  const number = steps.numberOf(given) ?? first ?? 1;
  if (by === "page" && totalPages !== undefined)
    return number - (first ?? Math.min(number, 1)) + 1 < totalPages;
  // A book has a number of pages too, but no current page.
  const isPaged = by ?? page.about.some(({ keys }) => pagingRoleOf(keys.join(".")) === "page");
  if (!isLate && totalPages !== undefined && isPaged) return totalPages > 1;
  if (isLate && by === "offset" && total !== undefined)
    return number - (first ?? 0) + items.length < total;
  if (steps.namesNextPage) return false;
  const mayBeFull = (by ?? sizeArgument) ? steps.mayBeFull(given, page) : filledSize(steps, page);
  return mayBeFull ? undefined : false;
}

/** An argument such as `size` or `top` is known to limit a list once the list is just that long. */
function filledSize({ given: { args } }: Steps, { items }: Page): string | undefined {
  return Object.keys(args).find((it) => args[it] === items.length && pagingRoleOf(it) === "size");
}

function nextArgumentsOf(steps: Steps, page: Page): Fields | undefined {
  const { given, paging } = steps;
  if (paging.by !== "page") {
    const next = steps.after(given, page, page.items.length || (steps.sizeOf(given) ?? 0));
    return next?.url === undefined ? next?.args : undefined;
  }
  const current = steps.numberOf(given) ?? page.echo ?? paging.first;
  const number = page.nextNumber || (current !== undefined && current + 1);
  return number ? steps.at(given, number).args : undefined;
}

/** The way to the rest, where the next page's arguments are not known. */
function wayOn(steps: Steps, page: Page): string {
  const { by, argument, sizeArgument = filledSize(steps, page) } = steps.paging;
  const name = (path: string | string[]): string => `\`${[path].flat().join(".")}\``;
  if (by !== undefined && argument) return `Later pages are asked for with ${name(argument)}.`;
  return sizeArgument
    ? `To see more, raise ${name(sizeArgument)} or narrow the request.`
    : "A narrower request may be read whole.";
}
