import { join } from "node:path";
import { createEnv } from "yeoman-environment";
import { Cancelled } from "../cli/exit.js";
import { PACKAGE_ROOT } from "../version.js";
import type { AddGeneratorOptions } from "./add-generator.js";
import type { AppGeneratorOptions } from "./app-generator.js";

interface Generators {
  app: AppGeneratorOptions;
  add: AddGeneratorOptions;
}

/** Runs one of this package's generators, with its questions on stderr. */
export async function runGenerator<Name extends keyof Generators>(
  name: Name,
  options: Generators[Name],
): Promise<void> {
  const environment = createEnv({ stdout: process.stderr, stderr: process.stderr });
  // Yeoman would put the name of the failing task before our own account of the error.
  const { log } = environment.adapter;
  log.error = () => log;
  const namespace = `mcpkiln:${name}`;
  environment.register(join(PACKAGE_ROOT, "generators", name, "index.js"), { namespace });
  try {
    await environment.run(namespace, { ...options, skipCache: true });
  } catch (error) {
    throw (error as Error).name === "ExitPromptError" ? new Cancelled() : error;
  }
}
