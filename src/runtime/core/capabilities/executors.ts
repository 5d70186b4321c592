import * as z from "zod";
import { ToolError } from "../../../base/errors.js";
import type { ToolListing } from "../../../contract/catalog.js";
import type { Caller } from "../../base/caller.js";
import type { Arguments } from "../call.js";
import { ArgumentsError, unknownName } from "../failure.js";
import type { FeatureHost } from "./host.js";
import type { ToolCall } from "../capability.js";
import { checkInput, withoutHostArguments } from "../validate.js";
import type { ToolRegistry } from "./tool-registry.js";
import type { Executor } from "./tools.js";

const Execute = z.strictObject({
  name: z.string().max(200),
  arguments: z.looseObject({}).nullish(),
  select: z.array(z.string().max(200)).max(100).nullish(),
});

const Read = Execute.extend({
  filter: z.string().max(20_000).nullish(),
  allPages: z.boolean().nullish(),
  rows: z.boolean().nullish(),
});

/** An executor's call becomes the named tool's own, in its checks and in the log. */
export async function resolveExecutor(
  options: Pick<FeatureHost, "registry" | "capabilityOf">,
  executor: Pick<Executor, "name" | "readsOnly" | "uncut" | "isItem">,
  args: Arguments,
  caller: Caller,
): Promise<ToolCall> {
  const given = checkCall(executor.name === "call_write_tool" ? Execute : Read, args);
  const listing = await findTool(options.registry, given.name, caller);
  // `allPages` would repeat a write, and a bad filter would fail after it.
  if (executor.uncut && !listing.definition.annotations.readOnlyHint)
    checkBuiltInArguments(Execute, args);
  const select = given.select ?? undefined;
  // Zod's copy has lost any key named `__proto__`, so the original is used unless it was JSON text.
  const original = args.arguments as Arguments | string | undefined;
  return {
    capability: options.capabilityOf(listing, {
      ...executor,
      select,
      filter: given.filter?.trim(),
      allPages: given.allPages ?? undefined,
      rows: given.rows ?? undefined,
    }),
    args: withoutHostArguments(
      (typeof original === "object" ? original : given.arguments) ?? {},
      listing.definition.inputSchema.properties,
    ),
  };
}

/** Models often put a tool's arguments beside its name, where some could be taken for the executor's. */
function checkCall(schema: typeof Execute | typeof Read, args: Arguments): z.output<typeof Read> {
  try {
    return checkBuiltInArguments(schema, args);
  } catch (error) {
    const isFlat = Object.keys(args).some((name) => !Object.hasOwn(Read.shape, name));
    if (!(error instanceof ToolError) || !isFlat) throw error;
    const hint =
      "Nothing was done. Put the tool's own arguments inside `arguments`, as one object.";
    throw new ArgumentsError(error.code, error.message, { details: error.details, hint });
  }
}

export function checkBuiltInArguments<Schema extends z.ZodType>(
  schema: Schema,
  args: Arguments,
): z.output<Schema> {
  return checkInput({ input: () => schema }, args, true) as z.output<Schema>;
}

export async function findTool(
  registry: ToolRegistry,
  name: string,
  caller: Caller,
): Promise<ToolListing> {
  const listing = await registry.listing(name);
  if (listing) return listing;
  const canSearch = await registry.isBuiltin("search_tools", caller);
  throw new ToolError("NOT_FOUND", unknownName("tool", name, await registry.allowedNames(caller)), {
    hint: canSearch ? "Find tools with search_tools." : undefined,
  });
}
