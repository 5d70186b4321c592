import type { ToolListing } from "../../../../contract/catalog.js";
import { type BundledCatalog, listingsIn } from "../../../../conventions/runtime-package.js";
import type { ToolRegistry } from "../../../core/capabilities/tool-registry.js";
import { type IndexData, indexTools, openIndex, type SearchIndex } from "./index.js";

/** All that `search_tools` needs, so that it loads no tool's full listing. */
interface Directory {
  /** Listings with their descriptions shortened, and no schemas. */
  entries: ToolListing[];
  index: SearchIndex;
}

interface Stored {
  entries: ToolListing[];
  data: IndexData;
}

/** `Stored` as JSON. The build defines it for a server that starts in search mode. */
declare const MCPKILN_DIRECTORY: string | undefined;

const MAX_SUMMARY_LENGTH = 200;

/** What a bundler must define for the directory to be built in. */
export async function directoryConstants({
  toolMode,
  groups = [],
}: BundledCatalog): Promise<Record<string, string>> {
  if (toolMode !== "search") return {};
  const listings = (await Promise.all(groups.map(listingsIn))).flat();
  const stored: Stored = { entries: listings.map(entryOf), data: indexTools(listings) };
  return { MCPKILN_DIRECTORY: JSON.stringify(JSON.stringify(stored)) };
}

export async function openDirectory(tools: ToolRegistry): Promise<Directory> {
  const names = tools.names();
  const { entries = [], data } = storedFor(names) ?? {};
  const rest = await Promise.all(names.slice(entries.length).map((name) => tools.listing(name)));
  const listings = rest.filter((listing) => listing !== undefined);
  return {
    entries: [...entries, ...listings.map(entryOf)],
    index: openIndex(indexTools(listings, data), tools.synonyms),
  };
}

/** `src/server.ts` may serve another catalog than the one that the build saw. */
function storedFor(names: string[]): Stored | undefined {
  if (typeof MCPKILN_DIRECTORY !== "string") return undefined;
  const stored = JSON.parse(MCPKILN_DIRECTORY) as Stored;
  const isSame = stored.entries.every(({ definition }, at) => definition.name === names[at]);
  return isSame ? stored : undefined;
}

function entryOf({ definition, tags, scopes }: ToolListing): ToolListing {
  const text = Array.from(definition.description.replace(/\s+/g, " "));
  const description =
    text.slice(0, MAX_SUMMARY_LENGTH).join("") + (text.length > MAX_SUMMARY_LENGTH ? "…" : "");
  return {
    definition: {
      name: definition.name,
      description,
      inputSchema: {},
      annotations: { readOnlyHint: definition.annotations.readOnlyHint },
    },
    tags,
    scopes,
  };
}
