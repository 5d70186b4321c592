import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CACHE } from "../setup/commands.js";
import { nextItem } from "../setup/mock.js";
import type { Server } from "../setup/servers.js";

/** The SDK's 1.x client, which most hosts use. Its own checks of each message are in the time. */
export class SdkConnection {
  readonly #client = new Client({ name: "bench", version: "1.0.0" });
  readonly #transport: StdioClientTransport;

  constructor({ args, env }: Server) {
    this.#transport = new StdioClientTransport({
      command: process.execPath,
      args,
      env: env as Record<string, string>,
      cwd: CACHE,
      stderr: "pipe",
    });
    this.#transport.stderr?.on("data", () => {});
  }

  async open(): Promise<unknown[]> {
    await this.#client.connect(this.#transport);
    return (await this.#client.listTools()).tools;
  }

  async getItem(server: Server): Promise<void> {
    const { id, proof } = nextItem();
    const result = await this.#client.callTool(server.getItem(id));
    const [first] = result.content as { text?: string }[];
    if (result.isError || !first?.text?.includes(proof))
      throw new Error(`The call did not give "${proof}": ${JSON.stringify(result)}`);
  }

  close(): Promise<void> {
    return this.#client.close();
  }
}
