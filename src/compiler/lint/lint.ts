import { builtinTools, withSubjects, estimateTokens } from "../../conventions/builtins.js";
import type { Server } from "../plan/server.js";
import type { Finding, Locate, RawFinding, Rule } from "./finding.js";
import { checkArguments, checkDateTexts, checkClosedSets } from "./rules/arguments.js";
import { checkDescriptions } from "./rules/descriptions.js";
import { checkHosts } from "./rules/hosts.js";
import { checkNames } from "./rules/names.js";
import { checkSafety } from "./rules/safety.js";
import { checkSurface } from "./rules/surface.js";

export interface LintReport {
  toolMode: Server["toolMode"];
  tokens: TokenTable;
  /** Warnings, then notes. */
  findings: Finding[];
}

// What can do harm comes first.
const RULES: Rule[] = [
  checkSafety,
  checkSurface,
  checkHosts,
  checkNames,
  checkDescriptions,
  checkClosedSets,
  checkDateTexts,
  checkArguments,
];

/** Judges a server as hosts and models see it. Without `locate`, findings have no location. */
export function lintServer(server: Server, locate?: Locate): LintReport {
  const place = ({ severity, code, message, fix, at }: RawFinding): Finding => ({
    severity,
    code,
    capability: at[0] === "api" ? undefined : at[1],
    message,
    fix,
    location: locate?.(at),
  });
  const findings = RULES.flatMap((rule) =>
    Array.from(rule(server), place).sort((a, b) => lineOf(a) - lineOf(b)),
  );
  return {
    toolMode: server.toolMode,
    tokens: countTokens(server),
    findings: findings.toSorted((a, b) => Number(isWarning(b)) - Number(isWarning(a))),
  };
}

export function isWarning({ severity }: Finding): boolean {
  return severity === "warning";
}

function lineOf({ location }: Finding): number {
  return location?.line ?? 0;
}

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

function countTokens({ tools, toolMode, builtins, about }: Server): TokenTable {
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
