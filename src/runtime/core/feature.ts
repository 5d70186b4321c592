import type { ToolError } from "../../base/errors.js";
import type { Catalog } from "../../contract/catalog.js";
import type { Operation } from "../../contract/operation.js";
import type { Caller } from "../base/caller.js";
import type { Settings } from "../base/settings.js";
import type { Store } from "../base/store.js";
import type { Outcome } from "../shape/outcome.js";
import type { Masked, Shaped } from "../shape/shape.js";
import type { Reply, Sending } from "../upstream/types.js";
import type { Arguments, Call, Requester } from "./call.js";
import type { Shaper } from "./capabilities/shaper.js";
import type { ToolRegistry } from "./capabilities/tool-registry.js";
import type { ToolCapabilities } from "./capabilities/tools.js";
import type { Capability } from "./capability.js";
import type { Invoke } from "./invoke.js";
import type { Platform } from "./platform.js";
import type { Trace } from "./trace.js";

/** What a caller asks of a result, through an executor's arguments or a tool's settings. */
export interface Wanted {
  select?: string[];
  /** A jq program. */
  filter?: string;
  allPages?: boolean;
  rows?: boolean;
  /** The result goes whole to a script. */
  uncut?: boolean;
}

/** A call of one operation. Its arguments have been validated. */
export interface ApiRequest extends Sending {
  call: Call;
  operation: Operation;
  args: Arguments;
  signal: AbortSignal;
  /** Absent when a handler makes the request, since its author is then in charge of the reply. */
  wanted?: Wanted;
}

export type Send = (request: ApiRequest) => Promise<Reply>;

/** What a feature has to say before a tool runs. */
export interface Review {
  /** Makes the call need the user's own agreement, and is thrown where they cannot be asked. */
  refusal?: ToolError;
  /** Gives masked lines for the question. It runs only if the user is asked. */
  describe?: () => string[] | Promise<string[]>;
  /** After `describe`, the masked facts that an agreement rests on. If they change, the user is asked again. */
  basis?: () => string;
}

/** What `invoke` is to run for a `tools/call`. */
export interface ToolCall {
  capability: Capability<Shaped>;
  args: Arguments;
  /** In place of the request's own, when it continues an earlier call. */
  trace?: Trace;
}

/** The steps of a call that a feature can take part in, in the order in which they happen. */
export interface Feature {
  /** Built-in tools, by name. */
  tools?: Record<string, (args: Arguments, requester: Requester) => Promise<ToolCall>>;
  /** Sees a tool's request after validation, and before the user is asked. */
  review?(request: ApiRequest): Review | undefined | Promise<Review | undefined>;
  /** Wraps sending. `next` runs the features that come later in the list, and then the request. */
  send?(request: ApiRequest, next: Send): Promise<Reply>;
  /** Turns a tool's outcome into data that masking can read. */
  parse?(outcome: Outcome, call: Call, wanted: Wanted): Outcome | Promise<Outcome>;
  /** Changes a tool's result after masking, and before it is cut to size. */
  shape?(result: Masked, call: Call, wanted: Wanted): Masked | Promise<Masked>;
}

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

/** A server's features, in order. They load with its first call. */
export type Features = () => Promise<readonly Feature[]>;
