import { parseArgs } from "node:util";

export const USAGE = `Usage: node dist/server.js [--http [--port N] [--host H]]

Serves MCP over stdio, or with --http over Streamable HTTP at /mcp.

  --http       Serve HTTP
  --port N     The port to listen on; 0 picks a free one
  --host H     The address to listen on; loopback by default
  --version    Show the server's version
  -h, --help   Show this text

Settings come from the environment and the project's .env file. src/generated/README.md lists them.
`;

export class UsageError extends Error {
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
