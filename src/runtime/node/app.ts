import type { Environment } from "../base/caller.js";
import type { LogDestination } from "../base/logger.js";
import type { ServerDefinition } from "../core/definition.js";
import type { Platform } from "../core/platform.js";
import { type App, createApp } from "../mcp/app.js";
import { cryptography } from "../core/cryptography.js";
import { findProjectRoot, projectFile } from "./project.js";
import { limitPatternsWith } from "../schema/timed-pattern.js";
import { timeLimit } from "./time-limit.js";
import { upstreamPlatform } from "./upstream-platform.js";

export interface NodeAppOptions {
  env: Environment;
  /** The project's folder. By default, the one that this code runs from. */
  root?: string;
  /** Stderr by default. */
  logTo?: LogDestination;
}

/** Throws `SettingsError` when a variable or the definition is wrong. */
export function createNodeApp(definition: ServerDefinition, options: NodeAppOptions): App {
  const { env, root = findProjectRoot(), logTo = process.stderr } = options;
  limitPatternsWith(timeLimit);
  const platform: Platform = {
    ...upstreamPlatform,
    cryptography,
    projectFile: (path) => projectFile(root, path),
    readProjectFile: async (path, declaredType) =>
      (await import("./resource-file.js")).readProjectFile(root, path, declaredType),
    runJq: async (...job) => (await import("./jq.js")).runJq(...job),
    saveFile: async (...file) => (await import("./save-file.js")).saveFile(...file),
  };
  return createApp(definition, { env, platform, logTo });
}
