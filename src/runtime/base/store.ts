/** The little state that replicas must agree on: used confirmations and call counts. */
export interface Store {
  /** True for the first claim of `key` within `ttlMs`. Rejects when that cannot be established. */
  claimOnce(key: string, ttlMs: number): Promise<boolean>;
  /** Adds `amount`, one by default, to a window that starts with the first count of `key`. */
  count(key: string, windowMs: number, amount?: number): Promise<WindowCount>;
  close(): Promise<void>;
}

export interface WindowCount {
  count: number;
  /** The time left in the window. */
  resetMs: number;
}

interface Entry {
  count: number;
  expiresAt: number;
}

const FIRST_SWEEP_SIZE = 1024;

/** A store for one process. It holds no timer: expired entries go whenever the map has doubled. */
export function createMemoryStore(): Store {
  const entries = new Map<string, Entry>();
  let sweepSize = FIRST_SWEEP_SIZE;

  function sweep(now: number): void {
    for (const [key, entry] of entries) if (entry.expiresAt <= now) entries.delete(key);
    sweepSize = Math.max(FIRST_SWEEP_SIZE, entries.size * 2);
  }

  function add(key: string, lifeMs: number, amount: number): WindowCount {
    const now = Date.now();
    let entry = entries.get(key);
    if (!entry || entry.expiresAt <= now) {
      if (entries.size >= sweepSize) sweep(now);
      entry = { count: 0, expiresAt: now + lifeMs };
      entries.set(key, entry);
    }
    entry.count += amount;
    return { count: entry.count, resetMs: entry.expiresAt - now };
  }

  return {
    claimOnce: (key, ttlMs) => Promise.resolve(add(`once:${key}`, ttlMs, 1).count === 1),
    count: (key, windowMs, amount = 1) => Promise.resolve(add(`count:${key}`, windowMs, amount)),
    close: () => Promise.resolve(entries.clear()),
  };
}
