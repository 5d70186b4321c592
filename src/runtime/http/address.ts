import * as z from "zod";

/** As a URL writes them: `::1`, and `127.0.0.0/8` mapped to IPv6. */
const IPV6_LOOPBACK = /^\[::(?:1|ffff:7f[\da-f]{2}:[\da-f]+)\]$/;

export const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, "$1");

function canonicalIpv6(host: string): string | undefined {
  const url = `http://[${withoutBrackets(host)}]`;
  return /^[\da-f:.[\]]+$/i.test(host) && URL.canParse(url) ? new URL(url).hostname : undefined;
}

export function isIpAddress(host: string): boolean {
  return z.regexes.ipv4.test(host) || canonicalIpv6(host) !== undefined;
}

export function isLoopback(host = ""): boolean {
  if (z.regexes.ipv4.test(host)) return host.startsWith("127.");
  return host.toLowerCase() === "localhost" || IPV6_LOOPBACK.test(canonicalIpv6(host) ?? "");
}
