import type { ApiSettings } from "../../contract/api-settings.js";
import type { Environment } from "../base/caller.js";
import { SettingsError } from "../../contract/errors.js";
import { isFields, isSendableHeaderValue } from "../../contract/fields.js";

export interface UpstreamSettings {
  timeoutMs: number;
  retries: number;
  breakerThreshold: number;
  breakerCooldownMs: number;
  /** From `API_HEADERS`, in lower case. */
  headers: Record<string, string>;
}

/** Timers overflow past this. */
export const LONGEST_DELAY_MS = 2 ** 31 - 1;

/** Throws `SettingsError`. It loads nothing heavy, so a server can call it as it starts. */
export function readUpstreamSettings(api: ApiSettings, env: Environment): UpstreamSettings {
  return {
    timeoutMs: readInteger(env, "API_TIMEOUT_MS", 1) ?? api.timeoutMs ?? 30_000,
    retries: readInteger(env, "API_RETRIES", 0) ?? 2,
    breakerThreshold: readInteger(env, "API_BREAKER_THRESHOLD", 0) ?? 5,
    breakerCooldownMs: readInteger(env, "API_BREAKER_COOLDOWN_MS", 1) ?? 5000,
    headers: readHeaders(env),
  };
}

/** Hosts pass `${NAME}` through unchanged when they have no value for it. */
export function readVariable(env: Environment, name: string): string | undefined {
  const value = env[name]?.trim();
  return value === undefined || isUnset(value) ? undefined : value;
}

function isUnset(value: string): boolean {
  return value === "" || /\$\{[A-Za-z_][^{}]*\}/.test(value);
}

function readInteger(env: Environment, name: string, least: number): number | undefined {
  const text = readVariable(env, name);
  if (text === undefined) return undefined;
  const value = Number(text);
  if (/^\d+$/.test(text) && value >= least && value <= LONGEST_DELAY_MS) return value;
  throw new SettingsError(
    `${name} must be a whole number from ${least} to ${LONGEST_DELAY_MS}, not "${text}".`,
  );
}

function readHeaders(env: Environment): Record<string, string> {
  const text = env["API_HEADERS"]?.trim() ?? "";
  if (!text.startsWith("{") && isUnset(text)) return {};
  const entries = Object.entries(parseHeaders(text)).map(([name, value]): [string, string] => {
    const isExact =
      typeof value === "string" || typeof value === "boolean" || Number.isSafeInteger(value);
    if (/^[\w!#$%&'*+.^`|~-]+$/.test(name) && isExact && isSendableHeaderValue(String(value))) {
      return [name.toLowerCase(), String(value)];
    }
    throw new SettingsError(
      `API_HEADERS cannot send "${name}". Use a plain header name, and a quoted value on one line in Latin-1.`,
    );
  });
  return Object.fromEntries(entries.filter(([, value]) => !isUnset(value)));
}

function parseHeaders(text: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text);
    if (isFields(value)) return value;
  } catch {
    // The parser's message quotes the text, which may hold a credential.
  }
  throw new SettingsError('API_HEADERS must be a JSON object, such as {"X-Tenant": "acme"}.');
}
