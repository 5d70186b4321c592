import { existsSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { formatDiagnostics } from "../diagnostics/format.js";
import { assertEmpty, type Created, createProject } from "../commands/create/create.js";
import { installDependencies, type PackageManager } from "../commands/project/package-manager.js";
import type { ScaffoldOptions } from "../commands/create/options.js";
import { settle } from "../commands/create/scaffold.js";
import { LOCK } from "../write/paths.js";
import { tell } from "../commands/terminal.js";

export interface CreateOptions extends ScaffoldOptions {
  packageManager: PackageManager;
  install: boolean;
  verbose?: boolean;
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Writes and installs a project, showing progress. An interrupt takes it away again, and exits. */
export async function createAndInstall(options: CreateOptions): Promise<Created> {
  const { root } = settle(options);
  assertEmpty(root, options.dir);
  const undo = undoer(root);
  const interruption = new AbortController();
  let installing = Promise.resolve();
  const interrupt = (signal: NodeJS.Signals): void => {
    if (interruption.signal.aborted) return;
    interruption.abort();
    const leave = (): never => {
      undo();
      tell("\nCancelled. Nothing was left behind.");
      process.exit(128 + constants.signals[signal]);
    };
    // The package manager must have stopped writing first.
    installing.then(leave, leave);
  };

  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    const onProgress = (step: string): void => tell(`${step}...`);
    const created = await createProject({ ...options, onProgress });
    process.stderr.write(formatDiagnostics(created.diagnostics, options));
    if (options.install) {
      onProgress(`Installing with ${options.packageManager}`);
      installing = installDependencies(root, options.packageManager, interruption.signal);
      await installing;
    }
    // Leaving is under way, and nothing may report success meanwhile.
    if (interruption.signal.aborted) await new Promise(() => {});
    return created;
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}

/** Notes what is there now, and gives a function that removes the project made after it. */
function undoer(root: string): () => void {
  const kept = new Set(existsSync(root) ? readdirSync(root) : []);
  const newFolders: string[] = [];
  for (
    let folder = root;
    !existsSync(folder) && folder !== dirname(folder);
    folder = dirname(folder)
  )
    newFolders.push(folder);

  return () => {
    // Until the lock is there, nothing in the folder is ours.
    if (!existsSync(join(root, LOCK))) return;
    for (const name of readdirSync(root).filter((each) => !kept.has(each)))
      rmSync(join(root, name), { recursive: true, force: true, maxRetries: 5 });
    for (const folder of newFolders) {
      if (readdirSync(folder).length > 0) return;
      rmdirSync(folder);
    }
  };
}
