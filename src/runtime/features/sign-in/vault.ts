import { ToolError } from "../../../base/errors.js";
import type { Records } from "../../base/store.js";

/** Of everything that is sealed. Raise it when a stored shape changes, and read the older ones. */
const FORMAT_VERSION = 1;
const LOCK_MS = 10_000;
const LOCK_WAIT_MS = 25_000;
const LOCK_POLL_MS = 40;

interface Sealed {
  version: number;
  iv: string;
  data: string;
}

export function randomId(): string {
  return Buffer.from(crypto.getRandomValues(new Uint8Array(24))).toString("hex");
}

/**
 * Encrypts under `MCP_SECRET` together with a key that only a host or a browser holds. The store
 * and the secret, even stolen together, then open nothing.
 */
export class Vault {
  readonly records: Records;
  readonly #serverName: string;
  readonly #secret: ReturnType<typeof crypto.subtle.importKey>;

  constructor(serverName: string, secret: string, records: Records) {
    this.records = records;
    this.#serverName = serverName;
    this.#secret = crypto.subtle.importKey("raw", Buffer.from(secret), "HKDF", false, [
      "deriveKey",
    ]);
  }

  /** What is sealed under one `name` does not open under another. */
  async seal(name: string, key: string, value: unknown): Promise<string> {
    const iv = crypto.getRandomValues(new Uint8Array(12));
    const plain = Buffer.from(JSON.stringify(value));
    const cipher = await this.#cipherKey(name, key);
    const data = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, cipher, plain);
    const parts = [iv, new Uint8Array(data)].map((part) => Buffer.from(part).toString("base64url"));
    return [FORMAT_VERSION, ...parts].join(".");
  }

  /** Undefined for a text that is missing, altered or sealed with other keys. */
  async open<Value>(name: string, key: string, text?: string | null): Promise<Value | undefined> {
    const { version, iv, data } = partsOf(text ?? "");
    if (version !== FORMAT_VERSION) return undefined;
    const algorithm = { name: "AES-GCM", iv: Buffer.from(iv, "base64url") };
    const cipher = await this.#cipherKey(name, key);
    return crypto.subtle.decrypt(algorithm, cipher, Buffer.from(data, "base64url")).then(
      (plain) => JSON.parse(Buffer.from(plain).toString()) as Value,
      () => undefined,
    );
  }

  async read<Value>(name: string, key: string): Promise<Value | undefined> {
    const text = await this.records.get(name);
    // During an upgrade, an older replica must not take a newer record for a lost one.
    if (partsOf(text ?? "").version > FORMAT_VERSION)
      throw new ToolError("UPSTREAM_UNAVAILABLE", "A newer version stored this sign-in.");
    return this.open(name, key, text);
  }

  async write(name: string, key: string, value: unknown, ttlMs: number): Promise<void> {
    await this.records.put(name, await this.seal(name, key, value), ttlMs);
  }

  /** Runs one piece of work for `name` at a time, among all replicas. A crash frees it soon. */
  async exclusively<Value>(name: string, work: () => Promise<Value>): Promise<Value> {
    const { records } = this;
    const lock = `lock:${name}`;
    for (let waited = 0; !(await records.add(lock, "", LOCK_MS)); waited += LOCK_POLL_MS) {
      if (waited > LOCK_WAIT_MS)
        throw new ToolError("UPSTREAM_UNAVAILABLE", "This sign-in is busy. Try again shortly.");
      await new Promise((resolve) => setTimeout(resolve, LOCK_POLL_MS));
    }
    const holding = setInterval(() => records.put(lock, "", LOCK_MS).catch(() => {}), LOCK_MS / 4);
    try {
      return await work();
    } finally {
      clearInterval(holding);
      await records.delete(lock).catch(() => {});
    }
  }

  async #cipherKey(name: string, key: string): ReturnType<typeof crypto.subtle.deriveKey> {
    const info = Buffer.from(JSON.stringify(["sign-in", FORMAT_VERSION, this.#serverName, name]));
    return crypto.subtle.deriveKey(
      { name: "HKDF", hash: "SHA-256", salt: Buffer.from(key), info },
      await this.#secret,
      { name: "AES-GCM", length: 256 },
      false,
      ["encrypt", "decrypt"],
    );
  }
}

function partsOf(text: string): Sealed {
  const [version, iv = "", data = ""] = text.split(".");
  return { version: Number(version), iv, data };
}
