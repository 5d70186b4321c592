import { headerOf, type RawResponse } from "../net/transport.js";

const LIMIT_HEADER = /^(?:x-)?(?:\w+-)?rate-?limit(?:-(.+))?$/;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
/** A number this large is a time since 1970, in seconds or else in milliseconds. */
const EPOCH = { seconds: 1e9, ms: 1e12 };

/** By what follows `RateLimit` in its name, the value of each header about a limit. */
function limitHeaders(response: RawResponse): Map<string, string> {
  return new Map(
    Object.keys(response.headers).flatMap((name) => {
      const match = LIMIT_HEADER.exec(name);
      return match ? [[match[1] ?? "", headerOf(response, name)?.trim() ?? ""]] : [];
    }),
  );
}

export function isQuotaSpent(response: RawResponse): boolean {
  return [...limitHeaders(response)].some(([name, value]) =>
    name === "" ? /\b(?:r|remaining)=0\b/.test(value) : name.includes("remaining") && value === "0",
  );
}

/** How long until the limit that was reached resets, where the reply says so. */
export function resetMs(response: RawResponse): number | undefined {
  const headers = limitHeaders(response);
  const resets = [...headers].flatMap(([name, value]) => {
    const text = name === "" ? /\b(?:t|reset)=(\d+)/.exec(value)?.[1] : value;
    const ms = text && (name === "" || name.includes("reset")) ? waitOf(text) : NaN;
    const isSpent = headers.get(name.replace("reset", "remaining")) === "0";
    return Number.isNaN(ms) ? [] : { ms: Math.max(ms, 0), isSpent };
  });
  // Of several limits, the one that is used up counts.
  const spent = resets.filter(({ isSpent }) => isSpent);
  if (spent.length > 0) return Math.max(...spent.map(({ ms }) => ms));
  return resets.length > 0 ? Math.min(...resets.map(({ ms }) => ms)) : undefined;
}

function waitOf(text: string): number {
  const number = Number(text);
  if (number >= EPOCH.ms) return number - Date.now();
  if (number >= 0) return number * 1000 - (number >= EPOCH.seconds ? Date.now() : 0);
  if (!/^(?:[\d.]+(?:ms|[smh]))+$/.test(text)) return Date.parse(text) - Date.now();
  const spans = Array.from(text.matchAll(/([\d.]+)(\D+)/g));
  return spans.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
}
