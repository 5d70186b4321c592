import type { Server, ServerContext } from "@modelcontextprotocol/server";
import { type Environment, type Identity, LOCAL_IDENTITY } from "../base/caller.js";
import { createMcpServer } from "./server.js";
import { ToolRegistry } from "../core/capabilities/tool-registry.js";
import type { Catalog } from "../../contract/catalog.js";
import type { ServerDefinition } from "../core/definition.js";
import { type LogDestination, LogWriter, type Logger, createLogger } from "../base/logger.js";
import { MaskingPolicy } from "../shape/masking/policy.js";
import type { Platform } from "../core/platform.js";
import type { Services } from "../services.js";
import { type Settings, readSettings } from "../base/settings.js";
import { type Store, createMemoryStore } from "../base/store.js";
import { readUpstreamSettings } from "../upstream/settings.js";
import type { Upstream } from "../upstream/types.js";

export interface AppOptions {
  env: Environment;
  platform: Platform;
  logTo: LogDestination;
}

/** A server's state, apart from any connection. There is one in a process. */
export interface App {
  catalog: Catalog;
  env: Environment;
  settings: Settings;
  log: Logger;
  /** Cheap enough to run for each HTTP request. `identify` says who made a request. */
  createServer(identify?: (context: ServerContext) => Identity): Server;
  /** Replaces the memory store with one that replicas share. Whoever opened it closes it. */
  useStore(store: Store): void;
  /** Keeps a credential out of results and logs. */
  addSecret(secret: string): void;
  close(): Promise<void>;
}

/** Throws `SettingsError` when a variable or the definition is wrong. */
export function createApp(definition: ServerDefinition, options: AppOptions): App {
  const { catalog, hooks = {} } = definition;
  const { env } = options;
  const settings = readSettings(env);
  // The HTTP client loads later, but a variable that it cannot read should stop the start.
  if (catalog.api) readUpstreamSettings(catalog.api, env);
  const masking = new MaskingPolicy(catalog.redact ?? {}, env);
  const logWriter = new LogWriter(options.logTo, settings.logLevel);
  const log = createLogger(logWriter, (fields) => masking.masker("log").mask(fields));
  const addSecret = (secret: string): void => masking.secrets.add(secret);

  let sharedStore: Store | undefined;
  let memoryStore: Store | undefined;
  let upstream: Promise<Upstream> | undefined;

  async function openUpstream(): Promise<Upstream> {
    const { createUpstream } = await import("../upstream/upstream.js");
    return createUpstream(catalog.api ?? {}, { env, log, hooks, onSecret: addSecret });
  }

  const services: Services = {
    catalog,
    hooks,
    env,
    settings,
    platform: options.platform,
    tools: new ToolRegistry(definition, settings, log),
    masking,
    logWriter,
    store: () => sharedStore ?? (memoryStore ??= createMemoryStore()),
    upstream: () => (upstream ??= openUpstream()),
  };

  return {
    catalog,
    env,
    settings,
    log,
    createServer: (identify = () => LOCAL_IDENTITY) => createMcpServer(services, identify),
    useStore(store) {
      sharedStore = store;
    },
    addSecret,
    async close() {
      const opened = await upstream?.catch(() => undefined);
      await Promise.all([opened?.close(), memoryStore?.close()]);
    },
  };
}
