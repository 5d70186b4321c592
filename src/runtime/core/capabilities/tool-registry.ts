import type { Caller } from "../../base/caller.js";
import type {
  Catalog,
  Tool,
  ToolDefinition,
  ToolGroup,
  ToolListing,
} from "../../../contract/catalog.js";
import type { AnyCodeTool, ServerDefinition } from "../definition.js";
import { listingsIn } from "../../../conventions/runtime-package.js";
import { SettingsError } from "../../../base/errors.js";
import { lazy, memoize } from "../../../base/lazy.js";
import type { Logger } from "../../base/logger.js";
import {
  builtinTools,
  defaultInstructions,
  withSubjects,
  isSearchModeTool,
  type ToolMode,
  chooseToolMode,
} from "../../../conventions/builtins.js";
import type { Settings } from "../../base/settings.js";
import { isAllowed } from "../authorise.js";

/** What `tools/list` shows a caller. */
export interface ToolView {
  mode: ToolMode;
  tools: ToolDefinition[];
}

const MAX_CACHED_VIEWS = 100;
const TOOL_NAME = /^[\w-]{1,64}$/;

const listingsOf = memoize(async (group: ToolGroup) => {
  const listings = await listingsIn(group);
  return new Map(listings.map((listing) => [listing.definition.name, listing]));
});

const toolsOf = memoize(async (group: ToolGroup) => (await group.load()).tools);

/** Finds tools by name, and loads no more of them than a request needs. */
export class ToolRegistry {
  readonly #catalog: Catalog;
  readonly #codeTools: AnyCodeTool[];
  readonly #settings: Settings;
  readonly #log: Logger;
  /** Resources and prompts, which have tags too. */
  readonly #others: Pick<ToolListing, "tags">[];
  readonly #groups: ToolGroup[];
  readonly #groupByName = new Map<string, ToolGroup>();
  /** By the caller's scopes, which are all that a view depends on. */
  readonly #views = new Map<string, Promise<ToolView>>();

  constructor(definition: ServerDefinition, settings: Settings, log: Logger) {
    const { catalog, tools = [], resources = [], prompts = [] } = definition;
    this.#others = [catalog.resources ?? [], catalog.prompts ?? [], resources, prompts].flat();
    this.#catalog = catalog;
    this.#codeTools = tools;
    this.#settings = settings;
    this.#log = log;
    this.#groups = [...catalog.groups, ...tools.map(groupOfCodeTool)];
    for (const group of this.#groups) {
      for (const name of group.names) {
        if (this.#groupByName.has(name) || catalog.builtins?.includes(name)) {
          throw new SettingsError(`Two tools are named ${name}. Rename the one in src/server.ts.`);
        }
        this.#groupByName.set(name, group);
      }
    }
  }

  readonly all = lazy(async (): Promise<ToolListing[]> => {
    const groups = await Promise.all(this.#groups.map(listingsOf));
    return groups.flatMap((listings) => [...listings.values()]);
  });

  /** They are sent before any tool is loaded, and so before the mode is sure. */
  get instructions(): string {
    const { toolMode, readOnly, tags } = this.#settings;
    if (toolMode !== "auto") return defaultInstructions(toolMode, false);
    return defaultInstructions(this.#catalog.toolMode, readOnly || tags !== undefined);
  }

  get synonyms(): string[][] | undefined {
    return this.#catalog.synonyms;
  }

  /** The catalog's tools come first. */
  names(): string[] {
    return [...this.#groupByName.keys()];
  }

  async listing(name: string): Promise<ToolListing | undefined> {
    const group = this.#groupByName.get(name);
    return group && (await listingsOf(group)).get(name);
  }

  async load(name: string): Promise<Tool> {
    const group = this.#groupByName.get(name);
    const tool = group && (await toolsOf(group))[name];
    if (!tool) throw new Error(`${name} is listed but has no code. Generate the project again.`);
    return tool;
  }

  allows(listing: ToolListing, caller: Caller): boolean {
    return isAllowed(listing, caller, this.#settings);
  }

  async allowed(caller: Caller): Promise<ToolListing[]> {
    return (await this.all()).filter((listing) => this.allows(listing, caller));
  }

  async allowedNames(caller: Caller): Promise<string[]> {
    return (await this.allowed(caller)).map(({ definition }) => definition.name);
  }

  /** Whether a call by this name is to a built-in tool. */
  async isBuiltin(name: string, caller: Caller): Promise<boolean> {
    if (this.#catalog.builtins?.includes(name)) return true;
    return isSearchModeTool(name) && (await this.view(caller)).mode === "search";
  }

  view(caller: Caller): Promise<ToolView> {
    const key = JSON.stringify(caller.scopes?.toSorted() ?? null);
    let view = this.#views.get(key);
    if (!view) {
      if (this.#views.size >= MAX_CACHED_VIEWS) this.#views.clear();
      this.#views.set(key, (view = this.#buildView(caller)));
    }
    return view;
  }

  async #buildView(caller: Caller): Promise<ToolView> {
    const { toolMode, readOnly, tags } = this.#settings;
    const mayHide = readOnly || tags !== undefined || caller.scopes !== undefined;
    const isLarge = !mayHide && this.#catalog.toolMode === "search";
    // A large server lists without loading a single definition.
    if (toolMode === "search" || (toolMode === "auto" && isLarge))
      return this.#searchView(caller, mayHide);

    const tools = (await this.allowed(caller)).map((listing) => listing.definition);
    if (tags) this.#warnOfUnknownTags(tags, await this.all());
    const isSettled = toolMode === "list" || (!mayHide && this.#codeTools.length === 0);
    if (!isSettled && chooseToolMode(tools) === "search") return this.#searchView(caller, mayHide);
    return {
      mode: "list",
      tools: [...tools, ...builtinTools("list", this.#catalog.builtins, readOnly)],
    };
  }

  async #searchView(caller: Caller, mayHide: boolean): Promise<ToolView> {
    const { about, builtins, groups } = this.#catalog;
    // A tag would tell of tools that this caller may not see.
    const tags = mayHide ? [] : groups.flatMap(({ tag, names }) => names.map(() => tag));
    const own = withSubjects(
      builtinTools("search", builtins, this.#settings.readOnly),
      about,
      tags,
    );
    const names = [
      ...(this.#catalog.pinned ?? []),
      ...this.#codeTools.filter((tool) => tool.pinned).map((tool) => tool.name),
    ].filter((name) => !own.some((tool) => tool.name === name));
    const pinned = (await Promise.all(names.map((name) => this.listing(name)))).flatMap((listing) =>
      listing && this.allows(listing, caller) ? listing.definition : [],
    );
    return { mode: "search", tools: [...pinned, ...own] };
  }

  #warnOfUnknownTags(tags: ReadonlySet<string>, listings: ToolListing[]): void {
    const known = new Set([...listings, ...this.#others].flatMap((each) => each.tags ?? []));
    const lowered = new Set([...known].map((tag) => tag.toLowerCase()));
    const unknown = [...tags].filter((tag) => !lowered.has(tag));
    if (unknown.length === 0) return;
    this.#log.warn({ unknown, known: [...known] }, "MCP_TAGS names tags that nothing has");
  }
}

function groupOfCodeTool(tool: AnyCodeTool): ToolGroup {
  if (!TOOL_NAME.test(tool.name)) {
    throw new SettingsError(
      `Hosts refuse the tool name "${tool.name}". In src/server.ts, use at most 64 letters, digits, _ and -.`,
    );
  }
  const converter = lazy(() => import("./in-code.js"));
  return {
    tag: tool.tags?.[0] ?? "",
    names: [tool.name],
    listings: async () => ({ default: [await (await converter()).toListing(tool)] }),
    load: async () => ({
      tools: { [tool.name]: await (await converter()).toHandled(tool, tool.handler) },
    }),
  };
}
