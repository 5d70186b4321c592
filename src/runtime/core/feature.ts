import type { Outcome } from "../shape/outcome.js";
import type { Masked } from "../shape/shape.js";
import type { Reply } from "../upstream/types.js";
import type { Arguments, CallState, Requester, Wanted, ApiRequest, Send, Review } from "./call.js";
import type { ToolCall } from "./capability.js";

/** The steps of a call that a feature can take part in, in the order in which they happen. */
export interface Feature {
  /** Built-in tools, by name. */
  tools?: Record<string, (args: Arguments, requester: Requester) => Promise<ToolCall>>;
  /** Sees a tool's request after validation, and before the user is asked. */
  review?(request: ApiRequest): Review | undefined | Promise<Review | undefined>;
  /** Wraps sending. `next` runs the features that come later in the list, and then the request. */
  send?(request: ApiRequest, next: Send): Promise<Reply>;
  /** Turns a tool's outcome into data that masking can read. */
  parse?(outcome: Outcome, call: CallState, wanted: Wanted): Outcome | Promise<Outcome>;
  /** Changes a tool's result after masking, and before it is cut to size. */
  shape?(result: Masked, call: CallState, wanted: Wanted): Masked | Promise<Masked>;
}
