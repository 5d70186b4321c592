import type { ToolListing } from "../../../contract/catalog.js";
import { reworded, type ToolError } from "../../../base/errors.js";
import type { Caller } from "../../base/caller.js";
import type { ToolRegistry } from "./tool-registry.js";

/** A tool's `idsFrom`, without the tools that the caller may not use. */
export async function lookupsOf(
  { idsFrom = {} }: ToolListing,
  registry: ToolRegistry,
  caller: Caller,
): Promise<[argument: string, tools: string[]][]> {
  const lookups: [string, string[]][] = [];
  for (const [argument, names] of Object.entries(idsFrom)) {
    const listings = await Promise.all(names.map((name) => registry.listing(name)));
    const allowed = listings.flatMap((each) =>
      each && registry.allows(each, caller) ? each.definition.name : [],
    );
    if (allowed.length > 0) lookups.push([argument, allowed]);
  }
  return lookups;
}

/** A model that has only a thing's name often sends that as its id, so say where ids come from. */
export async function withLookupHint(
  error: ToolError,
  listing: ToolListing,
  registry: ToolRegistry,
  caller: Caller,
): Promise<ToolError> {
  const lookups = await lookupsOf(listing, registry, caller);
  if (lookups.length === 0) return error;
  const sources = lookups.map(([argument, tools]) => `${argument} with ${tools.join(" or ")}`);
  return reworded(error, { hint: `Look up ${sources.join(", and ")}.` });
}
