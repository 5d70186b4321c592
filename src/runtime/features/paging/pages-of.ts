import { ToolError } from "../../../base/errors.js";
import { defaultEffect } from "../../../wire/apis.js";
import { type ApiAccess, accessOf } from "../../core/handler-reads.js";

/** Gives each page of a list that has new items. It throws if the list cannot be read to its end. */
export function pagesOf<Args extends unknown[], Reply>(
  call: (...args: Args) => Promise<Reply>,
  ...args: NoInfer<Args>
): AsyncIterable<Reply> {
  return eachPage(accessOf(call), args[0]) as AsyncIterable<Reply>;
}

async function* eachPage(access: ApiAccess, given: unknown): AsyncGenerator {
  // A project's code imports this file at start, and the rest of paging loads with the first call.
  const [{ Pages }, { withItems }] = await Promise.all([
    import("./follow.js"),
    import("./join.js"),
  ]);
  const request = access.requestOf(given);
  const { method, path, effect = defaultEffect(method), paging } = request.operation;
  if (effect !== "read" && !(paging && paging.by)) {
    throw new TypeError(
      `${method} ${path} is a write with no known paging, so it is not sent for each page.`,
    );
  }
  // The handler's own deadline limits the time.
  const pages = new Pages(request, access.send, { pages: access.settings.paging.pages });
  for await (const { body, fresh, isNew } of pages) {
    // A copy, because the next request is worked out from this page.
    if (isNew) yield structuredClone(withItems(body, pages.walk.at, fresh));
  }
  // A handler that iterates over pages never sees `_paging`, so it gets an error instead.
  const { shortfall } = pages;
  if (!shortfall || shortfall.isAsked) return;
  const message = `${method} ${path} was not read to its end. ${shortfall.reason}`;
  throw shortfall.error ?? new ToolError("UPSTREAM_ERROR", message, { retryable: false });
}
