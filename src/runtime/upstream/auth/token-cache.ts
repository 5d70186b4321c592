import { ToolError } from "../../../contract/errors.js";
import type { SecretListener } from "../types.js";

export interface Token {
  value: string;
  /** Absent when only a 401 will tell. */
  lifetimeMs?: number;
}

interface Entry {
  value: Promise<string>;
  renewAt: number;
}

const MAX_ENTRIES = 1000;
const MAX_MARGIN_MS = 30_000;
/** Services lock an account after a few wrong passwords, so a refusal stands for a while. */
const REFUSAL_MS = 10_000;

/** Tokens by key. Concurrent calls share one request for a token, and the least recently used go first. */
export class TokenCache {
  readonly #entries = new Map<string, Entry>();
  readonly #onSecret: SecretListener;

  constructor(onSecret: SecretListener) {
    this.#onSecret = onSecret;
  }

  async get(
    key: string,
    obtain: () => Promise<Token>,
  ): Promise<{ value: string; discard: () => void }> {
    const cached = this.#entries.get(key);
    const entry =
      cached !== undefined && performance.now() < cached.renewAt ? cached : startEntry(obtain);
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    for (const oldest of this.#entries.keys()) {
      if (this.#entries.size <= MAX_ENTRIES) break;
      this.#entries.delete(oldest);
    }
    const value = await entry.value;
    // The masker forgets old secrets, so each token that is still in use is reported again.
    this.#onSecret(value);
    // A late 401 expires only the token that it was for, never the one that replaced it.
    return { value, discard: () => void (entry.renewAt = 0) };
  }
}

function startEntry(obtain: () => Promise<Token>): Entry {
  const entry: Entry = {
    renewAt: Infinity,
    value: obtain().then(
      ({ value, lifetimeMs = Infinity }) => {
        entry.renewAt = performance.now() + lifetimeMs - Math.min(lifetimeMs / 4, MAX_MARGIN_MS);
        return value;
      },
      (error: unknown) => {
        const isRefusal = error instanceof ToolError && error.code === "UNAUTHENTICATED";
        entry.renewAt = isRefusal ? performance.now() + REFUSAL_MS : 0;
        throw error;
      },
    ),
  };
  return entry;
}
