import type { CallToolResult, InputRequiredResult } from "@modelcontextprotocol/server";
import { authorise } from "../authorise.js";
import type { HandlerTool, ToolListing } from "../../../contract/catalog.js";
import { ToolError } from "../../../contract/errors.js";
import { lazy } from "../../../contract/lazy.js";
import { toolResult } from "../../shape/shape.js";
import { checkHandled, checkOperation, observeAliases } from "../validate.js";
import type { Call } from "../call.js";
import { withFallback } from "../fallback.js";
import { type Outcome, readableOf, selectParts, toParts } from "../../shape/outcome.js";
import { runOperation } from "../request.js";

const confirmation = lazy(() => import("../confirm.js"));
const handlers = lazy(() => import("../run-handler.js"));

/** The path of every tool call, direct or through an executor. */
export async function runTool(
  call: Call,
  listing: ToolListing,
  executor?: { readsOnly: boolean; select?: string[] },
): Promise<CallToolResult | InputRequiredResult> {
  const { definition } = listing;
  const tool = await call.services.tools.load(definition.name);
  const operation = "handler" in tool ? tool.operation : tool;
  // A refused call is logged with its arguments too.
  if (operation) observeAliases(call, operation, call.args);

  // Before validation, so that a caller without access learns nothing of the tool's arguments.
  authorise(definition.name, listing, call.caller, call.services.settings);
  if (executor?.readsOnly && !definition.annotations.readOnlyHint) {
    const message = `${definition.name} can change data, so call_read_tool does not run it.`;
    throw new ToolError("FORBIDDEN", message, { hint: "Use call_write_tool." });
  }
  const args =
    "handler" in tool ? checkHandled(call, tool, call.args) : checkOperation(call, tool, call.args);

  const question = listing.confirm
    ? await (await confirmation()).confirm(call, listing)
    : undefined;
  if (question) return question;

  const outcome = await withFallback(call, () =>
    "handler" in tool ? handle(call, tool, listing, args) : runOperation(call, tool, args),
  );
  return toolResult(call, outcome, { definition, executor });
}

async function handle(
  call: Call,
  tool: HandlerTool,
  { definition }: ToolListing,
  args: Record<string, unknown>,
): Promise<Outcome> {
  // The audit line shows what the caller sent, whatever the handler does to its input.
  call.args = structuredClone(call.args);
  call.observe(call.args);
  const readOnly = definition.annotations.readOnlyHint;
  const { runHandler } = await handlers();
  const { value, headers } = await runHandler(call, tool, args, { readOnly });
  const parts = toParts(value);
  if (call.services.masking.redacts) for (const part of parts) call.observe(readableOf(part));
  return { parts: selectParts(parts, tool.select), headers };
}
