import type {
  CallToolResult,
  ContentBlock,
  GetPromptResult,
  ReadResourceResult,
} from "@modelcontextprotocol/client";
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
