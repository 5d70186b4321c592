import type { Span } from "./spans.js";

/** Shorter values are too likely to be something else's. Two Chinese characters are a whole name. */
const MIN_LENGTH = 4;
const MIN_HAN_LENGTH = 2;
/** A shorter value is masked only where it stands alone, not inside another word or number. */
const DISTINCTIVE_LENGTH = 8;
const MAX_LENGTH = 8192;
const WORD_CHARACTER = /[\w-]/;

/** The ways a value is written in a URL and in JSON. None for a value too short or long to look for. */
export function spellingsOf(value: string): string[] {
  const shortest = /\p{Script=Han}/u.test(value) ? MIN_HAN_LENGTH : MIN_LENGTH;
  if (value.length < shortest || value.length > MAX_LENGTH) return [];
  if (/^[\w.-]+$/.test(value)) return [value];
  const inForm = new URLSearchParams({ v: value }).toString().slice("v=".length);
  const inPath = encodeURIComponent(Buffer.from(value).toString());
  return [...new Set([value, inForm, inPath, JSON.stringify(value).slice(1, -1)])];
}

const startOf = (text: string, at: number): number =>
  text.charCodeAt(at) * 0x4000 + (text.charCodeAt(at + 1) & 0x3fff);

/** Finds any number of values in one pass over a text. */
export class ValueSet {
  readonly #values = new Set<string>();
  /** The lengths of the values, by their first two characters. */
  readonly #lengths = new Map<number, Set<number>>();

  add(value: string): void {
    // An ID number's check letter is written in either case.
    const cases = /^\d{6,}[a-z]$/i.test(value) ? [value.toUpperCase(), value.toLowerCase()] : [];
    for (const spelling of [...spellingsOf(value), ...cases]) {
      this.#values.add(spelling);
      const start = startOf(spelling, 0);
      this.#lengths.set(
        start,
        (this.#lengths.get(start) ?? new Set<number>()).add(spelling.length),
      );
    }
  }

  hasNumber(value: number): boolean {
    const digits = String(value);
    return digits.length >= DISTINCTIVE_LENGTH && this.#values.has(digits);
  }

  spansIn(text: string): Span[] {
    const spans: Span[] = [];
    if (this.#values.size === 0) return spans;
    for (let start = 0; start < text.length - 1; start++) {
      const lengths = this.#lengths.get(startOf(text, start));
      if (!lengths) continue;
      for (const length of lengths) {
        const end = start + length;
        if (end > text.length || !this.#values.has(text.slice(start, end))) continue;
        if (length >= DISTINCTIVE_LENGTH || standsAlone(text, start, end))
          spans.push({ start, end });
      }
    }
    return spans;
  }
}

function standsAlone(text: string, start: number, end: number): boolean {
  const joins = (inner: number, outer: number): boolean =>
    WORD_CHARACTER.test(text.charAt(inner)) && WORD_CHARACTER.test(text.charAt(outer));
  return !joins(start, start - 1) && !joins(end - 1, end);
}
