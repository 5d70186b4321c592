import * as z from "zod";
import type { Dates } from "../../contract/api-settings.js";
import type { Tool, ToolListing } from "../../contract/catalog.js";
import { ToolError } from "../../base/errors.js";
import type { Caller } from "../base/caller.js";
import { type Restrictions, authorise } from "../core/authorise.js";
import type { Arguments } from "../core/call.js";
import { lookupsOf } from "../core/capabilities/lookups.js";
import type { ToolRegistry } from "../core/capabilities/tool-registry.js";
import type { Executor, ToolCapabilities } from "../core/capabilities/tools.js";
import type { Capability } from "../core/capability.js";
import { unknownName } from "../core/failure.js";
import type { Trace } from "../core/trace.js";
import { checkInput } from "../core/validate.js";
import { schemaOf } from "../schema/check.js";
import type { JsonObject } from "../shape/outcome.js";
import type { Shaped } from "../shape/shape.js";
import { signatureOf } from "./signature.js";
import { Search, searchTools } from "./search/search.js";

export interface BuiltinOptions {
  registry: ToolRegistry;
  capabilityOf: ToolCapabilities;
  restrictions: Restrictions;
  /** How the API behind a tool writes dates. */
  datesOf: (tool: Tool) => Dates | undefined;
}

/** What `invoke` is to run for a `tools/call`. */
export interface ToolCall {
  capability: Capability<Shaped>;
  args: Arguments;
  /** In place of the request's own, when it continues an earlier call. */
  trace?: Trace;
}

const Describe = z.strictObject({ name: z.string().max(200), path: z.string().nullish() });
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

export async function resolveBuiltin(
  options: BuiltinOptions,
  name: string,
  args: Arguments,
  caller: Caller,
): Promise<ToolCall> {
  const { registry } = options;
  if (name === "search_tools") {
    return { capability: builtin(name, Search, (it) => searchTools(registry, it, caller)), args };
  }
  if (name === "describe_tool") {
    return { capability: builtin(name, Describe, (it) => describe(options, it, caller)), args };
  }
  return resolveExecutor(options, { name, readsOnly: name === "call_read_tool" }, args, caller);
}

/** Zod compiles a schema on its first use. */
export function warmBuiltins(): void {
  check(Read, { name: "" });
  check(Search, {});
}

/** An executor's call becomes the named tool's own, in its checks and in the log. */
export async function resolveExecutor(
  options: BuiltinOptions,
  executor: Pick<Executor, "name" | "readsOnly" | "uncut">,
  args: Arguments,
  caller: Caller,
): Promise<ToolCall> {
  const given: z.output<typeof Read> = check(
    executor.name === "call_write_tool" ? Execute : Read,
    args,
  );
  const listing = await find(options.registry, given.name, caller);
  // `allPages` would repeat a write, and a bad filter would fail after it.
  if (executor.uncut && !listing.definition.annotations.readOnlyHint) check(Execute, args);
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
    args: (typeof original === "object" ? original : given.arguments) ?? {},
  };
}

function check<Schema extends z.ZodType>(schema: Schema, args: Arguments): z.output<Schema> {
  return checkInput({ input: () => schema }, args) as z.output<Schema>;
}

/** The result is the server's own text, which `tools/list` would show unmasked too. */
function builtin<Schema extends z.ZodType>(
  name: string,
  schema: Schema,
  run: (args: z.output<Schema>) => Promise<JsonObject>,
): Capability<Shaped> {
  return {
    kind: "tool",
    name,
    load: async () => ({
      validate: ({ args }) => check(schema, args) as Arguments,
      run: async (_call, args) => ({
        parts: [{ kind: "json", value: await run(args as z.output<Schema>) }],
        notes: {},
      }),
    }),
  };
}

async function find(registry: ToolRegistry, name: string, caller: Caller): Promise<ToolListing> {
  const listing = await registry.listing(name);
  if (listing) return listing;
  const canSearch = await registry.isBuiltin("search_tools", caller);
  throw new ToolError("NOT_FOUND", unknownName("tool", name, await registry.allowedNames(caller)), {
    hint: canSearch ? "Find tools with search_tools." : undefined,
  });
}

async function describe(
  { registry, restrictions, datesOf }: BuiltinOptions,
  { name, path }: z.output<typeof Describe>,
  caller: Caller,
): Promise<JsonObject> {
  const listing = await find(registry, name, caller);
  authorise(name, listing, caller, restrictions);
  if (path) {
    const [{ advertiseZod }, tool] = await Promise.all([
      import("../schema/advertise.js"),
      registry.load(name),
    ]);
    return { name, path, schema: advertiseZod(schemaOf(tool), { path, dates: datesOf(tool) }) };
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
      tool.paging && { paged: "For every page, pass allPages to call_read_tool." }),
    ...(confirm && { asksUser: true }),
    ...((await registry.isBuiltin(executor, caller)) && { callWith: executor }),
  };
}
