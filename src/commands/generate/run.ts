import { KilnError } from "../../compiler/diagnostics/diagnostic.js";
import { formatDiagnostics } from "../../compiler/diagnostics/format.js";
import { generateProject, type GenerateOptions, type GenerateReport } from "./generate.js";
import { formatReport } from "../../compiler/write/report.js";

export interface GenerateFlags {
  check?: boolean;
  dryRun?: boolean;
  adopt?: boolean;
  offline?: boolean;
  force?: boolean;
  watch?: boolean;
  source?: string;
  headers?: Record<string, string>;
  failOn?: "breaking" | "risky";
  since?: string;
  json?: boolean;
  allowRemoteRefs?: boolean;
  verbose?: boolean;
}

export async function run(dir: string | undefined, flags: GenerateFlags): Promise<number> {
  const root = dir ?? ".";
  const { check, dryRun, adopt, offline, force, source, failOn, since, allowRemoteRefs } = flags;
  if (flags.watch && check) {
    process.stderr.write("error: --check gives one verdict, so it cannot be used with --watch.\n");
    return 2;
  }
  try {
    const options: GenerateOptions = {
      check,
      dryRun,
      adopt,
      offline,
      force,
      source,
      failOn,
      since,
      allowRemoteRefs,
      headers: flags.headers,
      onWait: () => process.stderr.write("Waiting for another mcpkiln run in this project.\n"),
    };
    if (flags.watch) return await watch(root, options, flags);
    const report = await generateProject(root, options);
    print(report, flags);
    return report.ok ? 0 : 1;
  } catch (error) {
    if (flags.json && error instanceof KilnError) printJson(failure(error), flags);
    throw error;
  }
}

async function watch(
  root: string,
  options: GenerateOptions,
  flags: GenerateFlags,
): Promise<number> {
  const { watchProject } = await import("./watch.js");
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort());
  await watchProject(root, {
    ...options,
    signal: stop.signal,
    onOutcome: (outcome) => {
      print(outcome, flags);
      process.stderr.write("Watching for changes. Press Ctrl+C to stop.\n");
    },
  });
  return 0;
}

function print(outcome: GenerateReport | KilnError, flags: GenerateFlags): void {
  const hasFailed = outcome instanceof KilnError;
  if (flags.json) printJson(hasFailed ? failure(outcome) : outcome, flags);
  else if (!hasFailed) process.stdout.write(formatReport(outcome, flags));
  process.stderr.write(formatDiagnostics(outcome.diagnostics, flags));
}

/** While watching, each report takes one line, so that a reader can tell where it ends. */
function printJson(value: object, flags: GenerateFlags): void {
  process.stdout.write(`${JSON.stringify(value, undefined, flags.watch ? 0 : 2)}\n`);
}

function failure({ diagnostics }: KilnError): object {
  return { ok: false, status: "failed", diagnostics };
}
