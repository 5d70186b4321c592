import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readStamp, STAMP, type Stamp, stampOf } from "../contract/stamp.js";
import { PACKAGE_ROOT, VERSION } from "../version.js";
import { JOURNAL } from "./journal.js";
import { assertWritable, isSnapshot, LOCK, MANIFEST, STATE_FOLDER } from "./paths.js";
import type { GenerateReport } from "./report.js";

/** What a run reports although it has nothing to write. */
export type Standing = Pick<GenerateReport, "diagnostics" | "unassigned"> & { orphaned: string[] };

interface LastRun extends Stamp {
  /** The digest of each input when the run read it, by absolute path. */
  inputs?: Record<string, string>;
  /** The digest of the project, the generator and the options when the run ended. */
  state?: string;
  standing?: Standing;
}

const FOLDERS = ["src", "test/generated", "vendor"];

/** Undefined for a URL or a folder, whose content only reading it shows. */
export function digestOf(input: string): string | undefined {
  try {
    return createHash("sha256").update(readFileSync(input)).digest("hex");
  } catch {
    return undefined;
  }
}

/** Bytes are compared, never times, so that no edit can go unseen. */
function stateOf(root: string, options: unknown): string {
  const build = statSync(join(PACKAGE_ROOT, "dist", "vendor", "package.json")).mtimeMs;
  const digest = createHash("sha256").update(
    JSON.stringify([VERSION, build, root, process.cwd(), options]),
  );
  const below = FOLDERS.filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => !entry.isDirectory())
    .map(({ parentPath, name }) => join(parentPath, name));
  const top = [MANIFEST, LOCK, JOURNAL, ...readdirSync(root).filter(isSnapshot)].map((name) =>
    join(root, name),
  );
  for (const path of [...top, ...below.sort()]) digest.update(`${path}\0${digestOf(path)}\0`);
  return digest.digest("hex");
}

/** Notes what the project was generated from. With `run`, a later run on the same bytes can be skipped. */
export function recordRun(
  root: string,
  run?: { inputs: Record<string, string>; options: unknown; standing: Standing },
): void {
  const skippable = run && {
    inputs: run.inputs,
    state: stateOf(root, run.options),
    standing: run.standing,
  };
  assertWritable(root, STAMP);
  mkdirSync(join(root, STATE_FOLDER), { recursive: true });
  writeFileSync(
    join(root, STAMP),
    JSON.stringify({ ...stampOf(root), ...skippable } satisfies LastRun),
  );
}

/** The last run's findings and inputs, if nothing that it read or wrote has changed since. */
export function unchangedRun(
  root: string,
  options: unknown,
): { standing: Standing; inputs: string[] } | undefined {
  const { inputs = {}, state, standing } = readStamp<LastRun>(root) ?? {};
  const isSame =
    standing !== undefined &&
    Object.entries(inputs).every(([path, digest]) => digestOf(path) === digest) &&
    state === stateOf(root, options);
  return isSame ? { standing, inputs: Object.keys(inputs) } : undefined;
}
