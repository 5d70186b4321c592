import { ToolError } from "../../base/errors.js";
import type { Records } from "./store.js";

/** Of everything that is sealed. Raise it when a stored shape changes, and read the older ones. */
const FORMAT_VERSION = 1;
const LOCK_MS = 10_000;
const LOCK_WAIT_MS = 25_000;
const LOCK_POLL_MS = 40;

/**
 * JSON records that whoever can reach the store can neither read, forge nor move to another name.
 * One that is sealed with a `key` as well opens only with that, even for someone who has the secret.
 */
export class SealedRecords {
  readonly #records: Records;
  readonly #secret: ReturnType<typeof crypto.subtle.importKey>;

  constructor(records: Records, secret: string) {
    const material = Buffer.from(`sealed records:${secret}`);
    this.#records = records;
    this.#secret = crypto.subtle.importKey("raw", material, "HKDF", false, ["deriveKey"]);
  }

  /** A record that another secret sealed counts as absent. */
  async get<Value>(name: string, key?: string): Promise<Value | undefined> {
    const text = await this.#records.get(name);
    // During an upgrade, an older replica must not take a newer record for a lost one.
    if (Number(text?.split(".")[0]) > FORMAT_VERSION)
      throw new ToolError("UPSTREAM_UNAVAILABLE", "A newer version of the server stored this.");
    return this.open(name, text, key);
  }

  async put(name: string, value: object, ttlMs: number, key?: string): Promise<void> {
    await this.#records.put(name, await this.seal(name, value, key), ttlMs);
  }

  async add(name: string, value: object, ttlMs: number): Promise<boolean> {
    return this.#records.add(name, await this.seal(name, value), ttlMs);
  }

  async has(name: string): Promise<boolean> {
    return (await this.#records.get(name)) !== undefined;
  }

  delete(name: string): Promise<void> {
    return this.#records.delete(name);
  }

  /** Runs one piece of work for `name` at a time, among all processes. A crash frees it soon. */
  async exclusively<Value>(name: string, work: () => Promise<Value>): Promise<Value> {
    const [records, lock] = [this.#records, `lock:${name}`];
    for (let waited = 0; !(await records.add(lock, "", LOCK_MS)); waited += LOCK_POLL_MS) {
      if (waited > LOCK_WAIT_MS)
        throw new ToolError("UPSTREAM_UNAVAILABLE", "This sign-in is busy. Try again shortly.");
      await new Promise((resolve) => setTimeout(resolve, LOCK_POLL_MS));
    }
    const holding = setInterval(
      () => void records.put(lock, "", LOCK_MS).catch(() => {}),
      LOCK_MS / 4,
    );
    try {
      return await work();
    } finally {
      clearInterval(holding);
      await records.delete(lock).catch(() => {});
    }
  }

  /** The text of a record, which a cookie or a form may hold in place of the store. */
  async seal(name: string, value: object, key?: string): Promise<string> {
    const iv = crypto.getRandomValues(new Uint8Array(12));
    const plain = Buffer.from(JSON.stringify(value));
    const cipher = await this.#cipherKey(name, key);
    const data = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, cipher, plain);
    const parts = [iv, new Uint8Array(data)].map((part) => Buffer.from(part).toString("base64url"));
    return [FORMAT_VERSION, ...parts].join(".");
  }

  async open<Value>(name: string, text?: string | null, key?: string): Promise<Value | undefined> {
    const [version, iv = "", data = ""] = text?.split(".") ?? [];
    if (Number(version) !== FORMAT_VERSION) return undefined;
    const algorithm = { name: "AES-GCM", iv: Buffer.from(iv, "base64url") };
    return crypto.subtle
      .decrypt(algorithm, await this.#cipherKey(name, key), Buffer.from(data, "base64url"))
      .then((plain) => JSON.parse(Buffer.from(plain).toString()) as Value)
      .catch(() => undefined);
  }

  async #cipherKey(name: string, key = ""): ReturnType<typeof crypto.subtle.deriveKey> {
    const [salt, info] = [Buffer.from(JSON.stringify([name, key])), Uint8Array.of(FORMAT_VERSION)];
    return crypto.subtle.deriveKey(
      { name: "HKDF", hash: "SHA-256", salt, info },
      await this.#secret,
      { name: "AES-GCM", length: 256 },
      false,
      ["encrypt", "decrypt"],
    );
  }
}
