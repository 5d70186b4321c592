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
  const replies = new Set<ServerResponse>();
  let isDraining = false;

  server.on("connection", (socket: Socket) => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
  });
  server.prependListener("request", (_, response: ServerResponse) => {
    if (isDraining) makeLast(response);
    else if (response.socket) replies.add(response.once("close", () => replies.delete(response)));
  });

  function closeIdle(): void {
    server.closeIdleConnections();
    // Node does not count as idle a connection that was opened in advance and never used.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
  }

  return (limitMs, hurry) =>
    new Promise((resolve) => {
      isDraining = true;
      for (const response of replies) makeLast(response);
      const sweeper = setInterval(() => {
        hurry();
        // After the sockets have been read: on a busy process, a request may be waiting in one.
        setImmediate(closeIdle);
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

/** Tells the client not to use this connection again. */
function makeLast(response: ServerResponse): void {
  if (!response.headersSent) response.setHeader("connection", "close");
}
