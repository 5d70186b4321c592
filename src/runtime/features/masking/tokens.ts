// What stands in place of a masked value: a full mask, a partial one, or a token.
import { lazy } from "../../../base/lazy.js";
import type { NameRule } from "../../../wire/field-names.js";
import { parseJson } from "../../../wire/long-numbers.js";
import type { Cryptography } from "../../base/masking.js";
import { countDigits } from "./kinds.js";

export const MASK = "[redacted]";
export const WITHHELD = "[withheld because it could not be masked reliably]";

/** Fewer would look like multiplication or Markdown, and a write that held them could not be refused. */
const STARS = "****";
const WHOLE_MASK = /(?:\[|%5B)(?:redacted(?:\]|%5D)|withheld.because)/i;
/** This also finds a number that the service itself has masked. */
const STARRED_NUMBER = /\d\*{4,}\d|(?<!\*)\*{4,}\d{2}/;
const STARRED_TEXT = /(?<!\*\*[^*\n]{0,200})[\p{L}\p{N}]\*{4}(?!\*)/u;

/** Enough of a value for a person to recognise it: `138****5678`, `张****`, `l****@example.com`. */
export function partial(value: string): string {
  const [first = ""] = value;
  const domain = /^[^\s@]{2,}(@[\w.-]+)$/.exec(value)?.[1];
  if (domain) return first + STARS + domain;
  if (/^[\w +()-]+$/.test(value) && countDigits(value) * 2 > value.length) {
    const number = value.replace(/[ +()-]/g, "");
    if (number.length < 8) return MASK;
    const shown = number.length < 11 ? 0 : 3;
    return number.slice(0, shown) + "*".repeat(number.length - shown - 4) + number.slice(-4);
  }
  return /^\p{L}./u.test(value) ? first + STARS : MASK;
}

export const holdsWholeMask = (text: string): boolean => WHOLE_MASK.test(text);

/** Whether a text holds what masking leaves behind. */
export function holdsMask(text: string, isMaskedField: boolean, hasPartial: boolean): boolean {
  if (WHOLE_MASK.test(text)) return true;
  if (!text.includes("*")) return false;
  if (isMaskedField && /^(?:\p{sc=Han}\*+\p{sc=Han}?|\S*\*{3}\S*)$/u.test(text)) return true;
  return STARRED_NUMBER.test(text) || (hasPartial && STARRED_TEXT.test(text));
}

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
  rule: NameRule;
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

  seal(value: string, rule: NameRule, caller: string): string {
    const tag = this.#digest(JSON.stringify([caller, rule.id, value])).subarray(0, TAG_BYTES);
    // JSON ignores the padding, and keeps a lone surrogate, which UTF-8 cannot.
    const json = JSON.stringify(value);
    const padding = (BLOCK_BYTES - (Buffer.byteLength(json) % BLOCK_BYTES)) % BLOCK_BYTES;
    const plain = utf8(json + " ".repeat(padding));
    const sealed = this.#cryptography.aes256Ctr(this.#keys().cipher, tag, plain);
    return PREFIX + Buffer.concat([tag, sealed]).toString("base64url");
  }

  /** Undefined unless the text starts with a token that was made for the caller under one of `rules`. */
  open(text: string, rules: readonly NameRule[], caller: string): Opened | undefined {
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
