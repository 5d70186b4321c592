import { parseArgs } from "node:util";
import { SettingsError } from "../../base/errors.js";
import { variableWarnings } from "../base/variable-warnings.js";
import type { ServerDefinition } from "../core/definition.js";
import { createNodeApp } from "./app.js";
import { loadEnvFile } from "./env-file.js";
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

const USAGE = `Usage: node dist/server.js [--http [--port N] [--host H]]

Serves MCP over stdio, or with --http over Streamable HTTP at /mcp.

  --http       Serve HTTP
  --port N     The port to listen on; 0 picks a free one
  --host H     The address to listen on; loopback by default
  --version    Show the server's version
  -h, --help   Show this text

Settings come from the environment and the project's .env file. src/generated/README.md lists them.
`;

class UsageError extends Error {
  override readonly name = "UsageError";

  constructor(problem: string) {
    super(`${problem}. Run with --help to see the flags.`);
  }
}

export interface Flags {
  help: boolean;
  version: boolean;
  http: boolean;
  port: number | undefined;
  host: string | undefined;
}

const OPTIONS = {
  help: { type: "boolean", short: "h" },
  version: { type: "boolean" },
  http: { type: "boolean" },
  port: { type: "string" },
  host: { type: "string" },
} as const;

const MAX_PORT = 65_535;

export function parseFlags(args: string[]): Flags {
  let values;
  try {
    ({ values } = parseArgs({ args, options: OPTIONS }));
  } catch (error) {
    throw new UsageError((error as Error).message.replace(/\.(?:\s.*)?$/s, ""));
  }
  const { help = false, version = false, http = false, port, host } = values;
  if (!help && !http && (port ?? host) !== undefined) {
    throw new UsageError("--port and --host need --http");
  }
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) <= MAX_PORT)) {
    throw new UsageError(`--port is "${port}", not a number from 0 to ${MAX_PORT}`);
  }
  return { help, version, http, port: port === undefined ? undefined : Number(port), host };
}
