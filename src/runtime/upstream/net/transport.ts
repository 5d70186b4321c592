import type { Dispatcher } from "undici";
import { ToolError } from "../../../contract/errors.js";
import type { UpstreamOptions, UpstreamRequest } from "../types.js";
import type { Deadline } from "./deadline.js";

export const MAX_REPLY_BYTES = 32 * 1024 * 1024;

export interface RawResponse {
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string | string[] | undefined>;
  bytes: Buffer;
  /** The origin that answered, when a redirect led away from the API and credentials were withheld. */
  elsewhere?: string;
}

/** No whole response arrived. */
export class TransportFailure extends Error {
  override readonly name = "TransportFailure";
  /** False only when not one byte of the request can have left. */
  readonly sent: boolean;
  readonly origin: string;

  constructor(cause: unknown, origin: string, sent: boolean) {
    super("The request failed", { cause });
    this.origin = origin;
    this.sent = sent;
  }

  /** The same failure, for a request that an earlier hop or attempt did deliver. */
  asSent(): TransportFailure {
    return new TransportFailure(this.cause, this.origin, true);
  }
}

export function headerOf(response: Pick<RawResponse, "headers">, name: string): string | undefined {
  const value = response.headers[name];
  return Array.isArray(value) ? value[0] : value;
}

export function tooLarge(status: number): ToolError {
  return new ToolError(
    "TOO_LARGE",
    `The API answered ${status} with more than ${MAX_REPLY_BYTES / 2 ** 20} MB, so its reply was not read.`,
    {
      status,
      hint: "The request itself was received. To read a reply, ask for less: a filter, a shorter range or a smaller page.",
    },
  );
}

/** Splits a URL without normalising it, so that the path goes out exactly as it was encoded. */
export function splitUrl(url: string): { origin: string; path: string } {
  const [, origin = "", rest = ""] = /^([^/]*\/\/[^/?#]*)([^#]*)/.exec(url) ?? [];
  return { origin, path: rest.startsWith("/") ? rest : `/${rest}` };
}

/** One request and its whole response, with no redirects or retries. */
export class Transport {
  readonly #options: UpstreamOptions;
  readonly #dispatchers = new Map<boolean, Promise<Dispatcher>>();

  constructor(options: UpstreamOptions) {
    this.#options = options;
  }

  /** Throws `TransportFailure`, or a `ToolError` that trying again cannot help. */
  async exchange(request: UpstreamRequest, deadline: Deadline): Promise<RawResponse> {
    const { origin, path } = splitUrl(request.url);
    const dispatcher = await this.#dispatcher(origin.startsWith("https:"));
    const { method, headers, body } = request;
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
  }

  async close(): Promise<void> {
    const dispatchers = [...this.#dispatchers.values()];
    this.#dispatchers.clear();
    await Promise.allSettled(dispatchers.map(async (dispatcher) => (await dispatcher).destroy()));
  }

  #dispatcher(secure: boolean): Promise<Dispatcher> {
    const dispatcher =
      this.#dispatchers.get(secure) ??
      import("../../node/dispatchers.js").then((undici) =>
        undici.createDispatcher(secure, this.#options),
      );
    this.#dispatchers.set(secure, dispatcher);
    return dispatcher;
  }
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
