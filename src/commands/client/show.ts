import {
  type CallToolResult,
  type ContentBlock,
  type GetPromptResult,
  type ReadResourceResult,
  type Client,
  type Implementation,
  METHOD_NOT_FOUND,
  type Prompt,
  ProtocolError,
  type Resource,
  type ResourceTemplateType,
  type Tool,
} from "@modelcontextprotocol/client";
import { clip, oneLine } from "../../base/line.js";
import { counted } from "../../base/plural.js";

export function showCall({ content, structuredContent }: CallToolResult): string {
  if (content.length === 0 && structuredContent !== undefined)
    return JSON.stringify(structuredContent, undefined, 2);
  return content
    .map((block) => (block.type === "text" ? indentedJson(block.text) : showBlock(block)))
    .join("\n");
}

export function showRead({ contents }: ReadResourceResult): string {
  return contents.map(showContents).join("\n");
}

export function showPrompt({ messages }: GetPromptResult): string {
  return messages
    .map(({ role, content }) => `[${role}]\n${showBlock(content).trimEnd()}`)
    .join("\n\n");
}

function showBlock(block: ContentBlock): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "resource":
      return `(${block.resource.uri})\n${showContents(block.resource)}`;
    case "resource_link":
      return `(link to ${block.uri})`;
    default:
      return summarise(block.data, block.mimeType);
  }
}

function showContents(contents: ReadResourceResult["contents"][number]): string {
  return "text" in contents ? contents.text : summarise(contents.blob, contents.mimeType);
}

function summarise(base64: string, mimeType = "binary"): string {
  const size = counted(Buffer.byteLength(base64, "base64"), "byte");
  return `(${mimeType}, ${size}; --json prints it as base64)`;
}

/** Indents JSON only if parsing loses nothing, since it may hold a 19-digit number. */
function indentedJson(text: string): string {
  try {
    const value: unknown = JSON.parse(text);
    return JSON.stringify(value) === text ? JSON.stringify(value, undefined, 2) : text;
  } catch {
    return text;
  }
}

/** All that a server offers, as a host is told it. */
export interface Offer {
  server?: Implementation;
  instructions?: string;
  tools: Tool[];
  resources: Resource[];
  resourceTemplates: ResourceTemplateType[];
  prompts: Prompt[];
}

const WIDTH = 100;

/** The client follows every page of each list. */
export async function listOffer(client: Client): Promise<Offer> {
  const { tools, resources, prompts } = client.getServerCapabilities() ?? {};
  return {
    server: client.getServerVersion(),
    instructions: client.getInstructions(),
    tools: tools ? (await client.listTools()).tools : [],
    resources: resources ? (await client.listResources()).resources : [],
    resourceTemplates: resources ? await listTemplates(client) : [],
    prompts: prompts ? (await client.listPrompts()).prompts : [],
  };
}

/** A server may have resources and no method for templates. */
async function listTemplates(client: Client): Promise<ResourceTemplateType[]> {
  try {
    return (await client.listResourceTemplates()).resourceTemplates;
  } catch (error) {
    if (error instanceof ProtocolError && error.code === METHOD_NOT_FOUND) return [];
    throw error;
  }
}

export function showOffer({ server, tools, resources, resourceTemplates, prompts }: Offer): string {
  const sections = [
    section("Tools", tools, toolHeading),
    section("Resources", [...resources, ...resourceTemplates], (resource) =>
      "uri" in resource ? resource.uri : resource.uriTemplate,
    ),
    section("Prompts", prompts, ({ name, arguments: args = [] }) => signature(name, args)),
  ].filter(Boolean);
  const title = server ? [oneLine(`${server.name} ${server.version}`)] : [];
  return [...title, ...(sections.length > 0 ? sections : ["It offers nothing."])].join("\n\n");
}

function section<Item extends { description?: string }>(
  title: string,
  items: Item[],
  headingOf: (item: Item) => string,
): string {
  const lines = items.flatMap((item) => {
    const summary = clip(oneLine(item.description?.trim().split("\n")[0] ?? ""), WIDTH);
    return [`  ${oneLine(headingOf(item))}`, ...(summary ? [`      ${summary}`] : [])];
  });
  return items.length > 0 ? [`${title} (${items.length})`, ...lines].join("\n") : "";
}

function toolHeading({ name, inputSchema, annotations }: Tool): string {
  const args = Object.keys(inputSchema.properties ?? {}).map((argument) => ({
    name: argument,
    required: inputSchema.required?.includes(argument),
  }));
  const { readOnlyHint, destructiveHint } = annotations ?? {};
  const effect = readOnlyHint ? " [read-only]" : destructiveHint ? " [destructive]" : "";
  return signature(name, args) + effect;
}

/** Required arguments come first, so that a long list loses only optional ones. */
function signature(name: string, args: { name: string; required?: boolean }[]): string {
  const required = args.filter((each) => each.required).map((each) => each.name);
  const optional = args.filter((each) => !each.required).map((each) => `${each.name}?`);
  const room = Math.max(WIDTH - name.length, required.join(", ").length + 3);
  return `${name}(${clip([...required, ...optional].join(", "), room)})`;
}
