import { formatDiagnostics } from "../diagnostics/format.js";
import { counted } from "../text/plural.js";
import { figure } from "./finding.js";
import { isWarning, type LintReport } from "./lint.js";
import { costLine } from "./summary.js";
import type { TokenTable } from "./tokens.js";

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
  const restTokens = figure(rest.reduce((sum, { tokens }) => sum + tokens, 0));
  return [
    row("Tokens", "Tool"),
    ...shown.map(({ name, tokens }) => row(figure(tokens), name)),
    rest.length > 0 ? row(restTokens, `${rest.length} more (--verbose lists them)`) : "",
    row(figure(total), "in total, estimated"),
  ].join("");
}
