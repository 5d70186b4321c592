import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sortedRecord } from "../../base/order.js";
import { OWN_PACKAGE, PACKAGE_ROOT } from "../../version.js";

/** The runtime is tested here with these very ranges, so emitted projects take them from our own. */
function rangesOf(names: string[]): Record<string, string> {
  const ours = { ...OWN_PACKAGE.dependencies, ...OWN_PACKAGE.devDependencies };
  return Object.fromEntries(
    Object.entries(ours)
      .filter(([name]) => names.includes(name))
      .sort(([a], [b]) => names.indexOf(a) - names.indexOf(b)),
  );
}

export const PROJECT_DEPENDENCIES: Record<
  "dependencies" | "devDependencies",
  Record<string, string>
> = {
  dependencies: rangesOf([
    "@modelcontextprotocol/server",
    "@opentelemetry/api",
    "@redis/client",
    "dotenv",
    "handlebars",
    "iconv-lite",
    "jose",
    "jq-wasm",
    "undici",
    "zod",
  ]),
  devDependencies: rangesOf([
    "@modelcontextprotocol/client",
    "@types/node",
    "esbuild",
    "tsx",
    "typescript",
    "vitest",
  ]),
};

/** Vitest also runs on Vite 8, which brings a second bundler and a CSS compiler, 36 MB together. */
export const NEW_PROJECT_DEPENDENCIES = {
  dependencies: PROJECT_DEPENDENCIES.dependencies,
  devDependencies: sortedRecord(
    Object.entries({ ...PROJECT_DEPENDENCIES.devDependencies, ...rangesOf(["vite"]) }),
  ),
};

/** A new project's `package-lock.json`, from the packages that `scripts/project-lock.js` has cut. */
export function npmLockOf(root: { name: string; version: string }): object {
  const cut = readFileSync(join(PACKAGE_ROOT, "dist", "project-lock.json"), "utf8");
  const packages = { "": root, ...(JSON.parse(cut) as object) };
  return { name: root.name, version: root.version, lockfileVersion: 3, requires: true, packages };
}
