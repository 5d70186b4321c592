import {
  type GetPromptResult,
  type ListToolsResult,
  ProtocolError,
  ProtocolErrorCode,
  type ReadResourceResult,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Access, Catalog } from "../../contract/catalog.js";
import type { Identity } from "../base/caller.js";
import { isAllowed } from "../core/authorise.js";
import type { Requester } from "../core/call.js";
import type { Confirmation } from "./confirmation.js";
import { complete, describePrompt, describeResource, isTemplate } from "./listing.js";
import { requesterOf } from "./requester.js";
import { type Tools, callTool } from "./tools.js";

export interface McpServerOptions {
  catalog: Catalog;
  tools: Tools;
  readResource: (uri: string, requester: Requester) => Promise<ReadResourceResult>;
  getPrompt: (
    params: { name: string; arguments?: Record<string, string> },
    requester: Requester,
  ) => Promise<GetPromptResult>;
  confirmation: () => Promise<Confirmation>;
}

/** Every list fits one page, because some hosts never ask for a second. */
function refuseCursor(params: { cursor?: string } | undefined): void {
  if (!params?.cursor) return;
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, "Unknown cursor. List without one.");
}

/** Lists keep the SDK's cache hints, private and expired at once: they depend on the caller. */
export function createMcpServer(
  { catalog, tools, readResource, getPrompt, confirmation }: McpServerOptions,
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
  const allowed = <Item extends Access>(
    items: Item[] | undefined,
    context: ServerContext,
  ): Item[] => {
    const { caller } = identify(context);
    return (items ?? []).filter((item) => isAllowed(item, caller, tools.restrictions));
  };

  server.setRequestHandler("tools/list", async ({ params }, context) => {
    refuseCursor(params);
    const view = await tools.registry.view(identify(context).caller);
    return { tools: view.tools as ListToolsResult["tools"] };
  });
  server.setRequestHandler("tools/call", ({ params }, context) =>
    callTool(tools, params, requester(context)),
  );

  server.setRequestHandler("resources/list", ({ params }, context) => {
    refuseCursor(params);
    const fixed = allowed(catalog.resources, context).filter((each) => !isTemplate(each));
    return { resources: fixed.map((each) => ({ uri: each.uri, ...describeResource(each) })) };
  });
  server.setRequestHandler("resources/templates/list", ({ params }, context) => {
    refuseCursor(params);
    const templates = allowed(catalog.resources, context).filter(isTemplate);
    return {
      resourceTemplates: templates.map((each) => ({
        uriTemplate: each.uri,
        ...describeResource(each),
      })),
    };
  });
  server.setRequestHandler("resources/read", ({ params }, context) =>
    readResource(params.uri, requester(context)),
  );

  server.setRequestHandler("prompts/list", ({ params }, context) => {
    refuseCursor(params);
    return { prompts: allowed(catalog.prompts, context).map(describePrompt) };
  });
  server.setRequestHandler("prompts/get", ({ params }, context) =>
    getPrompt(params, requester(context)),
  );

  server.setRequestHandler("completion/complete", ({ params: { ref, argument } }, context) => {
    const target =
      ref.type === "ref/prompt"
        ? allowed(catalog.prompts, context).find(({ name }) => name === ref.name)
        : allowed(catalog.resources, context).find(({ uri }) => uri === ref.uri);
    return complete(target?.arguments ?? [], argument);
  });

  return server;
}
