// What serving HTTP needs from the network, whether the server listens itself or is mounted.
import type { Store } from "../base/store.js";
import type { FetchDocument } from "../http/auth/verifier.js";
import type { App } from "../mcp/app.js";

/** Uses the API's proxy and certificates. Keys are seldom fetched, so nothing is kept open. */
export function fetchThroughProxy(app: App): FetchDocument {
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
