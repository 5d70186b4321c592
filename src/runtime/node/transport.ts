import type { Dispatcher } from "undici";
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
  type TransportOptions,
  type Unfinished,
  type Watch,
} from "../upstream/net/transport.js";
import { Dispatchers } from "./dispatchers.js";

/** A transport on undici. Unlike `fetch`, it can tell whether a failed request was sent. */
export function createTransport(
  options: TransportOptions,
  dispatchers: Pick<Dispatchers, "for" | "close"> = new Dispatchers(options),
): Transport {
  const receive: Transport["exchange"] = async (
    { method, url, headers, body },
    deadline,
    watch,
  ) => {
    const { origin, path } = splitUrl(url);
    const dispatcher = await dispatchers.for(origin);
    const collector = new Collector(method, deadline, watch);
    try {
      return await deadline.run(() => {
        dispatcher.dispatch({ origin, path, method, headers, body }, collector);
        return collector.response;
      });
    } catch (error) {
      if (error instanceof Interruption && error.reason === "timeout" && collector.cut("time"))
        return collector.response;
      collector.abandon();
      throw error instanceof ToolError
        ? error
        : new TransportFailure(error, origin, collector.sent);
    }
  };
  return {
    async exchange(request, deadline, watch) {
      const response = await receive(request, deadline, watch);
      if (!response.headers["content-encoding"] || response.bytes.length === 0) return response;
      return (await import("./decompress.js")).decompressed(response, deadline);
    },
    close: () => dispatchers.close(),
  };
}

/** Gathers a response straight from undici's parser, which spares each call a stream. */
class Collector implements Dispatcher.DispatchHandler {
  readonly response: Promise<RawResponse>;
  sent = false;
  readonly #method: string;
  readonly #deadline: Deadline;
  readonly #watch: Watch | undefined;
  #stream: ReturnType<Watch>;
  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly #chunks: Buffer[] = [];
  #size = 0;
  /** The bytes that have been counted against the call. */
  #held = 0;
  #turn: Promise<void> | undefined;
  #status = 0;
  #headers: RawResponse["headers"] = {};
  #controller: Dispatcher.DispatchController | undefined;
  #abandoned = false;
  #resolve!: (response: Promise<RawResponse>) => void;
  #reject!: (error: Error) => void;

  constructor(method: string, deadline: Deadline, watch: Watch | undefined) {
    this.#deadline = deadline;
    this.#watch = watch;
    this.#method = method;
    this.response = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
  }

  /** Closes the connection. A request still waiting for one is never sent. */
  abandon(): void {
    this.#abandoned = true;
    this.#controller?.abort(new Error("The request was abandoned"));
  }

  /** Ends a stream with what has arrived. False for any other response. */
  cut(unfinished: Unfinished): boolean {
    if (!this.#stream) return false;
    this.#finish(unfinished);
    this.abandon();
    return true;
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#abandoned) this.abandon();
    else this.sent = true;
  }

  onResponseStart(
    controller: Dispatcher.DispatchController,
    status: number,
    headers: RawResponse["headers"],
  ): void {
    this.#status = status;
    this.#headers = headers;
    if (status < 200) return;
    this.#stream = this.#watch?.({ status, headers }, () => this.cut("events"));
    if (this.#stream) {
      const { waitMs } = this.#stream;
      if (waitMs !== undefined) this.#timer = setTimeout(() => this.cut("time"), waitMs);
      return;
    }
    const hasBody = this.#method !== "HEAD" && status !== 304;
    if (hasBody && Number(headers["content-length"]) > memoryLimits().replyBytes)
      controller.abort(tooLarge(status));
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    if (this.#size + chunk.length > memoryLimits().replyBytes) {
      if (!this.cut("size")) controller.abort(tooLarge(this.#status));
      return;
    }
    this.#size += chunk.length;
    this.#chunks.push(chunk);
    this.#stream?.onData?.(chunk);
    if (this.#size <= this.#held) return;
    // A known length is counted at once, so that the rest stays at the API until there is room for it.
    const more = Math.max(Number(this.#headers["content-length"]) || 0, this.#size) - this.#held;
    this.#held += more;
    const turn = this.#deadline.hold(more);
    if (!turn) return;
    controller.pause();
    this.#turn = turn.then(() => controller.resume());
  }

  onResponseEnd(): void {
    this.#finish();
  }

  onResponseError(_controller: Dispatcher.DispatchController, error: Error): void {
    clearTimeout(this.#timer);
    if (this.#stream && this.#size > 0 && !this.#abandoned) this.#finish("lost");
    else this.#reject(error);
  }

  #finish(unfinished?: Unfinished): void {
    clearTimeout(this.#timer);
    this.#stream = undefined;
    const [status, headers] = [this.#status, this.#headers];
    const join = (): RawResponse => ({
      status,
      headers,
      bytes: bodyOf(this.#chunks, status),
      unfinished,
    });
    // A connection that closes delivers its last bytes although it was paused.
    this.#resolve(Promise.resolve(this.#turn).then(join));
  }
}
