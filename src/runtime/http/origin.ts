import * as z from "zod";
import type { HttpSettings } from "../base/http-settings.js";
import { requestHeaderOf } from "./exchange.js";
import { Refusal } from "./refusal.js";

/** Throws for a host or an origin that is not allowed. Returns the response's CORS headers. */
export type OriginCheck = (request: Request) => [string, string][];

/** Keeps web pages from reaching the server through a visitor's browser, as by DNS rebinding. */
export function createOriginCheck(settings: HttpSettings, bound?: string): OriginCheck {
  const isLocal = isLoopback(bound);
  const hosts = new Set([
    "localhost",
    "127.0.0.1",
    "[::1]",
    bound?.toLowerCase(),
    settings.publicUrl?.hostname,
    ...settings.allowedHosts,
  ]);
  const origins = new Set(settings.allowedOrigins);

  function allowsHost(header: string): boolean {
    const name = header.replace(/:\d*$/, "").toLowerCase();
    // Rebinding needs a DNS name, so a server that is meant to be remote answers to any address.
    return hosts.has(name) || hosts.has("*") || (!isLocal && isIpAddress(name));
  }

  function isOwnOrigin(origin: string): boolean {
    if (origin === settings.publicUrl?.origin) return true;
    return isLocal && URL.canParse(origin) && isLoopback(new URL(origin).hostname);
  }

  return (request) => {
    const host = requestHeaderOf(request, "host") ?? new URL(request.url).host;
    const origin = requestHeaderOf(request, "origin");
    if (!allowsHost(host)) {
      throw new Refusal(403, "FORBIDDEN", `This server does not answer to the host "${host}".`, {
        hint: "If the name is its own, add it to MCP_ALLOWED_HOSTS.",
      });
    }
    if (origin === undefined) return [];
    if (origins.has(origin)) {
      return [
        ["access-control-allow-origin", origin],
        ["access-control-expose-headers", "mcp-session-id, retry-after, www-authenticate"],
        ["vary", "origin"],
      ];
    }
    if (isOwnOrigin(origin)) return [];
    throw new Refusal(403, "FORBIDDEN", `Pages from "${origin}" may not call this server.`, {
      hint: "If they should, add the origin to MCP_ALLOWED_ORIGINS.",
    });
  };
}

/** A browser proceeds only if the origin check has added its CORS headers too. */
export function preflightResponse(request: Request): Response {
  const headers = {
    "access-control-allow-methods": "GET, POST, DELETE",
    "access-control-allow-headers":
      requestHeaderOf(request, "access-control-request-headers") ?? "",
    "access-control-max-age": "600",
  };
  return new Response(null, { status: 204, headers });
}

/** As a URL writes them: `::1`, and `127.0.0.0/8` mapped to IPv6. */
const IPV6_LOOPBACK = /^\[::(?:1|ffff:7f[\da-f]{2}:[\da-f]+)\]$/;

export const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, "$1");

function canonicalIpv6(host: string): string | undefined {
  const url = `http://[${withoutBrackets(host)}]`;
  return /^[\da-f:.[\]]+$/i.test(host) && URL.canParse(url) ? new URL(url).hostname : undefined;
}

function isIpAddress(host: string): boolean {
  return z.regexes.ipv4.test(host) || canonicalIpv6(host) !== undefined;
}

export function isLoopback(host = ""): boolean {
  if (z.regexes.ipv4.test(host)) return host.startsWith("127.");
  return host.toLowerCase() === "localhost" || IPV6_LOOPBACK.test(canonicalIpv6(host) ?? "");
}
