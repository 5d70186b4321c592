import type { Catalog } from "../../../contract/catalog.js";
import type { Caller } from "../../base/caller.js";
import type { Settings } from "../../base/settings.js";
import type { Store } from "../../base/store.js";
import type { Send } from "../call.js";
import type { Shaper } from "./shaper.js";
import type { ToolRegistry } from "./tool-registry.js";
import type { ToolCapabilities } from "./tools.js";
import type { Invoke } from "../invoke.js";
import type { Platform } from "../platform.js";

/** What the server gives its features. */
export interface FeatureHost {
  catalog: Catalog;
  settings: Settings;
  platform: Platform;
  registry: ToolRegistry;
  invoke: Invoke;
  /** Sends through every feature. */
  send: Send;
  capabilityOf: ToolCapabilities;
  shape: Shaper;
  store: () => Store;
  /** Counts one call against the caller's rate limit. Throws `RATE_LIMITED`. */
  spend: (caller: Caller) => Promise<void>;
}
