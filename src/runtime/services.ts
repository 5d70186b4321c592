import type { Environment } from "./base/caller.js";
import type { ToolRegistry } from "./core/capabilities/tool-registry.js";
import type { Catalog } from "../contract/catalog.js";
import type { Platform } from "./core/platform.js";
import type { Hooks } from "./core/definition.js";
import type { LogWriter } from "./base/logger.js";
import type { MaskingPolicy } from "./shape/masking/policy.js";
import type { Settings } from "./base/settings.js";
import type { Store } from "./base/store.js";
import type { Upstream } from "./upstream/types.js";

/** What every call in the process shares. */
export interface Services {
  catalog: Catalog;
  hooks: Hooks;
  env: Environment;
  settings: Settings;
  platform: Platform;
  tools: ToolRegistry;
  masking: MaskingPolicy;
  logWriter: LogWriter;
  store(): Store;
  /** Loads the HTTP client on first need. */
  upstream(): Promise<Upstream>;
}
