import type { Server } from "../plan/server.js";
import { builtinTools, withSubjects } from "../../contract/builtins.js";
import { estimateTokens } from "../../contract/tool-mode.js";

export interface ToolTokens {
  name: string;
  tokens: number;
  /** Whether `tools/list` shows it by default. */
  listed: boolean;
}

/** Estimates, of the definitions as compact JSON. */
export interface TokenTable {
  /** The costliest first. */
  tools: ToolTokens[];
  /** Of every tool, as with `MCP_TOOLS=list`. */
  total: number;
  /** Of what `tools/list` shows by default, built-in tools included. */
  listed: number;
}

export function countTokens({ tools, toolMode, builtins, about }: Server): TokenTable {
  const rows = tools.map(({ name, listing, pinned }) => ({
    name,
    tokens: estimateTokens(JSON.stringify(listing.definition)),
    listed: toolMode === "list" || pinned,
  }));
  const tags = tools.map(({ group }) => group.tag);
  const listed = withSubjects(builtinTools(toolMode, builtins), about, tags);
  const own = listed.length > 0 ? estimateTokens(JSON.stringify(listed)) : 0;
  return {
    tools: rows.toSorted((a, b) => b.tokens - a.tokens),
    total: sum(rows),
    listed: own + sum(rows.filter(({ listed }) => listed)),
  };
}

function sum(rows: ToolTokens[]): number {
  return rows.reduce((total, { tokens }) => total + tokens, 0);
}
