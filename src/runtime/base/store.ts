/** The little state that replicas must agree on: used confirmations, paused scripts and call counts. */
export interface Store {
  /** True for the first claim of `key` within `ttlMs`. Rejects when that cannot be established. */
  claimOnce(key: string, ttlMs: number): Promise<boolean>;
  /** Adds `amount`, one by default, to a window that starts with the first count of `key`. */
  count(key: string, windowMs: number, amount?: number): Promise<WindowCount>;
  /** Holds `value` for one `take` within `ttlMs`. */
  keep(key: string, value: string, ttlMs: number): Promise<void>;
  take(key: string): Promise<string | undefined>;
  records: Records;
  close(): Promise<void>;
}

/** Texts that are kept until they expire. Each method rejects when the store cannot be reached. */
export interface Records {
  /** Whether they outlast the process. */
  isDurable: boolean;
  get(key: string): Promise<string | undefined>;
  put(key: string, value: string, ttlMs: number): Promise<void>;
  /** Puts a value unless the key has one, and says whether it did. */
  add(key: string, value: string, ttlMs: number): Promise<boolean>;
  delete(key: string): Promise<void>;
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
const MAX_KEPT_CHARACTERS = 128 * 1024 * 1024;

/** A store for one process. It holds no timer: expired entries go whenever the map has doubled. */
export function createMemoryStore(): Store {
  const entries = new Map<string, Entry>();
  const kept = new Map<string, { value: string; expiresAt: number }>();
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
    async keep(key, value, ttlMs) {
      const now = Date.now();
      kept.set(key, { value, expiresAt: now + ttlMs });
      let size = 0;
      // The oldest make room for the newest.
      for (const [name, each] of [...kept].toReversed()) {
        size += each.value.length;
        if (each.expiresAt <= now || size > MAX_KEPT_CHARACTERS) kept.delete(name);
      }
    },
    async take(key) {
      const found = kept.get(key);
      kept.delete(key);
      return found && found.expiresAt > Date.now() ? found.value : undefined;
    },
    records: createMemoryRecords(),
    async close() {
      entries.clear();
      kept.clear();
    },
  };
}

function createMemoryRecords(): Records {
  const records = new Map<string, { value: string; expiresAt: number }>();
  let sweepSize = FIRST_SWEEP_SIZE;

  function get(key: string): string | undefined {
    const found = records.get(key);
    return found && found.expiresAt > Date.now() ? found.value : undefined;
  }

  function put(key: string, value: string, ttlMs: number): true {
    if (records.size >= sweepSize) {
      for (const name of records.keys()) if (get(name) === undefined) records.delete(name);
      sweepSize = Math.max(FIRST_SWEEP_SIZE, records.size * 2);
    }
    records.set(key, { value, expiresAt: Date.now() + ttlMs });
    return true;
  }

  return {
    isDurable: false,
    get: async (key) => get(key),
    put: async (...record) => void put(...record),
    add: async (key, ...rest) => get(key) === undefined && put(key, ...rest),
    delete: async (key) => void records.delete(key),
  };
}
