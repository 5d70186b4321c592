import { lazy } from "../../../base/lazy.js";
import type { Rule } from "../../../wire/field-names.js";
import { parseJson } from "../../../wire/long-numbers.js";
import type { Cryptography } from "../../base/masking.js";

const PREFIX = "mtk_";
/**
 * It also finds a token that was cut short, so that this fails instead of being sent. A name such
 * as `mtk_platform_driver` is not in mixed case, and so is no token.
 */
export const TOKEN = /mtk_(?=[\w-]*[a-z])(?=[\w-]*[A-Z])[\w-]{16,}/g;
const TAG_BYTES = 16;
/** Values are padded to a multiple of this, so that a token does not give away a name's length. */
const BLOCK_BYTES = 10;

const utf8 = (text: string): Uint8Array => Buffer.from(text);

export interface Opened {
  /** As far as it reaches in the text that it was found in. */
  token: string;
  value: string;
  rule: Rule;
}

/**
 * Handles that stand for masked values. This is deterministic authenticated encryption with a
 * synthetic IV: the IV is an HMAC of the caller, the rule and the value, and is also the tag. So a
 * token needs no store, equal values give equal tokens, and it opens for no other caller or rule.
 */
export class Tokens {
  /** Whether tokens hold across replicas and restarts. */
  readonly isLasting: boolean;
  readonly #cryptography: Cryptography;
  readonly #keys: () => { tag: Uint8Array; cipher: Uint8Array };

  constructor(cryptography: Cryptography, serverName: string, secret: string | undefined) {
    this.isLasting = secret !== undefined;
    this.#cryptography = cryptography;
    this.#keys = lazy(() => {
      const key = secret === undefined ? crypto.getRandomValues(new Uint8Array(32)) : utf8(secret);
      const derive = (use: string): Uint8Array =>
        cryptography.hmacSha256(key, utf8(`masking token ${use}:${serverName}`));
      return { tag: derive("tag"), cipher: derive("cipher") };
    });
  }

  seal(value: string, rule: Rule, caller: string): string {
    const tag = this.#digest(JSON.stringify([caller, rule.id, value])).subarray(0, TAG_BYTES);
    // JSON ignores the padding, and keeps a lone surrogate, which UTF-8 cannot.
    const json = JSON.stringify(value);
    const padding = (BLOCK_BYTES - (Buffer.byteLength(json) % BLOCK_BYTES)) % BLOCK_BYTES;
    const plain = utf8(json + " ".repeat(padding));
    const sealed = this.#cryptography.aes256Ctr(this.#keys().cipher, tag, plain);
    return PREFIX + Buffer.concat([tag, sealed]).toString("base64url");
  }

  /** Undefined unless the text starts with a token that was made for the caller under one of `rules`. */
  open(text: string, rules: readonly Rule[], caller: string): Opened | undefined {
    const bytes = Buffer.from(text.slice(PREFIX.length), "base64url");
    if (bytes.length <= TAG_BYTES) return undefined;
    const [tag, sealed] = [bytes.subarray(0, TAG_BYTES), bytes.subarray(TAG_BYTES)];
    const plain = Buffer.from(this.#cryptography.aes256Ctr(this.#keys().cipher, tag, sealed));
    // The value is a JSON string, so its closing quote tells where the token ends.
    const value = parseJson(/^"[^"\\]*(?:\\.[^"\\]*)*"/.exec(plain.toString())?.[0] ?? "");
    if (typeof value !== "string") return undefined;
    for (const rule of rules) {
      const token = this.seal(value, rule, caller);
      // Digests are compared, so that the time taken says nothing about the right token.
      const [right, given] = [token, text.slice(0, token.length)].map((each) => this.#digest(each));
      if (right?.join() === given?.join()) return { token, value, rule };
    }
    return undefined;
  }

  #digest(text: string): Uint8Array {
    return this.#cryptography.hmacSha256(this.#keys().tag, utf8(text));
  }
}
