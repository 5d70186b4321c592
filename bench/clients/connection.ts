import { nextItem } from "../setup/mock.js";
import type { Server } from "../setup/servers.js";

export const PROTOCOL_VERSION = "2025-06-18";

interface Response {
  id?: number;
  result?: unknown;
  error?: unknown;
}

interface ToolResult {
  isError?: boolean;
  content?: { text?: string }[];
}

/** The least of an MCP client, so that the time measured is the server's. */
export abstract class Connection {
  readonly #waiting = new Map<number | undefined, (response: Response) => void>();
  #lastId = 0;

  protected abstract send(message: string): void;

  protected receive(text: string): void {
    const response = JSON.parse(text) as Response;
    this.#waiting.get(response.id)?.(response);
    this.#waiting.delete(response.id);
  }

  protected fail(reason: string): void {
    for (const answer of this.#waiting.values()) answer({ error: reason });
  }

  async initialize(): Promise<void> {
    const clientInfo = { name: "bench", version: "1.0.0" };
    await this.#request("initialize", {
      protocolVersion: PROTOCOL_VERSION,
      capabilities: {},
      clientInfo,
    });
    this.send(JSON.stringify({ jsonrpc: "2.0", method: "notifications/initialized" }));
  }

  async listTools(): Promise<unknown[]> {
    return ((await this.#request("tools/list", {})) as { tools: unknown[] }).tools;
  }

  /** Throws unless the result holds `proof`: some servers report a failure as a success. */
  async callTool(params: { name: string; arguments: object }, proof: string): Promise<void> {
    const result = (await this.#request("tools/call", params)) as ToolResult;
    if (!result.isError && result.content?.[0]?.text?.includes(proof)) return;
    throw new Error(`${params.name} did not give "${proof}": ${JSON.stringify(result)}`);
  }

  getItem(server: Server): Promise<void> {
    const { id, proof } = nextItem();
    return this.callTool(server.getItem(id), proof);
  }

  async #request(method: string, params: object): Promise<unknown> {
    const id = ++this.#lastId;
    const { result, error } = await new Promise<Response>((resolve) => {
      this.#waiting.set(id, resolve);
      this.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
    });
    if (error !== undefined) throw new Error(`${method} failed: ${JSON.stringify(error)}`);
    return result;
  }
}
