import { LosslessNumber } from "lossless-json";
import type { Handled } from "../../contract/catalog.js";
import { Content } from "../base/content.js";
import { plainCollection } from "../../contract/fields.js";
import type { Operation } from "../../contract/operation.js";
import { checkOperation } from "./validate.js";
import type { Arguments, Call } from "./call.js";
import { readableOf } from "../shape/outcome.js";
import type { Reply } from "../upstream/types.js";

/** The one way to an API. `args` have been validated. */
export type Send = (
  call: Call,
  operation: Operation,
  args: Arguments,
  signal: AbortSignal,
) => Promise<Reply>;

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

/** The requests that one run of a handler may make, and what came of them. */
export class HandlerApi {
  readonly api: Record<string, ApiCall>;
  readonly upstream: ApiCall | undefined;
  /** The paging and `Location` headers of the wrapped operation's last reply. */
  headers: Record<string, string> | undefined;

  readonly #send: Send;
  readonly #call: Call;
  readonly #signal: AbortSignal;

  constructor(send: Send, call: Call, { uses = {}, operation }: Handled, signal: AbortSignal) {
    this.#send = send;
    this.#call = call;
    this.#signal = signal;
    this.api = Object.fromEntries(
      Object.entries(uses).map(([route, used]) => [
        route,
        (args) => this.#request(used, args, false),
      ]),
    );
    this.upstream = operation && ((args) => this.#request(operation, args, true));
  }

  async #request(operation: Operation, given: unknown, isWrapped: boolean): Promise<unknown> {
    const call = this.#call;
    const args = toArgument(given ?? {}) as Record<string, unknown>;
    call.masking.observe(args);
    const reply = await this.#send(
      call,
      operation,
      checkOperation(call.masking, operation, args),
      this.#signal,
    );
    if (isWrapped) this.headers = reply.headers;
    // A copy, because the handler may take the reply apart.
    call.masking.observe(structuredClone(readableOf(reply)));
    return reply.kind === "binary" ? new Content(reply) : readableOf(reply);
  }
}
