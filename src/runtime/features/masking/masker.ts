import { BUILT_IN, type NameRules } from "../../../wire/field-names.js";
import type { Match, Rule } from "../../../contract/redaction.js";
import { detect } from "./detectors.js";
import { inSource, narrowed, whole } from "./excerpt.js";
import { type Field, fieldOf } from "./field.js";
import { Found, type Hit, hide } from "./hits.js";
import { bare, identifies } from "./kinds.js";
import { type NamedValue, type Reading, namedValues } from "./reading.js";
import { labelRecord } from "./records.js";
import { RecurringValues } from "./recurring.js";
import { isSearchable } from "./secrets.js";
import { MASK, WITHHELD } from "./styles.js";
import { TOKEN } from "./tokens.js";

/** A number that is shorter is too likely to be an amount or a count. */
const MIN_RECURRING_DIGITS = 8;

/** What the maskers of one call share. Its lists grow, and are read only when there is something to mask. */
export interface CallState {
  /** Arguments and replies. */
  seen: readonly unknown[];
  /** The values that tokens among the arguments stood for. */
  restored: readonly { value: string; rule: Rule }[];
  /** The tokens and partial masks that the call has been given or has made. */
  masks: ReadonlySet<string>;
  maskOf(value: string, rule: Rule): string;
  /** The spellings of the credentials that occur in a value. */
  secretsIn(value: unknown): string[];
}

/** Masks what one reader must not see during one call. Values are plain JSON. */
export class Masker {
  readonly #rules: NameRules;
  readonly #call: CallState;
  readonly #read: (text: string) => Reading;
  readonly #recurring = new RecurringValues();
  readonly #learned = { seen: 0, restored: 0 };

  constructor(rules: NameRules, call: CallState, read: (text: string) => Reading) {
    this.#rules = rules;
    this.#call = call;
    this.#read = read;
  }

  /** Hides masked fields, the values of those wherever they recur, patterns and credentials. */
  mask<Value>(value: Value): Value {
    return this.#mask(value, true) as Value;
  }

  /** For our own words, where `password: too short` is about a field and must stay readable. */
  maskValues<Value>(value: Value): Value {
    return this.#mask(value, false) as Value;
  }

  /** The mask's brackets are not allowed in a URI. */
  maskUri(uri: string): string {
    return this.mask(uri).replaceAll(MASK, "redacted").replaceAll(WITHHELD, "withheld");
  }

  #mask(value: unknown, byName: boolean): unknown {
    const secrets = this.#call.secretsIn(value);
    for (const secret of secrets) this.#recurring.addExact(secret, BUILT_IN);
    if (this.#rules.isEmpty && secrets.length === 0) return value;
    const field = fieldOf(value);
    if (this.#rules.isEmpty) return this.#hide(value, field, false);

    const { seen, restored } = this.#call;
    for (const each of restored.slice(this.#learned.restored))
      this.#recurring.add(each.value, each.rule);
    for (const each of seen.slice(this.#learned.seen))
      if (each !== value || !byName) this.#learn(this.#labelled(fieldOf(each)));
    Object.assign(this.#learned, { seen: seen.length, restored: restored.length });
    if (byName) this.#learn(this.#labelled(field));
    return this.#hide(value, field, byName);
  }

  #labelled(field: Field): Field {
    labelRecord(field, this.#rules);
    return field;
  }

  #learn(field: Field): void {
    if (field.match && !field.isInDoubt) {
      for (const value of namedValues(field, field.match)) this.#remember(value);
    } else if (field.text) {
      // Iterating a Set also visits what is added meanwhile.
      const readings = new Set([this.#read(field.text)]);
      for (const { values, inner, encoded } of readings) {
        for (const value of values) this.#remember(value);
        for (const { reading } of inner) readings.add(reading);
        if (encoded) readings.add(encoded);
      }
    } else for (const each of field.fields ?? []) this.#learn(each);
  }

  #remember({ text, kind, rule, isPart }: NamedValue): void {
    if (this.#isMask(text) || (kind === "secret" && !isSearchable(text))) return;
    const value = kind === "secret" ? text.trim() : bare(text);
    if (!identifies(value, kind, isPart)) return;
    if (kind === "secret") return this.#recurring.addExact(value, rule);
    this.#recurring.add(value === narrowed(text) ? text : value, rule, value);
    // One field may list several numbers or names.
    const listed = kind === "person" ? /[\p{sc=Han}·]{2,}/gu : /[A-Za-z]*\d{7,}[Xx]?/g;
    for (const [each] of value.matchAll(listed)) {
      if (each !== value && identifies(each, kind, isPart)) this.#recurring.add(each, rule);
    }
  }

  #isMask(text: string): boolean {
    return text === MASK || text === WITHHELD || this.#call.masks.has(text);
  }

  /** `field` is `value`, labelled. */
  #hide(value: unknown, field: Field, byName: boolean, inherited?: Match): unknown {
    if (value == null || value === "") return value;
    if (field.isInDoubt) return WITHHELD;
    const { match = inherited, text, fields = [] } = field;
    if (match && text !== undefined) return this.#maskOf({ rule: match.rule, value: text });
    if (match?.rule.style === "full") return MASK;
    if (typeof value === "string") return this.#hideText(value, byName);
    if (typeof value === "number") {
      const digits = String(value);
      const isSure = ({ found }: Hit): boolean =>
        found !== Found.byRecurring || digits.length >= MIN_RECURRING_DIGITS;
      const hit = this.#scan(digits).find(isSure);
      return hit ? this.#maskOf(hit) : value;
    }
    if (typeof value !== "object") return value;
    const inner = (item: unknown, index: number): unknown =>
      this.#hide(item, fields[index] ?? {}, byName, match);
    if (Array.isArray(value)) return value.map(inner);
    return Object.fromEntries(
      Object.entries(value).map(([key, item], index) => [
        this.#hideKey(key, index),
        inner(item, index),
      ]),
    );
  }

  #hideText(text: string, byName: boolean): string {
    let hits = this.#hitsIn(this.#read(text), byName);
    if (hits.length === 0) return text;
    // A prompt's text is masked again once it is rendered, and a pattern may match inside a token.
    const tokens = Array.from(text.matchAll(TOKEN)).filter(([token]) => this.#isMask(token));
    for (const { 0: token, index } of tokens) {
      hits = hits.filter(({ start, end }) => start < index || end > index + token.length);
    }
    return hide(text, hits, (hit) => this.#maskOf(hit));
  }

  /** A map may be keyed by ID number or by name. A key that reads as a field's name is left as it is. */
  #hideKey(key: string, index: number): string {
    if (!/\d{3}|@.+\.|\p{Script=Han}|\w \w|.{24}/u.test(key)) return key;
    const hits = this.#scan(key).filter(
      ({ found }) => found === Found.byRecurring || /\d{3}|@/.test(key),
    );
    const masked = hide(key, hits, (hit) => this.#maskOf(hit));
    // Two keys must not become one, which equal masks would make them.
    return masked === key || masked.search(TOKEN) >= 0 ? masked : `${masked} ${index + 1}`;
  }

  #maskOf({ rule, value }: Pick<Hit, "rule" | "value">): string {
    if (value === undefined) return MASK;
    return this.#isMask(value) ? value : this.#call.maskOf(value, rule);
  }

  #hitsIn({ text, hits: named, inner, encoded }: Reading, byName: boolean): Hit[] {
    const hits = this.#scan(text).concat(byName ? named : []);
    for (const { place, reading, isBare, quoteAs } of inner) {
      for (const hit of this.#hitsIn(reading, byName)) {
        const quote = isBare ? '"' : hit.quote && (quoteAs?.(hit.quote) ?? "");
        hits.push({ ...hit, ...inSource(place, isBare ? whole(place.text) : hit), quote });
      }
    }
    // Base64 cannot be changed in part.
    if (encoded && this.#hitsIn(encoded, byName).length > 0)
      hits.push({ ...whole(text), found: Found.inDoubt, rule: BUILT_IN });
    return hits;
  }

  /** What is masked with no name beside it: recurring values, patterns and what detectors find. */
  #scan(written: string): Hit[] {
    const text = narrowed(written);
    const hits: Hit[] = [];
    for (const spelling of text === written ? [text] : [text, written]) {
      for (const hit of this.#recurring.hitsIn(spelling)) hits.push(hit);
      for (const [pattern, rule] of this.#rules.patterns) {
        if (spelling.search(pattern) < 0) continue;
        for (const { 0: value, index } of spelling.matchAll(pattern)) {
          if (value)
            hits.push({
              start: index,
              end: index + value.length,
              found: Found.byShape,
              rule,
              value,
            });
        }
      }
    }
    for (const [detector, rule] of /\d\d|@/.test(text) ? this.#rules.detectors : []) {
      for (const found of detect(detector, text))
        hits.push({ ...found, found: Found.byShape, rule });
    }
    return hits;
  }
}
