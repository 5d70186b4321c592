import type { Server, ServerResponse } from "node:http";
import { type Socket, Server as TcpServer } from "node:net";

/** How long an idle connection stays open for a request that is already on its way. */
const IDLE_GRACE_MS = 250;

/**
 * Stops listening and waits for the open connections to finish, calling `hurry` now and then.
 * Resolves to false if some are still busy after `limitMs`; those are left for the caller to close.
 */
export type Drain = (limitMs: number, hurry: () => void) => Promise<boolean>;

/** Call it before the server listens. */
export function prepareDrain(server: Server): Drain {
  const sockets = new Set<Socket>();
  server.on("connection", (socket: Socket) => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
  });

  function closeIdle(): void {
    server.closeIdleConnections();
    // Node does not count as idle a connection that was opened in advance and never used.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
  }

  return (limitMs, hurry) =>
    new Promise((resolve) => {
      server.prependListener("request", (_, response: ServerResponse) => {
        response.setHeader("connection", "close");
      });
      const sweeper = setInterval(() => {
        hurry();
        closeIdle();
      }, IDLE_GRACE_MS);
      const deadline = setTimeout(() => finish(false), limitMs);
      function finish(isDrained: boolean): void {
        clearInterval(sweeper);
        clearTimeout(deadline);
        resolve(isDrained);
      }
      // The HTTP server's own close() drops idle connections at once, and a proxy does not repeat
      // a POST that it has just written to one.
      TcpServer.prototype.close.call(server, () => finish(true));
    });
}
