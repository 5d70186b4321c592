import * as z from "zod";
import type { JsonObject } from "../../../base/json.js";
import { ToolError } from "../../../base/errors.js";
import { memoize } from "../../../base/lazy.js";
import { clip } from "../../../base/line.js";
import { nearest } from "../../../base/nearest.js";
import type { ToolListing } from "../../../contract/catalog.js";
import { DEFAULT_RESULTS, MAX_RESULTS } from "../../../conventions/builtins.js";
import { apiIn } from "../../../wire/apis.js";
import type { Caller } from "../../base/caller.js";
import { authorise } from "../../core/authorise.js";
import type { Arguments, Requester } from "../../core/call.js";
import { checkBuiltInArguments, findTool } from "../../core/capabilities/executors.js";
import type { FeatureHost } from "../../core/capabilities/host.js";
import { lookupsOf } from "../../core/capabilities/lookups.js";
import type { ToolRegistry } from "../../core/capabilities/tool-registry.js";
import type { ToolCall } from "../../core/capability.js";
import type { Feature } from "../../core/feature.js";
import { advertiseZod } from "../../schema/advertise.js";
import { inputSchemaOf } from "../../schema/check.js";
import { briefArguments, briefReply, signatureOf } from "./signature.js";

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
      validate: ({ args }) => checkBuiltInArguments(schema, args) as Arguments,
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
    return { name, path, schema: advertiseZod(inputSchemaOf(tool), { path, dates }) };
  }
  const { definition, confirm, route, reply } = listing;
  const executor = definition.annotations.readOnlyHint ? "call_read_tool" : "call_write_tool";
  const canScript =
    (await registry.isBuiltin("run_write_code", caller)) ||
    (definition.annotations.readOnlyHint && (await registry.isBuiltin("run_read_code", caller)));
  const canPage = executor === "call_read_tool" && (await registry.isBuiltin(executor, caller));
  const tool = canPage ? await registry.load(name) : undefined;
  const isPaged = tool && "paging" in tool && tool.paging && tool.paging.by;
  const lookups = await lookupsOf(listing, registry, caller);
  return {
    ...definition,
    ...(canScript && { signature: signatureOf(listing) }),
    ...(route && { route }),
    ...(reply && { reply }),
    ...(lookups.length > 0 && { idsFrom: Object.fromEntries(lookups) }),
    ...(isPaged && { paged: "For every page, pass allPages to call_read_tool." }),
    ...(confirm && { asksUser: true }),
    ...((await registry.isBuiltin(executor, caller)) && { callWith: executor }),
  };
}

const MAX_QUERY_LENGTH = 500;
const MAX_TAGS = 300;
const DETAILED = 3;
const MAX_TASKS = 10;
const MAX_LINE_LENGTH = 100;

const Search = z.strictObject({
  query: z.string().nullish(),
  tag: z.string().nullish(),
  limit: z.int().min(1).nullish(),
  offset: z.int().min(0).nullish(),
});

const directoryOf = memoize(async (tools: ToolRegistry) => {
  const { openDirectory } = await import("./ranking/directory.js");
  return openDirectory(tools);
});

/** Searches the tools that the caller may use or, with no query, browses them. */
async function searchTools(
  tools: ToolRegistry,
  args: z.output<typeof Search>,
  caller: Caller,
): Promise<Record<string, unknown>> {
  const query = args.query?.trim().slice(0, MAX_QUERY_LENGTH);
  const { entries, index } = await directoryOf(tools);
  const allowed = entries.filter((entry) => tools.allows(entry, caller));

  let matches = args.tag ? withTag(allowed, args.tag) : allowed;
  let detailed: string[] = [];
  if (query) {
    const byName = new Map(matches.map((listing) => [listing.definition.name, listing]));
    const accept = (name: string): boolean => byName.has(name);
    // Tasks joined with `;` are searched apart, and take turns in the results.
    const tasks = query.split(/[;；]/).filter((task) => task.trim() !== "");
    const rankings = tasks.slice(0, MAX_TASKS).map((task) => index.search(task, accept));
    const inTurn = matches.flatMap((_, place) =>
      rankings.flatMap((ranking) => ranking[place] ?? []),
    );
    const names = [...new Set(inTurn)];
    detailed = names.slice(0, Math.max(DETAILED, rankings.length));
    matches = names.flatMap((name) => byName.get(name) ?? []);
  }

  const offset = args.offset ?? 0;
  const end = offset + Math.min(args.limit ?? DEFAULT_RESULTS, MAX_RESULTS);
  const isMiss = matches.length === 0;
  return {
    results: await summarise(matches.slice(offset, end), detailed, tools, caller),
    total: matches.length,
    ...(end < matches.length && { nextOffset: end }),
    ...((isMiss || (!query && !args.tag && offset === 0)) && { tags: countTags(allowed) }),
    ...(isMiss && { hint: "Nothing matched. Try other words, or browse a tag with no query." }),
  };
}

function withTag(listings: ToolListing[], tag: string): ToolListing[] {
  const wanted = tag.trim().toLowerCase();
  const tagged = listings.filter(({ tags }) => tags?.some((each) => each.toLowerCase() === wanted));
  if (tagged.length > 0) return tagged;
  const suggestion = nearest(tag, Object.keys(countTags(listings)));
  throw new ToolError("INVALID_ARGUMENTS", `No tool has the tag "${tag}".`, {
    hint: suggestion
      ? `Did you mean ${suggestion}?`
      : "Call search_tools with no arguments to list the tags.",
  });
}

function countTags(listings: ToolListing[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const tag of listings.flatMap(({ tags }) => tags ?? []))
    counts.set(tag, (counts.get(tag) ?? 0) + 1);
  return Object.fromEntries([...counts].slice(0, MAX_TAGS));
}

/** The best matches say enough to be called by, and the others enough to be chosen. */
async function summarise(
  entries: ToolListing[],
  detailed: string[],
  tools: ToolRegistry,
  caller: Caller,
): Promise<JsonObject[]> {
  const said = new Set<string>();
  const results: JsonObject[] = [];
  for (const { definition } of entries) {
    const { name, description, annotations } = definition;
    const readOnly = annotations.readOnlyHint;
    const listing = detailed.includes(name) ? await tools.listing(name) : undefined;
    if (!listing) {
      results.push({
        name,
        description: clip(description.split(/(?<=\.) |(?<=。)/, 1)[0]!, MAX_LINE_LENGTH),
        readOnly,
      });
      continue;
    }
    const lookups = (await lookupsOf(listing, tools, caller))
      .map(([argument, [likeliest = ""]]) => [argument, likeliest] as const)
      .filter(([argument, tool]) => !said.has(`${argument} ${tool}`));
    for (const [argument, tool] of lookups) said.add(`${argument} ${tool}`);
    results.push({
      name,
      // The arguments show what the body requires.
      description: description.replace(/ The body requires: .*/, ""),
      readOnly,
      args: briefArguments(listing),
      reply: name === detailed[0] ? briefReply(listing.reply) : undefined,
      ...(listing.confirm && { asksUser: true }),
      ...(lookups.length > 0 && { idsFrom: Object.fromEntries(lookups) }),
    });
  }
  return results;
}
