import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const SERVER = fileURLToPath(new URL("../dist/server.js", import.meta.url));

/** The built server over HTTP, and people's connections to it. */
export interface Desk {
  /** `confirm` stands for the person, when the server has a question for them. */
  signIn(username: string, confirm?: (question: string) => boolean): Promise<Client>;
  /** Stops the server, and gives all that it logged. */
  close(): Promise<Record<string, unknown>[]>;
}

/** The base URLs of the two services. */
export interface Services {
  claims: string;
  payment: string;
}

export async function openDesk(services: Services, usernames: string[]): Promise<Desk> {
  const mcpTokens = new Map(usernames.map((username) => [username, randomUUID()]));
  const server = spawn(process.execPath, [SERVER, "--http", "--port", "0"], {
    stdio: ["ignore", "ignore", "pipe"],
    env: {
      API_BASE_URL: services.claims,
      PAYMENT_API_BASE_URL: services.payment,
      PAYMENT_API_AUTH: "demo-payment-key",
      MCP_TOKENS: [...mcpTokens].map((pair) => pair.join(":")).join(),
      // The most that can be logged, to show that it is safe.
      LOG_LEVEL: "trace",
      LOG_RESULTS: "1",
    },
  });
  const closed = once(server, "close");

  const log: string[] = [];
  const url = await new Promise<URL>((resolve, reject) => {
    createInterface(server.stderr).on("line", (line) => {
      log.push(line);
      if (line.includes('"Listening"')) resolve(new URL((JSON.parse(line) as { url: string }).url));
    });
    closed.then(() => reject(new Error(`The server stopped:\n${log.join("\n")}`)), reject);
  });

  const clients: Client[] = [];
  return {
    async signIn(username, confirm = () => false) {
      const headers = {
        Authorization: `Bearer ${mcpTokens.get(username)}`,
        "X-Upstream-Authorization": `Bearer ${await serviceToken(services.claims, username)}`,
      };
      const client = new Client(
        { name: "claims-desk", version: "1.0.0" },
        { capabilities: { elicitation: {} }, versionNegotiation: { mode: "auto" } },
      );
      client.setRequestHandler("elicitation/create", ({ params }) =>
        confirm(params.message)
          ? { action: "accept", content: { confirm: true } }
          : { action: "decline" },
      );
      await client.connect(new StreamableHTTPClientTransport(url, { requestInit: { headers } }));
      clients.push(client);
      return client;
    },
    async close() {
      await Promise.allSettled(clients.map((client) => client.close()));
      server.kill();
      await closed;
      return log.map((line) => JSON.parse(line) as Record<string, unknown>);
    },
  };
}

export async function serviceToken(serviceUrl: string, username: string): Promise<string> {
  const reply = await fetch(`${serviceUrl}/auth/login`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ username, password: `demo-${username}` }),
  });
  if (!reply.ok) throw new Error(`The service refused ${username}'s login (${reply.status}).`);
  return ((await reply.json()) as { data: { token: string } }).data.token;
}
