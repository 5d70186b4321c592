import { lazy } from "../../base/lazy.js";
import type { Store } from "../base/store.js";
import type { ServerDefinition } from "../core/definition.js";
import { type Handler, mount, type MountOptions } from "../http/mount.js";
import { createNodeApp } from "./app.js";
import { fetchersOf, openRedis, openStateFolder } from "./services.js";

export type { Handler, MountOptions };

/**
 * Serves MCP from inside another server, with every guard of `--http`. It cannot see where that
 * server listens, so it throws unless callers are authenticated or `MCP_ALLOW_UNAUTHENTICATED` is 1.
 */
export function createHandler(definition: ServerDefinition, options: MountOptions = {}): Handler {
  const { env = process.env, path, logTo } = options;
  const app = createNodeApp(definition, { env, logTo });
  const { redisUrl } = app.settings.http();
  const store = redisUrl ? openedOnUse(() => openRedis(app, redisUrl)) : openStateFolder(app);
  return mount(app, { path, store, ...fetchersOf(app) });
}

function openedOnUse(open: () => Promise<Store>): Store {
  let opening: Promise<Store> | undefined;
  const store = lazy(() => (opening = open()));
  return {
    claimOnce: async (...args) => (await store()).claimOnce(...args),
    count: async (...args) => (await store()).count(...args),
    keep: async (...args) => (await store()).keep(...args),
    take: async (...args) => (await store()).take(...args),
    records: {
      isDurable: true,
      get: async (...args) => (await store()).records.get(...args),
      put: async (...args) => (await store()).records.put(...args),
      add: async (...args) => (await store()).records.add(...args),
      delete: async (...args) => (await store()).records.delete(...args),
    },
    close: async () => (await opening?.catch(() => undefined))?.close(),
  };
}
