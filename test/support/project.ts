import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const REPO = fileURLToPath(new URL("../..", import.meta.url));
export const SHARED = join(REPO, "..", "shared");

const MODULES = join(REPO, "node_modules");

export interface Ran {
  status: number;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
}

/** Runs a program to its end. A failure is a status, not an exception. */
export function run(program: string, args: string[], { cwd, env }: RunOptions = {}): Promise<Ran> {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("VITEST"));
  const options = {
    cwd,
    env: { ...Object.fromEntries(inherited), NO_COLOR: "1", ...env },
    maxBuffer: 1 << 28,
  };
  return new Promise((resolve) => {
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      const status = typeof error?.code === "number" ? error.code : Number(Boolean(error));
      resolve({ status, stdout, stderr: stderr || (error?.message ?? "") });
    });
    child.stdin?.end();
  });
}

export async function succeed(running: Promise<Ran>): Promise<Ran> {
  const ran = await running;
  if (ran.status !== 0)
    throw new Error(
      `Exited with ${ran.status}:\n${ran.stdout.slice(-6000)}\n${ran.stderr.slice(-6000)}`,
    );
  return ran;
}

/** The built command line. `npm run build` must have run. */
export function mcpkiln(args: string[], options?: RunOptions): Promise<Ran> {
  return run(process.execPath, [join(REPO, "bin", "mcpkiln.js"), ...args], options);
}

export interface Workspace {
  dir: string;
  /** Writes a file, as JSON unless it is text or bytes, and returns its path. */
  write(path: string, content: unknown): string;
  /** Runs `mcpkiln create`, and lends the project this checkout's dependencies in place of an install. */
  create(name: string, flags?: string[]): Promise<string>;
  remove(): void;
}

/** A temporary folder. Call `remove` when done. */
export function workspace(): Workspace {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "mcpkiln-")));
  return {
    dir,
    write(path, content) {
      const target = join(dir, path);
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(
        target,
        typeof content === "string" || content instanceof Uint8Array
          ? content
          : JSON.stringify(content, undefined, 2),
      );
      return target;
    },
    async create(name, flags = []) {
      await succeed(mcpkiln(["create", name, "--yes", "--no-install", ...flags], { cwd: dir }));
      return lendDependencies(join(dir, name));
    },
    remove: () => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }),
  };
}

export function lendDependencies(project: string): string {
  symlinkSync(MODULES, join(project, "node_modules"), "junction");
  return project;
}

function tool(path: string, args: string[], project: string): Promise<Ran> {
  return run(process.execPath, [join(MODULES, path), ...args], { cwd: project });
}

// What the project's own scripts run, without the cost of starting npm. Tests already fill the
// cores, and the compiler's threads would only add processor time.
export const typecheck = (project: string): Promise<Ran> =>
  tool("typescript/bin/tsc", ["--singleThreaded"], project);
export const runTests = (project: string, ...args: string[]): Promise<Ran> =>
  tool("vitest/vitest.mjs", ["run", ...args], project);
export const build = (project: string): Promise<Ran> =>
  tool("tsx/dist/cli.mjs", ["src/generated/build.ts"], project);

/** Creates and builds a project without starting a process, for tests that need many. It has no resource files. */
export async function buildInProcess(
  space: Workspace,
  name: string,
  from: string,
): Promise<string> {
  const { createProject } = await import("../../src/index.js");
  const { buildServer } = await import("../../src/runtime/node/build/bundle.js");
  const { root } = await createProject({ dir: name, cwd: space.dir, from });
  await buildServer({}, lendDependencies(root));
  return root;
}
