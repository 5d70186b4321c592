import type { Rule } from "../../../contract/redaction.js";

/** Masking is synchronous and WebCrypto is not, so the platform supplies these. */
export interface Cryptography {
  hmacSha256(key: Uint8Array, data: Uint8Array): Uint8Array;
  /** It both encrypts and decrypts. */
  aes256Ctr(key: Uint8Array, counter: Uint8Array, data: Uint8Array): Uint8Array;
}

const PREFIX = "mtk_";
/** It also finds a token that was cut short, so that this fails instead of being sent. */
export const TOKEN = /mtk_[\w-]{8,}/g;
const TAG_BYTES = 16;
/** Values are padded to a multiple of this, so that a token does not give away a name's length. */
const BLOCK_BYTES = 10;

const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text);

function toBase64Url(bytes: Uint8Array): string {
  const binary = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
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
  readonly #tagKey: Uint8Array;
  readonly #cipherKey: Uint8Array;

  constructor(cryptography: Cryptography, serverName: string, secret: string | undefined) {
    this.isLasting = secret !== undefined;
    this.#cryptography = cryptography;
    const key = secret === undefined ? crypto.getRandomValues(new Uint8Array(32)) : utf8(secret);
    this.#tagKey = cryptography.hmacSha256(key, utf8(`masking token tag:${serverName}`));
    this.#cipherKey = cryptography.hmacSha256(key, utf8(`masking token cipher:${serverName}`));
  }

  seal(value: string, rule: Rule, caller: string): string {
    const bound = utf8(JSON.stringify([caller, rule.id, value]));
    const tag = this.#cryptography.hmacSha256(this.#tagKey, bound).subarray(0, TAG_BYTES);
    // JSON ignores the padding, and keeps a lone surrogate, which UTF-8 cannot.
    const json = utf8(JSON.stringify(value));
    const plain = new Uint8Array(Math.ceil(json.length / BLOCK_BYTES) * BLOCK_BYTES).fill(0x20);
    plain.set(json);
    const sealed = this.#cryptography.aes256Ctr(this.#cipherKey, tag, plain);
    return PREFIX + toBase64Url(Uint8Array.from([...tag, ...sealed]));
  }

  /** The value and its rule. Undefined unless this very token was made for the caller under one of `rules`. */
  open(
    token: string,
    rules: readonly Rule[],
    caller: string,
  ): { value: string; rule: Rule } | undefined {
    let value: unknown;
    try {
      const binary = atob(token.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/"));
      const bytes = Uint8Array.from(binary, (byte) => byte.charCodeAt(0));
      const [tag, sealed] = [bytes.subarray(0, TAG_BYTES), bytes.subarray(TAG_BYTES)];
      value = JSON.parse(
        new TextDecoder().decode(this.#cryptography.aes256Ctr(this.#cipherKey, tag, sealed)),
      );
    } catch {
      return undefined;
    }
    if (typeof value !== "string") return undefined;
    const rule = rules.find((each) => this.#isSame(this.seal(value, each, caller), token));
    return rule && { value, rule };
  }

  /** Compares digests, so that the time taken says nothing about the right token. */
  #isSame(a: string, b: string): boolean {
    const digest = (text: string): string =>
      this.#cryptography.hmacSha256(this.#tagKey, utf8(text)).join();
    return digest(a) === digest(b);
  }
}
