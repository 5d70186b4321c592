import type { Records } from "./store.js";

const IV_BYTES = 12;

/** JSON records that whoever can reach the store can neither read, forge nor move to another key. */
export class SealedRecords {
  readonly #records: () => Records;
  readonly #key: ReturnType<typeof crypto.subtle.importKey>;

  constructor(records: () => Records, secret: string) {
    this.#records = records;
    this.#key = crypto.subtle
      .digest("SHA-256", Buffer.from(`sealed records:${secret}`))
      .then((key) => crypto.subtle.importKey("raw", key, "AES-GCM", false, ["encrypt", "decrypt"]));
  }

  /** A record that another secret sealed counts as absent. */
  async get<Value>(name: string): Promise<Value | undefined> {
    const text = await this.#records().get(name);
    if (text === undefined) return undefined;
    const bytes = Buffer.from(text, "base64");
    return crypto.subtle
      .decrypt(cipher(name, bytes.subarray(0, IV_BYTES)), await this.#key, bytes.subarray(IV_BYTES))
      .then((plain) => JSON.parse(Buffer.from(plain).toString()) as Value)
      .catch(() => undefined);
  }

  async put(name: string, value: object, ttlMs: number): Promise<void> {
    await this.#records().put(name, await this.#seal(name, value), ttlMs);
  }

  async add(name: string, value: object, ttlMs: number): Promise<boolean> {
    return this.#records().add(name, await this.#seal(name, value), ttlMs);
  }

  delete(name: string): Promise<void> {
    return this.#records().delete(name);
  }

  async #seal(name: string, value: object): Promise<string> {
    const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES));
    const plain = Buffer.from(JSON.stringify(value));
    const sealed = await crypto.subtle.encrypt(cipher(name, iv), await this.#key, plain);
    return Buffer.concat([iv, new Uint8Array(sealed)]).toString("base64");
  }
}

function cipher(name: string, iv: Uint8Array): Parameters<typeof crypto.subtle.encrypt>[0] {
  return { name: "AES-GCM", iv, additionalData: Buffer.from(name) };
}
