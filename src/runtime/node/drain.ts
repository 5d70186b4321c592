import type { Server, ServerResponse } from "node:http";
import { type Socket, Server as TcpServer } from "node:net";

/** How long an idle connection stays open for a request that is already on its way. */
const IDLE_GRACE_MS = 250;

/**
 * Call it before the server listens. The function that it returns stops listening, and resolves
 * once every connection has finished its requests and closed.
 */
export function prepareDrain(server: Server): () => Promise<void> {
  const sockets = new Set<Socket>();
  const responses = new Set<ServerResponse>();
  let isDraining = false;

  server.on("connection", (socket: Socket) => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
  });
  server.prependListener("request", (_, response: ServerResponse) => {
    if (isDraining) closeAfter(response);
    else if (response.socket)
      responses.add(response.once("close", () => responses.delete(response)));
  });

  function closeIdle(): void {
    server.closeIdleConnections();
    // Node does not count as idle a connection that was opened in advance and never used.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
  }

  return () =>
    new Promise((resolve) => {
      isDraining = true;
      for (const response of responses) closeAfter(response);
      // setImmediate runs after the sockets are read. On a busy process, one may hold a request.
      const sweeper = setInterval(() => setImmediate(closeIdle), IDLE_GRACE_MS);
      // The HTTP server's own close() drops idle connections at once, and a proxy does not repeat
      // a POST that it has just written to one.
      TcpServer.prototype.close.call(server, () => resolve(clearInterval(sweeper)));
    });
}

/** Tells the client not to use this connection again. */
function closeAfter(response: ServerResponse): void {
  if (!response.headersSent) response.setHeader("connection", "close");
}
