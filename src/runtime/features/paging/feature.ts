import type { PagingNote } from "../../../contract/notes.js";
import { fieldsIn, findList } from "../../../wire/paging-fields.js";
import type { PagingLimits } from "../../base/settings.js";
import { type ApiRequest, type CallState, type Send, reportProgress } from "../../core/call.js";
import type { Feature } from "../../core/feature.js";
import type { FeatureHost } from "../../core/capabilities/host.js";
import { type Outcome, readableOf } from "../../shape/outcome.js";
import type { Reply } from "../../upstream/types.js";
import { Pages } from "./follow.js";
import { withItems } from "./join.js";
import { isLoneRecord, onePageNote } from "./one-page.js";
import { readPage } from "./page.js";
import { Steps } from "./steps.js";

const MAX_REASON_LENGTH = 300;
const HANDLER_PAGING: PagingNote = {
  complete: false,
  message:
    "This may be partial: the tool runs its own code, so its paging is unknown and it ran once.",
};

/** Reads a list to its end when asked to, and says so where a result may be only one page. */
export function paging({ settings, registry }: FeatureHost): Feature {
  /** What there is to say of a handler's last request. */
  const handled = new WeakMap<CallState, PagingNote | undefined>();
  return {
    async send(request, next) {
      const { call, operation, args, wanted, isInternal } = request;
      if (wanted?.allPages) return readAllPages(next, request, settings.paging);
      const reply = await next(request);
      const isWrite = call.writes.size > 0;
      // A write's reply is no page, unless it is a query that could not be shown to only read.
      if (isInternal || operation.paging === false || (isWrite && !operation.paging)) return reply;

      const steps = new Steps(operation, args);
      const page =
        operation.paging || !isLoneRecord(reply) ? readPage(reply, steps.paging) : undefined;
      const note = page && onePageNote(steps, page);
      // A handler that asks for several pages has the paging in hand.
      if (!wanted) handled.set(call, handled.has(call) ? undefined : note);
      if (!note || !wanted) return reply;
      const canJoin =
        call.kind === "tool" &&
        !isWrite &&
        (steps.paging.by ?? page?.url) !== undefined &&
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
  for await (const { reply, body, at, fresh } of pages) {
    first ??= reply;
    for (const item of fresh) items.push(item);
    // A field beside the list may show what to mask in it, and only the last page's is kept.
    call.masking.observeParts([{ kind: "json", value: withItems(body, at, []) }]);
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
