import { LONGEST_DELAY_MS } from "../../../conventions/variables.js";
import type { Hold } from "../../base/memory.js";

/** Why a wait was cut short. */
export class Interruption extends Error {
  override readonly name = "Interruption";
  readonly reason: "timeout" | "cancelled";

  constructor(reason: "timeout" | "cancelled", message: string) {
    super(message);
    this.reason = reason;
  }
}

/**
 * One time limit and one cancellation for all the steps of a call, which wait one at a time.
 * It costs a timer and a listener, far less than combining abort signals.
 */
export class Deadline {
  readonly #timeoutMs: number;
  readonly #hold: Hold | undefined;
  #endsAt = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly #signal: AbortSignal | undefined;
  #interruption: Interruption | undefined;
  #interruptWait: ((interruption: Interruption) => void) | undefined;

  constructor(timeoutMs: number, signal?: AbortSignal, hold?: Hold) {
    this.#timeoutMs = timeoutMs;
    this.#hold = hold;
    this.#start(timeoutMs);
    this.#signal = signal;
    if (signal?.aborted) this.#cancel();
    else signal?.addEventListener("abort", this.#cancel);
  }

  get remainingMs(): number {
    return this.#endsAt - performance.now();
  }

  /** Starts some work unless time is up, and rejects with an `Interruption` as soon as it is. */
  run<Result>(start: () => Result | Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#interruption) throw this.#interruption;
      this.#interruptWait = reject;
      Promise.resolve(start()).then(resolve, reject);
    });
  }

  async sleep(ms: number): Promise<void> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    try {
      await this.run(() => new Promise((resolve) => (timer = setTimeout(resolve, ms))));
    } finally {
      clearTimeout(timer);
    }
  }

  /** Counts a reply's bytes against the call. A wait for memory is not the API's fault, so the clock stops. */
  hold(bytes: number): Promise<void> | undefined {
    const turn = this.#hold?.(bytes);
    if (!turn) return undefined;
    const { remainingMs } = this;
    clearTimeout(this.#timer);
    return turn.then(() => this.#timer && this.#start(remainingMs));
  }

  release(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#signal?.removeEventListener("abort", this.#cancel);
  }

  #start(ms: number): void {
    const message = `The API did not finish answering within ${this.#timeoutMs} ms.`;
    clearTimeout(this.#timer);
    this.#endsAt = performance.now() + ms;
    this.#timer = setTimeout(
      () => this.#end(new Interruption("timeout", message)),
      Math.min(ms, LONGEST_DELAY_MS),
    );
  }

  readonly #cancel = (): void =>
    this.#end(new Interruption("cancelled", "The call was cancelled."));

  #end(interruption: Interruption): void {
    this.#interruption ??= interruption;
    this.#interruptWait?.(this.#interruption);
  }
}
