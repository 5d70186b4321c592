import {
  type CallToolResult,
  type InputRequiredResult,
  isInputRequiredResult,
} from "@modelcontextprotocol/server";
import { auditFailure, auditSuccess } from "../core/audit.js";
import { Call, type Incoming } from "../core/call.js";
import { RequestError, maskedFailure, protocolError } from "../core/failure.js";
import { runTool } from "../core/capabilities/tools.js";
import { lazy } from "../../contract/lazy.js";
import { nearest } from "../../contract/nearest.js";
import { failureResult } from "./failure.js";
import { isSearchModeTool } from "../../contract/builtins.js";

const searchMode = lazy(() => import("../features/search/tools.js"));

/** Answers `tools/call`. */
export async function callTool(
  incoming: Incoming,
  name: string,
  args: Record<string, unknown>,
): Promise<CallToolResult | InputRequiredResult> {
  const call = new Call(incoming, "tool", name, args);
  try {
    const result = await dispatch(call);
    // A question is not the end of the call: its answer brings the request back.
    if (!isInputRequiredResult(result))
      auditSuccess(call, result.structuredContent ?? result.content);
    return result;
  } catch (thrown) {
    const error = auditFailure(call, thrown);
    if (error instanceof RequestError) throw protocolError(call, error);
    const failure = maskedFailure(call, error);
    // After masking, which would take a property named `password` for a password.
    if (call.usage && error.code === "INVALID_ARGUMENTS") {
      failure.details = { ...failure.details, inputSchema: call.usage };
    }
    return failureResult(failure);
  }
}

async function dispatch(call: Call): Promise<CallToolResult | InputRequiredResult> {
  const { tools } = call.services;
  const name = call.capability;
  if (isSearchModeTool(name) && (await tools.view(call.caller)).mode === "search") {
    return (await searchMode()).runSearchModeTool(call);
  }
  const listing = await tools.listing(name);
  if (listing) return runTool(call, listing);

  const known = [
    ...(await tools.view(call.caller)).tools,
    ...(await tools.allowed(call.caller)).map((each) => each.definition),
  ];
  const shown = name.slice(0, 100);
  const suggestion = nearest(
    shown,
    known.map((tool) => tool.name),
  );
  throw new RequestError(
    "NOT_FOUND",
    `Unknown tool "${shown}".${suggestion ? ` Did you mean ${suggestion}?` : ""}`,
  );
}
