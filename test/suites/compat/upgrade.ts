import { cpSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { GenerateReport } from "../../../src/index.js";
import { type Ran, run, succeed, type Workspace } from "../../support/project.js";
import { linkPackages, readJson } from "./files.js";
import type { Recipe } from "./recipes.js";
import { type Generator, today } from "./release.js";

export interface Upgrade {
  /** The project as the release made it. */
  released: string;
  /** A copy of it, regenerated with today's code. */
  upgraded: string;
  /** What a teammate gets from git after that upgrade is committed, with its dependencies. */
  cloned: string;
  /** The install commands that `generate` gave. */
  commands: string[];
  /** What `generate` called risky, although only mcpkiln had changed. */
  risks: string[];
}

export function npmRun(project: string, script: string, ...args: string[]): Promise<Ran> {
  return run("npm", ["run", script, "--", ...args], { cwd: project });
}

/** Makes a project with the release, and upgrades a copy as the manual says to. */
export async function upgrade(
  space: Workspace,
  release: Generator,
  recipe: Recipe,
): Promise<Upgrade> {
  const folder = (stage: string): string => join(space.dir, release.name, stage, recipe.name);
  const [released, upgraded, cloned] = [folder("released"), folder("upgraded"), folder("cloned")];

  mkdirSync(dirname(released), { recursive: true });
  const flags = recipe.flags(space, release);
  await succeed(release.run(["create", released, "--yes", "--no-install", ...flags], space.dir));
  await recipe.edit?.(released, release);
  cpSync(released, upgraded, { recursive: true });

  const report = await succeed(today.run(["generate", "--json"], upgraded));
  const { dependencies: advice, changes }: GenerateReport = JSON.parse(report.stdout);
  const { commands } = advice;
  const risks = changes.flatMap(({ name, details }) =>
    details.filter(({ risky }) => risky).map(({ message }) => `${name}: ${message}`),
  );
  await cloneThroughGit(upgraded, cloned);

  const { dependencies, devDependencies } = readJson(released, "package.json");
  const declared = takenFrom(release, Object.keys({ ...dependencies, ...devDependencies }));
  linkPackages(released, declared);
  linkPackages(cloned, { ...declared, ...takenFrom(today, commands.flatMap(packagesIn)) });
  return { released, upgraded, cloned, commands, risks };
}

/** The project keeps its released `.gitignore`, which must hide nothing that is now needed. */
async function cloneThroughGit(project: string, target: string): Promise<void> {
  for (const args of [["init"], ["add", "."], ["checkout-index", "--all", `--prefix=${target}/`]]) {
    await succeed(run("git", args, { cwd: project }));
  }
}

function packagesIn(command: string): string[] {
  return Array.from(command.matchAll(/"(@?[^"@]+)@[^"]+"/g), ([, name]) => name!);
}

function takenFrom({ root }: Generator, names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, root]));
}
