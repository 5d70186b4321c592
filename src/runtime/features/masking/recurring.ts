import type { Rule } from "../../../contract/redaction.js";
import { type Span, excerpt, inSource, matchesDecoded, whole } from "./excerpt.js";
import { Found, type Hit } from "./hits.js";
import { read } from "./prose/clause.js";
import { UNIT } from "./prose/extents.js";

/** A shorter value is masked only where it stands alone, not inside another word or number. */
const DISTINCTIVE_LENGTH = 8;
const DISTINCTIVE_DIGITS = 11;
const WORD_CHARACTER = /[\w-]/;
const NUMBER = /^\+?[\d ()-]{7,}[Xx]?$/;
const GROUP_GAP = /(?<=\d)[ ().-]{1,2}(?=[\dXx])/g;

const startOf = (text: string, at: number): number =>
  text.charCodeAt(at) * 0x4000 + (text.charCodeAt(at + 1) & 0x3fff);

/** The values that are masked wherever they occur. It finds any number of them in one pass. */
export class RecurringValues {
  readonly #values = new Map<string, { rule: Rule; value: string }>();
  /** The lengths of the values, by their first two characters. */
  readonly #lengths = new Map<number, Set<number>>();
  #hasNumbers = false;

  /** Finds the value only as it is spelt here. */
  addExact(spelling: string, rule: Rule, value = spelling): void {
    // Of two rules for one value, the one that shows less of it wins.
    if (spelling.length < 2 || (this.#values.has(spelling) && rule.style !== "full")) return;
    this.#values.set(spelling, { rule, value });
    const start = startOf(spelling, 0);
    this.#lengths.set(start, (this.#lengths.get(start) ?? new Set<number>()).add(spelling.length));
  }

  /** Also finds the value in capitals, and a number however it is grouped. */
  add(value: string, rule: Rule, spelling = value): void {
    const isNumber = NUMBER.test(spelling);
    const plain = isNumber
      ? spelling.replace(/[^\dXx]/g, "").replace(/^86(?=1\d{10}$)/, "")
      : spelling;
    this.#hasNumbers ||= isNumber;
    // A name of one word, such as May, is an ordinary word in lower case.
    const lower = /[\d @]/.test(plain) ? plain.toLowerCase() : plain;
    for (const each of new Set([spelling, plain, plain.toUpperCase(), lower]))
      this.addExact(each, rule, value);
  }

  hitsIn(text: string): Hit[] {
    if (this.#values.size === 0) return [];
    const hits = this.#scan(text).filter((hit) => isSeparate(text, hit));
    if (!this.#hasNumbers || text.search(GROUP_GAP) < 0) return hits;
    const joined = excerpt(
      text,
      whole(text),
      matchesDecoded(text, whole(text), GROUP_GAP, () => ""),
    );
    const grouped = this.#scan(joined.text).map((hit) => ({ ...hit, ...inSource(joined, hit) }));
    return hits.concat(
      grouped.filter((hit) => NUMBER.test(hit.value ?? "") && !joins(text, hit, /\d/)),
    );
  }

  #scan(text: string): Hit[] {
    const hits: Hit[] = [];
    for (let start = 0; start < text.length - 1; start++) {
      const lengths = this.#lengths.get(startOf(text, start));
      if (!lengths) continue;
      for (const length of lengths) {
        const end = start + length;
        const known = end <= text.length ? this.#values.get(text.slice(start, end)) : undefined;
        if (known) hits.push({ start, end, found: Found.byRecurring, ...known });
      }
    }
    return hits;
  }
}

function joins(text: string, { start, end }: Span, characters: RegExp): boolean {
  const at = (index: number): boolean => characters.test(text.charAt(index));
  return (at(start) && at(start - 1)) || (at(end - 1) && at(end));
}

function isSeparate(text: string, hit: Hit): boolean {
  const length = hit.end - hit.start;
  const isDigits = /^\d+$/.test(text.slice(hit.start, hit.end));
  if (length >= DISTINCTIVE_LENGTH)
    return !isDigits || length >= DISTINCTIVE_DIGITS || !joins(text, hit, /\d/);
  return !joins(text, hit, WORD_CHARACTER) && !(isDigits && read(UNIT, text, hit.end));
}
