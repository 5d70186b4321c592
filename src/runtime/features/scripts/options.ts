import type { Catalog } from "../../../contract/catalog.js";
import type { Caller } from "../../base/caller.js";
import type { CodeLimits } from "../../base/settings.js";
import type { Store } from "../../base/store.js";
import type { Shaper } from "../../core/capabilities/shaper.js";
import type { Invoke } from "../../core/invoke.js";
import type { BuiltinOptions } from "../builtins.js";

export interface CodeOptions extends BuiltinOptions {
  catalog: Pick<Catalog, "name" | "sandbox">;
  invoke: Invoke;
  shape: Shaper;
  limits: CodeLimits;
  store: () => Store;
  /** Counts one call against the caller's rate limit. Throws `RATE_LIMITED`. */
  spend: (caller: Caller) => Promise<void>;
}
