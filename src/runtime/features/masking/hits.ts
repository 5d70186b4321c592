import type { Rule } from "../../../wire/field-names.js";
import type { Span } from "./excerpt.js";
import { countDigits } from "./kinds.js";

/** How a value was found. Where two ways find the same stretch, the first of these decides its mask. */
export const Found = { byName: 0, byRecurring: 1, byShape: 2, inDoubt: 3 } as const;

/** A stretch of text to hide. */
export interface Hit extends Span {
  found: number;
  rule: Rule;
  /** What it holds, decoded. It is absent for a whole record. */
  value?: string;
  /** It goes around the mask, where JSON had a bare value. */
  quote?: string;
}

/** The text after `from`, with each hit replaced by its mask and every other character as it was. */
export function hide(text: string, hits: Hit[], maskOf: (hit: Hit) => string, from = 0): string {
  hits.sort((a, b) => a.start - b.start || b.end - a.end || a.found - b.found);
  let result = "";
  let position = from;
  for (let index = 0, hit; (hit = hits[index]);) {
    let { end, quote = "" } = hit;
    for (let next; (next = hits[++index]) && next.start < end;) {
      if (next.start === hit.start && next.end === hit.end) quote ||= next.quote ?? "";
      end = Math.max(end, next.end);
    }
    if (end <= from) continue;
    // Hits that only overlap are no one value, so they have no token and no partial form.
    const mask = hit.found === Found.inDoubt ? WITHHELD : end > hit.end ? MASK : maskOf(hit);
    result += text.slice(position, hit.start) + quote + mask + quote;
    position = end;
  }
  return result + text.slice(position);
}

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
