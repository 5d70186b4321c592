import type { LogDestination } from "../base/logger.js";
import { variableWarnings } from "../base/variable-warnings.js";
import type { App } from "../mcp/app.js";
import { createHttpHandler, type HandlerOptions } from "./handler.js";

export interface MountOptions {
  /** The server's variables. `process.env` by default. No `.env` file is read. */
  env?: Record<string, string | undefined>;
  /** The MCP endpoint, as it stands in a request's URL. `/mcp` by default. */
  path?: string;
  /** Takes each log and audit line, as JSON. Stderr by default. */
  logTo?: LogDestination;
}

export interface Handler {
  /** Never rejects. `address` is the client's, for the log and the limits on signing in. */
  fetch: (request: Request, client?: { address?: string | undefined }) => Promise<Response>;
  /** Lets running calls finish for up to `MCP_DRAIN_SECONDS`, then closes the connections to APIs. */
  close: () => Promise<void>;
}

/** Serves an app from inside another server. The handler owns the app and the store. */
export function mount(app: App, options: HandlerOptions): Handler {
  for (const warning of variableWarnings(app.env, app.catalog)) app.log.warn(warning);
  const handler = createHttpHandler(app, options);
  return {
    fetch: (request, client) => handler.fetch(request, { address: client?.address }),
    async close() {
      await handler.close();
      await Promise.all([app.close(), options.store?.close()]);
    },
  };
}
