import { formatDiagnostics } from "../diagnostics/format.js";
import { counted } from "../../base/plural.js";
import { formatCount } from "./finding.js";
import { isWarning, type LintReport, lintServer, type TokenTable } from "./lint.js";
import type { Server } from "../plan/server.js";
import { groupBy } from "../../base/order.js";

/** Up to this many tools, or findings, all are shown. */
const FITS_A_PAGE = 50;
const COSTLIEST = 15;
const MOST_KINDS = 3;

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
  const restTokens = formatCount(rest.reduce((sum, { tokens }) => sum + tokens, 0));
  return [
    row("Tokens", "Tool"),
    ...shown.map(({ name, tokens }) => row(formatCount(tokens), name)),
    rest.length > 0 ? row(restTokens, `${rest.length} more (--verbose lists them)`) : "",
    row(formatCount(total), "in total, estimated"),
  ].join("");
}

/** Two lines on what the tools cost and what `mcpkiln lint` would find. Ends with a newline. */
export function lintSummary(server: Server): string {
  const report = lintServer(server);
  const warnings = report.findings.filter(isWarning);
  if (warnings.length === 0) return `${costLine(report)}\nLint has no warnings.\n`;

  const byCode = groupBy(warnings, ({ code }) => code);
  const kinds = [...byCode].slice(0, MOST_KINDS).map(([code, { length }]) => `${length} ${code}`);
  if (byCode.size > MOST_KINDS) kinds.push("...");
  return `${costLine(report)}\nLint has ${counted(warnings.length, "warning")} (${kinds.join(", ")}). "mcpkiln lint" shows the fixes.\n`;
}

function costLine({ toolMode, tokens }: LintReport): string {
  const listed = `The tool list costs about ${formatCount(tokens.listed)} tokens`;
  return toolMode === "list"
    ? `${listed}.`
    : `${listed} in search mode, against ${formatCount(tokens.total)} with all ${counted(tokens.tools.length, "tool")} listed.`;
}
