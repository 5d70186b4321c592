import type { Rule } from "../../../wire/field-names.js";
import { MASK, WITHHELD } from "./tokens.js";

/** A stretch of a text, from `start` up to `end`. */
export interface Span {
  start: number;
  end: number;
}

/** A stretch of the source that reads as something else, as an escape or a tag does. */
export interface Replacement extends Span {
  text: string;
}

/** Part of a source as it reads. Masking works on `text`, and changes only the source behind a value. */
export interface Excerpt extends Span {
  text: string;
  /** The replacements, each with its place in `text`. */
  shifts: readonly (Replacement & { at: number })[];
}

/** `replacements` lie within the span, in order. */
export function excerpt(
  source: string,
  { start, end }: Span,
  replacements: Iterable<Replacement> = [],
): Excerpt {
  const shifts: (Replacement & { at: number })[] = [];
  let text = "";
  let copied = start;
  for (const each of replacements) {
    text += source.slice(copied, each.start);
    shifts.push({ start: each.start, end: each.end, text: each.text, at: text.length });
    text += each.text;
    copied = each.end;
  }
  return { start, end, text: text + source.slice(copied, end), shifts };
}

/** What `decode` makes of each match of a global pattern within the span, where it differs. */
export function* matchesDecoded(
  source: string,
  { start, end }: Span,
  pattern: RegExp,
  decode: (written: string) => string,
): Generator<Replacement> {
  for (const { 0: written, index } of source.slice(start, end).matchAll(pattern)) {
    const text = decode(written);
    if (text !== written) yield { start: start + index, end: start + index + written.length, text };
  }
}

export const whole = (text: string): Span => ({ start: 0, end: text.length });

/** Where a stretch of an excerpt's text was written. */
export function inSource(part: Excerpt, { start, end }: Span): Span {
  return { start: characterAt(part, start).start, end: characterAt(part, end - 1).end };
}

/** How many items of a sorted list pass a test that only its first ones pass. */
export function countLeading<Item>(
  items: readonly Item[],
  passes: (item: Item) => boolean,
): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function characterAt({ start, shifts }: Excerpt, index: number): Span {
  const shift = shifts[countLeading(shifts, ({ at }) => at <= index) - 1];
  if (shift && index < shift.at + shift.text.length) return shift;
  const at = shift ? shift.end + index - shift.at - shift.text.length : start + index;
  return { start: at, end: at + 1 };
}

export function trimmed(source: string, { start, end }: Span): Span {
  const text = source.slice(start, end);
  const from = start + text.length - text.trimStart().length;
  return { start: from, end: from + text.trim().length };
}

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
