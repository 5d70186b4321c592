import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { fail } from "../diagnostics/diagnostic.js";

export const PACKAGE_MANAGERS = ["npm", "pnpm", "yarn", "bun"] as const;

export type PackageManager = (typeof PACKAGE_MANAGERS)[number];

/** The package manager that started this process, as in `pnpm create`. */
export function launchingPackageManager(env: NodeJS.ProcessEnv = process.env): PackageManager {
  const [name] = (env.npm_config_user_agent ?? "").split("/");
  return PACKAGE_MANAGERS.find((manager) => manager === name) ?? "npm";
}

/** Installs a project's dependencies. The manager's output is progress, so it goes to stderr. */
export async function installDependencies(root: string, manager: PackageManager): Promise<void> {
  const { default: spawn } = await import("cross-spawn");
  const flags = manager === "npm" ? ["--no-audit", "--no-fund"] : [];
  // `npm create` passes its own prefix on, which would send the install to the wrong folder.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_config_(local_prefix|global|package|call)$/i.test(name),
    ),
  );
  const child = spawn(manager, ["install", ...flags], { cwd: root, env, stdio: ["ignore", 2, 2] });
  const outcome = await once(child, "close").then(
    ([status]) => (status === 0 ? undefined : `it exited with ${String(status)}`),
    (error: unknown) => (error as Error).message,
  );
  if (outcome === undefined) return;
  rmSync(join(root, "node_modules"), { recursive: true, force: true });
  fail({
    code: "install-failed",
    message: `The project is complete, but \`${manager} install\` failed: ${outcome}.`,
    fix: `Check the network and the registry, then run \`${manager} install\` in the project.`,
    location: { file: root },
  });
}
