import type { CallToolResult, InputRequiredResult } from "@modelcontextprotocol/server";
import { lazy } from "../../contract/lazy.js";
import type { Caller } from "../base/caller.js";
import type { Arguments, Requester } from "../core/call.js";
import { refusal } from "../core/capability.js";
import { RequestError, unknownName } from "../core/failure.js";
import type { Invoke } from "../core/invoke.js";
import type { BuiltinOptions, ToolCall } from "../features/builtins.js";
import { failureResult, protocolError } from "./failure.js";
import { TOOL_RESULT } from "./tool-result.js";

const builtins = lazy(() => import("../features/builtins.js"));

export interface Tools extends BuiltinOptions {
  invoke: Invoke;
}

/** Answers `tools/call`. */
export async function callTool(
  tools: Tools,
  { name, arguments: given = {} }: { name: string; arguments?: Arguments },
  requester: Requester,
): Promise<CallToolResult | InputRequiredResult> {
  const { capability, args } = await resolve(tools, name, given, requester.identity.caller);
  const invoked = await tools.invoke(capability, args, requester, TOOL_RESULT);
  if (invoked.status === "ok") return invoked.value;
  if (invoked.status === "pending") return invoked.request as InputRequiredResult;
  if (invoked.error instanceof RequestError) throw protocolError(invoked);
  return failureResult(invoked.failure);
}

async function resolve(
  tools: Tools,
  name: string,
  args: Arguments,
  caller: Caller,
): Promise<ToolCall> {
  const { registry } = tools;
  try {
    if (await registry.isBuiltin(name, caller)) {
      return await (await builtins()).resolveBuiltin(tools, name, args, caller);
    }
    const listing = await registry.listing(name);
    if (listing) return { capability: tools.capabilityOf(listing), args };
    const listed = (await registry.view(caller)).tools.map((tool) => tool.name);
    const known = [...listed, ...(await registry.allowedNames(caller))];
    throw new RequestError("NOT_FOUND", unknownName("tool", name, known));
  } catch (error) {
    return { capability: refusal("tool", name, error), args };
  }
}
