import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { CACHE, run, stop } from "../setup/commands.js";
import type { Server } from "../setup/servers.js";
import { Connection } from "./connection.js";

/** Starts a server as a host does, with its log going to a pipe. */
export class StdioConnection extends Connection {
  readonly #child: ChildProcessWithoutNullStreams;

  constructor({ command = process.execPath, args, env }: Omit<Server, "getItem">) {
    super();
    this.#child = spawn(command, args, { cwd: CACHE, env });
    let lastLog: Buffer | undefined;
    this.#child.stderr.on("data", (chunk: Buffer) => (lastLog = chunk));
    this.#child.on("close", () => this.fail(`The server ended. ${lastLog?.toString() ?? ""}`));
    createInterface({ input: this.#child.stdout }).on("line", (line) => this.receive(line));
  }

  protected send(message: string): void {
    this.#child.stdin.write(`${message}\n`);
  }

  /** What a host does on starting a server. Gives the tools. */
  async open(): Promise<unknown[]> {
    await this.initialize();
    return this.listTools();
  }

  residentMegabytes(): number {
    return Number(run("ps", ["-o", "rss=", "-p", String(this.#child.pid)])) / 1024;
  }

  close(): Promise<void> {
    return stop(this.#child);
  }
}

export async function withStdio<Result>(
  server: Omit<Server, "getItem">,
  use: (connection: StdioConnection) => Promise<Result>,
): Promise<Result> {
  const connection = new StdioConnection(server);
  try {
    return await use(connection);
  } finally {
    await connection.close();
  }
}
