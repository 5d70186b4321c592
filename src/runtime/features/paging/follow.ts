import { ToolError } from "../../../base/errors.js";
import type { PagingLimits } from "../../base/settings.js";
import type { ApiRequest, Send } from "../../core/call.js";
import type { Page } from "./page.js";
import { type Step, Steps, forPage } from "./steps.js";
import { type FreshPage, type Shortfall, Walk, isRefusal } from "./walk.js";

/** Reads the pages of one list. */
export class Pages {
  readonly walk: Walk;
  /** Once the pages have been read, why they may not be the whole list. */
  shortfall: Shortfall | undefined;

  readonly #steps: Steps;
  readonly #request: ApiRequest;
  readonly #send: Send;
  readonly #limits: Pick<PagingLimits, "pages"> & Partial<PagingLimits>;

  constructor(request: ApiRequest, send: Send, limits: Pick<PagingLimits, "pages">) {
    this.#steps = new Steps(request.operation, request.args);
    this.walk = new Walk(this.#steps);
    this.#request = request;
    this.#send = send;
    this.#limits = limits;
  }

  /** Gives each page in turn. Only the first page's failure is thrown. */
  async *[Symbol.asyncIterator](): AsyncGenerator<FreshPage, void> {
    const { walk } = this;
    const { seconds } = this.#limits;
    const deadline = seconds ? AbortSignal.timeout(seconds * 1000) : undefined;
    let { step, page }: { step: Step; page: FreshPage | Shortfall | undefined } =
      await this.#open();
    while (page && !("reason" in page)) {
      yield page;
      if (this.#request.operation.paging === false) return;
      const ahead = walk.after(step, page);
      page = !ahead || "reason" in ahead ? ahead : await this.#next((step = ahead), deadline);
    }
    this.shortfall = page ?? walk.verdict();
  }

  /** An API may refuse the size that we chose, or a page 0. */
  async #open(): Promise<{ step: Step; page: FreshPage }> {
    let refusal: unknown;
    for (const step of this.#steps.openings()) {
      try {
        return { step, page: this.walk.add(step, await this.#fetch(step)) };
      } catch (error) {
        if (!(error instanceof ToolError && (isRefusal(error) || error.status === 500)))
          throw error;
        refusal = error;
      }
    }
    throw refusal;
  }

  /** A later page, or why it was not read. Undefined when there is no such page. */
  async #next(step: Step, deadline?: AbortSignal): Promise<FreshPage | Shortfall | undefined> {
    const { walk } = this;
    const { pages, bytes = Infinity, seconds } = this.#limits;
    const next = step.url === undefined && !step.mayRepeat ? step.args : undefined;
    const stopped = (reason: string): Shortfall | undefined =>
      walk.seemsWhole() ? undefined : { reason, next };
    if (walk.requests >= pages) return stopped(`The limit is ${pages} pages (MCP_MAX_PAGES).`);
    if (walk.seen.bytes + walk.surroundings.bytes >= bytes)
      return stopped(`The limit is ${bytes} bytes (MCP_MAX_PAGING_BYTES).`);

    const attempt = (each: Step): Promise<Page | ToolError | undefined> =>
      this.#fetch(each, deadline).catch((error: unknown) => {
        this.#request.signal.throwIfAborted();
        if (deadline?.aborted) return undefined;
        if (error instanceof ToolError) return error;
        throw error;
      });
    const page = await attempt(step);
    if (!page) return stopped(`The limit is ${seconds} s (MCP_PAGING_SECONDS).`);
    if (!(page instanceof ToolError)) return walk.add(step, page);
    const end = walk.isPastEnd(step, page);
    const later = typeof end === "object" && (await attempt(end));
    if (end === true || (later instanceof ToolError && later.status === page.status))
      return undefined;
    return { reason: `The next page failed with ${page.code}: ${page.message}`, next, error: page };
  }

  async #fetch(step: Step, deadline?: AbortSignal): Promise<Page> {
    const request = forPage(this.#request, step);
    const signal = deadline ? AbortSignal.any([request.signal, deadline]) : request.signal;
    return this.walk.parse(await this.#send({ ...request, signal }));
  }
}
