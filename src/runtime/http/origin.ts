import type { IncomingMessage, ServerResponse } from "node:http";
import { isIP } from "node:net";
import { Refusal } from "./refusal.js";
import { type HttpSettings, isLoopback, withoutBrackets } from "./settings.js";

export type OriginCheck = (request: IncomingMessage, response: ServerResponse) => void;

/** Keeps web pages from reaching the server through a visitor's browser, as by DNS rebinding. */
export function createOriginCheck(settings: HttpSettings): OriginCheck {
  const isLocal = isLoopback(settings.host);
  const hosts = new Set([
    "localhost",
    "127.0.0.1",
    "[::1]",
    settings.host.toLowerCase(),
    settings.publicUrl?.hostname,
    ...settings.allowedHosts,
  ]);
  const origins = new Set(settings.allowedOrigins);

  function allowsHost(header: string): boolean {
    const name = header.replace(/:\d*$/, "").toLowerCase();
    // Rebinding needs a DNS name, so a server that is meant to be remote answers to any address.
    return hosts.has(name) || hosts.has("*") || (!isLocal && isIP(withoutBrackets(name)) !== 0);
  }

  function isOwnOrigin(origin: string): boolean {
    if (origin === settings.publicUrl?.origin) return true;
    return isLocal && URL.canParse(origin) && isLoopback(new URL(origin).hostname);
  }

  return ({ headers: { host = "", origin } }, response) => {
    if (!allowsHost(host)) {
      throw new Refusal(403, "FORBIDDEN", `This server does not answer to the host "${host}".`, {
        hint: "If the name is its own, add it to MCP_ALLOWED_HOSTS.",
      });
    }
    if (origin === undefined) return;
    if (origins.has(origin)) {
      response.setHeader("access-control-allow-origin", origin);
      response.setHeader(
        "access-control-expose-headers",
        "mcp-session-id, retry-after, www-authenticate",
      );
      response.setHeader("vary", "origin");
    } else if (!isOwnOrigin(origin)) {
      throw new Refusal(403, "FORBIDDEN", `Pages from "${origin}" may not call this server.`, {
        hint: "If they should, add the origin to MCP_ALLOWED_ORIGINS.",
      });
    }
  };
}

/** A browser goes on only if the origin check also named its origin. */
export function answerPreflight(request: IncomingMessage, response: ServerResponse): void {
  response.writeHead(204, {
    "access-control-allow-methods": "GET, POST, DELETE",
    "access-control-allow-headers": request.headers["access-control-request-headers"] ?? "",
    "access-control-max-age": "600",
  });
  response.end();
}
