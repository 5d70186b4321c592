import { createHash, hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { PACKAGE_ROOT, VERSION } from "../../version.js";
import { JOURNAL } from "./lock.js";
import { isSnapshot, LOCK, MANIFEST } from "./disk.js";
import type { GenerateReport } from "./report.js";

/** What a run reports although it has nothing to write. */
export type Standing = Pick<GenerateReport, "diagnostics" | "unassigned"> & { orphaned: string[] };

interface LastRun {
  /** The digest of each input when the run read it, by absolute path. */
  inputs: Record<string, string>;
  /** The digest of the project, the generator and the options when the run began. */
  state: string;
  standing: Standing;
}

const FOLDERS = ["src", "test", "vendor"];

/** Undefined for a URL or a folder, whose content only reading it shows. */
export function digestOf(input: string): string | undefined {
  try {
    return hash("sha256", readFileSync(input));
  } catch {
    return undefined;
  }
}

/** The project's bytes are compared, never its times, so that no edit can go unseen. */
export function stateOf(root: string, options: unknown): string {
  const build = statSync(join(PACKAGE_ROOT, "dist", "vendor", "package.json")).mtimeMs;
  const digest = createHash("sha256").update(
    JSON.stringify([VERSION, PACKAGE_ROOT, build, process.cwd(), options]),
  );
  const below = FOLDERS.map((folder) => join(root, folder))
    .filter((folder) => existsSync(folder) && statSync(folder).isDirectory())
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => !entry.isDirectory())
    .map(({ parentPath, name }) => join(parentPath, name));
  const top = [MANIFEST, LOCK, JOURNAL, ...readdirSync(root).filter(isSnapshot)].map((name) =>
    join(root, name),
  );
  for (const path of [...top, ...below.sort()]) digest.update(`${path}\0${digestOf(path)}\0`);
  return digest.digest("hex");
}

/** It is kept outside the project, so that a run with nothing to do writes nothing there. */
function recordOf(root: string): string {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  return join(cache, "mcpkiln", `${hash("sha256", root).slice(0, 32)}.json`);
}

/** Lets a later run on the same bytes be skipped. */
export function recordRun(root: string, run: LastRun): void {
  try {
    mkdirSync(dirname(recordOf(root)), { recursive: true, mode: 0o700 });
    writeFileSync(recordOf(root), JSON.stringify(run));
  } catch {
    // Without a record, the next run only does its work in full.
  }
}

/** The last run, if nothing that it read or wrote has changed since. */
export function unchangedRun(root: string, state: string): LastRun | undefined {
  try {
    const run = JSON.parse(readFileSync(recordOf(root), "utf8")) as LastRun;
    const isSame = ([path, digest]: [string, string]): boolean => digestOf(path) === digest;
    return run.state === state && Object.entries(run.inputs).every(isSame) ? run : undefined;
  } catch {
    return undefined;
  }
}
