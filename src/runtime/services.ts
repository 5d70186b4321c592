import type { Environment } from "./caller.js";
import type { ToolRegistry } from "./capabilities/tool-registry.js";
import type { Catalog } from "./catalog.js";
import type { Hooks } from "./definition.js";
import type { LogWriter } from "./log/logger.js";
import type { MaskingPolicy } from "./masking/policy.js";
import type { Settings } from "./settings.js";
import type { Store } from "./store/store.js";
import type { Upstream } from "./upstream/types.js";

/** What every call in the process shares. */
export interface Services {
  catalog: Catalog;
  hooks: Hooks;
  env: Environment;
  settings: Settings;
  /** The project's folder. */
  root: string;
  tools: ToolRegistry;
  masking: MaskingPolicy;
  logWriter: LogWriter;
  store(): Store;
  /** Loads the HTTP client on first need. */
  upstream(): Promise<Upstream>;
}
