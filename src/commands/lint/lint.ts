import { join, resolve } from "node:path";
import { KilnError, throwOnErrors } from "../../compiler/diagnostics/diagnostic.js";
import { previousBindings } from "../../compiler/diff/surface.js";
import type { Finding } from "../../compiler/lint/finding.js";
import { formatLint } from "../../compiler/lint/format.js";
import { isWarning, type LintReport, lintServer } from "../../compiler/lint/lint.js";
import { type CodeDefinition, readCodeDefinitions } from "../../compiler/manifest/in-code/read.js";
import type { ToolEntry } from "../../compiler/manifest/manifest.js";
import { planCodeTools, planServer } from "../../compiler/plan/plan.js";
import { readLock } from "../../compiler/write/lock.js";
import { parseHeaders } from "../flags.js";
import { isFile } from "../project/compile.js";
import { readProjectApi } from "../project/project-api.js";
import { readManifest } from "../project/read-manifest.js";
import type { SourceOptions } from "../project/source.js";
import { printJson } from "../terminal.js";
import { DIALECTS } from "../project/frameworks.js";

export type LintOptions = Pick<SourceOptions, "offline" | "headers" | "allowRemoteRefs">;

/** Lints what the project's manifest and source now say. Writes nothing; throws `KilnError` for bad input. */
export async function lintProject(folder: string, options: LintOptions = {}): Promise<LintReport> {
  const root = resolve(folder);
  const manifest = readManifest(root);
  const lock = readLock(root);
  const built = await readProjectApi(root, manifest.manifest, lock, options);
  const { server, diagnostics } = planServer({
    manifest,
    api: built.api,
    dialects: DIALECTS,
    previous: lock.surface && previousBindings(lock.surface),
    hasFile: (path) => isFile(join(root, path)),
  });
  throwOnErrors([...built.diagnostics, ...diagnostics]);

  const inCode = (await readCodeDefinitions(root)).filter(({ kind }) => kind === "tool");
  const entries = inCode.flatMap(({ name, entry }): [string, ToolEntry][] =>
    // The operations in `uses` were planned with the manifest.
    name === undefined ? [] : [[name, { confirm: entry.destructive, ...entry, uses: undefined }]],
  );
  const places = new Map(inCode.map(({ name, location }) => [name, location]));
  const report = lintServer(
    { ...server, tools: [...server.tools, ...planCodeTools(manifest, entries)] },
    (path) => (path[0] === "tools" && places.get(path[1])) || manifest.locate(path),
  );
  return { ...report, findings: [...report.findings, ...inCode.flatMap(unreadFinding)] };
}

function unreadFinding({ name, location, unread }: CodeDefinition): Finding[] {
  if (unread.length === 0) return [];
  return [
    {
      severity: "info",
      code: "unread-code",
      capability: name,
      message: `${name ?? "A tool"} is not fully checked, since lint does not run code and cannot read its ${unread.join(", ")}.`,
      fix: "Write those as literals, or as constants of the same file.",
      location,
    },
  ];
}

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
