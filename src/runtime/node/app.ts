import { type Context, createContext, Script } from "node:vm";
import type { Environment } from "../base/caller.js";
import type { LogDestination } from "../base/logger.js";
import { measureMemoryWith } from "../base/memory.js";
import { variableValueOf } from "../base/variable-reader.js";
import { cryptography } from "../base/cryptography.js";
import type { ServerDefinition } from "../core/definition.js";
import type { Platform } from "../core/platform.js";
import { type App, createApp } from "../mcp/app.js";
import { limitPatternsWith, type TimeLimit } from "../schema/timed-pattern.js";
import { findProjectRoot, projectFile } from "./project.js";
import { upstreamPlatform } from "./upstream-platform.js";

export interface NodeAppOptions {
  env: Environment;
  /** The project's folder. By default, the one that this code runs from. */
  root?: string;
  /** Stderr by default. */
  logTo?: LogDestination;
}

/** The least of a container's limit, the machine's memory, and twice the heap, which V8 sizes at half. */
function memoryBytes(): number {
  const { heap_size_limit: heap } = process.getBuiltinModule("node:v8").getHeapStatistics();
  // Deno tells the other two only with a further permission.
  if (process.versions.deno) return heap * 2;
  return Math.min(
    process.constrainedMemory?.() || Infinity,
    process.getBuiltinModule("node:os").totalmem(),
    // Bun has no such limit, and reports a number that grows with use.
    process.versions.bun ? Infinity : heap * 2,
  );
}

/** Throws `SettingsError` when a variable or the definition is wrong. */
export function createNodeApp(definition: ServerDefinition, options: NodeAppOptions): App {
  const { env, root = findProjectRoot(), logTo = process.stderr } = options;
  limitPatternsWith(timeLimit);
  measureMemoryWith(memoryBytes);
  const platform: Platform = {
    ...upstreamPlatform,
    cryptography,
    projectFile: (path) => projectFile(root, path),
    readProjectFile: async (path, declaredType) =>
      (await import("./files.js")).readProjectFile(root, path, declaredType),
    runJq: async (...job) => (await import("./threads.js")).runJq(...job),
    readWorkbook: async (...job) => (await import("./threads.js")).readWorkbook(...job),
    runCommand: async (command) =>
      (await import("./run-command.js")).runCommand(command, root, { ...process.env, ...env }),
    async openRecords() {
      // A packed server's own folder is replaced by each update.
      const home = process.getBuiltinModule("node:os").homedir();
      const folder = variableValueOf(env.MCP_STATE_DIR) ?? `${home}/.local/state/mcpkiln`;
      return (await import("./state-folder.js")).createFolderRecords(folder, "upstream");
    },
    saveFile: async (...file) => (await import("./files.js")).saveFile(...file),
  };
  return createApp(definition, { env, platform, logTo });
}

const CALL = new Script("work()");
let context: Context | undefined;

/** A script's timeout is the only thing that interrupts a match on its own thread. */
const timeLimit: TimeLimit = (ms, work) => {
  context = Object.assign(context ?? createContext(), { work });
  try {
    CALL.runInContext(context, { timeout: ms });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
  } finally {
    context.work = undefined;
  }
};
