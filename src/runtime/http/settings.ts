import { BlockList, isIP } from "node:net";
import type { Environment } from "../base/caller.js";
import { SettingsError } from "../../contract/errors.js";

export interface Address {
  port?: number | undefined;
  host?: string | undefined;
}

export interface HttpSettings {
  port: number;
  host: string;
  /** The MCP endpoint as clients reach it, where that is not the address it listens on. */
  publicUrl: URL | undefined;
  allowedHosts: string[];
  allowedOrigins: string[];
  maxBodyBytes: number;
  maxConcurrency: number;
  /** Calls a minute for each caller. Zero is no limit. */
  rateLimit: number;
  maxSessions: number;
  sessionIdleMs: number;
  drainMs: number;
}

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

/** Node's timers overflow past 24 days. */
const MAX_SECONDS = 2_000_000;

export const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, "$1");

export function isLoopback(host: string): boolean {
  const address = withoutBrackets(host);
  const family = isIP(address);
  if (family === 0) return address.toLowerCase() === "localhost";
  return LOOPBACK.check(address, family === 4 ? "ipv4" : "ipv6");
}

export function readHttpSettings(env: Environment, address: Address): HttpSettings {
  return {
    port: address.port ?? 3000,
    host: withoutBrackets(address.host || "127.0.0.1"),
    publicUrl: readPublicUrl(env),
    allowedHosts: readList(env, "MCP_ALLOWED_HOSTS").map(allowedHost),
    allowedOrigins: readList(env, "MCP_ALLOWED_ORIGINS").map(allowedOrigin),
    maxBodyBytes: readCount(env, "MCP_MAX_BODY_BYTES", 4 * 1024 * 1024, 1),
    maxConcurrency: readCount(env, "MCP_MAX_CONCURRENCY", 512, 1),
    rateLimit: readCount(env, "MCP_RATE_LIMIT", 600, 0),
    maxSessions: readCount(env, "MCP_MAX_SESSIONS", 1000, 1),
    sessionIdleMs: Math.min(readCount(env, "MCP_SESSION_SECONDS", 8 * 3600, 1), MAX_SECONDS) * 1000,
    drainMs: Math.min(readCount(env, "MCP_DRAIN_SECONDS", 30, 0), MAX_SECONDS) * 1000,
  };
}

export function readList(env: Environment, name: string): string[] {
  return (env[name] ?? "")
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

export function readUrl(env: Environment, name: string): URL | undefined {
  const text = env[name]?.trim();
  if (!text) return undefined;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.hash) {
    throw new SettingsError(`${name} must be an http or https URL, without a user or a fragment.`);
  }
  return url;
}

function readPublicUrl(env: Environment): URL | undefined {
  const url = readUrl(env, "MCP_PUBLIC_URL");
  return url?.pathname === "/" ? new URL("/mcp", url) : url;
}

function readCount(env: Environment, name: string, fallback: number, least: number): number {
  const text = env[name]?.trim();
  if (!text) return fallback;
  if (!/^\d{1,15}$/.test(text) || Number(text) < least) {
    throw new SettingsError(`${name} must be a whole number, ${least} or more, not "${text}".`);
  }
  return Number(text);
}

function allowedHost(entry: string): string {
  if (entry === "*") return entry;
  const url = `http://${isIP(entry) === 6 ? `[${entry}]` : entry}`;
  if (/[/*@]/.test(entry) || !URL.canParse(url)) {
    throw new SettingsError(
      `MCP_ALLOWED_HOSTS has "${entry}". List whole host names, such as mcp.example.com, or use * alone.`,
    );
  }
  return new URL(url).hostname;
}

function allowedOrigin(entry: string): string {
  if (!/^[a-z][a-z\d+.-]*:\/\/[^/*@]+\/?$/i.test(entry) || !URL.canParse(entry)) {
    throw new SettingsError(
      `MCP_ALLOWED_ORIGINS has "${entry}". List whole origins, such as https://app.example.com.`,
    );
  }
  // `origin` is "null" for schemes such as vscode-webview.
  const { protocol, host } = new URL(entry);
  return `${protocol}//${host}`;
}
