import type { Operation } from "../../../contract/operation.js";
import { type Arguments, type Call, reportProgress } from "../../core/call.js";
import type { ApiRequest, Feature, FeatureHost, Send } from "../../core/feature.js";
import type { PagingLimits } from "../../base/settings.js";
import type { JsonObject } from "../../shape/outcome.js";
import type { Reply } from "../../upstream/types.js";
import { type Shortfall, followPages, mayHaveMore } from "./follow.js";
import { JoinedPages, withItems } from "./join.js";
import { forPage } from "./next-url.js";

const MAX_REASON_LENGTH = 300;
const HANDLER_PAGING = {
  complete: false,
  message:
    "This may be partial: the tool runs its own code, so its paging is unknown and it ran once.",
};

/** Reads a list to its end when asked to, and says so where a result may be only one page. */
export function paging({ settings }: FeatureHost): Feature {
  return {
    async send(request, next) {
      const { call, operation, args, wanted } = request;
      if (wanted?.allPages) return readAllPages(next, request, settings.paging);
      const reply = await next(request);
      const isDigested = wanted?.filter || (wanted?.uncut && call.writes.size === 0);
      return isDigested ? withPageNote(operation, args, reply) : reply;
    },
    parse: (outcome, _call, { allPages }) =>
      allPages && outcome.isHandled ? { ...outcome, notes: { _paging: HANDLER_PAGING } } : outcome,
  };
}

/** Reads every page as one reply. If that is not the whole list, its notes say so. */
async function readAllPages(send: Send, request: ApiRequest, limits: PagingLimits): Promise<Reply> {
  const { call, operation, args } = request;
  const pages = followPages({
    paging: operation.paging,
    args,
    limits,
    signal: request.signal,
    fetch: (step, signal) => send({ ...forPage(request, step), signal }),
  });
  const joined = new JoinedPages();
  let first: Reply | undefined;
  let total: number | undefined;
  let step = await pages.next();
  for (; !step.done; step = await pages.next()) {
    const page = step.value;
    first ??= page.reply;
    total ??= page.total;
    joined.add(page);
    // A field beside the list may show what to mask in it, and only the last page's is kept.
    call.masking.observeParts([{ kind: "json", value: withItems(page, []) }]);
    if (page.fresh.length === 0) continue;
    const { length } = joined.items;
    const expected = total !== undefined && total >= length ? total : undefined;
    await reportProgress(call, length, expected, `${length} items`);
  }

  if (!first) throw new RangeError("Paging gave no first page.");
  const value = joined.value();
  const { status, notes } = first;
  // The headers are those of one page, and would point at a next one.
  const reply: Reply = value === undefined ? first : { kind: "json", value, status, headers: {} };
  if (!step.value) return reply;
  const _paging = shortfallNote(
    call,
    step.value,
    value === undefined ? undefined : joined.items.length,
    total,
  );
  return { ...reply, notes: { ...notes, _paging } };
}

function shortfallNote(
  { masking }: Call,
  { reason, next }: Shortfall,
  items: number | undefined,
  total: number | undefined,
): JsonObject {
  const why = masking.masker("message").mask(reason).slice(0, MAX_REASON_LENGTH);
  const hint =
    next && "To go on, call again with `nextArguments` and allPages. Or narrow the request.";
  return {
    complete: false,
    message: `Incomplete: this may be partial. ${why}`,
    items,
    total,
    nextArguments: next,
    hint,
  };
}

/** A filter's output no longer shows that its input was one page of many. */
function withPageNote(operation: Operation, args: Arguments, reply: Reply): Reply {
  const { paging } = operation;
  if (paging === false || !mayHaveMore(paging, args, reply)) return reply;
  const message = "This is from one page, and there may be more. For all of them, pass allPages.";
  return { ...reply, notes: { ...reply.notes, _paging: { complete: false, message } } };
}
