import type { Dispatcher } from "undici";
import { ToolError } from "../../contract/errors.js";
import {
  MAX_REPLY_BYTES,
  type RawResponse,
  splitUrl,
  tooLarge,
  type Transport,
  TransportFailure,
  type TransportOptions,
} from "../upstream/net/transport.js";
import { Dispatchers } from "./dispatchers.js";

/** A transport on undici. Unlike `fetch`, it can tell whether a failed request was sent. */
export function createTransport(options: TransportOptions): Transport {
  const dispatchers = new Dispatchers(options);
  return {
    async exchange({ method, url, headers, body }, deadline) {
      const { origin, path } = splitUrl(url);
      const dispatcher = await dispatchers.for(origin);
      const collector = new Collector(method);
      try {
        return await deadline.run(() => {
          dispatcher.dispatch({ origin, path, method, headers, body }, collector);
          return collector.response;
        });
      } catch (error) {
        collector.abandon();
        throw error instanceof ToolError
          ? error
          : new TransportFailure(error, origin, collector.sent);
      }
    },
    close: () => dispatchers.close(),
  };
}

/** Gathers a response straight from undici's parser, which spares each call a stream. */
class Collector implements Dispatcher.DispatchHandler {
  readonly response: Promise<RawResponse>;
  sent = false;
  readonly #method: string;
  readonly #chunks: Buffer[] = [];
  #size = 0;
  #status = 0;
  #headers: RawResponse["headers"] = {};
  #controller: Dispatcher.DispatchController | undefined;
  #abandoned = false;
  #resolve!: (response: RawResponse) => void;
  #reject!: (error: Error) => void;

  constructor(method: string) {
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
    const hasBody = this.#method !== "HEAD" && status !== 304;
    if (hasBody && Number(headers["content-length"]) > MAX_REPLY_BYTES)
      controller.abort(tooLarge(status));
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    this.#size += chunk.length;
    if (this.#size > MAX_REPLY_BYTES) controller.abort(tooLarge(this.#status));
    else this.#chunks.push(chunk);
  }

  onResponseEnd(): void {
    this.#resolve({
      status: this.#status,
      headers: this.#headers,
      bytes: Buffer.concat(this.#chunks, this.#size),
    });
  }

  onResponseError(_controller: Dispatcher.DispatchController, error: Error): void {
    this.#reject(error);
  }
}
