import * as z from "zod";
import type {
  Catalog,
  HandlerTool,
  Prompt,
  PromptSource,
  Resource,
  ResourceSource,
  Tool,
  ToolDefinition,
  ToolListing,
} from "../../../src/contract/catalog.js";
import type { HandlerContext } from "../../../src/runtime/core/handler.js";
import type { Operation } from "../../../src/contract/operation.js";

/** A made-up number in the form of a Chinese resident ID. */
export const ID_NUMBER = "11010519491231002X";

export const getClaim: Operation = {
  method: "GET",
  path: "/claims/{id}",
  input: () => z.strictObject({ id: z.string(), pageSize: z.int().optional() }),
  parameters: [
    { name: "id", in: "path" },
    { name: "pageSize", in: "query" },
  ],
};

export const deleteClaim: Operation = { ...getClaim, method: "DELETE" };

export const fileClaim: Operation = {
  method: "POST",
  path: "/claims",
  input: () => z.looseObject({ password: z.string().min(8).optional() }),
  body: { mediaType: "application/json" },
};

export type Entry = ToolListing & { tool: Tool };

export function tool(
  name: string,
  code: Tool,
  options: Omit<ToolListing, "definition"> & Partial<ToolDefinition> & { readOnly?: boolean } = {},
): Entry {
  const { confirm, tags = ["claims"], scopes, keywords, route, readOnly, ...definition } = options;
  return {
    tool: code,
    confirm,
    tags,
    scopes,
    keywords,
    route,
    definition: {
      name,
      description: name.replaceAll("_", " "),
      inputSchema: z.toJSONSchema(code.input() as z.ZodType),
      annotations: { readOnlyHint: readOnly ?? ("handler" in code || code.method === "GET") },
      ...definition,
    },
  };
}

type Context = HandlerContext<
  Record<string, (args?: unknown) => Promise<unknown>>,
  (args: unknown) => Promise<unknown>
>;

export function handled(
  handler: (input: Record<string, unknown>, context: Context) => unknown,
  rest: Partial<HandlerTool> = {},
): HandlerTool {
  return { input: () => z.looseObject({}), handler: async () => ({ default: handler }), ...rest };
}

export function resourceOf(
  name: string,
  uri: string,
  source: ResourceSource,
  rest: Partial<Resource> = {},
): Resource {
  return { name, uri, load: async () => ({ source }), ...rest };
}

export function promptOf(
  name: string,
  source: Partial<PromptSource>,
  rest: Partial<Prompt> = {},
): Prompt {
  return {
    name,
    load: async () => ({ source: { input: () => z.looseObject({}), ...source } }),
    ...rest,
  };
}

export const user = (template: string): NonNullable<PromptSource["messages"]> => [
  { role: "user", template },
];

export function catalogOf(entries: Entry[], rest: Partial<Catalog> = {}): Catalog {
  const tags = [...new Set(entries.map((entry) => entry.tags?.[0] ?? ""))];
  const groups = tags.map((tag) => {
    const own = entries.filter((entry) => (entry.tags?.[0] ?? "") === tag);
    return {
      tag,
      names: own.map((entry) => entry.definition.name),
      listings: async () => ({ default: own.map(({ tool: _tool, ...listing }) => listing) }),
      load: async () => ({
        tools: Object.fromEntries(own.map((entry) => [entry.definition.name, entry.tool])),
      }),
    };
  });
  return { name: "claims", version: "1.0.0", api: {}, toolMode: "list", groups, ...rest };
}
