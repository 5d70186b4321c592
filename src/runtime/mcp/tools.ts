import type { CallToolResult, InputRequiredResult } from "@modelcontextprotocol/server";
import { resolveExecutor } from "../core/capabilities/executors.js";
import type { Arguments, Requester } from "../core/call.js";
import { refusal, type ToolCall } from "../core/capability.js";
import { RequestError, unknownName } from "../core/failure.js";
import type { Feature } from "../core/feature.js";
import type { FeatureHost } from "../core/capabilities/host.js";
import { withoutHostArguments } from "../core/validate.js";
import { failureResult, offerStepUp, protocolError } from "./failure.js";
import { TOOL_RESULT } from "./tool-result.js";

type Tools = FeatureHost & { features: readonly Feature[] };

/** Answers `tools/call`. */
export async function callTool(
  tools: Tools,
  { name, arguments: given = {} }: { name: string; arguments?: Arguments },
  requester: Requester,
): Promise<CallToolResult | InputRequiredResult> {
  const { capability, args, trace } = await resolve(tools, name, given, requester);
  const invoked = await tools.invoke(
    capability,
    args,
    trace ? { ...requester, trace } : requester,
    TOOL_RESULT,
  );
  if (invoked.status === "ok") return invoked.value;
  if (invoked.status === "pending") return invoked.request as InputRequiredResult;
  offerStepUp(invoked);
  if (invoked.error instanceof RequestError) throw protocolError(invoked);
  return failureResult(invoked.failure);
}

async function resolve(
  tools: Tools,
  name: string,
  given: Arguments,
  requester: Requester,
): Promise<ToolCall> {
  const { registry } = tools;
  const { caller } = requester.identity;
  try {
    if (await registry.isBuiltin(name, caller)) {
      const args = withoutHostArguments(given);
      const builtin = tools.features.find((each) => each.tools?.[name])?.tools?.[name];
      if (builtin) return await builtin(args, requester);
      const executor = { name, readsOnly: name === "call_read_tool" };
      return await resolveExecutor(tools, executor, args, caller);
    }
    const listing = await registry.listing(name);
    if (listing) {
      const { properties } = listing.definition.inputSchema;
      return {
        capability: tools.capabilityOf(listing),
        args: withoutHostArguments(given, properties),
      };
    }
    const listed = (await registry.view(caller)).tools.map((tool) => tool.name);
    const known = [...listed, ...(await registry.allowedNames(caller))];
    throw new RequestError("NOT_FOUND", unknownName("tool", name, known));
  } catch (error) {
    return { capability: refusal("tool", name, error), args: withoutHostArguments(given) };
  }
}
