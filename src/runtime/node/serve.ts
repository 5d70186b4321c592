import { createNodeApp } from "./app.js";
import type { ServerDefinition } from "../core/definition.js";
import { SettingsError } from "../../base/errors.js";
import { variableWarnings } from "../base/variable-warnings.js";
import { loadEnvFile } from "./env-file.js";
import { USAGE, UsageError, parseFlags } from "./flags.js";
import { captureOutput } from "./output.js";
import { findProjectRoot } from "./project.js";
import { runStdio } from "./stdio.js";

/**
 * Runs a server as this process. Given `() => import("./server.js")`, it loads the user's code
 * after `.env` is read and stdout is guarded, so that its top-level statements can rely on both.
 */
export async function serve(
  source: ServerDefinition | (() => Promise<{ default: ServerDefinition }>),
): Promise<void> {
  const output = captureOutput();
  // They wait for the logger that obeys LOG_LEVEL, or for the failure that they may explain.
  const warnings: string[] = [];
  const logWarnings = (): void => warnings.splice(0).forEach((text) => output.log().warn(text));
  try {
    const flags = parseFlags(process.argv.slice(2));
    if (flags.help) {
      output.stdout.write(USAGE);
      return await output.exit(0);
    }
    const root = findProjectRoot();
    warnings.push(...(await loadEnvFile(root, process.env)));
    const definition = typeof source === "function" ? (await source()).default : source;
    warnings.push(...variableWarnings(process.env, definition.catalog));
    if (flags.version) {
      output.stdout.write(`${definition.catalog.version}\n`);
      return await output.exit(0);
    }
    const app = createNodeApp(definition, { env: process.env, root, logTo: output.stderr });
    output.useLogger(app.log);
    logWarnings();

    if (flags.http) {
      const { serveHttp } = await import("./listen.js");
      await serveHttp(app, { port: flags.port, host: flags.host });
    } else {
      await runStdio(app, output.stdout);
    }
    await app.close();
    await output.exit(0);
  } catch (error) {
    logWarnings();
    const isExpected = error instanceof SettingsError || error instanceof UsageError;
    if (isExpected) output.log().fatal(error.message);
    else output.log().fatal({ err: error }, "The server could not start");
    await output.exit(error instanceof UsageError ? 2 : 1);
  }
}
