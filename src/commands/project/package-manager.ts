import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { fail } from "../../compiler/diagnostics/diagnostic.js";

export const PACKAGE_MANAGERS = ["npm", "pnpm", "yarn", "bun"] as const;

export type PackageManager = (typeof PACKAGE_MANAGERS)[number];

const INSTALL_FLAGS: Partial<Record<PackageManager, string[]>> = {
  // Building needs the dev dependencies, which NODE_ENV=production would leave out.
  npm: ["--no-audit", "--no-fund", "--include=dev"],
  // Under CI=true, pnpm would refuse to add the project to a workspace's lock file.
  pnpm: ["--no-frozen-lockfile"],
};
const GRACE_MS = 2000;

/** The package manager that started this process, as in `pnpm create`. */
export function launchingPackageManager(): PackageManager {
  const [name] = (process.env.npm_config_user_agent ?? "").split("/");
  return PACKAGE_MANAGERS.find((manager) => manager === name) ?? "npm";
}

/** Installs a project's dependencies. After `signal`, it returns once the manager has stopped. */
export async function installDependencies(
  root: string,
  manager: PackageManager,
  install: string[],
  signal?: AbortSignal,
): Promise<void> {
  const args = [...install, ...(INSTALL_FLAGS[manager] ?? [])];
  const fault = await runPackageManager(root, manager, args, signal);
  if (fault === undefined || signal?.aborted) return;
  rmSync(join(root, "node_modules"), { recursive: true, force: true });
  fail({
    code: "install-failed",
    message: `The project is complete, but \`${manager} install\` failed: ${fault}.`,
    fix: `Correct that, or what it reports above, then run \`${manager} ${install.join(" ")}\` in the project.`,
    location: { file: root },
  });
}

/** Resolves to what went wrong, if anything. The manager's output is progress, so it goes to stderr. */
export async function runPackageManager(
  root: string,
  manager: PackageManager,
  args: string[],
  signal?: AbortSignal,
): Promise<string | undefined> {
  const { default: spawn } = await import("cross-spawn");
  if (signal?.aborted) return "it was interrupted";
  // `npm create` passes its own prefix on, which would send the install to the wrong folder.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_config_(local_prefix|global|package|call)$/i.test(name),
    ),
  );
  const child = spawn(manager, args, { cwd: root, env, stdio: ["ignore", 2, 2] });
  const stop = (): void => {
    child.kill();
    setTimeout(() => child.kill("SIGKILL"), GRACE_MS).unref();
  };
  signal?.addEventListener("abort", stop);
  try {
    const [status, killer] = (await once(child, "close")) as [number | null, string | null];
    return status === 0 ? undefined : `it exited with ${status ?? killer}`;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    return code === "ENOENT" ? `${manager} is not on the PATH` : message;
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}
