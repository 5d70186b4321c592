import {
  type CallToolResult,
  type CompleteRequestParams,
  type CompleteResult,
  type GetPromptResult,
  type InputRequiredResult,
  type ListToolsResult,
  ProtocolError,
  ProtocolErrorCode,
  type ReadResourceResult,
  Server,
  type ServerContext,
  type Prompt as ListedPrompt,
} from "@modelcontextprotocol/server";
import type { Access, Catalog, Handled, Prompt, Resource } from "../../contract/catalog.js";
import type { Identity } from "../base/caller.js";
import { isAllowed, type Restrictions } from "../core/authorise.js";
import type { Arguments, Requester } from "../core/call.js";
import type { ToolRegistry } from "../core/capabilities/tool-registry.js";
import type { ResourceInstance, ServerDefinition } from "../core/definition.js";
import type { Approvals } from "./approvals.js";
import type { Confirmation } from "./confirmation.js";
import type { HeldCalls } from "./held-calls.js";
import { formsOf, requesterOf } from "./requester.js";

type Offer = Pick<Catalog, "resources" | "prompts">;
type Named<Args> = { name: string; arguments?: Args };

/** What answers the requests that run something. */
export interface Calls {
  /** The catalog's resources and prompts, and those that are defined in code. */
  offer: () => Promise<Offer>;
  held: HeldCalls;
  /** Present under `MCP_CONFIRM=page`. */
  approvals: Approvals | undefined;
  confirmation: () => Promise<Confirmation>;
  callTool(
    params: Named<Arguments>,
    requester: Requester,
  ): Promise<CallToolResult | InputRequiredResult>;
  readResource(uri: string, requester: Requester): Promise<ReadResourceResult>;
  getPrompt(params: Named<Record<string, string>>, requester: Requester): Promise<GetPromptResult>;
  instancesOf(
    resource: Resource & { list: Handled },
    requester: Requester,
  ): Promise<ResourceInstance[]>;
  complete(
    owner: Resource | Prompt | undefined,
    params: CompleteRequestParams,
    requester: Requester,
  ): Promise<CompleteResult>;
  close(): Promise<void>;
}

interface McpServerOptions {
  definition: ServerDefinition;
  settings: Restrictions;
  registry: ToolRegistry;
  calls: () => Promise<Calls>;
}

/** Every list fits one page, because some hosts never ask for a second. */
function refuseCursor(params: { cursor?: string } | undefined): void {
  if (!params?.cursor) return;
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, "Unknown cursor. List without one.");
}

/** Lists keep the SDK's cache hints, private and expired at once: they depend on the caller. */
export function createMcpServer(
  { definition, settings, registry, calls }: McpServerOptions,
  identify: (context: ServerContext) => Identity,
): Server {
  const { catalog } = definition;
  const server = new Server(
    { name: catalog.name, version: catalog.version },
    {
      instructions: catalog.instructions ?? registry.instructions,
      capabilities: { tools: {}, resources: {}, prompts: {}, completions: {} },
    },
  );
  const offer = async (): Promise<Offer> =>
    definition.resources?.length || definition.prompts?.length ? (await calls()).offer() : catalog;
  const requester = ({ confirmation }: Calls, context: ServerContext): Requester =>
    requesterOf(server, context, identify(context), confirmation);
  /** Runs a request whose handler may show the user a form. */
  async function asking<Result>(
    subject: object,
    context: ServerContext,
    run: (calls: Calls, requester: Requester) => Promise<Result>,
  ): Promise<Result | InputRequiredResult> {
    const loaded = await calls();
    const first = requester(loaded, context);
    const forms = formsOf(server, context);
    const runAs = (it: Requester): Promise<Result> => run(loaded, it);
    if (forms === "round-trip") return loaded.held.serve(subject, context, first, runAs);
    return !forms && loaded.approvals
      ? loaded.approvals.serve(subject, first, runAs)
      : runAs(first);
  }
  const allowed = <Item extends Access>(
    items: Item[] | undefined,
    context: ServerContext,
  ): Item[] => {
    const { caller } = identify(context);
    return (items ?? []).filter((item) => isAllowed(item, caller, settings));
  };

  server.setRequestHandler("tools/list", async ({ params }, context) => {
    refuseCursor(params);
    const view = await registry.view(identify(context).caller);
    return { tools: view.tools as ListToolsResult["tools"] };
  });
  server.setRequestHandler("tools/call", ({ params }, context) =>
    asking({ tool: params.name, args: params.arguments }, context, (loaded, it) =>
      loaded.callTool(params, it),
    ),
  );

  server.setRequestHandler("resources/list", async ({ params }, context) => {
    refuseCursor(params);
    const lists = allowed((await offer()).resources, context).map(async (each) => {
      const { uri, list, mimeType } = each;
      if (!isTemplate(each)) return [{ uri, ...describeResource(each) }];
      if (!list) return [];
      const loaded = await calls();
      const found = await loaded.instancesOf({ ...each, list }, requester(loaded, context));
      return found.map((instance) => ({ ...instance, mimeType }));
    });
    return { resources: (await Promise.all(lists)).flat() };
  });
  server.setRequestHandler("resources/templates/list", async ({ params }, context) => {
    refuseCursor(params);
    const templates = allowed((await offer()).resources, context).filter(isTemplate);
    return {
      resourceTemplates: templates.map((each) => ({
        uriTemplate: each.uri,
        ...describeResource(each),
      })),
    };
  });
  server.setRequestHandler("resources/read", ({ params }, context) =>
    asking({ uri: params.uri }, context, (loaded, it) => loaded.readResource(params.uri, it)),
  );

  server.setRequestHandler("prompts/list", async ({ params }, context) => {
    refuseCursor(params);
    return { prompts: allowed((await offer()).prompts, context).map(describePrompt) };
  });
  server.setRequestHandler("prompts/get", ({ params }, context) =>
    asking({ prompt: params.name, args: params.arguments }, context, (loaded, it) =>
      loaded.getPrompt(params, it),
    ),
  );

  server.setRequestHandler("completion/complete", async ({ params }, context) => {
    const { ref } = params;
    const { prompts, resources } = await offer();
    const owner =
      ref.type === "ref/prompt"
        ? allowed(prompts, context).find(({ name }) => name === ref.name)
        : allowed(resources, context).find(({ uri }) => uri === ref.uri);
    const loaded = await calls();
    return loaded.complete(owner, params, requester(loaded, context));
  });

  return server;
}

function isTemplate(resource: Resource): boolean {
  return resource.uri.includes("{");
}

function describeResource(
  resource: Resource,
): Pick<Resource, "name" | "title" | "description" | "mimeType"> {
  const { name, title, description, mimeType } = resource;
  return { name, title, description, mimeType };
}

function describePrompt(prompt: Prompt): ListedPrompt {
  return {
    name: prompt.name,
    title: prompt.title,
    description: prompt.description,
    arguments: prompt.arguments?.map(({ name, description, required = false }) => ({
      name,
      description,
      required,
    })),
  };
}
