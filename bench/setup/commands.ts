import { type ChildProcess, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CACHE = join(ROOT, ".cache", "bench");
export const PROCESSES = join(ROOT, "bench", "processes");

/**
 * About what a host passes to a server. The shell's own variables would skew every figure:
 * `NODE_EXTRA_CA_CERTS` alone can double the time that Node takes to start.
 */
export const BARE_ENV = { PATH: process.env.PATH, HOME: process.env.HOME, XDG_CACHE_HOME: CACHE };

export function progress(message: string): void {
  process.stderr.write(`${message}\n`);
}

/** Runs a command to its end, and throws with its output if it fails. */
export function run(
  command: string,
  args: string[],
  options: { cwd?: string; env?: NodeJS.ProcessEnv } = {},
): string {
  const { status, stdout, stderr, error } = spawnSync(command, args, {
    ...options,
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  if (status === 0) return stdout;
  const output = error?.message ?? `${stdout}${stderr}`.slice(-4000);
  throw new Error(`${command} ${args.join(" ")} failed:\n${output}`);
}

export function npm(args: string[], cwd: string): string {
  return run("npm", ["--no-audit", "--no-fund", ...args], { cwd });
}

/** Waits for the end, so that a process on its way out takes no time from the next one. */
export async function stop(child: ChildProcess): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill("SIGKILL");
  await once(child, "exit");
}
