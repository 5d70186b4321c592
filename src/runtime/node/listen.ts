import { once } from "node:events";
import { createServer, type RequestListener, type Server, type ServerResponse } from "node:http";
import { type AddressInfo, type Socket, Server as TcpServer } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { SettingsError } from "../../base/errors.js";
import { withoutBrackets } from "../http/origin.js";
import { createHttpHandler, type HttpHandler } from "../http/handler.js";
import type { App } from "../mcp/app.js";
import { fetchersOf, openRedis, openStateFolder } from "./services.js";

/** Longer than common proxies wait, so that they hang up first and never use a closing socket. */
const KEEP_ALIVE_MS = 75_000;
/** For a request to arrive whole. It does not bound the reply. */
const REQUEST_TIMEOUT_MS = 120_000;

export interface Address {
  port?: number | undefined;
  host?: string | undefined;
}

export interface HttpService {
  /** The MCP endpoint. */
  url: string;
  /** Lets the requests in progress finish, then stops. The app is left open. */
  close: () => Promise<void>;
}

/** Resolves once SIGTERM or SIGINT has come and the server has drained. A second signal kills. */
export async function serveHttp(app: App, address: Address = {}): Promise<void> {
  const signalled = new Promise<void>((resolve) => {
    const signals = ["SIGTERM", "SIGINT"];
    function stop(): void {
      for (const signal of signals) process.off(signal, stop);
      resolve();
    }
    for (const signal of signals) process.on(signal, stop);
  });
  const service = await listen(app, address);
  await signalled;
  await service.close();
}

export function withDefaults({ host, port = 3000 }: Address): { host: string; port: number } {
  return { host: withoutBrackets(host || "127.0.0.1"), port };
}

export async function listen(app: App, address: Address = {}): Promise<HttpService> {
  const { host, port } = withDefaults(address);
  const server = createServer({
    keepAliveTimeout: KEEP_ALIVE_MS,
    requestTimeout: REQUEST_TIMEOUT_MS,
  });
  const drain = prepareDrain(server);
  const { redisUrl } = app.settings.http();
  const store = redisUrl ? await openRedis(app, redisUrl) : openStateFolder(app);
  let origin = "";
  let handler: HttpHandler;
  try {
    const listener = { host, origin: () => origin };
    handler = createHttpHandler(app, { listener, store, ...fetchersOf(app) });
    server.on("request", toRequestListener(handler));
    origin = await bind(server, host, port);
  } catch (error) {
    await store?.close();
    throw error;
  }
  const url = `${origin}/mcp`;
  app.log.info({ url, auth: handler.auth }, "Listening");

  async function close(): Promise<void> {
    app.log.info("Stopping");
    await handler.close(drain());
    // Lets the errors for cancelled calls reach their sockets.
    await nextTurn();
    server.closeAllConnections();
    await store?.close();
  }

  let closing: Promise<void> | undefined;
  return { url, close: () => (closing ??= close()) };
}

/**
 * Hono's adapter replaces the global `Request` and `Response` with compatible classes that build
 * nothing until it is read. Node's own would add much to the cost of each call.
 */
function toRequestListener(handler: HttpHandler): RequestListener {
  const listener = getRequestListener(
    (request, { incoming, outgoing }) =>
      handler.fetch(request, {
        address: incoming.socket.remoteAddress,
        written: new Promise((resolve) => outgoing.once("close", resolve)),
      }),
    // Its cleanup would cut off a client that is still sending a refused body, before it hears why.
    { autoCleanupIncoming: false },
  );
  return (request, response) => {
    // Given a whole URL, the adapter leaves the Host header for the handler to judge and log.
    request.url = `http://host.invalid/${request.url?.replace(/^\//, "")}`;
    // A pipelined request has no socket until its turn, and would not notice a hang-up before then.
    if (response.socket) void listener(request, response);
    else response.once("socket", () => process.nextTick(listener, request, response));
  };
}

async function bind(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    throw new SettingsError(
      code === "EADDRINUSE"
        ? `Port ${port} on ${host} is in use. Choose another with --port, or --port 0 for any.`
        : `Cannot listen on ${host} port ${port} (${message}). Check --host and --port.`,
      { cause },
    );
  }
  const name = host.includes(":") ? `[${host}]` : host;
  return `http://${name}:${(server.address() as AddressInfo).port}`;
}

/** How long an idle connection stays open for a request that is already on its way. */
const IDLE_GRACE_MS = 250;

/**
 * Call it before the server listens. The function that it returns stops listening, and resolves
 * once every connection has finished its requests and closed.
 */
function prepareDrain(server: Server): () => Promise<void> {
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
