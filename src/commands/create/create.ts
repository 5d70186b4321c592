import { constants } from "node:os";
import { relative } from "node:path";
import { KilnError } from "../../compiler/diagnostics/diagnostic.js";
import type { Created, CreateOptions, ScaffoldOptions } from "./options.js";
import { scaffoldProject, settle } from "./scaffold.js";
import { formatDiagnostics } from "../../compiler/diagnostics/format.js";
import { hostNamed } from "../connect/hosts.js";
import { installDependencies } from "../project/package-manager.js";
import { installArguments } from "../project/workspace.js";
import { tell } from "../terminal.js";
import { assertEmpty, prepareRollback, writeOutside, writeWhole } from "./folder.js";
import { needsSpareTarball } from "./next-steps.js";
import { ownTarball, SPARE_TARBALL } from "./tarball.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Writes a new project, whole or not at all. It does not install. Throws `KilnError` on bad input. */
export function createProject(options: ScaffoldOptions): Promise<Created> {
  return write(options, false, []);
}

/** Adds to `undoing` what takes back each step. */
async function write(
  options: ScaffoldOptions,
  withSpareTarball: boolean,
  undoing: (() => void)[],
): Promise<Created> {
  const { root, cwd, packageManager } = settle(options);
  assertEmpty(root, options.dir);
  undoing.push(prepareRollback(root));
  const { files, outside = [], diagnostics, server } = await scaffoldProject(options);
  if (!server) throw new KilnError(diagnostics);
  if (withSpareTarball) files.set(SPARE_TARBALL, { content: await ownTarball(), owner: "user" });
  options.onProgress?.(`Writing ${files.size} files`);
  assertEmpty(root, options.dir);
  await withoutInterruption(async () => {
    await writeWhole(root, files, server);
    try {
      for (const [path, content] of outside) {
        options.onProgress?.(`Writing ${relative(cwd, path)}`);
        undoing.unshift(writeOutside(path, content));
      }
    } catch (error) {
      for (const undo of undoing.splice(0)) undo();
      throw error;
    }
  });
  return { root, server, packageManager, diagnostics };
}

/** Writes and installs a project, showing progress. On an interrupt, it removes the project and exits. */
export async function createAndInstall(options: CreateOptions): Promise<Created> {
  if (options.connect !== undefined) hostNamed(options.connect);
  const undoing: (() => void)[] = [];
  const interruption = new AbortController();
  let installing = Promise.resolve();
  const interrupt = (signal: NodeJS.Signals): void => {
    if (interruption.signal.aborted) return;
    interruption.abort();
    const leave = (): never => {
      for (const undo of undoing) undo();
      tell("\nCancelled. Nothing was left behind.");
      process.exit(128 + constants.signals[signal]);
    };
    // Wait for the package manager to stop writing before removing its files.
    installing.then(leave, leave);
  };

  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    const onProgress = (step: string): void => tell(`${step}...`);
    const created = await write({ ...options, onProgress }, needsSpareTarball(options), undoing);
    const { root, packageManager } = created;
    process.stderr.write(formatDiagnostics(created.diagnostics, options));
    if (options.install) {
      onProgress(`Installing with ${packageManager}`);
      installing = installDependencies(
        root,
        packageManager,
        installArguments(root, packageManager),
        interruption.signal,
      );
      await installing;
    }
    // The process is about to exit, so never return: the caller would report success.
    if (interruption.signal.aborted) await new Promise(() => {});
    if (options.git || options.connect) await (await import("./set-up.js")).setUp(root, options);
    return created;
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}

/** Writing is brief, so Ctrl-C waits for it rather than cut a project in half. */
async function withoutInterruption(work: () => Promise<void>): Promise<void> {
  let received: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals): void => {
    received = signal;
  };
  process.on("SIGINT", hold).on("SIGTERM", hold);
  try {
    await work();
  } finally {
    // A signal that came during synchronous work is delivered on a later turn of the loop.
    await new Promise((resolve) => setTimeout(resolve));
    await new Promise((resolve) => setImmediate(resolve));
    process.off("SIGINT", hold).off("SIGTERM", hold);
    if (received) process.kill(process.pid, received);
  }
}
