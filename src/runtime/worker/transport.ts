import { ToolError } from "../../base/errors.js";
import { memoryLimits } from "../base/memory.js";
import { type Deadline, Interruption } from "../upstream/net/deadline.js";
import {
  bodyOf,
  type RawResponse,
  splitUrl,
  tooLarge,
  type Transport,
  TransportFailure,
  type Unfinished,
  type Watch,
} from "../upstream/net/transport.js";
import type { UpstreamRequest } from "../upstream/types.js";

/** `fetch` cannot tell whether a failed request left, so each counts as sent and no write is repeated. */
export const fetchTransport: Transport = {
  async exchange(request, deadline, watch) {
    refuseUnsendable(request);
    const { method, url, headers, body } = request;
    const abort = new AbortController();
    let reader: BodyReader | undefined;
    try {
      return await deadline.run(async () => {
        const init = { method, headers, body, redirect: "manual", signal: abort.signal } as const;
        reader = new BodyReader(await fetch(url, init), watch);
        return reader.read(deadline);
      });
    } catch (error) {
      const isLate = error instanceof Interruption && error.reason === "timeout";
      if (isLate && reader?.isStream) return reader.result("time");
      throw error instanceof ToolError
        ? error
        : new TransportFailure(error, splitUrl(url).origin, true);
    } finally {
      abort.abort();
    }
  },
  close: () => Promise.resolve(),
};

/** `fetch` resolves dot segments, even encoded ones, and would then reach another resource. */
function refuseUnsendable({ method, url, body }: UpstreamRequest): void {
  const [path = ""] = splitUrl(url).path.split("?");
  const problem = /\/(?:\.|%2e){1,2}(?:\/|$)|\\/i.test(path)
    ? "a path with a segment of dots or a backslash"
    : body !== undefined && /^(?:GET|HEAD)$/.test(method) && `a ${method} request with a body`;
  if (problem) throw new ToolError("NOT_IMPLEMENTED", `A Worker cannot send ${problem}.`);
}

class BodyReader {
  readonly #status: number;
  readonly #headers: RawResponse["headers"];
  readonly #reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  readonly #stream: ReturnType<Watch>;
  readonly #chunks: Uint8Array[] = [];
  #size = 0;
  #unfinished: Unfinished | undefined;

  constructor({ status, headers, body }: Response, watch: Watch | undefined) {
    this.#status = status;
    // The runtime has undone gzip and Brotli, and leaves deflate.
    const { "content-encoding": coding, ...others } = Object.fromEntries(headers);
    const cookies = headers.getSetCookie();
    this.#headers = cookies.length > 0 ? { ...others, "set-cookie": cookies } : others;
    const decoded =
      coding === "deflate" ? body?.pipeThrough(new DecompressionStream(coding)) : body;
    this.#reader = decoded?.getReader();
    this.#stream = watch?.({ status, headers: this.#headers }, () => this.#cut("events"));
  }

  get isStream(): boolean {
    return this.#stream !== undefined;
  }

  async read(deadline: Deadline): Promise<RawResponse> {
    const waitMs = this.#stream?.waitMs;
    const timer = waitMs === undefined ? undefined : setTimeout(() => this.#cut("time"), waitMs);
    try {
      while (!this.#unfinished) {
        const chunk = (await this.#reader?.read())?.value;
        if (!chunk) break;
        this.#add(chunk);
        await deadline.hold(chunk.length);
      }
    } catch (error) {
      if (!this.#unfinished && !(this.#stream && this.#size > 0)) throw error;
      this.#unfinished ??= "lost";
    } finally {
      clearTimeout(timer);
    }
    return this.result(this.#unfinished);
  }

  result(unfinished: Unfinished | undefined): RawResponse {
    const bytes = bodyOf(this.#chunks, this.#status);
    return { status: this.#status, headers: this.#headers, bytes, unfinished };
  }

  #add(chunk: Uint8Array): void {
    if (this.#size + chunk.length > memoryLimits().replyBytes) {
      if (!this.#stream) throw tooLarge(this.#status);
      return this.#cut("size");
    }
    this.#size += chunk.length;
    this.#chunks.push(chunk);
    this.#stream?.onData?.(chunk);
  }

  #cut(unfinished: Unfinished): void {
    this.#unfinished ??= unfinished;
    this.#reader?.cancel().catch(() => {});
  }
}
