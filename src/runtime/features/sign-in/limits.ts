import { ToolError } from "../../../base/errors.js";
import type { Store } from "../../base/store.js";

const MINUTE_MS = 60_000;

/** Behind a proxy all visitors have one address, so limits by address are loose or brief. */
const LIMITS = {
  failuresByName: [5, 15 * MINUTE_MS],
  failuresByAddress: [20, MINUTE_MS],
  visitsByAddress: [300, MINUTE_MS],
  registrationsByAddress: [20, MINUTE_MS],
  dailyRegistrationsByAddress: [2000, 24 * 60 * MINUTE_MS],
  documents: [300, MINUTE_MS],
} as const;

/** Counts one use, and gives the function that takes it back. Throws `RATE_LIMITED`. */
export async function spendSignInLimit(
  store: Store,
  limit: keyof typeof LIMITS,
  subject = "",
): Promise<() => Promise<unknown>> {
  const [most, windowMs] = LIMITS[limit];
  // A name may be a password that was typed in the wrong place.
  const digest = await crypto.subtle.digest("SHA-256", Buffer.from(subject));
  const key = `sign-in:${limit}:${Buffer.from(digest).toString("hex", 0, 8)}`;
  const { count, resetMs } = await store.count(key, windowMs);
  if (count <= most) return () => store.count(key, windowMs, -1);
  throw new ToolError("RATE_LIMITED", `There have been too many attempts (${limit}).`, {
    details: { retryAfterSeconds: Math.max(1, Math.ceil(resetMs / 1000)) },
  });
}

export function retryHeaders(error: unknown): [string, string][] {
  const seconds = error instanceof ToolError ? error.details?.retryAfterSeconds : undefined;
  return typeof seconds === "number" ? [["retry-after", String(seconds)]] : [];
}
