import { groupBy } from "../../base/order.js";
import { counted } from "../../base/plural.js";
import { builtinTools, withSubjects, estimateTokens } from "../../conventions/builtins.js";
import { formatDiagnostics } from "../diagnostics/format.js";
import type { Server } from "../plan/server.js";
import {
  type Finding,
  type Locate,
  type RawFinding,
  type LintRule,
  formatCount,
} from "./finding.js";
import { lintArguments, checkDateTexts, checkClosedSets } from "./rules/arguments.js";
import { checkDescriptions, checkNames } from "./rules/wording.js";
import { checkHosts } from "./rules/hosts.js";
import { checkSafety } from "./rules/safety.js";
import { checkSurface } from "./rules/surface.js";

export interface LintReport {
  toolMode: Server["toolMode"];
  tokens: TokenTable;
  /** Warnings, then notes. */
  findings: Finding[];
}

// What can do harm comes first.
const RULES: LintRule[] = [
  checkSafety,
  checkSurface,
  checkHosts,
  checkNames,
  checkDescriptions,
  checkClosedSets,
  checkDateTexts,
  lintArguments,
];

/** Judges a server as hosts and models see it. Without `locate`, findings have no location. */
export function lintServer(server: Server, locate?: Locate, rules = RULES): LintReport {
  const place = ({ severity, code, message, fix, at }: RawFinding): Finding => ({
    severity,
    code,
    capability: at[0] === "api" ? undefined : at[1],
    message,
    fix,
    location: locate?.(at),
  });
  const findings = rules.flatMap((rule) => Array.from(rule(server), place).sort(byLine));
  return {
    toolMode: server.toolMode,
    tokens: countTokens(server),
    findings: findings.toSorted((a, b) => Number(isWarning(b)) - Number(isWarning(a))),
  };
}

export function isWarning({ severity }: Finding): boolean {
  return severity === "warning";
}

const byLine = (a: Finding, b: Finding): number =>
  (a.location?.line ?? 0) - (b.location?.line ?? 0);

interface ToolTokens {
  name: string;
  tokens: number;
  /** Whether `tools/list` shows it by default. */
  listed: boolean;
}

/** Estimates, of the definitions as compact JSON. */
interface TokenTable {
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

/** Up to this many tools, or findings, all are shown. */
const FITS_A_PAGE = 50;
const COSTLIEST = 15;

export function formatLint(report: LintReport, { verbose }: { verbose?: boolean } = {}): string {
  const { tokens, findings } = report;
  const warnings = findings.filter(isWarning).length;
  const verdict = `${counted(warnings, "warning")} and ${counted(findings.length - warnings, "note")}.`;
  return [
    formatTable(tokens, verbose || tokens.tools.length <= FITS_A_PAGE),
    formatDiagnostics(findings, { verbose: verbose || findings.length <= FITS_A_PAGE }),
    `${costLine(report)}\n${verdict}\n`,
  ]
    .filter(Boolean)
    .join("\n");
}

function formatTable({ tools, total }: TokenTable, showsAll: boolean): string {
  if (tools.length === 0) return "";
  const shown = showsAll ? tools : tools.slice(0, COSTLIEST);
  const rest = tools.slice(shown.length);
  const row = (tokens: string, label: string): string => `${tokens.padStart(9)}  ${label}\n`;
  const restTokens = formatCount(sum(rest));
  return [
    row("Tokens", "Tool"),
    ...shown.map(({ name, tokens }) => row(formatCount(tokens), name)),
    rest.length > 0 ? row(restTokens, `${rest.length} more (--verbose lists them)`) : "",
    row(formatCount(total), "in total, estimated"),
  ].join("");
}

/** Two lines on what the tools cost and what can do harm. The other rules wait for `mcpkiln lint`. */
export function lintSummary(server: Server): string {
  const report = lintServer(server, undefined, [checkSafety]);
  const warnings = report.findings.filter(isWarning);
  const kinds = [...groupBy(warnings, ({ code }) => code)].map(
    ([code, { length }]) => `${length} ${code}`,
  );
  const verdict =
    warnings.length === 0
      ? '"mcpkiln lint" checks the names, descriptions and arguments that a model sees.'
      : `Lint has ${counted(warnings.length, "warning")} about safety (${kinds.join(", ")}). "mcpkiln lint" shows the fixes.`;
  return `${costLine(report)}\n${verdict}\n`;
}

function costLine({ toolMode, tokens }: LintReport): string {
  const listed = `The tool list costs about ${formatCount(tokens.listed)} tokens`;
  return toolMode === "list"
    ? `${listed}.`
    : `${listed} in search mode, against ${formatCount(tokens.total)} with all ${counted(tokens.tools.length, "tool")} listed.`;
}
