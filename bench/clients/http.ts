import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { Pool } from "undici";
import { Connection, PROTOCOL_VERSION } from "./connection.js";

/** One Streamable HTTP session. Answers may come as JSON, as events, or on the session's stream. */
export class HttpConnection extends Connection {
  readonly #pool: Pool;
  readonly #headers: Record<string, string> = {
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": PROTOCOL_VERSION,
  };

  constructor(origin: string) {
    super();
    this.#pool = new Pool(origin);
  }

  /** One peer answers calls only on this stream, and sends no headers before its first answer. */
  listen(): void {
    this.#pool.request({ method: "GET", path: "/mcp", headers: this.#headers }).then(
      ({ body }) => this.#readEvents(body),
      (error: Error) => this.fail(error.message),
    );
  }

  protected send(message: string): void {
    this.#post(message).catch((error: Error) => this.fail(error.message));
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  async #post(message: string): Promise<void> {
    const { statusCode, headers, body } = await this.#pool.request({
      method: "POST",
      path: "/mcp",
      headers: this.#headers,
      body: message,
    });
    const session = headers["mcp-session-id"];
    if (typeof session === "string") this.#headers["mcp-session-id"] = session;
    if (headers["content-type"]?.includes("text/event-stream")) return this.#readEvents(body);
    const text = await body.text();
    if (statusCode === 200) this.receive(text);
    else if (statusCode !== 202) throw new Error(`HTTP ${statusCode}: ${text}`);
  }

  #readEvents(input: Readable): void {
    createInterface({ input })
      .on("line", (line) => line.startsWith("data: {") && this.receive(line.slice("data:".length)))
      .on("error", (error: Error) => this.fail(error.message));
  }
}
