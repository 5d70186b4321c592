import type { HandlerTool, ToolListing } from "../../../contract/catalog.js";
import { ToolError } from "../../../base/errors.js";
import { type Outcome, toParts } from "../../shape/outcome.js";
import type { Shaped } from "../../shape/shape.js";
import type { Arguments, CallState, Wanted } from "../call.js";
import type { Capability } from "../capability.js";
import type { Runner } from "../runner.js";
import { checkHandled, checkOperation } from "../validate.js";
import { withLookupHint } from "./lookups.js";
import type { Shaper } from "./shaper.js";
import type { ToolRegistry } from "./tool-registry.js";

/** A built-in tool that runs another, and what its own arguments ask of the result. */
export interface Executor extends Wanted {
  name: string;
  readsOnly: boolean;
}

/** Gives a tool as `invoke` takes it, for a direct call or one through an executor. */
export type ToolCapabilities = (listing: ToolListing, executor?: Executor) => Capability<Shaped>;

export function toolCapabilities(
  registry: ToolRegistry,
  runner: Runner,
  shape: Shaper,
): ToolCapabilities {
  async function handle(
    call: CallState,
    tool: HandlerTool,
    args: Arguments,
    readOnly: boolean,
  ): Promise<Outcome> {
    const { value, headers } = await runner.handler(call, tool, args, readOnly);
    if (!readOnly && call.writes.size === 0) call.writes.add(`the handler of ${call.capability}`);
    if (value == null && call.unconfirmed.size > 0)
      return { parts: toParts({ outcome: "unknown", result: null }), headers };
    // A bare null would look like a failure, and the model would make the change again.
    if (!readOnly && value === null) return { parts: toParts({ ok: true, result: null }), headers };
    return { parts: toParts(value), select: tool.select, headers, isHandled: true };
  }

  async function rethrow(error: unknown, listing: ToolListing, call: CallState): Promise<never> {
    if (!(error instanceof ToolError) || error.code !== "NOT_FOUND" || error.hint) throw error;
    throw await withLookupHint(error, listing, registry, call.identity.caller);
  }

  return (listing, executor) => {
    const { definition } = listing;
    const { name } = definition;
    const readOnly = definition.annotations.readOnlyHint;
    const wanted = { ...executor, rows: executor?.rows ?? listing.rows };
    return {
      kind: "tool",
      name,
      access: listing,
      listing,
      via: executor?.name,
      usage: executor && definition.inputSchema,
      async load() {
        const tool = await registry.load(name);
        const operation = "handler" in tool ? tool.operation : tool;
        return {
          operation,
          validate({ masking, args: given }) {
            if (executor?.readsOnly && !readOnly) {
              const message = `${name} can change data, so ${executor.name} does not run it.`;
              const other = executor.uncut ? "run_write_code" : "call_write_tool";
              const hint = `Call ${name} itself if it is listed, or else use ${other}.`;
              throw new ToolError("FORBIDDEN", message, { hint });
            }
            const args = masking.admit(given, {
              isWrite: !readOnly,
              operation,
              entry: listing,
              isHandled: "handler" in tool,
            });
            return "handler" in tool
              ? checkHandled(masking, tool, args, readOnly)
              : checkOperation(masking, tool, args);
          },
          async review(call, args) {
            if (!operation) return [];
            const request = { call, operation, args, signal: call.signal };
            return runner.review("handler" in tool ? request : { ...request, wanted });
          },
          async run(call, args) {
            const outcome = await runner
              .withFallback(call, () =>
                "handler" in tool
                  ? handle(call, tool, args, readOnly)
                  : runner.operation(call, tool, args, wanted),
              )
              .catch((error: unknown) => rethrow(error, listing, call));
            return shape(call, outcome, { definition, wanted, isExecuted: executor !== undefined });
          },
        };
      },
    };
  };
}
