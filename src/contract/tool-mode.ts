import type { ToolDefinition } from "./catalog.js";

export type ToolMode = "list" | "search";

const MAX_LISTED_TOOLS = 40;
const MAX_LISTED_TOKENS = 20_000;
const ASCII_PER_TOKEN = 4;

/** A rough count: four ASCII characters to a token, and a token for any other character. */
export function estimateTokens(text: string): number {
  const ascii = text.replace(/[\x80-\uffff]+/g, "").length;
  return Math.ceil(ascii / ASCII_PER_TOKEN) + text.length - ascii;
}

/** What `MCP_TOOLS=auto` does with these tools. */
export function chooseToolMode(definitions: readonly ToolDefinition[]): ToolMode {
  if (definitions.length > MAX_LISTED_TOOLS) return "search";
  return estimateTokens(JSON.stringify(definitions)) > MAX_LISTED_TOKENS ? "search" : "list";
}
