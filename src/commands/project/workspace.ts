import { existsSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { minimatch } from "minimatch";
import { parseDocument } from "yaml";
import { isObject } from "../../base/json.js";
import { packageJsonIn } from "../../compiler/write/dependencies.js";
import { readIfPresent } from "../../compiler/write/disk.js";
import { PACKAGE_MANAGERS, type PackageManager } from "./package-manager.js";

export const PNPM_WORKSPACE = "pnpm-workspace.yaml";

const MARKERS: [file: string, PackageManager][] = [
  [PNPM_WORKSPACE, "pnpm"],
  ["pnpm-lock.yaml", "pnpm"],
  ["yarn.lock", "yarn"],
  ["bun.lock", "bun"],
  ["bun.lockb", "bun"],
  // Last, since `create` writes one that stays if another manager then installs.
  ["package-lock.json", "npm"],
];

export interface Workspace {
  root: string;
  manager: PackageManager;
  /** Its patterns take in the project, so the two share one install and one lock file. */
  isMember: boolean;
}

export function projectPackageManager(root: string): PackageManager {
  return managerOf(root) ?? workspaceAround(root)?.manager ?? "npm";
}

/** Whether the dependencies are there, which a workspace may keep at its own root. */
export function hasDependencies(root: string): boolean {
  const sdk = "node_modules/@modelcontextprotocol/server";
  return foldersFrom(root).some((folder) => existsSync(join(folder, sdk)));
}

/** Yarn 1 finds a member's tarball only when it runs at the root of the workspace. */
export function installArguments(root: string, manager: PackageManager): string[] {
  const workspace = manager === "yarn" ? workspaceAround(root) : undefined;
  return workspace?.isMember ? ["--cwd", pathFrom(root, workspace.root), "install"] : ["install"];
}

/** The nearest workspace above a project's folder, which need not exist yet. */
export function workspaceAround(project: string): Workspace | undefined {
  for (const root of foldersFrom(dirname(project))) {
    const patterns = patternsOf(root);
    if (!patterns) continue;
    const path = pathFrom(root, project);
    const matches = (pattern: string): boolean =>
      minimatch(path, pattern.replace(/^!?(\.\/)?|\/$/g, ""));
    const matching = patterns.map(String).filter(matches);
    const isMember = matching.length > 0 && !matching.some((pattern) => pattern.startsWith("!"));
    return { root, manager: managerOf(root) ?? "npm", isMember };
  }
  return undefined;
}

/** A folder and each one above it. */
export function foldersFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersFrom(dirname(folder))];
}

/** A relative path with `/`, as patterns and CI files have it. */
export function pathFrom(folder: string, target: string): string {
  return relative(folder, target).replaceAll(sep, "/");
}

function patternsOf(folder: string): unknown[] | undefined {
  const pnpm = readIfPresent(folder, PNPM_WORKSPACE)?.toString();
  const declared: unknown =
    pnpm === undefined ? packageJsonIn(folder).workspaces : (parseDocument(pnpm).toJS() ?? {});
  const patterns = isObject(declared) ? (declared.packages ?? []) : declared;
  return Array.isArray(patterns) ? patterns : undefined;
}

function managerOf(folder: string): PackageManager | undefined {
  const [stated] = String(packageJsonIn(folder).packageManager).split("@");
  return (
    PACKAGE_MANAGERS.find((manager) => manager === stated) ??
    MARKERS.find(([file]) => existsSync(join(folder, file)))?.[1]
  );
}
