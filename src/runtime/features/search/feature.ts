import * as z from "zod";
import { apiIn } from "../../../wire/apis.js";
import type { Caller } from "../../base/caller.js";
import { authorise } from "../../core/authorise.js";
import type { Arguments, Requester } from "../../core/call.js";
import { checkArguments, findTool } from "../../core/capabilities/executors.js";
import { lookupsOf } from "../../core/capabilities/lookups.js";
import type { Feature } from "../../core/feature.js";
import type { FeatureHost } from "../../core/capabilities/host.js";
import type { ToolCall } from "../../core/capability.js";
import { advertiseZod } from "../../schema/advertise.js";
import { schemaOf } from "../../schema/check.js";
import type { JsonObject } from "../../shape/outcome.js";
import { Search, searchTools, signatureOf } from "./search.js";

const Describe = z.strictObject({ name: z.string().max(200), path: z.string().nullish() });

/** Lets a model find and study the tools of a server that has too many to list. */
export function search(host: FeatureHost): Feature {
  return {
    tools: {
      search_tools: builtin("search_tools", Search, (args, caller) =>
        searchTools(host.registry, args, caller),
      ),
      describe_tool: builtin("describe_tool", Describe, (args, caller) =>
        describe(host, args, caller),
      ),
    },
  };
}

/** The result is the server's own text, which `tools/list` would show unmasked too. */
function builtin<Schema extends z.ZodType>(
  name: string,
  schema: Schema,
  run: (args: z.output<Schema>, caller: Caller) => Promise<JsonObject>,
): (args: Arguments, requester: Requester) => Promise<ToolCall> {
  const capability: ToolCall["capability"] = {
    kind: "tool",
    name,
    load: async () => ({
      validate: ({ args }) => checkArguments(schema, args) as Arguments,
      run: async ({ identity }, args) => ({
        parts: [{ kind: "json", value: await run(args as z.output<Schema>, identity.caller) }],
        notes: {},
      }),
    }),
  };
  return async (args) => ({ capability, args });
}

async function describe(
  { registry, settings, catalog }: FeatureHost,
  { name, path }: z.output<typeof Describe>,
  caller: Caller,
): Promise<JsonObject> {
  const listing = await findTool(registry, name, caller);
  authorise(name, listing, caller, settings);
  if (path) {
    const tool = await registry.load(name);
    const dates = apiIn(catalog, ("handler" in tool ? tool.operation : tool)?.api)?.dates;
    return { name, path, schema: advertiseZod(schemaOf(tool), { path, dates }) };
  }
  const { definition, confirm, route, reply } = listing;
  const executor = definition.annotations.readOnlyHint ? "call_read_tool" : "call_write_tool";
  const canScript =
    (await registry.isBuiltin("run_write_code", caller)) ||
    (definition.annotations.readOnlyHint && (await registry.isBuiltin("run_read_code", caller)));
  const canPage = executor === "call_read_tool" && (await registry.isBuiltin(executor, caller));
  const tool = canPage ? await registry.load(name) : undefined;
  const lookups = await lookupsOf(listing, registry, caller);
  return {
    ...definition,
    ...(canScript && { signature: signatureOf(listing) }),
    ...(route && { route }),
    ...(reply && { reply }),
    ...(lookups.length > 0 && { idsFrom: Object.fromEntries(lookups) }),
    ...(tool &&
      "paging" in tool &&
      tool.paging &&
      tool.paging.by && { paged: "For every page, pass allPages to call_read_tool." }),
    ...(confirm && { asksUser: true }),
    ...((await registry.isBuiltin(executor, caller)) && { callWith: executor }),
  };
}
