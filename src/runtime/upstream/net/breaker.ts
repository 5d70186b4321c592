import { ToolError } from "../../../base/errors.js";

/** Refuses calls to an origin that keeps failing, and lets one through after each pause to test it. */
export class Breaker {
  readonly #threshold: number;
  readonly #cooldownMs: number;
  readonly #failing = new Map<string, { failures: number; openUntil: number }>();
  readonly #lastSuccessAt = new Map<string, number>();

  /** A threshold of 0 turns it off. */
  constructor(threshold: number, cooldownMs: number) {
    this.#threshold = threshold;
    this.#cooldownMs = cooldownMs;
  }

  admit(origin: string): void {
    const state = this.#failing.get(origin);
    if (state === undefined || state.failures < this.#threshold) return;
    const now = performance.now();
    if (now >= state.openUntil) {
      state.openUntil = now + this.#cooldownMs;
      return;
    }
    const retryAfterSeconds = Math.ceil((state.openUntil - now) / 1000);
    throw new ToolError(
      "UPSTREAM_UNAVAILABLE",
      `The last ${state.failures} calls to ${origin} failed, so this one was not sent.`,
      {
        hint: `The circuit breaker is open. Try again in ${retryAfterSeconds} s.`,
        details: { retryAfterSeconds },
      },
    );
  }

  succeeded(origin: string): void {
    this.#failing.delete(origin);
    this.#lastSuccessAt.set(origin, performance.now());
  }

  /** A few stalled calls time out together, which is no outage if others succeeded while they waited. */
  failed(origin: string, startedAt: number): void {
    if (this.#threshold === 0 || (this.#lastSuccessAt.get(origin) ?? 0) > startedAt) return;
    const failures = (this.#failing.get(origin)?.failures ?? 0) + 1;
    this.#failing.set(origin, { failures, openUntil: performance.now() + this.#cooldownMs });
  }
}
