import { realpathSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { isInside } from "../../base/inside.js";
import { fail, isError, throwOnErrors } from "../../compiler/diagnostics/diagnostic.js";
import { PROJECT_DEPENDENCIES } from "../../compiler/emit/dependencies.js";
import { OVERVIEW } from "../../compiler/emit/paths.js";
import { withoutIncidentals } from "../../compiler/emit/review.js";
import { type FileContent, isSnapshot, LOCK, MANIFEST } from "../../compiler/write/disk.js";
import { decodeFile, encodeLike } from "../../compiler/input/decode.js";
import { TextMigration } from "../project/text-migration.js";
import { parseManifest } from "../../compiler/manifest/parse.js";
import {
  findChanges,
  type FileChange,
  conflictsIn,
  orphanedHandlers,
} from "../../compiler/write/changes.js";
import { adviseOnDependencies } from "../../compiler/write/dependencies.js";
import { diffOf, type GenerateReport } from "../../compiler/write/report.js";
import { digestOf, recordRun, stateOf, unchangedRun } from "../../compiler/write/last-run.js";
import { writeStamp, writeChanges } from "../../compiler/write/write.js";
import { isStale } from "../../conventions/stamp.js";
import { readLock, type Lock } from "../../compiler/write/lock.js";
import { withRunLock } from "../../compiler/write/run-lock.js";
import { compareSurfaces } from "../../compiler/diff/compare.js";
import { surfaceOf } from "../../compiler/diff/record.js";
import { baselineAt, checkGates, type Gates } from "./gates.js";
import { computeOutput, type Generated } from "./output.js";
import type { ProjectApiOptions } from "../project/project-api.js";
import { readManifestBytes } from "../project/read-manifest.js";
import { projectPackageManager } from "../project/workspace.js";
import { checkEvals } from "../eval/cases.js";

export type { GenerateReport };

export interface GenerateOptions extends Omit<ProjectApiOptions, "migration">, Gates {
  /** Write nothing, and include a diff. */
  dryRun?: boolean;
  /** Add unassigned operations to the manifest, follow moves and settle collisions. */
  adopt?: boolean;
  /** Changes the manifest's text. The result is saved with the code, and only if all is well. */
  editManifest?: (text: string) => string;
  /** Called once if another run keeps this one waiting. */
  onWait?: () => void;
}

/**
 * Brings a project's code in line with its manifest and source. Prints nothing. Throws `KilnError`
 * for bad input and, when it would write, for an edited generated file; either way nothing changes.
 * What `check`, `dryRun` and `failOn` find is returned, with `ok` false.
 */
export async function generateProject(
  folder: string,
  options: GenerateOptions = {},
): Promise<GenerateReport> {
  const root = resolve(folder);
  options.onInput?.(join(root, MANIFEST));
  // Fail before the run lock is written into a folder that is no project.
  readManifestBytes(root);
  const run = (assertHeld?: () => void): GenerateReport | Promise<GenerateReport> => {
    const state = isPlain(options) ? stateOf(root, options.offline === true) : undefined;
    return skipped(root, state, options) ?? generate(root, options, state, assertHeld);
  };
  // These must work on a read-only checkout, so they take no lock.
  return options.check || options.dryRun ? run() : withRunLock(root, run, options.onWait);
}

/** Whether a run only follows the manifest. A remote reference can change with no sign in any file. */
function isPlain(options: GenerateOptions): boolean {
  const { allowRemoteRefs, adopt, force, dryRun, source, editManifest, since } = options;
  return (
    !(adopt || force || dryRun || editManifest || allowRemoteRefs || since) && source === undefined
  );
}

function skipped(
  root: string,
  state: string | undefined,
  options: GenerateOptions,
): GenerateReport | undefined {
  const last = state === undefined || isStale(root) ? undefined : unchangedRun(root, state);
  if (!last) return undefined;
  for (const input of Object.keys(last.inputs)) options.onInput?.(input);
  const { diagnostics, unassigned, orphaned } = last.standing;
  return {
    ok: true,
    status: "unchanged",
    breaking: false,
    risky: false,
    changes: [],
    unassigned,
    manifestEdits: [],
    handlers: { affected: [], orphaned },
    files: [],
    dependencies: adviseOnDependencies(root, PROJECT_DEPENDENCIES, projectPackageManager(root)),
    diagnostics,
  };
}

async function generate(
  root: string,
  options: GenerateOptions,
  state: string | undefined,
  assertHeld?: () => void,
): Promise<GenerateReport> {
  const inputs = new Map<string, string | undefined>();
  const onInput = (input: string): void => {
    // A file is hashed before it is read, so that an edit during the run is seen by the next.
    if (assertHeld && !inputs.has(input)) inputs.set(input, digestOf(input));
    options.onInput?.(input);
  };
  onInput(join(root, MANIFEST));
  const lock = readLock(root);
  const bytes = readManifestBytes(root);
  const migration = TextMigration.of(root, lock);
  const saved = parseManifest(decodeFile(bytes, MANIFEST, migration?.ofFile), MANIFEST);
  if (options.editManifest) throwOnErrors(saved.diagnostics);
  const edited = options.editManifest && parseManifest(options.editManifest(saved.text), MANIFEST);
  const output = await computeOutput(root, edited ?? saved, lock, {
    ...options,
    onInput,
    migration,
  });
  migration?.visitServerFiles(output.server);
  const manifestText =
    migration?.withCharsets(output.manifestText, saved.manifest) ?? output.manifestText;
  output.diagnostics.push(...(migration?.diagnostics ?? []));

  let fileChanges = findChanges(root, output.files, output.server, lock);
  if (options.check && isOnlySnapshotBehind(root, fileChanges, output, lock)) {
    fileChanges = [];
    output.diagnostics.push({
      severity: "info",
      code: "snapshot-behind",
      message:
        'The source has changed in ways that do not affect the code. "mcpkiln generate" refreshes its snapshot.',
    });
  }
  const baseline = options.since ? baselineAt(root, options.since) : lock;
  // The lock records the surface, so an unchanged lock means an unchanged surface.
  const mayDiffer = baseline !== lock || fileChanges.some(({ path }) => path === LOCK);
  const before = mayDiffer ? baseline.surface : undefined;
  const changes = before ? compareSurfaces(before, surfaceOf(output.server)) : [];
  const conversions = migration?.changes ?? [];
  const manifestChanges = manifestChange(root, saved.text, manifestText);
  const isManifest = ({ path }: FileChange): boolean => path === manifestChanges[0]?.path;
  const others = [...conversions.filter((change) => !isManifest(change)), ...fileChanges];
  const all = [...manifestChanges, ...others];
  const conflicts = options.force ? [] : conflictsIn(all, lock);
  if (assertHeld) throwOnErrors([...output.diagnostics, ...conflicts]);
  const diagnostics = [
    ...output.diagnostics,
    ...conflicts,
    ...checkEvals(root, changes),
    ...checkGates(options, all.length > 0, changes, baseline),
  ];

  const ok = !diagnostics.some(isError);
  const mayWrite = ok && assertHeld !== undefined;
  let backup: string | undefined;
  if (mayWrite) {
    const encoded = manifestChanges.map((change) => ({
      ...change,
      converted: conversions.some(isManifest),
      before: bytes,
      after: encodeLike(bytes, manifestText),
    }));
    assertHeld();
    // The manifest goes first: from then on, a plain run can finish what an interrupted one began.
    backup = writeChanges(root, [...encoded, ...others]);
  }
  const orphaned = orphanedHandlers(root, output.server, lock);
  const unassigned = output.unassigned.map(({ route, operationId, summary, tags }) => ({
    route,
    operationId,
    summary,
    tags,
  }));
  if (mayWrite) {
    for (const { file } of output.server.resources)
      if (file) inputs.set(join(root, file), digestOf(join(root, file)));
    if (all.length > 0 || isStale(root)) writeStamp(root);
    // Only a run that wrote nothing has findings which hold for the next as they are.
    if (state !== undefined && all.length === 0 && ![...inputs.values()].includes(undefined)) {
      const digests = Object.fromEntries(inputs) as Record<string, string>;
      recordRun(root, { inputs: digests, state, standing: { diagnostics, unassigned, orphaned } });
    }
  }
  return {
    ok,
    status: all.length === 0 ? "unchanged" : mayWrite ? "written" : "stale",
    breaking: changes.some((change) => change.breaking),
    risky: changes.some((change) => change.risky),
    changes,
    unassigned,
    manifestEdits: output.manifestEdits,
    handlers: { affected: [...new Set(changes.flatMap(({ handler }) => handler ?? []))], orphaned },
    files: all.map(({ path, action, owner, edited }) => ({ path, action, owner, edited })),
    dependencies: adviseOnDependencies(root, PROJECT_DEPENDENCIES, projectPackageManager(root)),
    backup,
    diff: options.dryRun ? diffOf(all) : undefined,
    diagnostics,
  };
}

/** A new operation reaches the snapshot even when it is not exposed, and most edits of Java source move a line. Neither must fail a check. */
function isOnlySnapshotBehind(
  root: string,
  changes: FileChange[],
  output: Generated,
  lock: Lock,
): boolean {
  const snapshots = changes.filter((change) => isSnapshot(change.path) || isIncidental(change));
  const isBehind = ({ action, edited }: FileChange): boolean => action === "update" && !edited;
  const hasOthers = changes.length > snapshots.length + 1;
  if (hasOthers || snapshots.length === 0 || !snapshots.every(isBehind)) return false;
  const files = new Map(output.files);
  for (const { path, before = "" } of snapshots)
    files.set(path, { content: before, owner: "generated" });
  return findChanges(root, files, output.server, lock).length === 0;
}

function isIncidental({ path, before, after }: FileChange): boolean {
  const text = (content: FileContent = ""): string =>
    withoutIncidentals(Buffer.from(content).toString());
  return path === OVERVIEW && text(before) === text(after);
}

/** The change as text. A manifest that is a link is edited where it really is. */
function manifestChange(root: string, before: string, after: string): FileChange[] {
  if (before === after) return [];
  const [realRoot, target] = [realpathSync(root), realpathSync(join(root, MANIFEST))];
  if (!isInside(realRoot, target)) {
    fail({
      code: "unsafe-path",
      message: `${MANIFEST} is a link to a file outside the project, where mcpkiln does not write.`,
      fix: "Edit that file by hand, or replace the link with a copy.",
      location: { file: MANIFEST },
    });
  }
  const path = relative(realRoot, target).replaceAll(sep, "/");
  return [
    { path, action: "update", owner: "user", edited: false, before: Buffer.from(before), after },
  ];
}
