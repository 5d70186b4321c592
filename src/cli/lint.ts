import { KilnError } from "../compiler/diagnostics/diagnostic.js";
import { formatLint } from "../compiler/lint/format.js";
import { isWarning } from "../compiler/lint/lint.js";
import { lintProject } from "../commands/lint.js";
import { parseHeaders } from "./headers.js";
import { printJson } from "../commands/terminal.js";

export interface LintFlags {
  json?: boolean;
  strict?: boolean;
  offline?: boolean;
  header?: string[];
  allowRemoteRefs?: boolean;
  verbose?: boolean;
}

export async function run(dir: string | undefined, flags: LintFlags): Promise<number> {
  const { offline, allowRemoteRefs } = flags;
  try {
    const headers = parseHeaders(flags.header);
    const report = await lintProject(dir ?? ".", { offline, allowRemoteRefs, headers });
    const ok = !(flags.strict && report.findings.some(isWarning));
    if (flags.json) printJson({ ok, ...report });
    else process.stdout.write(formatLint(report, flags));
    if (!ok) process.stderr.write("error: --strict allows no warnings.\n");
    return ok ? 0 : 1;
  } catch (error) {
    if (flags.json && error instanceof KilnError)
      printJson({ ok: false, diagnostics: error.diagnostics });
    throw error;
  }
}
