import { join } from "node:path";
import { apiNamed, joinApis } from "../../compiler/api/api.js";
import { isError } from "../../compiler/diagnostics/diagnostic.js";
import { emitServer } from "../../compiler/emit/emit.js";
import type { FileMap } from "../../compiler/emit/output.js";
import type { CodeDefinition } from "../../compiler/manifest/in-code/syntax.js";
import { type PlanInput, planServer } from "../../compiler/plan/plan.js";
import { type Plan, readsBefore } from "../../compiler/plan/server.js";
import { isFile, bytesOf, snapshotPath } from "../../compiler/write/disk.js";
import { prunedSnapshot, isSameDocument, readSnapshot } from "../../compiler/write/snapshot.js";
import { apisOf } from "../../wire/apis.js";
import { DIALECTS } from "./frameworks.js";
import { buildApi } from "./load.js";

interface CompileInput extends Pick<PlanInput, "manifest" | "api" | "previous"> {
  /** The folder to look in for the files that the manifest names. Without it they are taken on trust. */
  root?: string | undefined;
  inCode?: CodeDefinition[];
  /** The generated modules that the project's own code imports. */
  imported?: ReadonlySet<string>;
}

interface Compiled extends Plan {
  /** Empty when there are errors. */
  files: FileMap;
}

export function planProject({ root, ...input }: CompileInput): Plan {
  const hasFile = root === undefined ? undefined : (path: string) => isFile(join(root, path));
  return planServer({ ...input, dialects: DIALECTS, hasFile });
}

export async function compile({ inCode, imported, ...input }: CompileInput): Promise<Compiled> {
  const plan = planProject(input);
  const hasErrors = plan.diagnostics.some(isError);
  return {
    ...plan,
    files: hasErrors ? new Map() : await emitServer(plan.server, inCode, imported),
  };
}

/** Leaves skipped operations out of each snapshot where they are most of it. */
export async function pruneSnapshots(
  files: FileMap,
  input: CompileInput,
  compiled: Compiled,
  savedAt: (path: string) => string | undefined = () => undefined,
): Promise<FileMap> {
  const result = new Map(files);
  const sections = apisOf(input.manifest.manifest);
  const reads = new Set(
    compiled.server.tools
      .flatMap(({ operation }) => (operation ? readsBefore(operation) : []))
      .map(({ source }) => source.route),
  );
  for (const [name, section] of sections) {
    const path = snapshotPath(name);
    const whole = files.get(path)?.content;
    const skipped = compiled.skipped.filter((each) => each.api === name && !reads.has(each.route));
    const total = apiNamed(input.api, name)?.operations.length ?? 0;
    // An overlay may refer to any part.
    if (typeof whole !== "string" || section.overlays?.length || skipped.length * 2 <= total)
      continue;

    const pruned = prunedSnapshot(
      whole,
      skipped.map(({ pointer }) => pointer),
    );
    const own = buildApi(await readSnapshot(pruned, path, { cwd: "." }), section, name).api;
    const apis = sections.flatMap(
      ([each]) => (each === name ? own : apiNamed(input.api, each)) ?? [],
    );
    // Skipped operations can shape the rest, for instance by a schema that they share.
    if (!isSameCode(await compile({ ...input, api: joinApis(apis) }), compiled)) continue;
    const saved = savedAt(path);
    const keepsSaved = saved && section.baseUrl !== undefined && isSameDocument(pruned, saved);
    result.set(path, { content: keepsSaved ? saved : pruned, owner: "generated" });
  }
  return result;
}

function isSameCode({ files }: Compiled, expected: Compiled): boolean {
  return (
    files.size === expected.files.size &&
    [...expected.files].every(([path, { content }]) =>
      bytesOf(content).equals(bytesOf(files.get(path)?.content ?? "")),
    )
  );
}
