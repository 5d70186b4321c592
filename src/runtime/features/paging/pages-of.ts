import { ToolError } from "../../../base/errors.js";
import { defaultEffect } from "../../../contract/operation.js";
import { type ApiAccess, accessOf } from "../../core/handler-reads.js";

/** Gives each page of a list that has new items. It throws if the list cannot be read to its end. */
export function pagesOf<Args extends unknown[], Reply>(
  call: (...args: Args) => Promise<Reply>,
  ...args: NoInfer<Args>
): AsyncIterable<Reply> {
  return eachPage(accessOf(call), args[0]) as AsyncIterable<Reply>;
}

/**
 * A handler that iterates over pages never sees `_paging`, so this throws when the list could not
 * be read to its end. The handler's deadline limits the time.
 */
async function* eachPage(access: ApiAccess, given: unknown): AsyncGenerator<unknown, void> {
  const [{ followPages }, { withItems }, { forPage }] = await Promise.all([
    import("./follow.js"),
    import("./join.js"),
    import("./next-url.js"),
  ]);
  const request = access.requestOf(given);
  const { operation, args, signal } = request;
  const route = `${operation.method} ${operation.path}`;
  const isRead = (operation.effect ?? defaultEffect(operation.method)) === "read";
  if (!isRead && !operation.paging)
    throw new TypeError(
      `${route} is a write with no known paging, so it is not sent for each page.`,
    );
  const pages = followPages({
    paging: operation.paging,
    args,
    limits: { pages: access.settings.paging.pages },
    signal,
    fetch: (step) => access.send(forPage(request, step)),
  });
  let step = await pages.next();
  for (; !step.done; step = await pages.next()) {
    const page = step.value;
    // A copy, because the next request is worked out from this page.
    if (page.fresh.length > 0) yield structuredClone(withItems(page, page.fresh));
  }
  if (!step.value || step.value.isAsked) return;
  const { reason, error } = step.value;
  throw (
    error ??
    new ToolError("UPSTREAM_ERROR", `${route} was not read to its end. ${reason}`, {
      retryable: false,
    })
  );
}
