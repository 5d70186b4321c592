import type { Server, ServerResponse } from "node:http";
import { Server as TcpServer } from "node:net";

/** How long an idle connection stays open for a request that is already on its way. */
const IDLE_GRACE_MS = 250;

/**
 * Stops listening and waits for the open connections to finish, calling `hurry` now and then.
 * Resolves to false if some are still busy after `limitMs`; those are left for the caller to close.
 */
export function drain(server: Server, limitMs: number, hurry: () => void): Promise<boolean> {
  server.prependListener("request", (_, response: ServerResponse) => {
    response.setHeader("connection", "close");
  });
  return new Promise((resolve) => {
    const sweeper = setInterval(() => {
      hurry();
      server.closeIdleConnections();
    }, IDLE_GRACE_MS);
    const deadline = setTimeout(() => finish(false), limitMs);
    function finish(isDrained: boolean): void {
      clearInterval(sweeper);
      clearTimeout(deadline);
      resolve(isDrained);
    }
    // The HTTP server's own close() drops idle connections at once, and a proxy does not repeat a
    // POST that it has just written to one.
    TcpServer.prototype.close.call(server, () => finish(true));
  });
}
