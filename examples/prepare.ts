import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import spawn from "cross-spawn";

export function exampleFolder(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}

/** Runs npm in an example, and shows its output only if it fails. */
export function npm(name: string, ...args: string[]): void {
  const ran = spawn.sync("npm", args, { cwd: exampleFolder(name), encoding: "utf8" });
  if (ran.status === 0) return;
  const output = ran.error?.message ?? ran.stdout + ran.stderr;
  throw new Error(`npm ${args.join(" ")} failed in examples/${name}:\n${output}`);
}

/** Installs an example's packages, unless they are newer than its lock. */
export function installExample(name: string): void {
  const installed = join(exampleFolder(name), "node_modules", ".package-lock.json");
  const lock = join(exampleFolder(name), "package-lock.json");
  if (existsSync(installed) && statSync(installed).mtimeMs >= statSync(lock).mtimeMs) return;
  npm(name, "ci", "--ignore-scripts", "--no-audit", "--no-fund");
}

/** Takes a server from a fresh checkout to `dist/server.js`. */
export function buildExample(name: string): void {
  installExample(name);
  npm(name, "run", "generate");
  npm(name, "run", "build");
}
