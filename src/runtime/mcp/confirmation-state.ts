import { createHash, randomBytes, randomUUID } from "node:crypto";
import { createRequestStateCodec } from "@modelcontextprotocol/server";
import { memoize } from "../../contract/lazy.js";
import type { Settings } from "../base/settings.js";
import type { Call } from "../core/call.js";
import { RequestError } from "../core/failure.js";

export const CONFIRMATION_TTL_MS = 10 * 60_000;
/** Replicas' clocks differ, and a used state must be remembered until it has expired on them all. */
const REMEMBER_MS = CONFIRMATION_TTL_MS + 60_000;

interface State {
  nonce: string;
  /** A digest of the server, the caller, the tool and its arguments. */
  subject: string;
}

const codecOf = memoize(({ secret }: Settings) =>
  createRequestStateCodec<State>({
    key: secret === undefined ? randomBytes(32) : createHash("sha256").update(secret).digest(),
    ttlSeconds: CONFIRMATION_TTL_MS / 1000,
  }),
);

/** A client may write the same arguments in another order when it repeats the request. */
function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

function subjectOf({ services, caller, capability, args }: Call): string {
  const subject = JSON.stringify([services.catalog.name, caller.id, capability, args], sortKeys);
  return createHash("sha256").update(subject).digest("base64url");
}

export function issueState(call: Call): Promise<string> {
  return codecOf(call.services.settings).mint({ nonce: randomUUID(), subject: subjectOf(call) });
}

function refuse(reason: string): never {
  throw new RequestError(
    "CONFIRMATION_REQUIRED",
    `The requestState ${reason}. Call the tool again without it, and the user will be asked anew.`,
  );
}

/** Throws unless this server issued the state, lately, for exactly this call. */
export async function verifyState(call: Call, signed: string): Promise<State> {
  const state = await codecOf(call.services.settings)
    .verify(signed, call.incoming.context)
    .catch(() => refuse("is invalid or has expired"));
  return state.subject === subjectOf(call) ? state : refuse("belongs to another call");
}

export async function spendState(call: Call, { nonce }: State): Promise<void> {
  const isFirst = await call.services.store().claimOnce(`confirmation:${nonce}`, REMEMBER_MS);
  if (!isFirst) refuse("has been used, so the action may already be done");
}
