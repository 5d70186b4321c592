import type { CallToolResult, InputRequiredResult } from "@modelcontextprotocol/server";
import * as z from "zod";
import { checkInput, schemaOf } from "../../core/validate.js";
import type { Call } from "../../core/call.js";
import { runTool } from "../../core/capabilities/tools.js";
import { authorise } from "../../core/authorise.js";
import type { ToolListing } from "../../../contract/catalog.js";
import { ToolError } from "../../../contract/errors.js";
import { nearest } from "../../../contract/nearest.js";
import { searchTools } from "./search.js";

const Describe = z.strictObject({ name: z.string().max(200), path: z.string().nullish() });
const Execute = z.strictObject({
  name: z.string().max(200),
  arguments: z.looseObject({}).nullish(),
  select: z.array(z.string().max(200)).max(100).nullish(),
});
const DESCRIBE = { input: () => Describe };
const EXECUTE = { input: () => Execute };

export async function runSearchModeTool(call: Call): Promise<CallToolResult | InputRequiredResult> {
  if (call.capability === "search_tools") return jsonResult(await searchTools(call));
  if (call.capability === "describe_tool") return jsonResult(await describeTool(call));
  return execute(call);
}

/** Definitions are the server's own text, which `tools/list` would show unmasked too. */
function jsonResult(structuredContent: Record<string, unknown>): CallToolResult {
  return {
    content: [{ type: "text", text: JSON.stringify(structuredContent) }],
    structuredContent,
  };
}

async function find(call: Call, name: string): Promise<ToolListing> {
  const { tools } = call.services;
  const listing = await tools.listing(name);
  if (listing) return listing;
  const names = (await tools.allowed(call.caller)).map(({ definition }) => definition.name);
  const suggestion = nearest(name, names);
  throw new ToolError(
    "NOT_FOUND",
    `Unknown tool "${name}".${suggestion ? ` Did you mean ${suggestion}?` : ""}`,
    {
      hint: "Find tools with search_tools.",
    },
  );
}

async function describeTool(call: Call): Promise<Record<string, unknown>> {
  const { name, path } = checkInput(DESCRIBE, call.args) as z.output<typeof Describe>;
  const listing = await find(call, name);
  authorise(name, listing, call.caller, call.services.settings);
  if (path) {
    const [{ advertiseZod }, tool] = await Promise.all([
      import("../../schema/advertise.js"),
      call.services.tools.load(name),
    ]);
    return {
      name,
      path,
      schema: advertiseZod(schemaOf(tool), { path, dates: call.services.catalog.api?.dates }),
    };
  }
  const { definition, confirm, route } = listing;
  return {
    ...definition,
    ...(route && { route }),
    ...(confirm && { asksUser: true }),
    callWith: definition.annotations.readOnlyHint ? "call_read_tool" : "call_write_tool",
  };
}

/** From here on the call is the named tool's own, in its checks and in the log. */
async function execute(call: Call): Promise<CallToolResult | InputRequiredResult> {
  const executor = call.capability;
  const given = checkInput(EXECUTE, call.args) as z.output<typeof Execute>;
  const listing = await find(call, given.name);
  const { definition } = listing;
  // Zod's copy has lost any key named `__proto__`, so the original is used unless it was JSON text.
  const original = call.args.arguments;
  call.args =
    (typeof original === "object" ? (original as typeof given.arguments) : given.arguments) ?? {};
  call.observe(call.args);
  call.capability = definition.name;
  call.audit.via = executor;
  call.usage = definition.inputSchema;
  return runTool(call, listing, {
    readsOnly: executor === "call_read_tool",
    select: given.select ?? undefined,
  });
}
