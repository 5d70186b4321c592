import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const ID_CARD = "110101199003074477";
export const CREDENTIAL_PREFIX = "upstream-credential-of-";

/** Of every 200 requests. */
const FAULTS: Record<number, "stall" | "reset" | "throttle" | "echo"> = {
  10: "stall",
  50: "reset",
  90: "throttle",
  110: "reset",
  150: "throttle",
  190: "echo",
};

/** A payments service that misbehaves on a schedule, and remembers every write that it made. */
export async function startUpstream() {
  const writes = new Map<string, number>();
  const faults = { stall: 0, reset: 0, throttle: 0, echo: 0 };
  /** Requests that came with one caller's data and another's credential, or with an MCP token. */
  const mixedUp: string[] = [];
  let received = 0;
  let isHealthy = false;

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const isWrite = request.method === "POST";
    const { nonce } = isWrite
      ? ((await json(request)) as { nonce: string })
      : { nonce: request.url?.split("/").at(-1) ?? "" };
    const { authorization, "tenant-id": tenant } = request.headers;
    const owner = nonce.split("_")[0];
    const isOwn = authorization === `Bearer ${CREDENTIAL_PREFIX}${owner}` && tenant === owner;
    if (!isOwn || request.rawHeaders.join().includes("mcp-token")) mixedUp.push(nonce);

    const reply = (status: number, body: object, headers = {}): void => {
      response.writeHead(status, { "content-type": "application/json", ...headers });
      response.end(JSON.stringify(body));
    };
    const fault = isHealthy ? undefined : FAULTS[received++ % 200];
    if (fault) faults[fault] += 1;
    if (fault === "throttle") return reply(429, { message: "Slow down" }, { "retry-after": "0" });

    // The other faults strike after the write, which is when a retry does harm.
    if (isWrite) writes.set(nonce, (writes.get(nonce) ?? 0) + 1);
    if (fault === "reset") request.socket.resetAndDestroy();
    else if (fault === "echo")
      reply(500, { message: `Failed for ${authorization}`, idCard: ID_CARD });
    else if (!fault) reply(200, { nonce, tenant, payer: { idCard: ID_CARD } });
  }

  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    answer(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, writes, faults, mixedUp, heal: () => void (isHealthy = true) };
}
