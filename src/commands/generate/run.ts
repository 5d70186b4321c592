import { KilnError } from "../../compiler/diagnostics/diagnostic.js";
import { formatDiagnostics } from "../../compiler/diagnostics/format.js";
import { generateProject, type GenerateOptions, type GenerateReport } from "./generate.js";
import { formatReport } from "../../compiler/write/report.js";
import { printJson, tell } from "../terminal.js";

interface GenerateFlags extends GenerateOptions {
  watch?: boolean;
  json?: boolean;
  verbose?: boolean;
}

export async function run(root = ".", flags: GenerateFlags = {}): Promise<number> {
  const onWait = (): void => tell("Waiting for another mcpkiln run in this project.");
  if (flags.watch) return watch(root, { ...flags, onWait });
  const report = await generateProject(root, { ...flags, onWait });
  print(report, flags);
  return report.ok ? 0 : 1;
}

async function watch(root: string, flags: GenerateFlags): Promise<number> {
  const { watchProject } = await import("./watch.js");
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort());
  await watchProject(root, {
    ...flags,
    signal: stop.signal,
    onOutcome: (outcome) => {
      print(outcome, flags);
      tell("Watching for changes. Press Ctrl+C to stop.");
    },
  });
  return 0;
}

function print(outcome: GenerateReport | KilnError, flags: GenerateFlags): void {
  const { diagnostics } = outcome;
  const hasFailed = outcome instanceof KilnError;
  const report = hasFailed ? { ok: false, status: "failed", diagnostics } : outcome;
  // While watching, each report takes one line, so that a reader can tell where it ends.
  if (flags.json) printJson(report, flags.watch ? 0 : 2);
  else if (!hasFailed) process.stdout.write(formatReport(outcome, flags));
  process.stderr.write(formatDiagnostics(diagnostics, flags));
}
