import type { App } from "../mcp/app.js";
import type { Authenticator } from "./auth/authenticator.js";
import { type HttpSettings, isLoopback } from "./settings.js";

/** What is allowed, but seldom what the operator meant. */
export function* startWarnings(
  app: App,
  { host, publicUrl, allowedHosts }: HttpSettings,
  { verifier }: Authenticator,
): Iterable<string> {
  const names = [host, publicUrl?.hostname ?? host, ...allowedHosts];
  if (!verifier && !names.every(isLoopback)) {
    yield "Callers are not authenticated: anyone who can reach this server can use it.";
  }
  if (verifier?.hasManyCallers && usesServiceAccount(app)) {
    yield (
      "Every caller shares one service account, so the API's own permissions and audit cannot " +
      "tell them apart. To change that, set api.auth to token_exchange or caller in mcp.yaml."
    );
  }
  if (app.env["MCP_REDIS_URL"] && !app.env["MCP_SECRET"]) {
    yield "MCP_SECRET is not set, so a confirmation works only on the replica that asked for it.";
  }
}

function usesServiceAccount({ catalog: { api }, env }: App): boolean {
  if (!api || api.auth?.type === "token_exchange" || api.auth?.type === "caller") return false;
  return Object.entries(env).some(([name, value]) => /^API_(?:AUTH|HEADERS)/.test(name) && value);
}
