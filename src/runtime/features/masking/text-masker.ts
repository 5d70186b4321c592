import {
  ERASED,
  type Exemption,
  type NameRules,
  type NameRule,
} from "../../../wire/field-names.js";
import { addDetected } from "./detectors.js";
import {
  Found,
  type Hit,
  countLeading,
  hide,
  inSource,
  whole,
  CHARACTERS_PER_STEP,
  type NamedValue,
  type Reading,
} from "./reading.js";
import { SCHEME, bare, narrowed, reachOf } from "./kinds.js";
import { type Place, RecurringValues, isSearchable } from "./recurring.js";
import { MIN_RECURRING_NUMBER, type Suspicion, hasCue, isDataKey, screenFor } from "./survey.js";
import { MASK, TOKEN, WITHHELD } from "./tokens.js";

/** What could split or disguise a value: a tag or an escape. */
const MARKUP = /<[\p{L}/]|[%\\]\w\w|&#?\w+;/u;
/** The name before a value in a text: `"orderNo": "`, `pageToken=`. */
const NAME_BEFORE = /(?<=([\p{L}\w-]{2,40})\\?["'>]? ?[:=：>] ?\\?["']?)/uy;

/** What the maskers of one call share. Its lists grow, and are read only when there is something to mask. */
export interface MaskingState {
  /** Arguments and replies. */
  seen: readonly unknown[];
  /** The values that tokens among the arguments stood for. */
  restored: readonly { value: string; rule: NameRule }[];
  /** The tokens and partial masks that the call has been given or has made. */
  masks: ReadonlySet<string>;
  maskOf(value: string, rule: NameRule): string;
  /** Called when a credential is found, and so replaced by a mask that cannot be restored. */
  onErased?(): void;
  /** Gives a search for the spellings of credentials in a text, unless the server knows none yet. */
  credentialFinder(): ((text: string) => string[]) | undefined;
  /** The masker of results, and the replies that it has read, which no other masker need read again. */
  readonly results: { masker?: TextMasker; replies: Set<unknown> };
}

/** Where a text stands in a JSON value. */
export interface TextContext extends Place {
  /** Whether names count. In our own messages they do not. */
  byName: boolean;
  /** What the name of the nearest field says, where that is not a mask. */
  exempt?: Exemption;
}

/** Masks texts for one audience during one call, by what they hold and by the values learned so far. */
export class TextMasker {
  readonly #rules: NameRules;
  readonly #screen: (text: string) => Suspicion;
  readonly #call: MaskingState;
  readonly #read: (text: string) => Reading;
  readonly #recurring = new RecurringValues();
  readonly #credentials = new Set<string>();
  /** The values of revealed fields and of paging tokens, which built-in masks then pass over anywhere. */
  readonly #shown = new Set<string>();

  constructor(rules: NameRules, call: MaskingState, read: (text: string) => Reading) {
    this.#rules = rules;
    this.#screen = screenFor(rules);
    this.#call = call;
    this.#read = read;
  }

  /** A log or an error is also masked by what the call's result has taught. */
  get #borrowed(): RecurringValues | undefined {
    const { masker } = this.#call.results;
    return masker && masker !== this ? masker.#recurring : undefined;
  }

  get knowsValues(): boolean {
    return !this.#recurring.isEmpty || this.#borrowed?.isEmpty === false;
  }

  addCredentials(spellings: Iterable<string>): void {
    for (const value of spellings) {
      this.#call.onErased?.();
      this.#credentials.add(value);
      const nowhere = { document: undefined, scope: undefined };
      this.#recurring.addExact(value, { ...nowhere, value, rule: ERASED, reach: "everywhere" });
    }
  }

  remember({ text, kind, rule, isPart }: NamedValue, at: Place, isRestored = false): void {
    if (this.#isMask(text) || (kind === "secret" && !isSearchable(text))) return;
    const value = kind === "secret" ? text.trim().replace(SCHEME, "") : bare(text);
    const reach = isRestored ? "everywhere" : reachOf(value, kind, isPart);
    if (!reach) return;
    const known = { document: at.document, scope: at.scope, rule, reach, value };
    if (kind === "secret") {
      // A password such as `admin` is also a word, and masking that would tell what it is.
      const isWord =
        rule.isBuiltIn && rule.style === "token" && /^(?:\p{L}{1,12}|.{1,7})$/u.test(value);
      return isWord && !isRestored ? undefined : this.#recurring.addExact(value, known);
    }
    this.#recurring.add(value, value === narrowed(text) ? { ...known, value: text } : known);
    // One field may list several numbers or names.
    const listed = kind === "person" ? /[\p{sc=Han}·]{2,}/gu : /[A-Za-z]*\d{7,}[Xx]?/g;
    for (const each of value.match(listed) ?? []) {
      const own = each !== value && reachOf(each, kind, isPart);
      if (own) this.#recurring.add(each, { ...known, value: each, reach: own });
    }
  }

  #isMask(text: string): boolean {
    return text === MASK || text === WITHHELD || this.#call.masks.has(text);
  }

  /** How closely a text must be looked at: only for known values, for forms too, or as a format. */
  #depthFor(text: string): "values" | "forms" | "formats" {
    const rules = this.#rules;
    const suspicion = this.#screen(text);
    if (suspicion !== "any") return suspicion === "form" && hasCue(text) ? "formats" : "values";
    const mayBeEncoded =
      (!rules.isEmpty && /^[\w+/-]{16}|^data:/.test(text)) ||
      ((this.knowsValues || !rules.isEmpty) && MARKUP.test(text));
    return mayBeEncoded || rules.mayName(text) || hasCue(text) ? "formats" : "forms";
  }

  /** Gives the piece's own text masked, or undefined if it holds nothing to mask. */
  mask({ text, start }: Piece, at: TextContext, depth = this.#depthFor(text)): string | undefined {
    let hits: Hit[];
    if (depth === "formats") hits = this.#hitsIn(this.#read(text), at);
    else hits = depth === "forms" ? this.#scan(text, at) : this.#recurringIn(text, at);
    if (hits.length === 0) return undefined;
    // A prompt's text is masked again once it is rendered, and a pattern may match inside a token.
    const tokens = Array.from(text.matchAll(TOKEN)).filter(([token]) => this.#isMask(token));
    for (const { 0: token, index } of tokens) {
      hits = hits.filter((hit) => hit.start < index || hit.end > index + token.length);
    }
    if (at.exempt) hits = hits.filter((hit) => !this.#isExempt(hit, text, at));
    return hide(text, hits, (hit) => this.maskOf(hit), start);
  }

  maskNumber(value: number, at: TextContext): string | undefined {
    const isSure = (hit: Hit): boolean =>
      (hit.found !== Found.byRecurring || value >= MIN_RECURRING_NUMBER) &&
      !this.#isExempt(hit, "", at);
    const hit = this.#scan(String(value), at).find(isSure);
    return hit && this.maskOf(hit);
  }

  /** How a text spells each masked value in it, which may be grouped or escaped there. */
  spellingsIn(text: string): Map<string, string> {
    const hits = this.#hitsIn(this.#read(text), { document: text, scope: undefined, byName: true });
    return new Map(hits.map(({ value = "", start, end }) => [value, text.slice(start, end)]));
  }

  /** Remembers what a text holds under masked names. */
  learn(text: string, at: TextContext): void {
    if (this.#depthFor(text) !== "formats") return;
    if (at.exempt === "revealed" || (at.exempt === "position" && text.startsWith("eyJ")))
      this.#shown.add(text);
    // Iterating a Set also visits what is added meanwhile.
    const readings = new Set([this.#read(text)]);
    for (const { values, inner, encoded } of readings) {
      for (const value of values) {
        const start = at.exempt ? text.indexOf(value.text) : 0;
        const hit = { rule: value.rule, found: Found.byName, start, end: start };
        if (!at.exempt || !this.#isExempt(hit, text, at)) this.remember(value, at);
      }
      for (const { reading } of inner) readings.add(reading);
      if (encoded) readings.add(encoded);
    }
  }

  maskKey(key: string, index: number, at: TextContext): string {
    if (!isDataKey(key)) return key;
    const hits = this.#scan(key, at).filter(
      ({ found, rule }) => found === Found.byRecurring || rule.isBuiltIn || /\d{3}|@/.test(key),
    );
    const masked = hide(key, hits, (hit) => this.maskOf(hit));
    // Two keys must not become one, which equal masks would make them.
    return masked === key || masked.search(TOKEN) >= 0 ? masked : `${masked} ${index + 1}`;
  }

  maskOf({ rule, value }: Pick<Hit, "rule" | "value">): string {
    if (value === undefined) return MASK;
    // A token would let the model send the server's own credential to wherever it liked.
    for (const each of this.#credentials) if (value.includes(each)) return MASK;
    return this.#isMask(value) ? value : this.#call.maskOf(value, rule);
  }

  #hitsIn(reading: Reading, at: TextContext): Hit[] {
    const { text, hits: named, inner, encoded } = reading;
    const hits = this.#scan(text, at).concat(at.byName ? named : []);
    for (const { place, reading: part, isBare, quoteAs } of inner) {
      for (const hit of this.#hitsIn(part, at)) {
        const quote = isBare ? '"' : hit.quote && (quoteAs?.(hit.quote) ?? "");
        hits.push({ ...hit, ...inSource(place, isBare ? whole(place.text) : hit), quote });
      }
    }
    // Base64 cannot be changed in part. Built-in masks withhold no file, except from a log.
    const isWithheld = ({ rule }: Hit): boolean =>
      !rule.isBuiltIn || this.#rules.audience === "log";
    if (encoded && this.#hitsIn(encoded, at).some(isWithheld))
      hits.push({ ...whole(text), found: Found.inDoubt, rule: ERASED });
    const isResult = this.#rules.audience === "result";
    return hits.filter(
      (hit) => !this.#isExempt(hit, text, at) && !(isResult && isOthers(hit, reading)),
    );
  }

  /** Whether a built-in mask passes over a value, by the name of its field or the name just before it. */
  #isExempt(
    { rule, found, start, value = "" }: Hit,
    text: string,
    { exempt }: TextContext,
  ): boolean {
    if (!rule.isBuiltIn) return false;
    if (exempt === "revealed" || (found === Found.byShape && this.#shown.has(value))) return true;
    NAME_BEFORE.lastIndex = start;
    const name = NAME_BEFORE.exec(text)?.[1];
    // The field's name speaks for a value that is all of its text, and for the `token` of a paging link.
    const isOwn = exempt && (name === "token" || (name === undefined && !/\s/.test(text)));
    const verdict = isOwn ? exempt : found === Found.byShape && name && this.#rules.judge(name);
    if (verdict === "position") return rule.categories.includes("secret");
    return (
      verdict === "revealed" ||
      (verdict === "serial" && found === Found.byShape && /^\d/.test(value))
    );
  }

  #recurringIn(text: string, at: TextContext): Hit[] {
    if (this.#rules.audience === "result") return this.#recurring.hitsIn(text, at);
    return this.#recurring.hitsIn(text).concat(this.#borrowed?.hitsIn(text) ?? []);
  }

  /** What is masked with no name beside it: recurring values, patterns and what detectors find. */
  #scan(written: string, at: TextContext): Hit[] {
    const text = narrowed(written);
    const hits: Hit[] = [];
    for (const spelling of text === written ? [text] : [text, written]) {
      for (const hit of this.#recurringIn(spelling, at)) hits.push(hit);
      for (const [pattern, rule] of this.#rules.patterns) {
        if (spelling.search(pattern) < 0) continue;
        for (const { 0: value, index: start } of spelling.matchAll(pattern)) {
          const end = start + value.length;
          if (value) hits.push({ start, end, found: Found.byShape, rule, value });
        }
      }
    }
    addDetected(text, this.#rules, hits);
    return hits;
  }
}

/** Whether a recurring value stands in another record than the ones that have it. */
function isOthers({ found, start, value = "" }: Hit, { lists = [] }: Reading): boolean {
  if (found !== Found.byRecurring) return false;
  return lists.some(({ records, values }) => {
    const record = values.has(value) && records[countLeading(records, ({ end }) => end <= start)];
    return record && record.start <= start && !record.values.includes(value);
  });
}

/**
 * A long text is read in pieces, since parsing it whole would hold up every other call and take many
 * times its size in memory. What comes before `start` only gives the piece its context.
 */
export interface Piece {
  text: string;
  start: number;
}

const CONTEXT = 1000;
const MAX_SEARCH = 20_000;
/** Where a record ends, best first: in a table of HTML, in lines, in JSON, in XML and in prose. */
const BREAKS = [/<\/tr>/gi, /\n/g, /[}\]],(?=\s*[{["])/g, /<\/[^<>]+>(?=<[^/])/g, /[。.;；] ?/g];
/** A line or a row that has no long number, and so may be a heading. */
const HEADING = /<tr\b(?:(?!<\/tr>|\d{4})[^]){1,4000}<\/tr>|^(?:(?!\d{4})[^\n<]){1,4000}\n/gim;

/** The first break after `from` that is inside no quoted cell and no PEM block. `start` is an earlier break. */
function breakAfter(text: string, start: number, from: number): number {
  if (from >= text.length) return text.length;
  const ahead = text.slice(from, from + MAX_SEARCH);
  for (const pattern of BREAKS) {
    let tries = 0;
    for (const { 0: found, index } of ahead.matchAll(pattern)) {
      const end = from + index + found.length;
      const before = text.slice(start, end);
      const isQuoted = found === "\n" && before.split('"').length % 2 === 0 && ++tries < 20;
      if (!isQuoted && before.lastIndexOf("-----BEGIN") <= before.lastIndexOf("-----END"))
        return end;
    }
  }
  return from + MAX_SEARCH < text.length ? breakAfter(text, start, from + MAX_SEARCH) : text.length;
}

/** Each piece is led by the start of the text, the latest heading with a masked name, and the records just before it. */
export function* piecesOf(text: string, rules: NameRules): Generator<Piece> {
  // Base64 is judged as a whole.
  if (text.length <= 2 * CHARACTERS_PER_STEP || /^[\w+/\r\n-]+$/.test(text.slice(100, CONTEXT)))
    return yield { text, start: 0 };
  const top = text.slice(0, Math.min(breakAfter(text, 0, CONTEXT), MAX_SEARCH));
  let [lead, heading] = ["", ""];
  for (let start = 0; start < text.length;) {
    const last = breakAfter(text, start, start + CHARACTERS_PER_STEP);
    const end = breakAfter(text, last, last + CONTEXT);
    const own = text.slice(start, end);
    yield { text: lead + own, start: lead.length };
    if (rules.mayName(own)) {
      const isHeading = (line: string): boolean =>
        /[,;|\t<]/.test(line) && !/[:：=]\s*[^"\s]/.test(line) && rules.mayName(line);
      heading = own.match(HEADING)?.findLast(isHeading) ?? heading;
    }
    lead = top + (top.includes(heading) ? "" : heading) + text.slice(last, end).slice(-MAX_SEARCH);
    start = end;
  }
}
