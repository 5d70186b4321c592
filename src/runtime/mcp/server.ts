import {
  type ListToolsResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Incoming } from "../core/call.js";
import type { Identity } from "../base/caller.js";
import type { Access } from "../../contract/catalog.js";
import { lazy } from "../../contract/lazy.js";
import type { Services } from "../services.js";
import { isAllowed } from "../core/authorise.js";
import { complete, describePrompt, describeResource, isTemplate } from "./listing.js";

// Listing needs none of these.
const tools = lazy(() => import("./tools.js"));
const resources = lazy(() => import("./resources.js"));
const prompts = lazy(() => import("./prompts.js"));

/** Every list fits one page, because some hosts never ask for a second. */
function refuseCursor(params: { cursor?: string } | undefined): void {
  if (!params?.cursor) return;
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, "Unknown cursor. List without one.");
}

/** Lists keep the SDK's cache hints, private and expired at once: they depend on the caller. */
export function createMcpServer(
  services: Services,
  identify: (context: ServerContext) => Identity,
): Server {
  const { catalog, settings } = services;
  const server = new Server(
    { name: catalog.name, version: catalog.version },
    {
      instructions: catalog.instructions,
      capabilities: { tools: {}, resources: {}, prompts: {}, completions: {} },
    },
  );
  const incoming = (context: ServerContext): Incoming => ({
    services,
    server,
    context,
    identity: identify(context),
  });
  const allowed = <Item extends Access>(
    items: Item[] | undefined,
    context: ServerContext,
  ): Item[] => {
    const { caller } = identify(context);
    return (items ?? []).filter((item) => isAllowed(item, caller, settings));
  };

  server.setRequestHandler("tools/list", async ({ params }, context) => {
    refuseCursor(params);
    const view = await services.tools.view(identify(context).caller);
    return { tools: view.tools as ListToolsResult["tools"] };
  });
  server.setRequestHandler("tools/call", async ({ params }, context) =>
    (await tools()).callTool(incoming(context), params.name, params.arguments ?? {}),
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
  server.setRequestHandler("resources/read", async ({ params }, context) =>
    (await resources()).readResource(incoming(context), params.uri),
  );

  server.setRequestHandler("prompts/list", ({ params }, context) => {
    refuseCursor(params);
    return { prompts: allowed(catalog.prompts, context).map(describePrompt) };
  });
  server.setRequestHandler("prompts/get", async ({ params }, context) =>
    (await prompts()).getPrompt(incoming(context), params.name, params.arguments ?? {}),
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
