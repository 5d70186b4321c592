import type { HandlerTool, ToolListing } from "../../../contract/catalog.js";
import { ToolError } from "../../../base/errors.js";
import type { Operation } from "../../../contract/operation.js";
import { type Outcome, toParts } from "../../shape/outcome.js";
import type { Shaped } from "../../shape/shape.js";
import type { Arguments, Call } from "../call.js";
import type { Capability } from "../capability.js";
import type { Runner, Wanted } from "../runner.js";
import { checkHandled, checkOperation } from "../validate.js";
import type { Shaper } from "./shaper.js";
import type { ToolRegistry } from "./tool-registry.js";

/** A built-in tool that runs another, and what its own arguments ask of the result. */
export interface Executor extends Wanted {
  name: string;
  readsOnly: boolean;
  select?: string[];
  rows?: boolean;
}

const HANDLER_PAGING = {
  _paging: {
    complete: false,
    message:
      "This may be partial: the tool runs its own code, so its paging is unknown and it ran once.",
  },
};

/** Gives a tool as `invoke` takes it, for a direct call or one through an executor. */
export type ToolCapabilities = (listing: ToolListing, executor?: Executor) => Capability<Shaped>;

export function toolCapabilities(
  registry: ToolRegistry,
  runner: Runner,
  shape: Shaper,
): ToolCapabilities {
  async function handle(
    call: Call,
    tool: HandlerTool,
    args: Arguments,
    readOnly: boolean,
    wanted?: Wanted,
  ): Promise<Outcome> {
    const { value, headers } = await runner.handler(call, tool, args, readOnly);
    if (!readOnly && call.writes.size === 0) call.writes.add(`the handler of ${call.capability}`);
    // A bare null would look like a failure, and the model would make the change again.
    if (!readOnly && value === null) return { parts: toParts({ ok: true, result: null }), headers };
    return {
      parts: toParts(value),
      select: tool.select,
      headers,
      notes: wanted?.allPages ? HANDLER_PAGING : undefined,
    };
  }

  async function send(
    call: Call,
    operation: Operation,
    args: Arguments,
    wanted?: Wanted,
  ): Promise<Outcome> {
    const outcome = await runner.operation(call, operation, args, wanted);
    if (outcome.statusPath === undefined) return outcome;
    const { withStatusCall } = await import("../../features/jobs/job-status.js");
    return withStatusCall(outcome, operation, registry, call.identity.caller);
  }

  async function rethrow(error: unknown, listing: ToolListing, call: Call): Promise<never> {
    if (!(error instanceof ToolError) || error.code !== "NOT_FOUND" || error.hint) throw error;
    const { withLookupHint } = await import("./lookups.js");
    throw await withLookupHint(error, listing, registry, call.identity.caller);
  }

  return (listing, executor) => {
    const { definition } = listing;
    const { name } = definition;
    const readOnly = definition.annotations.readOnlyHint;
    return {
      kind: "tool",
      name,
      access: listing,
      confirm: listing.confirm ? listing : undefined,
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
            const { allowBinary, allowMasks } = listing;
            const args = masking.admit(given, {
              isWrite: !readOnly,
              operation,
              allowBinary,
              allowMasks,
            });
            return "handler" in tool
              ? checkHandled(masking, tool, args)
              : checkOperation(masking, tool, args);
          },
          async run(call, args) {
            const outcome = await runner
              .withFallback(call, () =>
                "handler" in tool
                  ? handle(call, tool, args, readOnly, executor)
                  : send(call, tool, args, executor),
              )
              .catch((error: unknown) => rethrow(error, listing, call));
            return shape(call, outcome, {
              definition,
              executor,
              rows: executor?.rows ?? listing.rows,
            });
          },
        };
      },
    };
  };
}
