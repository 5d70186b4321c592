import type { Operation } from "../../../contract/operation.js";
import type { PagingLimits } from "../../base/settings.js";
import type { JsonObject } from "../../shape/outcome.js";
import { type Shortfall, followPages, mayHaveMore } from "./follow.js";
import { JoinedPages, withItems } from "./join.js";
import type { Reply } from "../../upstream/types.js";
import type { Arguments, Call } from "../../core/call.js";
import type { Send } from "../../core/handler-api.js";

const MAX_REASON_LENGTH = 300;

/** Reads every page as one reply. If that is not the whole list, its notes say so. */
export async function readAllPages(
  send: Send,
  call: Call,
  operation: Operation,
  args: Arguments,
  limits: PagingLimits,
): Promise<Reply> {
  const pages = followPages({
    paging: operation.paging,
    args,
    limits,
    signal: call.signal,
    fetch: (step, signal) => send(call, operation, step.args, signal, { nextUrl: step.url }),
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
    await call
      .progress?.(
        length,
        total !== undefined && total >= length ? total : undefined,
        `${length} items`,
      )
      .catch((err: unknown) => call.log.debug({ err }, "Progress was not delivered"));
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
export function withPageNote(operation: Operation, args: Arguments, reply: Reply): Reply {
  const { paging } = operation;
  if (paging === false || !mayHaveMore(paging, args, reply)) return reply;
  const message = "This is from one page, and there may be more. For all of them, pass allPages.";
  return { ...reply, notes: { ...reply.notes, _paging: { complete: false, message } } };
}
