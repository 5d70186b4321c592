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

/** Whether a text holds what masking leaves behind. */
export function holdsMask(text: string, isMaskedField: boolean, hasPartial: boolean): boolean {
  if (WHOLE_MASK.test(text)) return true;
  if (!text.includes("*")) return false;
  if (isMaskedField && /^(?:\p{sc=Han}\*+\p{sc=Han}?|\S*\*{3}\S*)$/u.test(text)) return true;
  return STARRED_NUMBER.test(text) || (hasPartial && STARRED_TEXT.test(text));
}
