import { ToolError } from "../../../base/errors.js";
import type { Store } from "../../base/store.js";
import { ANSWER_WITHIN_MS } from "../../core/confirm.js";
import type { Trace } from "../../core/trace.js";
import type { JsonObject } from "../../shape/outcome.js";

/** A write that a script attempted. `unknown` means that it may have been made. */
export interface Write {
  tool: string;
  /** Masked, and cut short. */
  arguments: unknown;
  /** The API `refused` it, or it was `unsent` because of a guard, a limit or the script's end. */
  outcome: "made" | "refused" | "unsent" | "unknown";
  /** The error that the script got for it. */
  code?: string;
}

/** All that a script needs to go on after a question. It is plain JSON. */
export interface ScriptState {
  trace: Trace;
  /** The sandbox's own record. */
  paused?: unknown;
  questions: number;
  /** The requests that the user is being asked about. */
  asked: string[];
  /** The requests that the user has agreed to. Each is taken out as it is made. */
  approved: string[];
  isDeclined: boolean;
  writes: Write[];
  /** The notes that mark a result which the script used as partial or as a stand-in. */
  warnings: JsonObject[];
}

export function newState(trace: Trace): ScriptState {
  return {
    trace,
    questions: 0,
    asked: [],
    approved: [],
    isDeclined: false,
    writes: [],
    warnings: [],
  };
}

export function recordAnswer(state: ScriptState, isAccepted: boolean): void {
  state.approved = isAccepted ? state.asked : [];
  state.isDeclined = !isAccepted;
  state.asked = [];
}

const CIPHER = "AES-GCM";
/** Each key encrypts one message. */
const IV = new Uint8Array(12);

/**
 * Keeps a script while the client asks its user, and gives the memo that finds it again. The state
 * holds the API's replies, so the store gets it encrypted, and only the memo has the key.
 */
export async function park(store: Store, state: ScriptState): Promise<string> {
  const id = crypto.randomUUID();
  const secret = Buffer.from(crypto.getRandomValues(new Uint8Array(32)));
  const plain = Buffer.from(JSON.stringify(state));
  const sealed = await crypto.subtle.encrypt({ name: CIPHER, iv: IV }, await keyOf(secret), plain);
  await store.keep(`script:${id}`, Buffer.from(sealed).toString("base64"), ANSWER_WITHIN_MS);
  return `${id}.${secret.toString("base64url")}`;
}

export async function unpark(store: Store, memo: string): Promise<ScriptState> {
  const [id, secret = ""] = memo.split(".");
  const sealed = await store.take(`script:${id}`);
  if (sealed === undefined) {
    throw new ToolError(
      "CONFIRMATION_REQUIRED",
      "This server does not hold the paused script: it has gone on already, or the server has restarted, or another replica paused it and MCP_REDIS_URL is not set.",
    );
  }
  const key = await keyOf(Buffer.from(secret, "base64url"));
  const plain = await crypto.subtle.decrypt(
    { name: CIPHER, iv: IV },
    key,
    Buffer.from(sealed, "base64"),
  );
  return JSON.parse(Buffer.from(plain).toString()) as ScriptState;
}

function keyOf(secret: Uint8Array): ReturnType<typeof crypto.subtle.importKey> {
  return crypto.subtle.importKey("raw", secret, CIPHER, false, ["encrypt", "decrypt"]);
}
