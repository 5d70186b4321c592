import type { Cryptography } from "./masking.js";

/** Loaded on first use, since most servers make no tokens. workerd has this module too. */
const nodeCrypto = (): typeof import("node:crypto") => process.getBuiltinModule("node:crypto");

export const cryptography: Cryptography = {
  hmacSha256: (key, data) => nodeCrypto().createHmac("sha256", key).update(data).digest(),
  aes256Ctr: (key, counter, data) =>
    nodeCrypto().createCipheriv("aes-256-ctr", key, counter).update(data),
};

export async function sha256(data: string | Uint8Array): Promise<Buffer> {
  const bytes = typeof data === "string" ? Buffer.from(data) : data;
  return Buffer.from(await crypto.subtle.digest("SHA-256", bytes));
}

/** A name for `data` that tells nothing of it. */
export async function fingerprintOf(data: string | Uint8Array): Promise<string> {
  return (await sha256(data)).toString("hex", 0, 16);
}

export function randomId(): string {
  return Buffer.from(crypto.getRandomValues(new Uint8Array(24))).toString("hex");
}
