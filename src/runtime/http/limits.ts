import type { Store } from "../base/store.js";
import type { RpcRequest } from "./exchange.js";
import { Refusal } from "./refusal.js";

const MINUTE_MS = 60_000;

/** Requests that are not calls are counted apart, so that a low limit never stops a connection. */
const MIN_OTHER_REQUESTS = 600;

const CALLS = new Set(["tools/call", "resources/read", "prompts/get"]);

export const isCall = ({ method }: Pick<RpcRequest, "method">): boolean => CALLS.has(method);

/** Counts each request of a batch, and refuses the batch whole if any is over the limit. */
export async function checkRate(
  store: Store,
  limit: number,
  caller: string,
  requests: Pick<RpcRequest, "method">[],
): Promise<void> {
  if (limit === 0) return;

  async function spend(kind: string, amount: number, allowance: number): Promise<void> {
    const { count, resetMs } = await store.count(`${kind}:${caller}`, MINUTE_MS, amount);
    if (count <= allowance) return;
    const seconds = Math.max(1, Math.ceil(resetMs / 1000));
    throw new Refusal(429, "RATE_LIMITED", `The limit is ${allowance} ${kind} a minute.`, {
      hint: `Nothing was run. Try again in ${seconds} s. The server's MCP_RATE_LIMIT sets the limit.`,
      retryAfterSeconds: seconds,
    });
  }

  const calls = requests.filter(isCall).length;
  const others = requests.length - calls;
  if (calls > 0) await spend("calls", calls, limit);
  if (others > 0) await spend("requests", others, Math.max(limit, MIN_OTHER_REQUESTS));
}

/** Bounds the requests in progress. Nothing queues: a wait would only use up the client's deadline. */
export class ConcurrencyLimit {
  readonly #byCaller = new Map<string, number>();
  readonly #limit: number;
  readonly #callerLimit: number;
  #running = 0;

  constructor(limit: number, callerLimit: number) {
    this.#limit = limit;
    this.#callerLimit = callerLimit;
  }

  /** Returns the function that releases the slots. */
  acquire(caller: string, slots: number): () => void {
    const own = this.#byCaller.get(caller) ?? 0;
    if (this.#running + slots > this.#limit) throw busy(503, "The server has");
    if (own + slots > this.#callerLimit) throw busy(429, "This caller has");
    this.#add(caller, slots);
    return () => this.#add(caller, -slots);
  }

  #add(caller: string, slots: number): void {
    const own = (this.#byCaller.get(caller) ?? 0) + slots;
    if (own === 0) this.#byCaller.delete(caller);
    else this.#byCaller.set(caller, own);
    this.#running += slots;
  }
}

function busy(status: number, subject: string): Refusal {
  return new Refusal(status, "RATE_LIMITED", `${subject} too many requests in progress.`, {
    hint: "Nothing was run. Try again shortly. The server's MCP_MAX_CONCURRENCY sets the limit.",
    retryAfterSeconds: 1,
  });
}
