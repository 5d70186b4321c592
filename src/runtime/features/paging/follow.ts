import { ToolError } from "../../../base/errors.js";
import type { Fields } from "../../../base/fields.js";
import { IN_LAST_ITEM, type Paging } from "../../../contract/paging.js";
import type { PagingLimits } from "../../base/settings.js";
import type { Reply } from "../../upstream/types.js";
import { type Page, readPage } from "./page.js";
import { SeenItems } from "./seen.js";
import { type Step, type Steps, stepsOf } from "./steps.js";

/** Why the pages that were read may not be the whole list. */
export interface Shortfall {
  reason: string;
  /** The arguments that get the next page. */
  next?: Fields;
  /** The failure that ended the paging. */
  error?: ToolError;
  /** Only what the caller chose to skip is missing. */
  isAsked?: boolean;
}

/** A page, with only those of its items that no page before it had. */
export interface FreshPage extends Page {
  fresh: unknown[];
}

export interface Following {
  /** Absent when it is not known, and false when there is none. */
  paging: Paging | false | undefined;
  args: Fields;
  limits: Pick<PagingLimits, "pages"> & Partial<PagingLimits>;
  signal: AbortSignal;
  fetch: (step: Step, signal: AbortSignal, isFirst: boolean) => Promise<Reply>;
}

const UNKNOWN = "This operation's paging is unknown, so only its first reply was read.";

/** Gives each page in turn, and then what is missing, if anything. Only the first page's failure is thrown. */
export async function* followPages(
  following: Following,
): AsyncGenerator<FreshPage, Shortfall | undefined> {
  const { limits, signal, fetch } = following;
  const paging = following.paging || {};
  const steps = stepsOf(paging, following.args);
  const deadline = limits.seconds ? AbortSignal.timeout(limits.seconds * 1000) : undefined;
  const bounded = deadline ? AbortSignal.any([signal, deadline]) : signal;
  const walk = new Walk(paging, steps);

  let { step, reply } = await open(steps.openings, following);
  for (;;) {
    const page = walk.read(step, reply);
    yield page;
    if (following.paging === false) return undefined;
    const ahead = walk.after(step, page);
    if (!ahead || "reason" in ahead) return ahead ?? walk.missing();

    const next = ahead.url === undefined ? ahead.args : undefined;
    if (walk.requests >= limits.pages)
      return { reason: `The limit is ${limits.pages} pages (MCP_MAX_PAGES).`, next };
    if (walk.seen.bytes >= (limits.bytes ?? Infinity))
      return { reason: `The limit is ${limits.bytes} bytes (MCP_MAX_PAGING_BYTES).`, next };
    try {
      reply = await fetch((step = ahead), bounded, false);
    } catch (error) {
      signal.throwIfAborted();
      if (deadline?.aborted)
        return { reason: `The limit is ${limits.seconds} s (MCP_PAGING_SECONDS).`, next };
      if (!(error instanceof ToolError)) throw error;
      if (walk.isPastEnd(page, error)) return walk.missing();
      return { reason: `The next page failed with ${error.code}: ${error.message}`, next, error };
    }
    if (reply.kind === "text" || reply.kind === "binary")
      return { reason: "The next page was not JSON.", next };
  }
}

/** Whether one reply may have left items for another page. */
export function mayHaveMore(paging: Paging | undefined, args: Fields, reply: Reply): boolean {
  const { at, items, total, more, cursor } = readPage(reply, paging ?? {});
  if (!at) return false;
  if (total !== undefined && total >= items.length) return total > items.length;
  const isCounted = paging !== undefined && stepsOf(paging, args).isCounted;
  return more ?? (cursor !== undefined || (isCounted && items.length > 0));
}

/** An API may refuse the size that we chose, or a page 0. */
async function open(
  [step, ...others]: Step[],
  following: Following,
): Promise<{ step: Step; reply: Reply }> {
  if (!step) throw new RangeError("There is no first page to ask for.");
  try {
    return { step, reply: await following.fetch(step, following.signal, true) };
  } catch (error) {
    const mayBeOurs = error instanceof ToolError && (isRefusal(error) || error.status === 500);
    if (!mayBeOurs || others.length === 0) throw error;
    return open(others, following);
  }
}

function isRefusal({ code, status }: ToolError): boolean {
  return status !== undefined && ["INVALID_ARGUMENTS", "REJECTED", "NOT_FOUND"].includes(code);
}

/** What the pages so far have shown, and what follows from it. */
class Walk {
  readonly seen = new SeenItems();
  requests = 0;

  readonly #paging: Partial<Paging>;
  readonly #steps: Steps;
  readonly #taken = new Set<string>();
  #at: string[] | undefined;
  #total: number | undefined;
  /** Those that had something new. */
  #pages = 0;
  #longest = 0;

  constructor(paging: Partial<Paging>, steps: Steps) {
    this.#paging = paging;
    this.#steps = steps;
  }

  read(step: Step, reply: Reply): FreshPage {
    const page = readPage(reply, this.#paging, this.#at);
    const fresh = this.seen.add(page.items, step.mayRepeat);
    this.requests++;
    this.#taken.add(JSON.stringify(step));
    this.#at = page.at;
    // Past the end, some APIs give a total of 0.
    if (page.items.length > 0 || this.#total === undefined) this.#total = page.total ?? this.#total;
    if (fresh.length > 0) this.#pages++;
    this.#longest = Math.max(this.#longest, page.items.length);
    return { ...page, fresh };
  }

  /** The next request, or why there can be none. Undefined at the end of the list. */
  after(step: Step, page: FreshPage): Step | Shortfall | undefined {
    const next = this.#steps.after(step, page, this.requests === 1);
    if (!page.at && !(next && !this.#steps.isCounted)) return this.#withoutList(page);
    return next && this.#steps.isCounted
      ? this.#afterCounted(step, page, next)
      : this.#afterNamed(page, next);
  }

  /** A short page proves nothing, since an API may cap the size, or drop rows from a page. */
  #afterCounted(step: Step, page: FreshPage, next: Step): Step | Shortfall | undefined {
    const { items, fresh, more, totalPages } = page;
    const isOwed = this.#isOwed();
    if (items.length === 0) {
      const mayStartLater = next.mayRepeat && this.#total !== 0;
      const canMove = !this.#taken.has(JSON.stringify(next));
      return mayStartLater || (more && canMove && this.#total !== this.seen.count)
        ? next
        : undefined;
    }
    if (fresh.length === 0) {
      // Without a page number the API gave everything, and now it has given the first page of that.
      if (step.mayRepeat) return items.length < this.#longest && !isOwed ? undefined : next;
      return this.#afterRepeat(page);
    }
    if (isOwed) return next;
    if (!(more ?? (this.#steps.isLate || totalPages !== this.#pages || this.#pages === 1)))
      return undefined;
    // A service that maps its rows often loses the total, and gives the page's length for it.
    return this.#total === this.seen.count && this.#pages > 1 && !more ? undefined : next;
  }

  /** RuoYi gives its last page for every later number. So does an API that ignores the number. */
  #afterRepeat({ more }: Page): Shortfall | undefined {
    if (this.#total === this.seen.count) return undefined;
    const hasAdvanced = this.#pages > 1 && !this.seen.hasTwins && !more;
    return hasAdvanced
      ? undefined
      : { reason: "The API gave the same page again, so it may ignore the paging arguments." };
  }

  #afterNamed(page: FreshPage, next: Step | undefined): Step | Shortfall | undefined {
    const { items, fresh, more } = page;
    if (more === false) return undefined;
    if (!next) {
      if (more && items.length > 0)
        return { reason: "The API says that there is more, and not how to get it." };
      const { by, next: source } = this.#paging;
      const wouldSay = by === "link" || (source !== undefined && !source.startsWith(IN_LAST_ITEM));
      const isKnown = wouldSay || this.requests > 1 || this.#total !== undefined;
      return isKnown || items.length === 0 ? undefined : { reason: UNKNOWN };
    }
    const isCircle = this.#taken.has(JSON.stringify(next)) || (items.length > 0 && !fresh.length);
    if (!isCircle) return next;
    // Solr and log services end by giving the same cursor back.
    return items.length === 0 || this.#total === this.seen.count
      ? undefined
      : { reason: "The API led back to a page that had been read." };
  }

  #withoutList({ reply, total }: Page): Shortfall | undefined {
    const isEmpty = reply.kind === "json" && /^(?:\{\}|null)$/.test(JSON.stringify(reply.value));
    if (isEmpty || reply.kind === "empty" || total === 0) return undefined;
    return {
      reason: "The reply has no list whose pages could be joined, so its paging is unknown.",
    };
  }

  #isOwed(): boolean {
    return !this.#steps.isLate && (this.#total ?? 0) > this.seen.count;
  }

  /** Whether a failure is the API's way to say that there is no such page. */
  isPastEnd({ items, more }: Page, error: ToolError): boolean {
    if (!this.#steps.isCounted || more || this.#isOwed()) return false;
    if (this.#total === this.seen.count) return isRefusal(error) || error.status === 416;
    const isMissing = error.status === 404 || error.status === 416;
    return isMissing || (isRefusal(error) && items.length < this.#longest);
  }

  /** What is missing although the end was reached. */
  missing(): Shortfall | undefined {
    if (this.#steps.isLate)
      return {
        reason: "The arguments start after the first page, so earlier items are left out.",
        isAsked: true,
      };
    if (!this.#isOwed()) return undefined;
    return { reason: `The API reports ${this.#total} items, and gave ${this.seen.count}.` };
  }
}
