import { ToolError } from "../../../base/errors.js";
import { type Fields, isFields } from "../../../base/fields.js";
import type { Reply } from "../../upstream/types.js";
import { Surroundings } from "./join.js";
import { type Page, readPage, saidPartial } from "./page.js";
import { SeenRows, idOf, keyOf } from "./seen.js";
import { SMALLEST_CAP, type Step, type Steps, mayBeCap } from "./steps.js";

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

export interface FreshPage extends Page {
  /** Those of its items that no page before it had. */
  fresh: unknown[];
  /** Whether it brought anything, in its list or beside it. */
  isNew: boolean;
}

/** How many numbered pages in a row may bring nothing, while the API says that there is more. */
const MAX_BLANK_PAGES = 20;
/** How many are read to see whether a list goes on, once pages have been seen to lose rows. */
const MAX_PROBES = 10;

/** A reply that succeeded by its status, and is no page of the list. */
class NoPage extends ToolError {
  /** Whether it may be the API's way to give an empty page. */
  readonly mayBeEmpty: boolean;

  constructor(message: string, mayBeEmpty = false) {
    super("UPSTREAM_ERROR", message, { retryable: false });
    this.mayBeEmpty = mayBeEmpty;
  }
}

const isBlank = (body: unknown): boolean =>
  body === null || (isFields(body) && Object.values(body).every(isBlank));

const hasRecords = ({ about }: Page): boolean =>
  about.some(({ value }) => Array.isArray(value) && value.some((it) => idOf(it) ?? keyOf(it)));

/** What the pages so far have shown, and what follows from it. */
export class Walk {
  readonly seen = new SeenRows();
  readonly surroundings = new Surroundings();
  requests = 0;
  /** Where the list is. */
  at: string[] | undefined;
  /** The API's latest count of the whole list. */
  total: number | undefined;

  readonly #steps: Steps;
  readonly #taken = new Set<string>();
  #opening!: Step;
  #first!: Page;
  /** Whether the page last read says that another follows, by a flag or by naming it. */
  #leadsOn: boolean | undefined;
  /** The last page's size and keys, by which the next is seen to be the same one again. */
  #signature = "";
  /** The totals that pages have reported, except where one was only the length of its own page. */
  readonly #totals = new Set<number>();
  #totalPages: number | undefined;
  /** The latest `has_more`. An empty page that has no such flag does not withdraw it. */
  #more: boolean | undefined;
  #partialBy: string | undefined;
  /** How many pages had something new, and the ordinal and length of the last of them. */
  #brought = { pages: 0, ordinal: 0, length: 0 };
  /** Which page of the list was read last, counted from 1. */
  #ordinal = 0;
  #firstNumber: number;
  #longest = 0;
  /** The pages in a row that have brought nothing. */
  #blanks = 0;
  /** Whether the service was seen to drop rows after its query, so that an empty page proves little. */
  #dropsRows = false;
  #overlaps = false;

  constructor(steps: Steps) {
    this.#steps = steps;
    this.#firstNumber = steps.paging.first ?? 1;
  }

  /** Throws if a later reply is no page of this list. */
  parse(reply: Reply): Page {
    const page = readPage(reply, this.#steps.paging, this.seen.count > 0 ? this.at : undefined);
    if (this.requests === 0) return page;
    for (const [name, value] of page.outcome) {
      const usual = this.#first.outcome.get(name) ?? (page.items.length > 0 ? value : undefined);
      if (value !== usual) throw new NoPage(`The API answered with ${name}: ${value}.`);
    }
    // Google's APIs leave out an empty list, but such a page still has a cursor or another list.
    const leadsOn =
      !this.#steps.isCounted && (page.cursor ?? page.url) !== undefined && page.more !== false;
    const hasList = page.at !== undefined && !page.isNull;
    const speaksOfPaging = (page.more ?? page.total) !== undefined;
    if (hasList || leadsOn || hasRecords(page) || (!this.at && speaksOfPaging)) return page;
    throw new NoPage("The API answered without the list.", page.isNull || speaksOfPaging);
  }

  add(step: Step, page: Page): FreshPage {
    if (this.requests++ === 0) [this.#opening, this.#first] = [step, page];
    const mayOverlap = this.#mayOverlap(step);
    const repeats = step.mayRepeat ? "all" : mayOverlap ? "start" : undefined;
    const fresh = this.seen.add(page.items, repeats);
    const { records } = this.surroundings;
    this.surroundings.add(page, fresh.length);
    const isNew = fresh.length > 0 || this.surroundings.records > records;
    this.#overlaps ||= mayOverlap && !step.mayRepeat && fresh.length < page.items.length;
    this.#notePlace(step, page, isNew);
    this.#noteClaims(page, isNew);
    this.#taken.add(JSON.stringify(step));
    this.at = page.at ?? this.at;
    return { ...page, fresh, isNew };
  }

  /**
   * Whether this page may start with rows of the one before. That happens after a page that had lost
   * rows, because we move on only by as many as were received.
   */
  #mayOverlap(step: Step): boolean {
    const steps = this.#steps;
    const asked = steps.sizeOf(this.#opening);
    if (this.requests === 1) return false;
    // A page past the end may be the last one again, and dropped rows hide where the end is.
    const mayBePastEnd =
      this.#hasReachedEnd() || this.#brought.length < this.#longest || this.#dropsRows;
    if (steps.isCounted && mayBePastEnd) return true;
    if (steps.paging.by === "offset") return this.#brought.length < (asked ?? Infinity);
    return steps.paging.by === "page" && this.#brought.pages === 1 && steps.sizeOf(step) !== asked;
  }

  #notePlace(step: Step, { items: { length } }: Page, isNew: boolean): void {
    const { pages, length: before } = this.#brought;
    if (step.mayRepeat && (isNew || length > 0)) this.#firstNumber = isNew && pages > 0 ? 0 : 1;
    const wasShort = pages > 0 && before < Math.max(this.#longest, length);
    this.#dropsRows ||= this.#overlaps || (isNew && (wasShort || this.#blanks > 0));
    this.#longest = Math.max(this.#longest, length);
    this.#ordinal = this.#ordinalOf(step);
    // A page 0 or 1 that brings nothing may only show where the numbers start.
    const isTrial = step.mayRepeat || (this.requests === 1 && !this.#steps.numberOf(step));
    this.#blanks = isNew ? 0 : this.#blanks + (isTrial && this.#isNumbered ? 0 : 1);
    if (isNew) this.#brought = { pages: pages + 1, ordinal: this.#ordinal, length };
  }

  /** By offset the ordinal may be too high, since the API's pages may be longer than any that was seen. */
  #ordinalOf(step: Step): number {
    const number = this.#steps.numberOf(step) ?? 0;
    if (this.#isNumbered) return Math.max(number - this.#firstNumber + 1, 1);
    if (!this.#steps.isCounted) return this.requests;
    return Math.ceil(number / (this.#longest || (this.#steps.sizeOf(step) ?? 1))) + 1;
  }

  #noteClaims(page: Page, isNew: boolean): void {
    const { items, total, totalPages, more } = page;
    // A service that maps its rows often loses the total, and then describes each page as the whole list.
    const isOfItself = this.#steps.isCounted && total === items.length && this.seen.count > 0;
    if (total !== undefined && !isOfItself) this.#totals.add(total);
    if (isOfItself && isNew) this.total = this.#brought.pages === 1 ? total : undefined;
    else if (!isOfItself) {
      this.total = total ?? this.total;
      this.#totalPages = totalPages ?? this.#totalPages;
    }
    const isDoubted = isOfItself && !more && items.length >= SMALLEST_CAP;
    this.#more = isDoubted ? undefined : (more ?? (isNew ? undefined : this.#more));
    this.#partialBy ??= page.partialBy;
  }

  get #isNumbered(): boolean {
    return this.#steps.paging.by === "page";
  }

  /** The next request, or why there can be none. Undefined at the end of the list. */
  after(step: Step, page: FreshPage): Step | Shortfall | undefined {
    const before = this.#signature;
    const keys = page.items.map((row) => idOf(row) ?? keyOf(row) ?? row);
    this.#signature = JSON.stringify([this.#steps.sizeOf(step), keys]);
    this.#leadsOn = page.more ?? (this.#steps.leadsOn(step, page) || undefined);
    const { length } = page.items;
    // A page may be short because of its size in bytes, so only an overlap allows a longer stride.
    const stride = this.#overlaps || length === 0 ? this.#longest || (page.size ?? 1) : length;
    const next = this.#steps.after(step, page, stride);
    if (!next || !this.#steps.isCounted) return this.#afterNamed(page, next);
    const { records } = this.surroundings;
    const isPartOfMap = records > 0 && records < (this.total ?? 0);
    if (!this.at && !this.#isPromised() && !isPartOfMap) return this.#withoutList(page);
    if (page.isNew) return this.#afterNew(step, page, next);
    // Where rows are dropped, a slightly later offset may rightly give the same ones.
    const mayRepeat =
      step.mayRepeat ||
      (!this.#isNumbered && (this.#isPromised() || this.#brought.pages > 1) && this.#overlaps);
    const isRepeat = length > 0 && this.#signature === before && !mayRepeat;
    return isRepeat ? this.#afterRepeat() : this.#afterBlank(step, page, next);
  }

  /** A short page proves nothing by itself, since an API may cap the size, or drop rows from a page. */
  #afterNew(step: Step, { items: { length } }: Page, next: Step): Step | undefined {
    const isEnd = this.#more === false || (this.#hasReachedEnd() && length < this.#longest);
    if (isEnd && !this.#isOwed()) return undefined;
    // An API that caps the size may still count pages in the size that was asked for, and skip rows.
    const isCapped = length >= SMALLEST_CAP && length < (this.#steps.sizeOf(step) ?? 0);
    const mayResize = this.#isNumbered && !this.#steps.isLate && this.#ordinal === 1;
    return isCapped && mayResize ? this.#steps.sized(next, length) : next;
  }

  /** After a page with nothing new, a few more are tried if dropped rows could explain it. */
  #afterBlank(step: Step, page: Page, next: Step): Step | Shortfall | undefined {
    const steps = this.#steps;
    if (this.#isPromised() && !this.#hasMetTotal()) {
      const reason = `The API says that there is more, and gave ${MAX_BLANK_PAGES} pages with nothing new.`;
      return this.#blanks < MAX_BLANK_PAGES ? next : { reason, next: next.args };
    }
    if (this.total === 0 || this.#hasMetTotal()) return undefined;
    if (this.#blanks === 0) return next;
    if (page.more === false || this.#hasReachedEnd() || this.seen.count === 0) return undefined;

    const asked = steps.sizeOf(this.#opening) ?? this.#longest;
    const size = steps.sizeOf(step) ?? this.#longest;
    const { pages, length } = this.#brought;
    // The rest of the first page may have been dropped, and not capped.
    if (pages === 1 && size !== asked && !this.#dropsRows) {
      const second = steps.at(this.#opening, this.#firstNumber + 1);
      if (!this.#taken.has(JSON.stringify(second))) return second;
    }
    const window = this.#isNumbered ? size : this.#longest;
    const wasFull = length === this.#longest && (pages > 1 || length >= asked);
    const probes = this.#dropsRows ? 1 + Math.ceil((2 * asked) / window) : wasFull ? 2 : 1;
    return this.#blanks < Math.min(probes, MAX_PROBES) ? next : undefined;
  }

  /** RuoYi gives its last page for every later number. So does an API that ignores the number. */
  #afterRepeat(): Shortfall | undefined {
    const { pages, length } = this.#brought;
    const asked = this.#steps.sizeOf(this.#opening) ?? Infinity;
    const wasAll = length < SMALLEST_CAP ? length < asked : length > asked && !mayBeCap(length);
    if (this.total === this.seen.count) return undefined;
    return (pages > 1 || wasAll) && !this.#isPromised()
      ? undefined
      : { reason: "The API gave the same page again, so it may ignore the paging arguments." };
  }

  /** For a cursor or a link, and for paging that is not known. */
  #afterNamed(page: FreshPage, next: Step | undefined): Step | Shortfall | undefined {
    const { items, isNew, more } = page;
    if (more === false) return undefined;
    if (next) {
      const isStuck = items.length > 0 && this.#blanks > MAX_PROBES;
      if (isNew || !(isStuck || this.#taken.has(JSON.stringify(next)))) return next;
      // Solr ends by giving the same cursor back. A cursor that includes its row ends with that row.
      const isEnd = items.length < Math.min(2, this.#longest + 1 - items.length) && !more;
      return isEnd || this.total === this.seen.count
        ? undefined
        : { reason: "The API led back to a page that had been read." };
    }
    if (more) return { reason: "The API says that there is more, and not how to get it." };
    if (!this.at) return this.#withoutList(page);
    const { paging, hasOptions, namesNextPage } = this.#steps;
    if (namesNextPage || this.requests > 1 || this.total !== undefined || items.length === 0)
      return undefined;
    if (paging.sizeArgument === undefined) {
      const mayPage = mayBeCap(items.length) || (hasOptions && items.length >= SMALLEST_CAP);
      const reason = "This operation's paging is unknown, so only its first reply was read.";
      return mayPage ? { reason } : undefined;
    }
    return this.#steps.mayBeFull(this.#opening, page)
      ? { reason: "The reply may have been cut at its size, and no way to a next page is known." }
      : undefined;
  }

  #withoutList({ reply, body, total, more }: Page): Shortfall | undefined {
    const isEmpty = reply.kind === "empty" || (reply.kind === "json" && isBlank(body));
    const isWhole = total === 0 || total === this.surroundings.records || more === false;
    if (isEmpty || isWhole || this.#brought.pages > 1) return undefined;
    return { reason: "The reply has no list that could be joined, so its paging is unknown." };
  }

  #isPromised(): boolean {
    return this.#leadsOn ?? this.#ordinal < (this.#totalPages ?? 0);
  }

  /** Whether the API has said that these are all its rows, and only our own check of that is left. */
  seemsWhole(): boolean {
    if (!this.#steps.isCounted) return false;
    const isShort = !this.#steps.mayBeFull(this.#opening, this.#first);
    return this.#hasReachedEnd() || (this.total === this.seen.count && isShort);
  }

  /** Whether the total says that rows are still missing. */
  #isOwed(): boolean {
    return !this.#steps.isLate && (this.total ?? 0) > this.seen.count;
  }

  /** Whether the rows that were read are as many as a total that can be trusted. */
  #hasMetTotal(): boolean {
    return this.total === this.seen.count && this.#totals.has(this.total);
  }

  #hasReachedEnd(): boolean {
    const isLastPage = this.#isNumbered && this.#ordinal >= (this.#totalPages ?? Infinity);
    return !this.#isPromised() && (this.#hasMetTotal() || isLastPage);
  }

  /**
   * Whether a request's failure is the API's way to say that there is no such page. With a step, it
   * is so only if that later page is refused too.
   */
  isPastEnd(step: Step, error: ToolError): boolean | Step {
    const mayBeEmpty = error instanceof NoPage && error.mayBeEmpty;
    if (mayBeEmpty && this.#hasMetTotal()) return true;
    if (!this.#steps.isCounted || this.#isPromised() || this.#isOwed()) return false;
    const { length } = this.#brought;
    const isMissing = mayBeEmpty || error.status === 404 || error.status === 416;
    const isRefused = isMissing || isRefusal(error);
    const wasEmpty = this.#blanks > 0 && !this.#dropsRows && (isRefused || this.#brought.pages > 1);
    if (this.#hasReachedEnd() || wasEmpty) return true;
    const isShort = length < Math.max(this.#longest, SMALLEST_CAP) && !this.#dropsRows;
    const mayBeEnd =
      isMissing || this.seemsWhole() || (isRefused && (isShort || this.total === this.seen.count));
    return (mayBeEnd && this.#steps.after(step, {}, this.#longest)) || false;
  }

  /** What is missing or wrong although the end was reached. */
  verdict(): Shortfall | undefined {
    if (this.#partialBy) return { reason: saidPartial(this.#partialBy) };
    const reason = this.#doubt();
    if (reason) return { reason };
    const skipped = "The arguments start after the first page, so earlier items are left out.";
    return this.#steps.isLate ? { reason: skipped, isAsked: true } : undefined;
  }

  #doubt(): string | undefined {
    const { isCounted, isLate } = this.#steps;
    const { count, doubts } = this.seen;
    const { total } = this;
    // A total may count a second list too. Under a cursor, it may count what is still to come.
    const totals = isCounted ? [total] : [total, this.#first.total];
    const isAll = totals.some((it) => it === count || it === count + this.surroundings.records);
    if (total !== undefined && !isAll && !isLate)
      return `The API reports ${total} items, and gave ${count}.`;
    if (count <= (this.#first.atLeast ?? -1) && !isLate)
      return `The API stopped counting at ${this.#first.atLeast} items, and gave ${count}.`;
    if (isCounted && this.#totals.size > 1)
      return "The list changed while it was read, so rows may have been skipped.";
    const isEarly = this.#more || this.#brought.ordinal < (this.#totalPages ?? 0);
    if (isEarly && !isAll && !isLate && (count > 0 || this.#more))
      return "The API promised more than it gave.";
    if (isCounted && doubts.has("moved") && !isAll)
      return "Rows moved between pages, so some may have been skipped.";
    const isCapped = !this.#dropsRows && mayBeCap(this.#longest);
    if ((isCounted && doubts.has("recurred")) || (doubts.has("overlapped") && !isCapped))
      return "Some rows came twice and have no id, so they may be counted twice.";
    return undefined;
  }
}

export function isRefusal({ code, status }: ToolError): boolean {
  return status !== undefined && ["INVALID_ARGUMENTS", "REJECTED", "NOT_FOUND"].includes(code);
}
