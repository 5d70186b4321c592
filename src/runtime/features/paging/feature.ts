import type { PagingNote } from "../../../contract/notes.js";
import { IN_LAST_ITEM, fieldsIn, findList, pagingRoleOf } from "../../../wire/paging-fields.js";
import type { Paging } from "../../../contract/paging.js";
import type { PagingLimits } from "../../base/settings.js";
import {
  type Arguments,
  type Call,
  reportProgress,
  type ApiRequest,
  type Send,
} from "../../core/call.js";
import type { Feature } from "../../core/feature.js";
import type { FeatureHost } from "../../core/capabilities/host.js";
import { type Outcome, readableOf } from "../../shape/outcome.js";
import type { Reply } from "../../upstream/types.js";
import { Pages } from "./follow.js";
import { withItems } from "./join.js";
import { type Page, readPage } from "./page.js";
import { Steps } from "./steps.js";
import { saidPartial } from "./walk.js";

const MAX_REASON_LENGTH = 300;
/** The size of a page that PageHelper's services use when they are given none. */
const PAGE_HELPER_SIZE = 10;
const HANDLER_PAGING: PagingNote = {
  complete: false,
  message:
    "This may be partial: the tool runs its own code, so its paging is unknown and it ran once.",
};

/** Reads a list to its end when asked to, and says so where a result may be only one page. */
export function paging({ settings, registry }: FeatureHost): Feature {
  /** What there is to say of a handler's last request. */
  const handled = new WeakMap<Call, PagingNote | undefined>();
  return {
    async send(request, next) {
      const { call, operation, args, wanted, isInternal } = request;
      if (wanted?.allPages) return readAllPages(next, request, settings.paging);
      const reply = await next(request);
      const isWrite = call.writes.size > 0;
      // A write's reply is no page, unless it is a query that could not be shown to only read.
      if (isInternal || operation.paging === false || (isWrite && !operation.paging)) return reply;

      const steps = new Steps(operation, args);
      const page = readPage(reply, steps.paging);
      const note = onePageNote(steps, args, page);
      // A handler that asks for several pages has the paging in hand.
      if (!wanted) handled.set(call, handled.has(call) ? undefined : note);
      if (!note || !wanted) return reply;
      const canJoin =
        call.kind === "tool" &&
        !isWrite &&
        (steps.paging.by ?? page.url) !== undefined &&
        (wanted.uncut || (await registry.isBuiltin("call_read_tool", call.identity.caller)));
      const how = wanted.uncut ? "{ allPages: true }" : "allPages to call_read_tool";
      const hint = [canJoin && `For all pages, pass ${how}.`, note.hint].filter(Boolean).join(" ");
      return { ...reply, notes: { ...reply.notes, _paging: { ...note, hint: hint || undefined } } };
    },
    parse(outcome, call, { allPages }) {
      if (!outcome.isHandled) return outcome;
      const _paging = allPages ? HANDLER_PAGING : passedOn(handled.get(call), outcome);
      return _paging ? { ...outcome, notes: { _paging } } : outcome;
    },
  };
}

/** The note on a handler's only request, if the handler returns a row for each row of that page. */
function passedOn(note: PagingNote | undefined, { parts }: Outcome): PagingNote | undefined {
  const list = note && findList(fieldsIn(parts.map(readableOf)[0]))?.value;
  if (!note || !Array.isArray(list) || list.length !== note.items) return undefined;
  // The request's arguments need not be the tool's.
  const hint = "Ask for a later page if the tool has an argument for it, or narrow the request.";
  return { ...note, nextArguments: undefined, hint };
}

/** Reads every page as one reply. If that is not the whole list, its notes say so. */
async function readAllPages(send: Send, request: ApiRequest, limits: PagingLimits): Promise<Reply> {
  const { call } = request;
  const pages = new Pages(request, send, limits);
  const { walk } = pages;
  const items: unknown[] = [];
  let first!: Reply;
  for await (const { reply, at, fresh } of pages) {
    first ??= reply;
    for (const item of fresh) items.push(item);
    // A field beside the list may show what to mask in it, and only the last page's is kept.
    call.masking.observeParts([{ kind: "json", value: withItems(reply, at, []) }]);
    if (fresh.length === 0) continue;
    const expected = (walk.total ?? 0) >= items.length ? walk.total : undefined;
    await reportProgress(call, items.length, expected, `${items.length} items`);
  }

  const { status, notes } = first;
  const value = walk.surroundings.around(walk.at, items);
  const isJoined = walk.at !== undefined || (walk.requests > 1 && first.kind === "json");
  // The headers are those of one page, and would point at a next one.
  const reply: Reply = isJoined ? { kind: "json", value, status, headers: {}, notes } : first;
  if (!pages.shortfall) return reply;
  const { reason, next } = pages.shortfall;
  const why = call.masking.masker("message").mask(reason).slice(0, MAX_REASON_LENGTH);
  const _paging: PagingNote = {
    complete: false,
    message: `Incomplete: this may be partial. ${why}`,
    items: walk.at && items.length,
    total: walk.total,
    nextArguments: next,
    hint: next
      ? "To go on, call again with `nextArguments` and allPages. Or narrow the request."
      : "A narrower request may be read whole.",
  };
  return { ...reply, notes: { ...notes, _paging } };
}

/** What to say of a single reply, unless it is known to hold the whole list. */
function onePageNote(steps: Steps, args: Arguments, page: Page): PagingNote | undefined {
  const { paging, isCounted, isLate } = steps;
  const { at, items, isInRecord, partialBy } = page;
  const isKnown = (paging.by ?? paging.sizeArgument) !== undefined;
  if (!isKnown && page.url === undefined && !at) return undefined;
  if (!isKnown && isInRecord && !page.more && !page.url?.includes("?")) return undefined;

  const total = page.total !== undefined && page.total > items.length ? page.total : undefined;
  const about = { complete: false, items: at && items.length, total } as const;
  const more = hasMore(steps, args, page);
  if (more !== false) {
    const nextArguments = nextArgumentsOf(steps, args, page);
    const message = `This is one page, and there ${more ? "is" : "may be"} more.`;
    const hint = nextArguments
      ? "For the next one, use `nextArguments`."
      : wayOn(paging, filledSize(args, page));
    return { ...about, message, nextArguments, hint };
  }
  // Without paging, an `error` or a `status` beside a list is likely that of a record.
  if (partialBy && (isKnown || /truncated|incomplete|partial|timed/i.test(partialBy)))
    return { ...about, message: saidPartial(partialBy), hint: "Try a narrower request." };
  // Whoever holds a cursor has read the page before it.
  if (!at || !(total ?? (isCounted && isLate))) return undefined;
  const message = isLate
    ? "This is the end of the list, and its earlier pages are left out."
    : `The API reports ${total} items, and gave ${items.length}.`;
  return { ...about, message };
}

/** Whether a later page has items. Undefined when it may. */
function hasMore(steps: Steps, args: Arguments, page: Page): boolean | undefined {
  const { by, first, next, argument, sizeArgument, defaultSize } = steps.paging;
  const { items, total, atLeast, totalPages, more, cursor, at } = page;
  const isFromLastItem = next?.startsWith(IN_LAST_ITEM) === true;
  if (total === items.length && !more) {
    // A service that maps PageHelper's rows loses the total, and describes each page as the whole list.
    const mayBeLost = steps.isCounted && (steps.isLate || argument === "pageNum");
    const size = steps.sizeOf({ args }) ?? defaultSize ?? PAGE_HELPER_SIZE;
    return mayBeLost && total === size ? undefined : false;
  }
  if (more !== undefined) return more;
  if (steps.leadsOn({ args }, page) && (steps.isCounted || page.url !== undefined || !by))
    return true;
  if (by === "cursor" && cursor !== undefined && !isFromLastItem) return undefined;
  if (!at) return by && total ? undefined : false;
  if (!steps.isLate && Math.max(total ?? 0, (atLeast ?? -1) + 1) > items.length) return true;

  const number = steps.numberOf({ args }) ?? first ?? 1;
  if (by === "page" && totalPages !== undefined)
    return number - (first ?? Math.min(number, 1)) + 1 < totalPages;
  // A book has `pages` too.
  const mayCountPages = by !== undefined || !page.about.some(({ keys }) => keys[0] === "pages");
  if (!steps.isLate && totalPages !== undefined && mayCountPages) return totalPages > 1;
  if (steps.isLate && by === "offset" && total !== undefined)
    return number - (first ?? 0) + items.length < total;
  // An API that names its next page has just said that there is none.
  if (by === "link" || (by === "cursor" && next !== undefined && !isFromLastItem)) return false;
  const mayBeFull = (by ?? sizeArgument) ? steps.mayBeFull({ args }, page) : filledSize(args, page);
  return mayBeFull ? undefined : false;
}

/** An argument such as `size` or `top` is known to limit a list once the list is just that long. */
function filledSize(args: Arguments, { items }: Page): string | undefined {
  return Object.keys(args).find((it) => args[it] === items.length && pagingRoleOf(it) === "size");
}

function nextArgumentsOf(steps: Steps, args: Arguments, page: Page): Arguments | undefined {
  const { by, argument, first } = steps.paging;
  if (by !== "page") {
    const next = steps.after({ args }, page, page.items.length || (steps.sizeOf({ args }) ?? 0));
    return next?.url === undefined ? next?.args : undefined;
  }
  const query = new URLSearchParams(page.url?.split("?")[1]);
  const linked = Number(query.get(String(argument)) ?? Number.NaN);
  const number =
    linked || page.nextNumber || (steps.numberOf({ args }) ?? page.echo ?? first ?? Number.NaN) + 1;
  return number ? steps.at({ args }, number).args : undefined;
}

/** The way to the rest, where the next page's arguments are not known. */
function wayOn({ by, argument, sizeArgument }: Paging, filled: string | undefined): string {
  const name = (path: string | string[]): string => `\`${[path].flat().join(".")}\``;
  if (by !== undefined && argument) return `Later pages are asked for with ${name(argument)}.`;
  const size = sizeArgument ?? filled;
  return size
    ? `To see more, raise ${name(size)} or narrow the request.`
    : "A narrower request may be read whole.";
}
