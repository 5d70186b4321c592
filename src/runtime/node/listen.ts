import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import type { App } from "../mcp/app.js";
import { SettingsError } from "../../contract/errors.js";
import { createMemoryStore, type Store } from "../base/store.js";
import { createAuthenticator } from "../http/auth/authenticator.js";
import { prepareDrain } from "./drain.js";
import { createEndpoint } from "../http/endpoint.js";
import { type Address, type HttpSettings, readHttpSettings } from "../http/settings.js";
import { startWarnings } from "../http/warnings.js";

/** Longer than common proxies wait, so that they hang up first and never use a closing socket. */
const KEEP_ALIVE_MS = 75_000;
/** For a request to arrive whole. It does not bound the reply. */
const REQUEST_TIMEOUT_MS = 120_000;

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

export async function listen(app: App, address: Address = {}): Promise<HttpService> {
  const settings = readHttpSettings(app.env, address);
  const server = createServer({
    keepAliveTimeout: KEEP_ALIVE_MS,
    requestTimeout: REQUEST_TIMEOUT_MS,
  });
  const drain = prepareDrain(server);
  let url = "";
  const resource = (): URL => settings.publicUrl ?? new URL(url);
  const authenticator = await createAuthenticator(app, settings, resource);
  const store = await openStore(app);
  app.useStore(store);
  const endpoint = createEndpoint(app, settings, authenticator, store);
  server.on("request", (request, response) => endpoint.handle(request, response));

  async function release(): Promise<void> {
    await endpoint.close();
    server.closeAllConnections();
    await store.close();
  }

  try {
    url = await bind(server, settings);
  } catch (error) {
    await release();
    throw error;
  }
  for (const warning of startWarnings(app, settings, authenticator)) app.log.warn(warning);
  app.log.info({ url, auth: authenticator.verifier?.kind ?? "none" }, "Listening");

  async function close(): Promise<void> {
    app.log.info("Stopping");
    const drained = drain(settings.drainMs, () => endpoint.stopWaiting());
    if (!(await drained)) app.log.warn("MCP_DRAIN_SECONDS has passed: cancelling what still runs");
    await release();
  }

  let closing: Promise<void> | undefined;
  return { url, close: () => (closing ??= close()) };
}

async function openStore(app: App): Promise<Store> {
  const url = app.env["MCP_REDIS_URL"]?.trim();
  if (!url) return createMemoryStore();
  const { createRedisStore } = await import("./redis.js");
  return createRedisStore(url, {
    namespace: `mcp:${app.catalog.name}`,
    log: app.log,
    onSecret: (secret) => app.addSecret(secret),
  });
}

async function bind(server: Server, { host, port }: HttpSettings): Promise<string> {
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
  return `http://${name}:${(server.address() as AddressInfo).port}/mcp`;
}
