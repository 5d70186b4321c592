import { ToolError } from "../../../base/errors.js";
import { valueAt } from "../../../base/fields.js";
import { parseJson } from "../../../wire/long-numbers.js";

export interface Token<Value = string> {
  value: Value;
  /** Absent when only a 401 will tell. */
  lifetimeMs?: number;
}

/** What a JWT says of its own end. */
export function jwtLifetimeMs(token = ""): number | undefined {
  const claims = parseJson(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
  const lifetimeMs = Number(valueAt(claims, "exp")) * 1000 - Date.now();
  return lifetimeMs > 0 ? lifetimeMs : undefined;
}

interface Entry<Value> {
  value: Promise<Value>;
  renewAt: number;
}

const MAX_ENTRIES = 1000;
const MAX_MARGIN_MS = 30_000;
/** Services lock an account after a few wrong passwords, so a refusal stands for a while. */
const REFUSAL_MS = 10_000;

/** Tokens by key. Concurrent calls share one request for a token, and the least recently used go first. */
export class TokenCache<Value = string> {
  readonly #entries = new Map<string, Entry<Value>>();
  readonly #onSecret: (value: Value) => void;

  constructor(onSecret: (value: Value) => void) {
    this.#onSecret = onSecret;
  }

  async get(
    key: string,
    obtain: () => Promise<Token<Value>>,
  ): Promise<{ value: Value; discard: () => void }> {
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

function startEntry<Value>(obtain: () => Promise<Token<Value>>): Entry<Value> {
  const entry: Entry<Value> = {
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
