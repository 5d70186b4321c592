import { ToolError } from "../../base/errors.js";

export type Encoder = (text: string) => string;

/** Encodes all but RFC 3986's unreserved characters. */
export function encodeComponent(text: string): string {
  try {
    return encodeURIComponent(text).replace(
      /[!'()*]/g,
      (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
    );
  } catch {
    throw new ToolError(
      "INVALID_ARGUMENTS",
      "A value holds half of a Unicode surrogate pair, which cannot be sent.",
    );
  }
}

/**
 * For `allowReserved`. `&`, `+`, `#` and brackets are still encoded: they would end the value,
 * change it or make the URL invalid.
 */
export function encodeKeepingReserved(text: string): string {
  return text.replace(/%(?![\da-f]{2})|[^\w.~:/?@!$'()*,;=%-]+/gi, encodeComponent);
}

/** For `allowReserved` in a path. `?` and `;` would end the segment, and `%2e` could spell a dot. */
export function encodeSegmentKeepingReserved(text: string): string {
  return text.replace(/[^\w.~:@!$&'()*+,=-]+/g, encodeComponent);
}

/** For text that is already part of a URL: encodes only what a URL cannot hold. */
export function encodeLiteral(text: string): string {
  return text.replace(/%(?![\da-f]{2})|[^\w.~:/?@!$&'()*+,;=%-]+/gi, encodeComponent);
}
