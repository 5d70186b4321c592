import { join } from "node:path";
import { createEnv } from "yeoman-environment";
import type Generator from "yeoman-generator";
import { PACKAGE_ROOT } from "../version.js";
import { Cancelled } from "../compiler/diagnostics/diagnostic.js";

/** Runs one of this package's generators, with its questions on stderr. */
export async function runGenerator(name: "app" | "add", options: object): Promise<void> {
  const environment = createEnv({ stdout: process.stderr, stderr: process.stderr });
  // Yeoman would put the name of the failing task before our own account of the error.
  const { log } = environment.adapter;
  log.error = () => log;
  const namespace = `mcpkiln:${name}`;
  environment.register(join(PACKAGE_ROOT, "generators", name, "index.js"), { namespace });
  const generator = await environment.create<Generator>(namespace, {
    generatorOptions: { ...options, skipCache: true },
  });
  // The pipeline installs, and Yeoman would go on to say that nothing is installed.
  generator.setFeatures({ customInstallTask: true });
  try {
    await environment.runGenerator(generator);
  } catch (error) {
    throw (error as Error).name === "ExitPromptError" ? new Cancelled() : error;
  }
}
