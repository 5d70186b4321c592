import type { PagingNote } from "../../../contract/notes.js";
import { IN_LAST_ITEM, type Paging } from "../../../contract/paging.js";
import type { PagingLimits } from "../../base/settings.js";
import { type Arguments, reportProgress } from "../../core/call.js";
import type { ApiRequest, Feature, FeatureHost, Send } from "../../core/feature.js";
import type { Reply } from "../../upstream/types.js";
import { Pages } from "./follow.js";
import { withItems } from "./join.js";
import { type Page, readPage } from "./page.js";
import { Steps } from "./steps.js";
import { saidPartial } from "./walk.js";

const MAX_REASON_LENGTH = 300;
const HANDLER_PAGING: PagingNote = {
  complete: false,
  message:
    "This may be partial: the tool runs its own code, so its paging is unknown and it ran once.",
};

/** Reads a list to its end when asked to, and says so where a result may be only one page. */
export function paging({ settings, registry }: FeatureHost): Feature {
  return {
    async send(request, next) {
      const { call, operation, args, wanted } = request;
      if (wanted?.allPages) return readAllPages(next, request, settings.paging);
      const reply = await next(request);
      const isWrite = call.writes.size > 0;
      // A write's reply is no page, unless it is a query that could not be shown to only read.
      if (!wanted || operation.paging === false || (isWrite && !operation.paging)) return reply;

      const steps = new Steps(operation, args);
      const page = readPage(reply, steps.paging);
      const note = onePageNote(steps, args, page);
      if (!note) return reply;
      const canJoin =
        call.kind === "tool" &&
        !isWrite &&
        (steps.paging.by ?? page.url) !== undefined &&
        (wanted.uncut || (await registry.isBuiltin("call_read_tool", call.identity.caller)));
      const how = wanted.uncut ? "{ allPages: true }" : "allPages to call_read_tool";
      const hint = [canJoin && `For all pages, pass ${how}.`, note.hint].filter(Boolean).join(" ");
      return { ...reply, notes: { ...reply.notes, _paging: { ...note, hint: hint || undefined } } };
    },
    parse: (outcome, _call, { allPages }) =>
      allPages && outcome.isHandled ? { ...outcome, notes: { _paging: HANDLER_PAGING } } : outcome,
  };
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
    const hint = nextArguments ? "For the next one, use `nextArguments`." : wayOn(paging);
    return { ...about, message, nextArguments, hint };
  }
  if (partialBy && (isKnown || !partialBy.includes("error")))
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
  const { by, first, next, sizeArgument } = steps.paging;
  const { items, total, atLeast, totalPages, more, cursor, url, at } = page;
  const isFromLastItem = next?.startsWith(IN_LAST_ITEM) === true;
  if (total === items.length && !more) return false;
  if (more !== undefined) return more;
  if (url !== undefined) return true;
  if (by === "cursor" && cursor !== undefined && !isFromLastItem) return undefined;
  if (!at) return false;
  if (!steps.isLate && Math.max(total ?? 0, (atLeast ?? -1) + 1) > items.length) return true;

  const number = steps.numberOf({ args }) ?? first ?? 1;
  if (by === "page" && totalPages !== undefined)
    return number - (first ?? Math.min(number, 1)) + 1 < totalPages;
  const before = by === "offset" ? number - (first ?? 0) : undefined;
  if (steps.isLate && before !== undefined && total !== undefined)
    return before + items.length < total;
  // An API that names its next page has just said that there is none.
  if (by === "link" || (by === "cursor" && next !== undefined && !isFromLastItem)) return false;
  return (by ?? sizeArgument) && steps.mayBeFull({ args }, page) ? undefined : false;
}

function nextArgumentsOf(steps: Steps, args: Arguments, page: Page): Arguments | undefined {
  const { by, argument, first } = steps.paging;
  if (by !== "page") {
    const next = steps.after({ args }, page, page.items.length || (steps.sizeOf({ args }) ?? 0));
    return next?.url === undefined ? next?.args : undefined;
  }
  const query = new URLSearchParams(page.url?.split("?")[1]);
  const linked = Number(query.get(String(argument)) ?? Number.NaN);
  const number = linked || (steps.numberOf({ args }) ?? page.echo ?? first ?? Number.NaN) + 1;
  return number ? steps.at({ args }, number).args : undefined;
}

/** The way to the rest, where the next page's arguments are not known. */
function wayOn({ by, argument, sizeArgument }: Paging): string {
  const name = (path: string | string[]): string => `\`${[path].flat().join(".")}\``;
  if (by !== undefined && argument) return `Later pages are asked for with ${name(argument)}.`;
  return sizeArgument
    ? `To see more, raise ${name(sizeArgument)} or narrow the request.`
    : "A narrower request may be read whole.";
}
