import { createMemoryStore, type Records, type Store, type WindowCount } from "../base/store.js";

/** The part of a Durable Object's SQLite storage that is used. */
export interface Sql {
  exec(query: string, ...values: (string | number)[]): Cursor;
}

interface Cursor {
  one(): Record<string, unknown>;
  toArray(): Record<string, unknown>[];
}

/** Cloudflare drops an idle object from memory within seconds, so counts and claims are stored. */
export function createSqlStore(sql: Sql): Store {
  sql.exec(`CREATE TABLE IF NOT EXISTS counts (key TEXT PRIMARY KEY, count INTEGER, expires INTEGER);
    CREATE INDEX IF NOT EXISTS counts_by_expiry ON counts (expires)`);

  function add(key: string, lifeMs: number, amount: number): WindowCount {
    const now = Date.now();
    sql.exec("DELETE FROM counts WHERE expires <= ?", now);
    const upsert = `INSERT INTO counts VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET count = count + excluded.count RETURNING count, expires`;
    const { count, expires } = sql.exec(upsert, key, amount, now + lifeMs).one();
    return { count: Number(count), resetMs: Number(expires) - now };
  }

  return {
    ...createMemoryStore(),
    claimOnce: async (key, ttlMs) => add(`once:${key}`, ttlMs, 1).count === 1,
    count: async (key, windowMs, amount = 1) => add(`count:${key}`, windowMs, amount),
    records: createSqlRecords(sql),
  };
}

function createSqlRecords(sql: Sql): Records {
  sql.exec(`CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, value TEXT, expires INTEGER);
    CREATE INDEX IF NOT EXISTS records_by_expiry ON records (expires)`);

  function insert(or: "REPLACE" | "IGNORE", key: string, value: string, ttlMs: number): boolean {
    const now = Date.now();
    sql.exec("DELETE FROM records WHERE expires <= ?", now);
    const query = `INSERT OR ${or} INTO records VALUES (?, ?, ?) RETURNING key`;
    return sql.exec(query, key, value, now + ttlMs).toArray().length > 0;
  }

  return {
    isDurable: true,
    async get(key) {
      const query = "SELECT value FROM records WHERE key = ? AND expires > ?";
      return sql.exec(query, key, Date.now()).toArray()[0]?.value as string | undefined;
    },
    put: async (...record) => void insert("REPLACE", ...record),
    add: async (...record) => insert("IGNORE", ...record),
    delete: async (key) => void sql.exec("DELETE FROM records WHERE key = ?", key),
  };
}

/** A random secret that is made once, so that a confirmation outlasts the object's memory. */
export function storedSecret(sql: Sql): string {
  sql.exec("CREATE TABLE IF NOT EXISTS secret (id INTEGER PRIMARY KEY, value TEXT)");
  sql.exec("INSERT OR IGNORE INTO secret VALUES (1, ?)", crypto.randomUUID() + crypto.randomUUID());
  return String(sql.exec("SELECT value FROM secret").one().value);
}
