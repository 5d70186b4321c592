// All that answers a call. It loads with the first one, so that a server lists its tools without it.
import type { Identity } from "../base/caller.js";
import { lazy } from "../../base/lazy.js";
import { apisOf } from "../../wire/apis.js";
import type { LogWriter, Logger } from "../base/logger.js";
import type { Records } from "../base/store.js";
import { createDownloads } from "../core/capabilities/downloads.js";
import type { FeatureHost } from "../core/capabilities/host.js";
import { withCode } from "../core/capabilities/in-code.js";
import { Resources } from "../core/capabilities/resources.js";
import { createShaper } from "../core/capabilities/shaper.js";
import { toolCapabilities } from "../core/capabilities/tools.js";
import type { ServerDefinition } from "../core/definition.js";
import type { Feature } from "../core/feature.js";
import { createInvoke, type Invoke, type InvokeOptions } from "../core/invoke.js";
import { createRunner } from "../core/runner.js";
import { hasTelemetry } from "../core/trace.js";
import { FEATURES } from "../features/features.js";
import { presentedSecrets } from "../upstream/auth/credentials.js";
import { createUpstream } from "../upstream/upstream.js";
import { Approvals, type PageAccess } from "./approvals.js";
import { createConfirmation } from "./confirmation.js";
import { HeldCalls } from "./held-calls.js";
import { getPrompt } from "./prompts.js";
import { readResource } from "./resources.js";
import type { Calls } from "./server.js";
import { complete, instancesOf } from "./suggestions.js";
import { callTool } from "./tools.js";

interface CallsOptions extends Pick<
  FeatureHost,
  "settings" | "platform" | "registry" | "store" | "spend"
> {
  masking: InvokeOptions["masking"];
  logWriter: LogWriter;
  log: Logger;
  onSecret: (secret: string) => void;
  pages: PageAccess | undefined;
}

const telemetry = lazy(() => import("../core/telemetry.js"));

export function createCalls(definition: ServerDefinition, options: CallsOptions): Calls {
  const { catalog, hooks = {} } = definition;
  const { settings, platform, registry, store, masking, logWriter, log, onSecret, pages } = options;
  const { filesDir, secret } = settings;
  const serverName = catalog.name;

  const secretsOf = (identity: Identity): string[] => presentedSecrets(identity, catalog);
  const plain = createInvoke({ serverName, settings, masking, logWriter, secretsOf });
  const tracing = lazy(async () => (await telemetry()).traced(plain));
  const invoke: Invoke = (...call) =>
    hasTelemetry() ? tracing().then((traced) => traced(...call)) : plain(...call);

  // Features call back into the runner, so the list is filled once that exists.
  const features: Feature[] = [];
  const records = async (): Promise<Records> =>
    store().records.isDurable || !platform.openRecords ? store().records : platform.openRecords();
  const upstream = createUpstream(catalog, { settings, platform, log, hooks, onSecret, records });
  const runner = createRunner({
    features,
    upstream,
    onFailure: hooks.onFailure,
    projectFile: platform.projectFile,
    settings,
    apiTimeoutMs: Math.max(0, ...apisOf(catalog).map(([name]) => settings.api(name).timeoutMs)),
  });
  const downloads = lazy(() =>
    createDownloads({
      serverName,
      secret,
      read: (name, folder = filesDir) => platform.readUpload(folder, name),
    }),
  );
  const maxBytes = settings.maxResultBytes;
  const shape = createShaper({ registry, features, platform, filesDir, maxBytes, downloads });
  const capabilityOf = toolCapabilities(registry, runner, shape);
  const host = { ...options, catalog, invoke, capabilityOf, shape, send: runner.send, features };
  features.push(...FEATURES.map((create) => create(host)));

  const offer = lazy(() => withCode(definition));
  const resources = lazy(
    async () => new Resources((await offer()).resources ?? [], runner, platform.readProjectFile),
  );
  const held = new HeldCalls();
  return {
    offer,
    held,
    approvals: pages && new Approvals({ serverName, secret, store, held, access: pages }),
    confirmation: lazy(async () => createConfirmation({ serverName, secret, store })),
    callTool: (params, requester) => callTool(host, params, requester),
    readResource: async (uri, requester) =>
      readResource({ invoke, resources: await resources(), downloads }, uri, requester),
    async getPrompt(params, requester) {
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
    instancesOf: (resource, requester) => instancesOf({ invoke, runner }, resource, requester),
    complete: (owner, params, requester) => complete({ invoke, runner }, owner, params, requester),
    async close() {
      held.close();
      await upstream.close();
      if (hasTelemetry()) await (await telemetry()).flush();
    },
  };
}
