import type { Server } from "../plan/server.js";
import { counted } from "../text/plural.js";
import { figure } from "./finding.js";
import { isWarning, lintServer, type LintReport } from "./lint.js";

const MOST_KINDS = 3;

/** Two lines on what the tools cost and what `mcpkiln lint` would find. Ends with a newline. */
export function lintSummary(server: Server): string {
  const report = lintServer(server);
  const warnings = report.findings.filter(isWarning);
  if (warnings.length === 0) return `${costLine(report)}\nLint has no warnings.\n`;

  const counts = new Map<string, number>();
  for (const { code } of warnings) counts.set(code, (counts.get(code) ?? 0) + 1);
  const kinds = [...counts].slice(0, MOST_KINDS).map(([code, count]) => `${count} ${code}`);
  if (counts.size > MOST_KINDS) kinds.push("...");
  return `${costLine(report)}\nLint has ${counted(warnings.length, "warning")} (${kinds.join(", ")}). "mcpkiln lint" shows the fixes.\n`;
}

export function costLine({ toolMode, tokens }: LintReport): string {
  const listed = `The tool list costs about ${figure(tokens.listed)} tokens`;
  return toolMode === "list"
    ? `${listed}.`
    : `${listed} in search mode, against ${figure(tokens.total)} with all ${counted(tokens.tools.length, "tool")} listed.`;
}
