import { ToolError } from "../../../base/errors.js";
import type { Logger } from "../../base/logger.js";
import type { UpstreamSettings } from "../../base/settings.js";
import type { UpstreamRequest } from "../types.js";
import { Interruption } from "./deadline.js";
import { type Effect, isPermanent, transportError } from "./failures.js";
import { exchangeFollowing, type SendOptions } from "./redirects.js";
import {
  headerOf,
  type RawResponse,
  splitUrl,
  type Transport,
  TransportFailure,
} from "./transport.js";

const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 2000;
/** A 500 is neither retried nor counted as an outage, since one bad request usually causes it. */
const UNAVAILABLE = new Set([502, 503, 504]);
const TRANSIENT = new Set([408, 429, ...UNAVAILABLE]);

export interface FinalResponse extends RawResponse {
  /** An earlier attempt may have been applied, although its reply was lost. */
  repeated?: boolean;
}

type Outcome = RawResponse | TransportFailure;

/** Sends requests with retries, behind a circuit breaker. */
export class Client {
  readonly #transport: Transport;
  readonly #breaker: Breaker;
  readonly #retries: number;
  readonly #log: Logger;

  constructor(settings: UpstreamSettings, transport: Transport, log: Logger) {
    this.#transport = transport;
    this.#breaker = new Breaker(settings.breakerThreshold, settings.breakerCooldownMs);
    this.#retries = settings.retries;
    this.#log = log;
  }

  /** Resolves to the last response, whatever its status. Throws `ToolError` when there is none. */
  async send(request: UpstreamRequest, options: SendOptions): Promise<FinalResponse> {
    const { effect, deadline } = options;
    const { origin } = splitUrl(request.url);
    this.#breaker.admit(origin);
    const startedAt = performance.now();

    let outcome = await this.#attempt(request, options);
    let repeated = false;
    for (let retry = 0; retry < this.#retries && mayRepeat(outcome, effect); retry++) {
      const delayMs = delayBefore(retry, outcome);
      if (delayMs >= deadline.remainingMs) break;
      this.#log.debug({ origin, retry: retry + 1, delayMs }, "Repeating an upstream request");
      repeated ||=
        outcome instanceof TransportFailure ? outcome.sent : UNAVAILABLE.has(outcome.status);
      await deadline.sleep(delayMs);
      outcome = await this.#attempt(request, options);
    }

    this.#record(origin, outcome, startedAt);
    if (!(outcome instanceof TransportFailure))
      return repeated ? { ...outcome, repeated } : outcome;
    throw transportError(repeated ? outcome.asSent() : outcome, effect);
  }

  async #attempt(request: UpstreamRequest, options: SendOptions): Promise<Outcome> {
    options.onAttempt?.();
    try {
      return await exchangeFollowing(this.#transport, request, options);
    } catch (error) {
      if (error instanceof TransportFailure) return error;
      // A refused redirect or an oversized reply still shows that the service is up.
      this.#breaker.succeeded(splitUrl(request.url).origin);
      throw error;
    }
  }

  #record(origin: string, outcome: Outcome, startedAt: number): void {
    if (outcome instanceof TransportFailure) {
      const isCancelled =
        outcome.cause instanceof Interruption && outcome.cause.reason === "cancelled";
      // A permanent failure is quick already, and its own message is the more useful one.
      if (!isCancelled && !isPermanent(outcome) && outcome.origin === origin)
        this.#breaker.failed(origin, startedAt);
    } else if (UNAVAILABLE.has(outcome.status) && outcome.elsewhere === undefined) {
      this.#breaker.failed(origin, startedAt);
    } else {
      this.#breaker.succeeded(origin);
    }
  }
}

/** A write goes again only if it cannot have left, or if the API refused it for coming too soon. */
function mayRepeat(outcome: Outcome, effect: Effect): boolean {
  if (!(outcome instanceof TransportFailure)) {
    const { status, redirected } = outcome;
    return effect === "write" ? status === 429 && !redirected : TRANSIENT.has(status);
  }
  if (outcome.cause instanceof Interruption || isPermanent(outcome)) return false;
  return effect !== "write" || !outcome.sent;
}

/** The jitter keeps callers that failed together from returning together. */
function delayBefore(retry: number, outcome: Outcome): number {
  const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** retry, MAX_BACKOFF_MS);
  const asked = outcome instanceof TransportFailure ? undefined : retryAfterMs(outcome);
  return Math.round((asked ?? backoff / 2) + (Math.random() * backoff) / 2);
}

/** `Retry-After`, given in seconds or as a date. */
export function retryAfterMs(response: RawResponse): number | undefined {
  const text = headerOf(response, "retry-after")?.trim();
  if (text === undefined) return undefined;
  const ms = /^\d+(?:\.\d+)?$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}

/** Refuses calls to an origin that keeps failing, and lets one through after each pause to test it. */
class Breaker {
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
