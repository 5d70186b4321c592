import { cached } from "../../../base/lazy.js";
import type { NameRule } from "../../../wire/field-names.js";
import type { Reach } from "./kinds.js";
import { matchAt, UNIT } from "./prose/extents.js";
import { decodedExcerpt, Found, type Hit, inSource, type Span, whole } from "./reading.js";

/** A shorter value is masked only where it stands alone, not inside another word or number. */
const DISTINCTIVE_LENGTH = 8;
const DISTINCTIVE_DIGITS = 11;
const MAX_NESTED = 16;
const STARTS = 4093;
const WORD_CHARACTER = /[\w-]/;
const NUMBER = /^\+?[\d ()-]{7,}[Xx]?$/;
const GROUPS = /\d[\d ().-]{5,}[\dXx]/g;
const GROUP_GAP = /(?<=\d)[ ().-]{1,2}(?=[\dXx])/g;

/** An object or a list, within those that enclose it. The top level has none. */
interface RecordScope {
  item: object;
  /** The list that it is one record of. Any other object is a part of the record around it. */
  list: object | undefined;
  parent: RecordScope | undefined;
}

/** Where a value was found, or is looked for. */
export interface Place {
  /** The whole reply or the arguments. */
  document: unknown;
  scope: RecordScope | undefined;
}

/** A masked value, and the first place where it was found in the latest document that had it. */
interface Known extends Place {
  rule: NameRule;
  value: string;
  reach: Reach;
}

const startOf = (text: string, at: number): number =>
  text.charCodeAt(at) * 0x4000 + (text.charCodeAt(at + 1) & 0x3fff);

/** The values that are masked where they recur. It finds any number of them in one pass. */
export class RecurringValues {
  readonly #values = new Map<string, Known>();
  /** The lengths of the values, by their first two characters. */
  readonly #lengths = new Map<number, Set<number>>();
  /** The further records that have a value, for those that are not unique. */
  readonly #owned = new Map<object, Known[]>();
  /** The values in each object that is no item of a list, such as `mother` or `child`. */
  readonly #nested = new Map<object, Known[]>();
  /** A filter in front of `#lengths`, which is asked at every character. */
  #starts: Uint8Array | undefined;
  /** The length of the shortest value, and of the shortest number. Most texts are too short for either. */
  #shortest = Infinity;
  #fewestDigits = Infinity;

  get isEmpty(): boolean {
    return this.#values.size === 0;
  }

  /** Finds the value only as it is spelt here. */
  addExact(spelling: string, found: Known): void {
    if (spelling.length < 2) return;
    const known = this.#values.get(spelling);
    if (!known) {
      this.#values.set(spelling, found);
      this.#shortest = Math.min(this.#shortest, spelling.length);
      const start = startOf(spelling, 0);
      (this.#starts ??= new Uint8Array(STARTS))[start % STARTS] = 1;
      const lengths = this.#lengths.get(start) ?? new Set<number>();
      return void this.#lengths.set(start, lengths.add(spelling.length));
    }
    // Of two rules for one value, the one that shows less of it wins.
    if (found.rule.style === "full" || (known.rule.isBuiltIn && !found.rule.isBuiltIn))
      known.rule = found.rule;
    if (found.reach === "everywhere") known.reach = found.reach;
    if (known.reach === "everywhere" || (known.document === found.document && !known.scope)) return;
    if (known.document !== found.document || !found.scope) {
      Object.assign(known, { document: found.document, scope: found.scope });
    } else cached(this.#owned, found.scope.item, () => []).push(known);
  }

  /** Also finds the value in capitals, and a number however it is grouped. */
  add(spelling: string, given: Known): void {
    let { scope } = given;
    if (scope && !scope.list && given.reach === "record")
      this.#nested.set(scope.item, [
        ...(this.#nested.get(scope.item) ?? []).slice(-MAX_NESTED),
        given,
      ]);
    while (scope && !scope.list) scope = scope.parent;
    const found = scope === given.scope ? given : { ...given, scope };
    const isNumber = found.reach === "everywhere" && NUMBER.test(spelling);
    const plain = isNumber
      ? spelling.replace(/[^\dXx]/g, "").replace(/^86(?=1\d{10}$)/, "")
      : spelling;
    if (isNumber) this.#fewestDigits = Math.min(this.#fewestDigits, plain.length);
    this.addExact(spelling, found);
    if (plain === spelling && /^\d+$/.test(plain)) return;
    // A name of one word, such as May, is an ordinary word in lower case.
    const lower = /[\d @]/.test(plain) ? plain.toLowerCase() : plain;
    for (const each of [plain, plain.toUpperCase(), lower])
      if (each !== spelling) this.addExact(each, found);
  }

  /** Without a place, every value counts, as it does in a log or an error. */
  hitsIn(text: string, place?: Place): Hit[] {
    if (text.length < this.#shortest) return [];
    const found = this.#scan(text, place);
    const hits = found.length > 0 ? found.filter((hit) => isSeparate(text, hit)) : found;
    const isGrouped = (run: string): boolean => run.length > this.#fewestDigits && /\D./.test(run);
    if (text.length <= this.#fewestDigits || !text.match(GROUPS)?.some(isGrouped)) return hits;
    const joined = decodedExcerpt(text, whole(text), GROUP_GAP, () => "");
    const grouped = this.#scan(joined.text, place).map((hit) => ({
      ...hit,
      ...inSource(joined, hit),
    }));
    return hits.concat(
      grouped.filter((hit) => NUMBER.test(hit.value ?? "") && !joins(text, hit, /\d/)),
    );
  }

  #scan(text: string, place: Place | undefined): Hit[] {
    const hits: Hit[] = [];
    for (let start = 0; start <= text.length - this.#shortest; start++) {
      const key = startOf(text, start);
      const lengths = this.#starts?.[key % STARTS] && this.#lengths.get(key);
      if (!lengths) continue;
      for (const length of lengths) {
        const end = start + length;
        const known = end <= text.length ? this.#values.get(text.slice(start, end)) : undefined;
        if (known && (!place || this.#reaches(known, place, length === text.length)))
          hits.push({ start, end, found: Found.byRecurring, rule: known.rule, value: known.value });
      }
    }
    return hits;
  }

  #reaches(known: Known, { document, scope }: Place, isWholeText: boolean): boolean {
    const { reach, scope: home } = known;
    if (reach === "everywhere") return true;
    // An object that has a surname of its own is about someone else.
    for (let at = scope; at && reach === "record"; at = at.parent) {
      const own = this.#nested.get(at.item)?.filter(({ rule }) => rule === known.rule) ?? [];
      if (own.length > 0) return own.some(({ value }) => value === known.value);
    }
    if (!home) return true;
    // A handler may have rearranged the records, so nothing says whose this text is.
    if (known.document !== document)
      return reach === "outward" || (isWholeText && !/^\d/.test(known.value));
    let isInOtherItem = false;
    for (let at = scope; at; at = at.parent) {
      if (at.item === home.item || this.#owned.get(at.item)?.includes(known)) return true;
      for (let own: RecordScope | undefined = home; own; own = own.parent)
        isInOtherItem ||= at.list !== undefined && own.list === at.list && own.item !== at.item;
    }
    return reach === "outward" && !isInOtherItem;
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
  return !joins(text, hit, WORD_CHARACTER) && !(isDigits && matchAt(UNIT, text, hit.end));
}

/** The first ones are the server's own, which are never forgotten. Callers' tokens come and go. */
const PERMANENT = 64;
const RECENT = 1000;

/** Shorter values are too likely to be something else's. Two Chinese characters are a whole word. */
const MIN_LENGTH = 4;
const MIN_HAN_LENGTH = 2;
const MAX_LENGTH = 8192;

export function isSearchable(secret: string): boolean {
  const shortest = /\p{Script=Han}/u.test(secret) ? MIN_HAN_LENGTH : MIN_LENGTH;
  return secret.length >= shortest && secret.length <= MAX_LENGTH;
}

/** The ways a secret is written in a URL and in JSON. */
function spellingsOf(secret: string): string[] {
  if (!isSearchable(secret)) return [];
  if (/^[\w.-]+$/.test(secret)) return [secret];
  const inForm = new URLSearchParams({ v: secret }).toString().slice("v=".length);
  const inPath = encodeURIComponent(secret.replace(/\p{Surrogate}/gu, "\ufffd"));
  return [...new Set([secret, inForm, inPath, JSON.stringify(secret).slice(1, -1)])];
}

/** The credentials that this process knows. They appear in no result and no log line. */
export class Secrets {
  readonly #permanent = new Map<string, string[]>();
  readonly #recent = new Map<string, string[]>();

  constructor(secrets: readonly string[]) {
    for (const secret of secrets) this.add(secret);
  }

  add(secret: string): void {
    if (!secret || this.#permanent.has(secret)) return;
    const spellings = this.#recent.get(secret) ?? spellingsOf(secret);
    this.#recent.delete(secret);
    (this.#permanent.size < PERMANENT ? this.#permanent : this.#recent).set(secret, spellings);
    const [oldest = ""] = this.#recent.keys();
    if (this.#recent.size > RECENT) this.#recent.delete(oldest);
  }

  get isEmpty(): boolean {
    return this.#permanent.size === 0;
  }

  /** The spellings of the secrets that occur in a text. `presented` count for this once. */
  foundIn(text: string, presented: readonly string[] = []): string[] {
    const found: string[] = [];
    for (const secrets of [
      presented.map(spellingsOf),
      this.#permanent.values(),
      this.#recent.values(),
    ]) {
      for (const spellings of secrets) {
        if (spellings.some((spelling) => text.includes(spelling))) found.push(...spellings);
      }
    }
    return found;
  }
}
