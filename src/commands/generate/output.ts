import { diffLines } from "diff";
import {
  KilnError,
  isError,
  throwOnErrors,
  type Diagnostic,
} from "../../compiler/diagnostics/diagnostic.js";
import type { FileMap } from "../../compiler/emit/output.js";
import { readCodeDefinitions, readGeneratedImports } from "../../compiler/manifest/in-code/read.js";
import { parseManifest, type ParsedManifest } from "../../compiler/manifest/parse.js";
import type { Plan } from "../../compiler/plan/server.js";
import { readIfPresent, MANIFEST } from "../../compiler/write/disk.js";
import type { Lock } from "../../compiler/write/lock.js";
import type { ManifestEdit } from "../../compiler/write/report.js";
import { previousBindings } from "../../compiler/diff/surface.js";
import { compile, pruneSnapshots } from "../project/compile.js";
import { amend, assign, withLikelyMoves, type Adoption } from "./adopt.js";
import { type ProjectApiOptions, readProjectApi } from "../project/project-api.js";

/** What the project should hold, worked out in memory. */
export interface Generated extends Pick<Plan, "server" | "unassigned" | "diagnostics"> {
  files: FileMap;
  manifestText: string;
  manifestEdits: ManifestEdit[];
}

/** Following a move can reveal a collision, which the next round resolves. */
const MOST_ROUNDS = 3;

/** Reads the source and compiles, editing the manifest first if `adopt` is set. Throws on errors. */
export async function computeOutput(
  root: string,
  parsed: ParsedManifest,
  lock: Lock,
  options: ProjectApiOptions & { adopt?: boolean },
): Promise<Generated> {
  const read = await readProjectApi(root, parsed.manifest, lock, options).catch(
    (error: unknown) => {
      if (!(error instanceof KilnError)) throw error;
      throw new KilnError([...parsed.diagnostics, ...error.diagnostics], { cause: error });
    },
  );
  const { api } = read;
  const previous = lock.surface && previousBindings(lock.surface);
  const inCode = await readCodeDefinitions(root);
  const project = { api, previous, root, inCode, imported: readGeneratedImports(root) };

  let manifest = parsed;
  let plan = await compile({ ...project, manifest });
  const manifestEdits: ManifestEdit[] = [];
  const apply = async ({ text, edits }: Adoption): Promise<void> => {
    if (edits.length === 0) return;
    manifestEdits.push(...edits);
    manifest = parseManifest(text, MANIFEST);
    plan = await compile({ ...project, manifest });
  };
  let remaining = withLikelyMoves(plan, api, lock.surface);
  if (options.adopt && api && !parsed.diagnostics.some(isError)) {
    for (let round = 0; round < MOST_ROUNDS && plan.amendments.length > 0; round++) {
      await apply(amend(manifest.text, plan.amendments, api, lock.surface));
    }
    const reserved = manifestEdits.map(({ name }) => name);
    if (!plan.diagnostics.some(isError)) await apply(assign(manifest, plan, api, reserved));
    remaining = atOriginalLines(plan.diagnostics, parsed.text, manifest.text);
  }

  const diagnostics = [...lock.diagnostics, ...read.diagnostics, ...remaining];
  throwOnErrors(diagnostics);
  const savedAt = (path: string): string | undefined => readIfPresent(root, path)?.toString();
  // Offline, a snapshot is the only copy of its source, so nothing is taken out of it.
  const snapshots =
    options.offline && options.source === undefined
      ? read.snapshots
      : await pruneSnapshots(read.snapshots, { ...project, manifest }, plan, savedAt);
  const files: FileMap = new Map([...plan.files, ...snapshots]);
  const { server, unassigned } = plan;
  return { server, unassigned, diagnostics, files, manifestText: manifest.text, manifestEdits };
}

/** After an error the edited manifest is never written, so its line numbers would mislead. */
function atOriginalLines(
  diagnostics: Diagnostic[],
  original: string,
  edited: string,
): Diagnostic[] {
  if (original === edited || !diagnostics.some(isError)) return diagnostics;
  const originalLines: number[] = [];
  let line = 0;
  for (const { added, removed, count } of diffLines(original, edited)) {
    for (let index = 0; index < count; index++) {
      if (!added) line++;
      if (!removed) originalLines.push(Math.max(line, 1));
    }
  }
  return diagnostics.map((diagnostic) => {
    const { location } = diagnostic;
    if (location?.file !== MANIFEST || location.line === undefined) return diagnostic;
    return { ...diagnostic, location: { ...location, line: originalLines[location.line - 1] } };
  });
}
