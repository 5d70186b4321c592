import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Ran, REPO, run, succeed } from "../../support/project.js";

/** The released commits, oldest first. */
const COMMITS = ["1436f36", "4e7ab8a"] as const;
export type Commit = (typeof COMMITS)[number];

/** A built checkout of mcpkiln. */
export interface Generator {
  name: Commit | "today";
  root: string;
  run(args: string[], cwd?: string): Promise<Ran>;
}

function generatorAt(name: Generator["name"], root: string): Generator {
  const bin = join(root, "bin", "mcpkiln.js");
  return { name, root, run: (args, cwd) => run(process.execPath, [bin, ...args], { cwd }) };
}

export const today = generatorAt("today", REPO);
/** `pretest:compat` runs this module first, so that two test files never build a release at once. */
export const releases = await Promise.all(COMMITS.map(buildRelease));

/** A released commit, built with its own dependencies and kept in `.cache/` for the next run. */
async function buildRelease(commit: Commit): Promise<Generator> {
  const cache = join(REPO, ".cache");
  const root = join(cache, `release-${commit}`);
  if (existsSync(root)) return generatorAt(commit, root);

  const found = await run("git", ["cat-file", "-e", `${commit}^{commit}`], { cwd: REPO });
  if (found.status !== 0) {
    throw new Error(
      `This suite builds the released commit ${commit}, which git cannot find here. ` +
        "In a shallow clone, run `git fetch --unshallow`.",
    );
  }

  // The folder gets its name last, so an interrupted build is never taken for a whole one.
  mkdirSync(cache, { recursive: true });
  const staged = mkdtempSync(`${root}-`);
  const there = { cwd: staged };
  try {
    const archive = join(staged, "release.tar");
    await succeed(run("git", ["archive", "--output", archive, commit], { cwd: REPO }));
    await succeed(run("tar", ["-xf", archive], there));
    rmSync(archive);
    await succeed(run("npm", ["ci", "--ignore-scripts", "--prefer-offline", "--no-audit"], there));
    await succeed(run("npm", ["run", "build"], there));
    renameSync(staged, root);
  } finally {
    rmSync(staged, { recursive: true, force: true });
  }
  return generatorAt(commit, root);
}

/** Turns a released index module into one that takes the same names, types included, from `path`. */
export function reexportFrom(index: string, path: string): string {
  return index.replaceAll(/from "[^"]+"/g, `from "${path}"`);
}
