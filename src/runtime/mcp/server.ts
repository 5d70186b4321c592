import {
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
import { lazy } from "../../base/lazy.js";
import type { Access, Catalog, Prompt, Resource } from "../../contract/catalog.js";
import type { Identity } from "../base/caller.js";
import { isAllowed } from "../core/authorise.js";
import type { Requester } from "../core/call.js";
import type { Confirmation } from "./confirmation.js";
import type { HeldCalls } from "./held-calls.js";
import { formsOf, requesterOf } from "./requester.js";
import type { Suggesting } from "./suggestions.js";
import { type Tools, callTool } from "./tools.js";

export interface McpServerOptions {
  catalog: Catalog;
  tools: Tools;
  /** The catalog's, and those that are defined in code. */
  offer: () => Promise<Pick<Catalog, "resources" | "prompts">>;
  suggesting: Suggesting;
  held: () => Promise<HeldCalls>;
  readResource: (uri: string, requester: Requester) => Promise<ReadResourceResult>;
  getPrompt: (
    params: { name: string; arguments?: Record<string, string> },
    requester: Requester,
  ) => Promise<GetPromptResult>;
  confirmation: () => Promise<Confirmation>;
}

const suggestions = lazy(() => import("./suggestions.js"));

/** Every list fits one page, because some hosts never ask for a second. */
function refuseCursor(params: { cursor?: string } | undefined): void {
  if (!params?.cursor) return;
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, "Unknown cursor. List without one.");
}

/** Lists keep the SDK's cache hints, private and expired at once: they depend on the caller. */
export function createMcpServer(
  {
    catalog,
    tools,
    offer,
    suggesting,
    held,
    readResource,
    getPrompt,
    confirmation,
  }: McpServerOptions,
  identify: (context: ServerContext) => Identity,
): Server {
  const server = new Server(
    { name: catalog.name, version: catalog.version },
    {
      instructions: catalog.instructions,
      capabilities: { tools: {}, resources: {}, prompts: {}, completions: {} },
    },
  );
  const requester = (context: ServerContext): Requester =>
    requesterOf(server, context, identify(context), confirmation);
  /** Runs a request whose handler may show the user a form. */
  const asking = <Result>(
    subject: object,
    context: ServerContext,
    run: (requester: Requester) => Promise<Result>,
  ): Promise<Result | InputRequiredResult> =>
    formsOf(server, context) === "round-trip"
      ? held().then((calls) => calls.serve(subject, context, requester(context), run))
      : run(requester(context));
  const allowed = <Item extends Access>(
    items: Item[] | undefined,
    context: ServerContext,
  ): Item[] => {
    const { caller } = identify(context);
    return (items ?? []).filter((item) => isAllowed(item, caller, tools.settings));
  };

  server.setRequestHandler("tools/list", async ({ params }, context) => {
    refuseCursor(params);
    const view = await tools.registry.view(identify(context).caller);
    return { tools: view.tools as ListToolsResult["tools"] };
  });
  server.setRequestHandler("tools/call", ({ params }, context) =>
    asking({ tool: params.name, args: params.arguments }, context, (it) =>
      callTool(tools, params, it),
    ),
  );

  server.setRequestHandler("resources/list", async ({ params }, context) => {
    refuseCursor(params);
    const lists = allowed((await offer()).resources, context).map(async (each) => {
      const { uri, list, mimeType } = each;
      if (!isTemplate(each)) return [{ uri, ...describeResource(each) }];
      if (!list) return [];
      const found = await (
        await suggestions()
      ).instancesOf(suggesting, { ...each, list }, requester(context));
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
    asking({ uri: params.uri }, context, (it) => readResource(params.uri, it)),
  );

  server.setRequestHandler("prompts/list", async ({ params }, context) => {
    refuseCursor(params);
    return { prompts: allowed((await offer()).prompts, context).map(describePrompt) };
  });
  server.setRequestHandler("prompts/get", ({ params }, context) =>
    asking({ prompt: params.name, args: params.arguments }, context, (it) => getPrompt(params, it)),
  );

  server.setRequestHandler("completion/complete", async ({ params }, context) => {
    const { ref } = params;
    const { prompts, resources } = await offer();
    const owner =
      ref.type === "ref/prompt"
        ? allowed(prompts, context).find(({ name }) => name === ref.name)
        : allowed(resources, context).find(({ uri }) => uri === ref.uri);
    return (await suggestions()).complete(suggesting, owner, params, requester(context));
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
