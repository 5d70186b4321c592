import type { Server, ServerContext } from "@modelcontextprotocol/server";
import type { Catalog } from "../../contract/catalog.js";
import { type Environment, type Identity, LOCAL_IDENTITY } from "../base/caller.js";
import { type LogDestination, LogWriter, type Logger, createLogger } from "../base/logger.js";
import { type Settings, readSettings } from "../base/settings.js";
import { type Store, createMemoryStore } from "../base/store.js";
import type { FeatureHost } from "../core/capabilities/host.js";
import { ToolRegistry } from "../core/capabilities/tool-registry.js";
import type { ServerDefinition } from "../core/definition.js";
import type { Platform } from "../core/platform.js";
import { hasTelemetry } from "../core/trace.js";
import { MaskingPolicy } from "../features/masking/policy.js";
import { Tokens } from "../features/masking/tokens.js";
import type { Approvals, PageAccess } from "./approvals.js";
import { type Calls, createMcpServer } from "./server.js";

type Spend = FeatureHost["spend"];

export interface AppOptions {
  env: Environment;
  platform: Platform;
  logTo: LogDestination;
}

/** A server's state, apart from any connection. There is one in a process. */
export interface App {
  catalog: Catalog;
  hooks: ServerDefinition["hooks"];
  platform: Platform;
  env: Environment;
  settings: Settings;
  log: Logger;
  /** Cheap enough to run for each HTTP request. `identify` says who made a request. */
  createServer(identify?: (context: ServerContext) => Identity): Server;
  /** Replaces the memory store with one that replicas share. Whoever opened it closes it. */
  useStore(store: Store): void;
  /** Counts the calls that a script makes, as the transport counts its requests. */
  useRateLimit(spend: Spend): void;
  /** Says how the user gets to a page, under `MCP_CONFIRM=page`. It must come before the first call. */
  usePages(access: PageAccess): void;
  /** What serves those pages. */
  approvals(): Promise<Approvals>;
  /** Keeps a credential out of results and logs. */
  addSecret(secret: string): void;
  /** Loads code that a first call is sure to need. It sends nothing, and runs no handler. */
  warmUp(): Promise<void>;
  close(): Promise<void>;
}

/** Throws `SettingsError` when a variable or the definition is wrong. */
export function createApp(definition: ServerDefinition, options: AppOptions): App {
  const { catalog } = definition;
  const { env, platform } = options;
  const settings = readSettings(env, catalog);
  const masking = new MaskingPolicy(
    catalog.redact ?? {},
    settings.secrets,
    new Tokens(platform.cryptography, catalog.name, settings.secret),
  );
  const logWriter = new LogWriter(options.logTo, settings.logLevel);
  const log = createLogger(logWriter, (fields) => masking.masker("log").mask(fields));
  const addSecret = (secret: string): void => masking.secrets.add(secret);

  let sharedStore: Store | undefined;
  let memoryStore: Store | undefined;
  const store = (): Store => sharedStore ?? (memoryStore ??= createMemoryStore());
  let spend: Spend | undefined;
  let pages: PageAccess | undefined;
  if (env.OTEL_EXPORTER_OTLP_ENDPOINT && !hasTelemetry())
    log.warn(
      "OTEL_EXPORTER_OTLP_ENDPOINT is set, but no OpenTelemetry SDK is loaded. Start one with node --import, or in src/server.ts.",
    );
  const registry = new ToolRegistry(definition, settings, log);
  let loaded: Promise<Calls> | undefined;
  const calls = (): Promise<Calls> =>
    (loaded ??= import("./calls.js").then(({ createCalls }) =>
      createCalls(definition, {
        settings,
        platform,
        registry,
        store,
        masking,
        logWriter,
        log,
        onSecret: addSecret,
        pages,
        spend: async (caller) => spend?.(caller),
      }),
    ));

  return {
    catalog,
    hooks: definition.hooks,
    platform,
    env,
    settings,
    log,
    createServer: (identify = () => LOCAL_IDENTITY) =>
      createMcpServer({ definition, settings, registry, calls }, identify),
    useStore(shared) {
      sharedStore = shared;
    },
    useRateLimit(limit) {
      spend = limit;
    },
    usePages(access) {
      pages = access;
    },
    approvals: async () => (await calls()).approvals!,
    addSecret,
    async warmUp() {
      // Node loads its clock on first use, and masking compiles its patterns.
      masking.masker("log").mask({ at: performance.now(), text: "a 1" });
      const { mode } = await registry.view(LOCAL_IDENTITY.caller);
      await calls();
      if (mode === "list") await Promise.all(catalog.groups.map((group) => group.load()));
    },
    async close() {
      await Promise.all([loaded?.then((it) => it.close()), memoryStore?.close()]);
    },
  };
}
