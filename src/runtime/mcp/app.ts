import { apisOf } from "../../contract/apis.js";
import type { Server, ServerContext } from "@modelcontextprotocol/server";
import { type Environment, type Identity, LOCAL_IDENTITY } from "../base/caller.js";
import { lazy } from "../../base/lazy.js";
import type { DownloadOptions } from "../core/capabilities/downloads.js";
import { createShaper } from "../core/capabilities/shaper.js";
import { toolCapabilities } from "../core/capabilities/tools.js";
import { createInvoke, type Invoke } from "../core/invoke.js";
import type { Features } from "../core/feature.js";
import { hasTelemetry } from "../core/trace.js";
import { createRunner } from "../core/runner.js";
import { presentedSecrets } from "../upstream/auth/presented.js";
import type { HeldCalls } from "./held-calls.js";
import { type McpServerOptions, createMcpServer } from "./server.js";
import { ToolRegistry } from "../core/capabilities/tool-registry.js";
import type { Catalog } from "../../contract/catalog.js";
import type { ServerDefinition } from "../core/definition.js";
import { type LogDestination, LogWriter, type Logger, createLogger } from "../base/logger.js";
import { MaskingPolicy } from "../features/masking/policy.js";
import { Tokens } from "../features/masking/tokens.js";
import type { Platform } from "../core/platform.js";
import { type Settings, readSettings } from "../base/settings.js";
import { type Store, createMemoryStore } from "../base/store.js";
import type { Upstream } from "../upstream/types.js";

type Spend = McpServerOptions["tools"]["spend"];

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
  /** Counts the calls that a script makes, as the transport counts its requests. */
  useRateLimit(spend: Spend): void;
  /** Keeps a credential out of results and logs. */
  addSecret(secret: string): void;
  /** Loads code that a first call is sure to need. It sends nothing, and runs no handler. */
  warmUp(): Promise<void>;
  close(): Promise<void>;
}

const telemetry = lazy(() => import("../core/telemetry.js"));

/** Throws `SettingsError` when a variable or the definition is wrong. */
export function createApp(definition: ServerDefinition, options: AppOptions): App {
  const { catalog, hooks = {} } = definition;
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
  let upstream: Promise<Upstream> | undefined;

  async function openUpstream(): Promise<Upstream> {
    const { createUpstream } = await import("../upstream/upstream.js");
    return createUpstream(catalog, { settings, platform, log, hooks, onSecret: addSecret });
  }

  const { filesDir } = settings;
  const downloads = lazy(async () => {
    const { createDownloads } = await import("../core/capabilities/downloads.js");
    const read: DownloadOptions["read"] = (name) => platform.readUpload(filesDir, name);
    return createDownloads({ serverName: catalog.name, secret: settings.secret, read });
  });
  const plain = createInvoke({
    serverName: catalog.name,
    settings,
    masking,
    logWriter,
    secretsOf: (identity) => presentedSecrets(identity, catalog),
  });
  const tracing = lazy(async () => (await telemetry()).traced(plain));
  const invoke: Invoke = (...call) =>
    hasTelemetry() ? tracing().then((traced) => traced(...call)) : plain(...call);
  if (env.OTEL_EXPORTER_OTLP_ENDPOINT && !hasTelemetry())
    log.warn(
      "OTEL_EXPORTER_OTLP_ENDPOINT is set, but no OpenTelemetry SDK is loaded. Start one with node --import, or in src/server.ts.",
    );
  const features: Features = lazy(async () =>
    (await import("../features/features.js")).FEATURES.map((create) => create(server.tools)),
  );
  const runner = createRunner({
    features,
    upstream: () => (upstream ??= openUpstream()),
    onFailure: hooks.onFailure,
    projectFile: platform.projectFile,
    settings,
    apiTimeoutMs: Math.max(0, ...apisOf(catalog).map(([name]) => settings.api(name).timeoutMs)),
  });
  const registry = new ToolRegistry(definition, settings, log);
  const shape = createShaper({
    registry,
    features,
    platform,
    filesDir,
    maxBytes: settings.maxResultBytes,
    downloads,
  });
  const offer = lazy(async () =>
    definition.resources?.length || definition.prompts?.length
      ? (await import("../core/capabilities/in-code.js")).withCode(definition)
      : catalog,
  );
  let held: Promise<HeldCalls> | undefined;
  const resources = lazy(async () => {
    const { Resources } = await import("../core/capabilities/resources.js");
    return new Resources((await offer()).resources ?? [], runner, platform.readProjectFile);
  });

  // A server that only lists and calls tools loads nothing for resources, prompts or confirmation.
  const server: McpServerOptions = {
    catalog,
    tools: {
      invoke,
      registry,
      capabilityOf: toolCapabilities(registry, runner, shape),
      catalog,
      shape,
      settings,
      platform,
      features,
      send: runner.send,
      store,
      spend: async (caller) => spend?.(caller),
    },
    offer,
    suggesting: { invoke, runner },
    held: () => (held ??= import("./held-calls.js").then(({ HeldCalls }) => new HeldCalls())),
    async readResource(uri, requester) {
      const { readResource } = await import("./resources.js");
      return readResource({ invoke, resources: await resources(), downloads }, uri, requester);
    },
    async getPrompt(params, requester) {
      const { getPrompt } = await import("./prompts.js");
      const { prompts = [] } = await offer();
      const parts = {
        invoke,
        prompts,
        runner,
        resources: await resources(),
        restrictions: settings,
      };
      return getPrompt(parts, params, requester);
    },
    confirmation: lazy(async () => {
      const { createConfirmation } = await import("./confirmation.js");
      return createConfirmation({ serverName: catalog.name, secret: settings.secret, store });
    }),
  };

  return {
    catalog,
    env,
    settings,
    log,
    createServer: (identify = () => LOCAL_IDENTITY) => createMcpServer(server, identify),
    useStore(shared) {
      sharedStore = shared;
    },
    useRateLimit(limit) {
      spend = limit;
    },
    addSecret,
    async warmUp() {
      // Node loads its clock on first use, and masking compiles its patterns.
      masking.masker("log").mask({ at: performance.now(), text: "a 1" });
      const { mode } = await registry.view(LOCAL_IDENTITY.caller);
      if (mode === "search") (await import("../core/capabilities/executors.js")).warmExecutors();
      else await Promise.all(catalog.groups.map((group) => group.load()));
      await features();
      if (apisOf(catalog).length > 0) await (upstream ??= openUpstream());
    },
    async close() {
      (await held)?.close();
      const opened = await upstream?.catch(() => undefined);
      await Promise.all([opened?.close(), memoryStore?.close()]);
      if (hasTelemetry()) await (await telemetry()).flush();
    },
  };
}
