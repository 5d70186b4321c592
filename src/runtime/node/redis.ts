import { once } from "node:events";
import { createClient } from "@redis/client";
import { SettingsError, ToolError } from "../../base/errors.js";
import type { Logger } from "../base/logger.js";
import { createMemoryStore, type Store } from "../base/store.js";

const TIMEOUT_MS = 1000;
/** After a failure, counting stays local this long, so that a hung Redis does not slow every call. */
const REST_MS = 5000;

const COUNT = `
local count = redis.call("INCRBY", KEYS[1], ARGV[1])
if redis.call("PTTL", KEYS[1]) < 0 then redis.call("PEXPIRE", KEYS[1], ARGV[2]) end
return {count, redis.call("PTTL", KEYS[1])}`;

/** `GETDEL` needs Redis 6.2. */
const TAKE = `
local value = redis.call("GET", KEYS[1])
redis.call("DEL", KEYS[1])
return value`;

export interface RedisOptions {
  /** Keeps apart the servers that share one Redis. */
  namespace: string;
  log: Logger;
  onSecret(secret: string): void;
}

/**
 * A store that replicas share. While Redis is down, nothing can be claimed, so nothing is
 * confirmed, and each replica counts for itself.
 */
export async function createRedisStore(url: string, options: RedisOptions): Promise<Store> {
  const { namespace, log } = options;
  const client = connectTo(url, options);
  const local = createMemoryStore();
  let failedAt: number | undefined;

  function noteFailure(error: unknown): void {
    if (failedAt === undefined) {
      const reason = error instanceof Error ? error.message : String(error);
      log.error({ reason }, "Redis is down: confirmations are refused, and limits are per replica");
    }
    failedAt = Date.now();
  }

  function noteSuccess(): void {
    if (failedAt !== undefined) log.info("Redis is back");
    failedAt = undefined;
  }

  async function run<Reply>(...command: (string | number)[]): Promise<Reply> {
    try {
      const reply = await withDeadline(client.sendCommand<Reply>(command.map(String)));
      noteSuccess();
      return reply;
    } catch (error) {
      noteFailure(error);
      throw error;
    }
  }

  const onRecord = (
    command: string,
    key: string,
    ...rest: (string | number)[]
  ): Promise<string | null> =>
    run<string | null>(command, `${namespace}:record:${key}`, ...rest).catch((cause: unknown) => {
      throw new ToolError("UPSTREAM_UNAVAILABLE", "The server cannot reach Redis.", {
        hint: "Try again shortly.",
        cause,
      });
    });

  client.on("error", noteFailure).on("ready", noteSuccess);
  // The client reconnects for as long as it is open, so the server may start before Redis does.
  client.connect().catch(() => {});
  await withDeadline(once(client, "ready")).catch(noteFailure);

  return {
    async claimOnce(key, ttlMs) {
      const name = `${namespace}:once:${key}`;
      const reply = await run("SET", name, 1, "NX", "PX", Math.max(1, Math.ceil(ttlMs))).catch(
        unrecorded,
      );
      return reply !== null;
    },
    async keep(key, value, ttlMs) {
      await run("SET", `${namespace}:kept:${key}`, value, "PX", ttlMs).catch(unrecorded);
    },
    async take(key) {
      const value = await run<string | null>("EVAL", TAKE, 1, `${namespace}:kept:${key}`).catch(
        unrecorded,
      );
      return value ?? undefined;
    },
    async count(key, windowMs, amount = 1) {
      const own = local.count(key, windowMs, amount);
      if (failedAt !== undefined && Date.now() - failedAt < REST_MS) return own;
      const name = `${namespace}:count:${key}`;
      return run<[number, number]>("EVAL", COUNT, 1, name, amount, windowMs).then(
        ([count, resetMs]) => ({ count, resetMs }),
        () => own,
      );
    },
    records: {
      isDurable: true,
      get: async (key) => (await onRecord("GET", key)) ?? undefined,
      put: (key, value, ttlMs) => onRecord("SET", key, value, "PX", ttlMs).then(() => {}),
      add: async (key, value, ttlMs) =>
        (await onRecord("SET", key, value, "NX", "PX", ttlMs)) !== null,
      delete: (key) => onRecord("DEL", key).then(() => {}),
    },
    close() {
      if (client.isOpen) client.destroy();
      return local.close();
    },
  };
}

function unrecorded(cause: unknown): never {
  throw new ToolError("UPSTREAM_UNAVAILABLE", "The confirmation could not be recorded.", {
    hint: "Nothing was run. The server cannot reach Redis; try again shortly.",
    cause,
  });
}

function connectTo(url: string, options: RedisOptions): ReturnType<typeof createClient> {
  try {
    const { password } = new URL(url);
    if (password)
      for (const form of [password, decodeURIComponent(password)]) options.onSecret(form);
    return createClient({
      url,
      disableOfflineQueue: true,
      socket: { reconnectStrategy: (attempts) => Math.min(100 * 2 ** attempts, 2000) },
    });
  } catch {
    // The parser's own message would quote the password.
    throw new SettingsError(
      "MCP_REDIS_URL must look like redis://user:password@host:6379/0, or rediss:// for TLS.",
    );
  }
}

/** The client's own timeout stops counting once a command is written. */
function withDeadline<Value>(pending: Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`No reply in ${TIMEOUT_MS} ms.`)), TIMEOUT_MS);
    void pending.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
