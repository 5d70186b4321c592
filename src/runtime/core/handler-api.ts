import { LosslessNumber } from "lossless-json";
import type { Handled } from "../../contract/catalog.js";
import { Content } from "../base/content.js";
import { ToolError } from "../../base/errors.js";
import { plainCollection } from "../../base/fields.js";
import { type Operation, defaultEffect } from "../../contract/operation.js";
import type { PagingLimits } from "../base/settings.js";
import { FURTHER_WAYS, type WithHeaders } from "./handler-reads.js";
import { checkOperation } from "./validate.js";
import type { Arguments, Call } from "./call.js";
import { readableOf } from "../shape/outcome.js";
import { followPages } from "../features/paging/follow.js";
import { withItems } from "../features/paging/join.js";
import type { Reply, UpstreamCall } from "../upstream/types.js";

/** The one way to an API. `args` have been validated. */
export type Send = (
  call: Call,
  operation: Operation,
  args: Arguments,
  signal: AbortSignal,
  reading?: Reading,
) => Promise<Reply>;

export type Reading = Pick<UpstreamCall, "readsEvents" | "progress" | "nextUrl">;

export interface ApiHost {
  send: Send;
  paging: PagingLimits;
}

type ApiCall = (args?: unknown) => Promise<unknown>;

/** What code passes, as a client would have sent it. An exact number from the input stays one. */
function toArgument(value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  if (value instanceof Map || value instanceof Set) return toArgument(plainCollection(value));
  if (value instanceof Date) return value.toJSON();
  if (typeof value !== "object" || value === null || value instanceof LosslessNumber) return value;
  if (Array.isArray(value)) return value.map(toArgument);
  const given = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(given.map(([key, item]) => [key, toArgument(item)]));
}

function dataOf(reply: Reply): unknown {
  return reply.kind === "binary" ? new Content(reply) : readableOf(reply);
}

/** The requests that one run of a handler may make, and what came of them. */
export class HandlerApi {
  readonly api: Record<string, ApiCall>;
  readonly upstream: ApiCall | undefined;
  /** The paging and `Location` headers of the wrapped operation's last reply. */
  headers: Record<string, string> | undefined;

  readonly #host: ApiHost;
  readonly #call: Call;
  readonly #signal: AbortSignal;

  constructor(host: ApiHost, call: Call, { uses = {}, operation }: Handled, signal: AbortSignal) {
    this.#host = host;
    this.#call = call;
    this.#signal = signal;
    this.api = Object.fromEntries(
      Object.entries(uses).map(([route, used]) => [route, this.#callOf(used, false)]),
    );
    this.upstream = operation && this.#callOf(operation, true);
  }

  #callOf(operation: Operation, isWrapped: boolean): ApiCall {
    const withHeaders = async (given: unknown): Promise<WithHeaders<unknown>> => {
      const reply = await this.#request(operation, this.#checked(operation, given));
      if (isWrapped) this.headers = reply.headers;
      return { data: dataOf(reply), status: reply.status, headers: { ...reply.headers } };
    };
    const call: ApiCall = async (given) => (await withHeaders(given)).data;
    FURTHER_WAYS.set(call, { withHeaders, pages: (given) => this.#pages(operation, given) });
    return call;
  }

  /** A loop cannot see a note, so a list that ends early is an error. The handler's deadline bounds it. */
  async *#pages(operation: Operation, given: unknown): AsyncGenerator<unknown, void> {
    const route = `${operation.method} ${operation.path}`;
    const isRead = (operation.effect ?? defaultEffect(operation.method)) === "read";
    if (!isRead && !operation.paging)
      throw new TypeError(
        `${route} is a write with no known paging, so it is not sent for each page.`,
      );
    const pages = followPages({
      paging: operation.paging,
      args: this.#checked(operation, given),
      limits: { pages: this.#host.paging.pages },
      signal: this.#signal,
      fetch: ({ args, url }) => this.#request(operation, args, { nextUrl: url }),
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

  #checked(operation: Operation, given: unknown): Arguments {
    const args = toArgument(given ?? {}) as Arguments;
    this.#call.masking.observe(args);
    return checkOperation(this.#call.masking, operation, args);
  }

  async #request(operation: Operation, args: Arguments, reading?: Reading): Promise<Reply> {
    const call = this.#call;
    const reply = await this.#host.send(call, operation, args, this.#signal, reading);
    // A copy, because the handler may take the reply apart.
    call.masking.observe(structuredClone(readableOf(reply)));
    return reply;
  }
}
