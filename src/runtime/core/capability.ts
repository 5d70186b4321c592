import type { JsonSchema, ToolListing } from "../../contract/catalog.js";
import type { Operation } from "../../contract/operation.js";
import type { Guarded } from "./authorise.js";
import type { Arguments, CallState, Review } from "./call.js";
import type { CapabilityKind } from "./definition.js";
import type { Shaped } from "../shape/shape.js";
import type { Trace } from "./trace.js";

/** Anything that `invoke` can run. `Value` is its result, masked and ready for the caller. */
export interface Capability<Value> {
  kind: CapabilityKind;
  name: string;
  /** Absent when everyone may use it. */
  access?: Guarded;
  /** Present for a tool of the API or the project, which the user may have to agree to. */
  listing?: ToolListing;
  /** The executor that it is called through. */
  via?: string;
  /** The schema to answer bad arguments with, where the model may not have seen it. */
  usage?: JsonSchema;
  load(): Promise<Implementation<Value>>;
}

export interface Implementation<Value> {
  /** The operation that the arguments go to, which may know them by other names. */
  operation?: Operation;
  /** Gives the arguments to run with. Throws `INVALID_ARGUMENTS`. */
  validate(call: CallState): Arguments;
  review?(call: CallState, args: Arguments): Promise<Review[]>;
  run(call: CallState, args: Arguments): Promise<Value>;
}

/** Stands in for a capability that cannot be found, so that the attempt is audited like any call. */
export function refusal(kind: CapabilityKind, name: string, error: unknown): Capability<never> {
  return { kind, name, load: () => Promise.reject(error) };
}

/** What `invoke` is to run for a `tools/call`. */
export interface ToolCall {
  capability: Capability<Shaped>;
  args: Arguments;
  /** In place of the request's own, when it continues an earlier call. */
  trace?: Trace;
}
