// What serving HTTP needs from the network, whether the server listens itself or is mounted.
import { SettingsError } from "../../base/errors.js";
import { isInside } from "../../base/inside.js";
import { createMemoryStore, type Store } from "../base/store.js";
import type { FetchDocument } from "../http/auth/verifier.js";
import type { HandlerOptions } from "../http/handler.js";
import type { App } from "../mcp/app.js";
import { createFolderRecords } from "./state-folder.js";

export function fetchersOf(app: App): Pick<HandlerOptions, "fetchDocument" | "fetchPublic"> {
  const { httpProxy, httpsProxy } = app.settings.network;
  const fetchPublic: HandlerOptions["fetchPublic"] = async (...request) =>
    (await import("./public-fetch.js")).createPublicFetch()(...request);
  return {
    fetchDocument: fetchThroughProxy(app),
    // A proxy resolves names itself, so where they lead could not be checked.
    fetchPublic: (httpsProxy ?? httpProxy) ? undefined : fetchPublic,
  };
}

/** The store of a server with sign-in, `MCP_STATE_DIR` and no Redis. */
export function openStateFolder({ catalog, settings }: App): Store | undefined {
  const { stateDir, auth } = settings.http();
  if (!stateDir || auth.kind !== "sign-in") return undefined;
  if (settings.filesDir && isInside(settings.filesDir, stateDir))
    throw new SettingsError("MCP_STATE_DIR is inside MCP_FILES_DIR, which is for users' files.");
  return { ...createMemoryStore(), records: createFolderRecords(stateDir, catalog.name) };
}

/** Uses the API's proxy and certificates. Keys are seldom fetched, so nothing is kept open. */
function fetchThroughProxy(app: App): FetchDocument {
  const { settings, log } = app;
  const onSecret = (secret: string): void => app.addSecret(secret);
  return async (url, init) => {
    const { Dispatchers } = await import("./dispatchers.js");
    const { fetch } = (await import("undici")).default;
    const dispatchers = new Dispatchers({ network: settings.network, log, onSecret });
    try {
      const reply = await fetch(url, { ...init, dispatcher: await dispatchers.for(url) });
      return new Response(reply.ok ? await reply.text() : null, { status: reply.status });
    } finally {
      await dispatchers.close();
    }
  };
}

export async function openRedis(app: App, url: string): Promise<Store> {
  if (!app.settings.secret) {
    app.log.warn(
      "MCP_SECRET is not set, so a confirmation works only on the replica that asked for it.",
    );
  }
  const { createRedisStore } = await import("./redis.js");
  return createRedisStore(url, {
    namespace: `mcp:${app.catalog.name}`,
    log: app.log,
    onSecret: (secret) => app.addSecret(secret),
  });
}
