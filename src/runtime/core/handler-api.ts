import { LosslessNumber } from "lossless-json";
import type { Handled } from "../../contract/catalog.js";
import { Content } from "../base/content.js";
import { ToolError } from "../../contract/errors.js";
import type { Operation } from "../../contract/operation.js";
import { checkOperation } from "./validate.js";
import type { Arguments, Call } from "./call.js";
import { ArgumentsError, toToolError } from "./failure.js";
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

function isWrite({ method, effect }: Operation): boolean {
  return effect ? effect === "write" : !/^(?:GET|HEAD|OPTIONS)$/.test(method);
}

/** What code passes, as a client would have sent it. An exact number from the input stays one. */
function toArgument(value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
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
  readonly #writes = new Set<string>();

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

  /** After a write, a failure must not say that nothing was done or that the call can be repeated. */
  explain(thrown: unknown): unknown {
    if (this.#writes.size === 0) return thrown;
    const done = `${[...this.#writes].join(", ")} had already succeeded. Check what was done before calling again.`;
    if (thrown instanceof ArgumentsError) {
      return new ToolError("INTERNAL", "The handler made an invalid request.", {
        hint: done,
        cause: thrown,
      });
    }
    const error = toToolError(thrown);
    const { code, message, status, details } = error;
    // The hint of a retryable failure says to try again.
    const hint = error.retryable || error.hint === undefined ? done : `${done} ${error.hint}`;
    const cause = error.cause ?? error;
    return new ToolError(code, message, { retryable: false, status, details, hint, cause });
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
    if (isWrite(operation)) this.#writes.add(`${operation.method} ${operation.path}`);
    if (isWrapped) this.headers = reply.headers;
    // A copy, because the handler may take the reply apart.
    call.masking.observe(structuredClone(readableOf(reply)));
    return reply.kind === "binary" ? new Content(reply) : readableOf(reply);
  }
}
