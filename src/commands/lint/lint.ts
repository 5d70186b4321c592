import { resolve } from "node:path";
import { throwOnErrors } from "../../compiler/diagnostics/diagnostic.js";
import { previousBindings } from "../../compiler/diff/surface.js";
import type { Finding } from "../../compiler/lint/finding.js";
import { formatLint, isWarning, type LintReport, lintServer } from "../../compiler/lint/lint.js";
import { readCodeDefinitions } from "../../compiler/manifest/in-code/read.js";
import type { CodeDefinition } from "../../compiler/manifest/in-code/syntax.js";
import type { ToolEntry } from "../../compiler/manifest/manifest.js";
import { planCodeTools } from "../../compiler/plan/plan.js";
import { readLock } from "../../compiler/write/lock.js";
import { planProject } from "../project/compile.js";
import { readProjectApi, type FetchingOptions } from "../project/project-api.js";
import { readManifest } from "../project/read-manifest.js";
import { printJson, tell } from "../terminal.js";

/** Lints what the project's manifest and source now say. Writes nothing; throws `KilnError` for bad input. */
export async function lintProject(
  folder: string,
  options: FetchingOptions = {},
): Promise<LintReport> {
  const root = resolve(folder);
  const manifest = readManifest(root);
  const lock = readLock(root);
  const built = await readProjectApi(root, manifest.manifest, lock, options);
  const previous = lock.surface && previousBindings(lock.surface);
  const { server, diagnostics } = planProject({ manifest, api: built.api, previous, root });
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

export interface LintFlags extends FetchingOptions {
  json?: boolean;
  strict?: boolean;
  verbose?: boolean;
}

export async function run(dir = ".", flags: LintFlags = {}): Promise<number> {
  const report = await lintProject(dir, flags);
  const ok = !(flags.strict && report.findings.some(isWarning));
  if (flags.json) printJson({ ok, ...report });
  else process.stdout.write(formatLint(report, flags));
  if (!ok) tell("error: --strict allows no warnings.");
  return ok ? 0 : 1;
}
