import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Ran, REPO, run, succeed } from "../../support/project.js";

const COMMIT = "1436f36";

/** A built checkout of mcpkiln. */
export interface Generator {
  root: string;
  run(args: string[], cwd?: string): Promise<Ran>;
}

function generatorAt(root: string): Generator {
  const bin = join(root, "bin", "mcpkiln.js");
  return { root, run: (args, cwd) => run(process.execPath, [bin, ...args], { cwd }) };
}

export const today = generatorAt(REPO);
/** `pretest:compat` runs this module first, so that two test files never build it at once. */
export const release = await buildRelease();

/** The released commit, built with its own dependencies and kept in `.cache/` for the next run. */
async function buildRelease(): Promise<Generator> {
  const cache = join(REPO, ".cache");
  const root = join(cache, `release-${COMMIT}`);
  if (existsSync(root)) return generatorAt(root);

  const found = await run("git", ["cat-file", "-e", `${COMMIT}^{commit}`], { cwd: REPO });
  if (found.status !== 0) {
    throw new Error(
      `This suite builds the released commit ${COMMIT}, which git cannot find here. ` +
        "In a shallow clone, run `git fetch --unshallow`.",
    );
  }

  // The folder gets its name last, so an interrupted build is never taken for a whole one.
  mkdirSync(cache, { recursive: true });
  const staged = mkdtempSync(`${root}-`);
  const there = { cwd: staged };
  try {
    const archive = join(staged, "release.tar");
    await succeed(run("git", ["archive", "--output", archive, COMMIT], { cwd: REPO }));
    await succeed(run("tar", ["-xf", archive], there));
    rmSync(archive);
    await succeed(run("npm", ["ci", "--ignore-scripts", "--prefer-offline"], there));
    await succeed(run("npm", ["run", "build"], there));
    renameSync(staged, root);
  } finally {
    rmSync(staged, { recursive: true, force: true });
  }
  return generatorAt(root);
}

/** Turns a released index module into one that takes the same names, types included, from `path`. */
export function reexportFrom(index: string, path: string): string {
  return index.replaceAll(/from "[^"]+"/g, `from "${path}"`);
}
