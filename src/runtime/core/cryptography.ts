import type { Cryptography } from "../base/masking.js";

/** Loaded on first use, since most servers make no tokens. workerd has this module too. */
const crypto = (): typeof import("node:crypto") => process.getBuiltinModule("node:crypto");

export const cryptography: Cryptography = {
  hmacSha256: (key, data) => crypto().createHmac("sha256", key).update(data).digest(),
  aes256Ctr: (key, counter, data) =>
    crypto().createCipheriv("aes-256-ctr", key, counter).update(data),
};
