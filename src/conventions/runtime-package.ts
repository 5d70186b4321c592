import { expandShared } from "../base/shared-json.js";
import type { Catalog, ToolGroup, ToolListing } from "../contract/catalog.js";

/** Where a project keeps the prebuilt runtime. */
export const RUNTIME_FOLDER = "vendor/mcpkiln-runtime";

/** The file that marks the root of a packed server. */
export const PACK_MARKER = "mcpkiln-pack.json";

/** The names that a Worker's code and its configuration must agree on. */
export const WORKER = {
  className: "McpServer",
  binding: "MCP_SERVER_OBJECT",
  /** With it, `fetch` reaches only public addresses, which sign-in needs. */
  publicFetchFlag: "global_fetch_strictly_public",
} as const;

/** What a bundle takes in besides code: resources' files, and the listings that search indexes. */
export interface BundledCatalog extends Partial<Pick<Catalog, "files" | "toolMode">> {
  groups?: Pick<ToolGroup, "listings">[];
}

export async function listingsIn(group: Pick<ToolGroup, "listings">): Promise<ToolListing[]> {
  return expandShared((await group.listings()).default as ToolListing[]);
}

/** What `pack` calls in a project's own copy of the runtime, so that the project's libraries are used. */
export type Bundler = (
  catalog: BundledCatalog,
  root: string,
  folder: string,
) => Promise<{ inputs: string[] }>;

/** The schema builders that generated code imports from the runtime, so no constant may take their names. */
export const BUILDER_NAMES: readonly string[] =
  "base64Text contains date dateTime decimal exactNumber fieldsOf file ifType int64 joined jsonLiteral not propertyCount propertyNames time timed uniqueItems when whenPresent withPatterns".split(
    " ",
  );

/** The mock serves each named API under a path of its own, since two may have the same route. */
export function mockPrefix(apiName: string | undefined): string {
  return apiName === undefined ? "" : `/_${apiName}`;
}
