import { SealedRecords } from "../../base/sealed-records.js";
import { reportSecret } from "../secrets.js";
import type { Token } from "./token-cache.js";
import type { AuthContext } from "./token-request.js";

export interface IssuedToken extends Token {
  refreshToken?: string | undefined;
}

/** The newest pair of tokens. */
interface Kept {
  value: string;
  expiresAt: number | undefined;
  refreshToken: string;
}

const KEEP_MS = 3650 * 86_400_000;
const MIN_LIFE_MS = 30_000;
const LOCK_POLL_MS = 100;

/**
 * An issuer may replace a refresh token at each use, and revoke them all if an old one comes again.
 * So the newest is stored, sealed and named by the first, and processes that share it take turns.
 */
export function createRenewal(
  first: string,
  { records: openRecords, settings, onSecret }: AuthContext,
  refresh: (refreshToken: string) => Promise<IssuedToken>,
): () => Promise<Token> {
  /** The token that is being replaced, since it has expired or been refused. */
  let spent: string | undefined;
  let unsaved: Kept | undefined;

  async function newest(stored: Kept | undefined): Promise<Kept> {
    const isGood = (stored?.expiresAt ?? Infinity) > Date.now() + MIN_LIFE_MS;
    if (stored && stored.value !== spent && isGood) return stored;
    const used = stored?.refreshToken ?? first;
    const { value, lifetimeMs, refreshToken = used } = await refresh(used);
    return (unsaved = { value, refreshToken, expiresAt: lifetimeMs && Date.now() + lifetimeMs });
  }

  return async () => {
    const opened = await openRecords();
    const records = new SealedRecords(() => opened, first);
    const digest = await crypto.subtle.digest("SHA-256", Buffer.from(`name:${first}`));
    const name = `refresh:${Buffer.from(digest).toString("hex")}`;
    // Taking the lock also proves that the store can be written, before a token is used up.
    while (!(await records.add(`${name}:lock`, {}, 2 * settings.timeoutMs)))
      await new Promise((resolve) => setTimeout(resolve, LOCK_POLL_MS));
    try {
      const { value, expiresAt, refreshToken } = await newest(unsaved ?? (await records.get(name)));
      reportSecret(refreshToken, onSecret);
      if (unsaved) await records.put(name, unsaved, KEEP_MS);
      unsaved = undefined;
      spent = value;
      return { value, lifetimeMs: expiresAt && expiresAt - Date.now() };
    } finally {
      await records.delete(`${name}:lock`);
    }
  };
}
