import { join } from "node:path";
import { Client, type ElicitResult } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OlderTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

/** The SDK's 1.x client, and its 2.x client in each protocol era. */
export const CLIENTS = ["1.x", "2.x legacy", "2.x modern"] as const;

/** Stands in for the user when the server shows a form. */
export type Answering = (form: { message: string }) => ElicitResult;

export interface Connection {
  client: Client;
  /** What the server has written to stderr. */
  log: () => string;
}

/** Starts a built project over stdio. The two SDK lines agree on the methods that tests call. */
export async function connect(
  project: string,
  env: Record<string, string> = {},
  kind: (typeof CLIENTS)[number] = "2.x modern",
  answer?: Answering,
): Promise<Connection> {
  const server = {
    command: process.execPath,
    args: [join(project, "dist", "server.js")],
    env,
    stderr: "pipe" as const,
  };
  const info = { name: "mcpkiln-tests", version: "1.0.0" };
  const mode = kind === "2.x modern" ? "auto" : "legacy";
  const transport = kind === "1.x" ? new OlderTransport(server) : new StdioClientTransport(server);
  const capabilities = answer ? { elicitation: { form: {} } } : {};
  const client =
    kind === "1.x"
      ? (new OlderClient(info, { capabilities }) as unknown as Client)
      : new Client(info, { capabilities, versionNegotiation: { mode } });
  const method = kind === "1.x" ? ElicitRequestSchema : "elicitation/create";
  if (answer)
    client.setRequestHandler(method as "elicitation/create", ({ params }) => answer(params));
  let log = "";
  transport.stderr?.on("data", (chunk) => (log += String(chunk)));
  await client.connect(transport as StdioClientTransport);
  return { client, log: () => log };
}
