import {
  ERASED,
  type Match,
  type NameRules,
  type Rule,
  type Verdict,
  partOf,
  surer,
} from "../../../wire/field-names.js";
import { kindOf } from "../../../wire/private-names.js";
import type { Masker } from "../../base/masking.js";
import { type Suspicion, hasCue, screenFor } from "./cues.js";
import { addDetected } from "./detectors.js";
import { inSource, narrowed, whole } from "./excerpt.js";
import { JsonField, type Label, MAX_DEPTH, type Work, finish } from "./field.js";
import { Found, type Hit, MASK, WITHHELD, hide } from "./hits.js";
import { bare, reachOf } from "./kinds.js";
import { type Piece, piecesOf } from "./pieces.js";
import { SCHEME, proves } from "./proof.js";
import { type NamedValue, type Reading, isOthers, namedValues } from "./reading.js";
import { type Place, RecurringValues, type Scope } from "./recurring.js";
import { isSearchable } from "./secrets.js";
import { MIN_RECURRING_NUMBER, Survey, VALUES_PER_STEP, isDataKey } from "./survey.js";
import { TOKEN } from "./tokens.js";

/** What could split or disguise a value: a tag or an escape. */
const MARKUP = /<[\p{L}/]|[%\\]\w\w|&#?\w+;/u;
/** The name before a value in a text: `"orderNo": "`, `pageToken=`. */
const NAME_BEFORE = /(?<=([\p{L}\w-]{2,40})\\?["'>]? ?[:=：>] ?\\?["']?)/uy;
const PAGING_RECORD = /^_?(?:pag(?:e|ing|ination)(?:_?info)?|next|cursors?)$/i;
const PAGING_LINK = /^(?:next|prev(?:ious)?)(?:_?page)?(?:_?(?:url|link|href))?$/i;
const PAGING_FIELD = /^(?:has_?(?:more|next\w*)|is_?(?:last|truncated)|last_?page)$/i;

/** What the maskers of one call share. Its lists grow, and are read only when there is something to mask. */
export interface CallState {
  /** Arguments and replies. */
  seen: readonly unknown[];
  /** The values that tokens among the arguments stood for. */
  restored: readonly { value: string; rule: Rule }[];
  /** The tokens and partial masks that the call has been given or has made. */
  masks: ReadonlySet<string>;
  maskOf(value: string, rule: Rule): string;
  /** Called when a credential is found, and so replaced by a mask that cannot be restored. */
  onErased?(): void;
  /** Gives the spellings of the credentials in a text. It is absent while the server knows none. */
  readonly findCredentials: ((text: string) => string[]) | undefined;
  /** The masker of results, and the replies that it has read, which no other masker need read again. */
  readonly results: { masker?: CallMasker; replies: Set<unknown> };
}

/** Where a walk through a JSON value has got to. */
interface Position extends Place {
  survey: Survey;
  /** The walk only learns values, and changes nothing. */
  isLearning: boolean;
  byName: boolean;
  depth: number;
  /** What the name of the nearest field says, where that is not a mask. */
  exempt?: Verdict;
  name?: string;
}

/** Masks what one audience must not see during one call. What holds no mask is returned as it is, uncopied. */
export class CallMasker implements Masker {
  readonly #rules: NameRules;
  readonly #screen: (text: string) => Suspicion;
  readonly #call: CallState;
  readonly #read: (text: string) => Reading;
  readonly #recurring = new RecurringValues();
  readonly #credentials = new Set<string>();
  /** The values of revealed fields and of paging tokens, which built-in masks then pass over anywhere. */
  readonly #shown = new Set<string>();
  readonly #learned = { seen: 0, restored: 0 };
  #steps = 0;

  constructor(rules: NameRules, call: CallState, read: (text: string) => Reading) {
    this.#rules = rules;
    this.#screen = screenFor(rules);
    this.#call = call;
    this.#read = read;
  }

  mask<Value>(value: Value): Value {
    return finish(this.masking(value, finish(this.survey(value))));
  }

  maskValues<Value>(value: Value): Value {
    return finish(this.masking(value, finish(this.survey(value)), false));
  }

  /** The mask's brackets are not allowed in a URI. */
  maskUri(uri: string): string {
    return this.mask(uri).replaceAll(MASK, "redacted").replaceAll(WITHHELD, "withheld");
  }

  /** How a text spells each masked value in it, which may be grouped or escaped there. */
  spellingsIn(text: string): Map<string, string> {
    const at = { document: text, scope: undefined, survey: new Survey(this.#rules), depth: 0 };
    finish(this.catchUp());
    const hits = this.#hitsIn(this.#read(text), { ...at, isLearning: false, byName: true });
    return new Map(hits.map(({ value = "", start, end }) => [value, text.slice(start, end)]));
  }

  survey(value: unknown): Work<Survey> {
    return new Survey(this.#rules, this.#call.findCredentials).of(value);
  }

  *masking<Value>(value: Value, survey: Survey, byName = true): Work<Value> {
    yield* this.catchUp(byName ? value : undefined);
    const place = { document: value, scope: undefined };
    for (const each of survey.credentials) {
      this.#call.onErased?.();
      this.#credentials.add(each);
      this.#recurring.addExact(each, { ...place, value: each, rule: ERASED, reach: "everywhere" });
    }
    if (byName) yield* this.#learn(value, survey);
    const isPlain = survey.finds === 0 && this.#rules.isEmpty;
    if (isPlain && !this.#knowsValues) return value;
    const start = { ...place, survey, isLearning: false, byName, depth: 0 };
    return (yield* this.#visit(value, undefined, start)) as Value;
  }

  /** Learns from what the call has seen since the last time, except for the value that is about to be masked. */
  *catchUp(except?: unknown): Work {
    const { seen, restored, results } = this.#call;
    for (const { value, rule } of restored.slice(this.#learned.restored)) {
      const named = { text: value, rule, kind: kindOf(rule.fields[0] ?? rule.categories[0] ?? "") };
      this.#remember({ ...named, isPart: false }, { document: restored, scope: undefined }, true);
    }
    const fresh = seen.slice(this.#learned.seen);
    Object.assign(this.#learned, { seen: seen.length, restored: restored.length });
    for (const each of fresh) {
      if (each !== except && each !== undefined && !results.replies.has(each))
        yield* this.#learn(each, yield* new Survey(this.#rules).of(each));
    }
  }

  /** A log or an error is also masked by what the call's result has taught. */
  get #borrowed(): RecurringValues | undefined {
    const { masker } = this.#call.results;
    return masker && masker !== this ? masker.#recurring : undefined;
  }

  get #knowsValues(): boolean {
    return !this.#recurring.isEmpty || this.#borrowed?.isEmpty === false;
  }

  *#learn(document: unknown, survey: Survey): Work {
    if (survey.finds === 0 && this.#rules.isEmpty) return;
    const start = { document, scope: undefined, survey, isLearning: true, byName: true, depth: 0 };
    yield* this.#visit(document, undefined, start);
  }

  *#visit(value: unknown, match: Match | undefined, at: Position): Work<unknown> {
    if (typeof value === "object" && value !== null) return yield* this.#holder(value, match, at);
    if (typeof value !== "string" || value === "") return this.#scalar(value, match, at);
    if (this.#applies(match, value, at)) return this.#named(value, match, at);
    let [masked, isChanged] = ["", false];
    for (const piece of piecesOf(value, this.#rules)) {
      const text = this.#piece(piece, at);
      isChanged ||= text !== undefined;
      if (!at.isLearning) masked += text ?? piece.text.slice(piece.start);
      yield;
    }
    return isChanged ? masked : value;
  }

  *#holder(holder: object, match: Match | undefined, at: Position): Work<unknown> {
    if (at.depth > MAX_DEPTH) return at.isLearning ? holder : WITHHELD;
    if (match && !match.proof) {
      if (at.isLearning) {
        for (const each of namedValues(new JsonField(holder), match)) this.#remember(each, at);
        return holder;
      }
      if (match.rule.style === "full") return MASK;
    }
    const isPlain = !match && this.#rules.isEmpty && !at.survey.marked.has(holder);
    if (isPlain && (at.isLearning || !this.#knowsValues) && !at.survey.labels.size) return holder;
    const keys = Array.isArray(holder) ? undefined : Object.keys(holder);
    const { length } = keys ?? (holder as unknown[]);
    const labels = at.survey.labels.get(holder);
    // A list of one record, or of a person's names, is part of the record around it.
    const listsRecords = !keys && length > 1 && !(at.name && /^names?$|^姓名$/.test(at.name));
    let copy: unknown[] | undefined;
    let newKeys: string[] | undefined;

    for (let index = 0; index < length; index++) {
      const key = keys?.[index];
      const value = (holder as Record<string, unknown>)[key ?? index];
      const label: Label | undefined = labels?.[key ?? index];
      const verdict = keys && this.#verdict(keys, index, value, at);
      const own = typeof verdict === "object" ? verdict : undefined;
      const found =
        match && !match.proof ? match : (surer(label?.match, own) ?? (match && partOf(match, key)));
      const isHolder = typeof value === "object" && value !== null;
      let here = at;
      if (isHolder || typeof verdict === "string" || label || (own && at.exempt)) {
        const isRecord = isHolder && (key === undefined ? listsRecords : /\d/.test(key));
        let { scope } = at;
        if (isRecord) scope = { item: value, list: holder, parent: scope } satisfies Scope;
        else if (label?.isBeside && at.isLearning && scope?.item === holder) scope = scope.parent;
        const exempt = typeof verdict === "string" ? verdict : own ? undefined : at.exempt;
        const { document, survey, isLearning, byName, depth } = at;
        here = { document, scope, survey, isLearning, byName, depth: depth + 1, exempt, name: key };
      }

      let masked: unknown;
      if (label?.isInDoubt && !found?.proof) masked = at.isLearning ? value : WITHHELD;
      else if (isHolder || isLong(value)) masked = yield* this.#visit(value, found, here);
      else masked = this.#scalar(value, found, here);
      if (masked !== value) (copy ??= Object.values(holder))[index] = masked;
      const newKey = key === undefined || at.isLearning ? key : this.#key(key, index, at);
      if (keys && newKey !== key) (newKeys ??= [...keys])[index] = newKey ?? "";
      if (++this.#steps % VALUES_PER_STEP === 0) yield;
    }
    if (!keys || !(copy || newKeys)) return copy ?? holder;
    const values = copy ?? Object.values(holder);
    return Object.fromEntries((newKeys ?? keys).map((key, index) => [key, values[index]]));
  }

  /** A field's neighbours may show that a name of a secret means something else here. */
  #verdict(keys: string[], index: number, value: unknown, { name = "" }: Position): Verdict {
    const key = keys[index] ?? "";
    const verdict = this.#rules.judge(key);
    if (!verdict && typeof value === "string" && value.includes("token="))
      return PAGING_LINK.test(key) && !/(?:_token|key|secret|passw\w+)=/i.test(value)
        ? "shown"
        : undefined;
    if (typeof verdict !== "object" || !verdict.proof) return verdict;
    if (
      key === "token" &&
      (PAGING_RECORD.test(name) || keys.some((each) => PAGING_FIELD.test(each)))
    )
      return "shown";
    // In a record with an id, `authorization: "iauth_1Nn…"` points to another record.
    const isLink =
      key === "authorization" && typeof value === "string" && /^[a-z]+_\w+$/.test(value);
    return isLink && keys.includes("id") ? undefined : verdict;
  }

  #scalar(value: unknown, match: Match | undefined, at: Position): unknown {
    if (value == null || value === "") return value;
    const isText = typeof value === "string";
    const isShortNumber = typeof value === "number" && value < MIN_RECURRING_NUMBER;
    if (!match && !isText && (at.isLearning || (isShortNumber && this.#rules.isEmpty)))
      return value;
    const text = String(value as string);
    if (this.#applies(match, text, at)) return this.#named(value, match, at);
    if (isText) return this.#piece({ text, start: 0 }, at) ?? value;
    if (at.isLearning || typeof value !== "number") return value;
    const hit = this.#scan(text, at).find(
      ({ found }) => found !== Found.byRecurring || !isShortNumber,
    );
    return hit ? this.#maskOf(hit) : value;
  }

  #applies(match: Match | undefined, text: string, at: Position): match is Match {
    if (!match || !at.byName || (at.exempt === "shown" && match.rule.isBuiltIn)) return false;
    return proves(text, match);
  }

  #named(value: unknown, match: Match, at: Position): unknown {
    const text = String(value as string);
    if (!at.isLearning) return this.#maskOf({ rule: match.rule, value: text });
    this.#remember({ text, rule: match.rule, kind: match.kind, isPart: false }, at);
    return value;
  }

  #remember({ text, kind, rule, isPart }: NamedValue, at: Place, isRestored = false): void {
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

  /** Gives the piece's own text masked, or undefined if it holds nothing to mask. */
  #piece({ text, start }: Piece, at: Position): string | undefined {
    const suspicion = this.#screen(text);
    const isPlain = suspicion === "none" || (suspicion === "form" && !hasCue(text));
    if (isPlain && (at.isLearning || !this.#knowsValues)) return undefined;
    const isRead =
      !isPlain &&
      (this.#rules.mayName(text) ||
        hasCue(text) ||
        (!this.#rules.isEmpty && /^[\w+/-]{16}|^data:/.test(text)) ||
        ((this.#knowsValues || !this.#rules.isEmpty) && MARKUP.test(text)));
    if (at.isLearning) return void (isRead && this.#learnText(text, at));
    let hits = isRead
      ? this.#hitsIn(this.#read(text), at)
      : isPlain
        ? this.#recurringIn(text, at)
        : this.#scan(text, at);
    if (hits.length === 0) return undefined;
    // A prompt's text is masked again once it is rendered, and a pattern may match inside a token.
    const tokens = Array.from(text.matchAll(TOKEN)).filter(([token]) => this.#isMask(token));
    for (const { 0: token, index } of tokens) {
      hits = hits.filter((hit) => hit.start < index || hit.end > index + token.length);
    }
    if (at.exempt === "shown") hits = hits.filter(({ rule }) => !rule.isBuiltIn);
    return hide(text, hits, (hit) => this.#maskOf(hit), start);
  }

  #learnText(text: string, at: Position): void {
    if (at.exempt === "shown") this.#shown.add(text);
    // Iterating a Set also visits what is added meanwhile.
    const readings = new Set([this.#read(text)]);
    for (const { values, inner, encoded } of readings) {
      for (const value of values)
        if (at.exempt !== "shown" || !value.rule.isBuiltIn) this.#remember(value, at);
      for (const { reading } of inner) readings.add(reading);
      if (encoded) readings.add(encoded);
    }
  }

  #key(key: string, index: number, at: Position): string {
    if (!isDataKey(key)) return key;
    const hits = this.#scan(key, at).filter(
      ({ found, rule }) => found === Found.byRecurring || rule.isBuiltIn || /\d{3}|@/.test(key),
    );
    const masked = hide(key, hits, (hit) => this.#maskOf(hit));
    // Two keys must not become one, which equal masks would make them.
    return masked === key || masked.search(TOKEN) >= 0 ? masked : `${masked} ${index + 1}`;
  }

  #maskOf({ rule, value }: Pick<Hit, "rule" | "value">): string {
    if (value === undefined) return MASK;
    // A token would let the model send the server's own credential to wherever it liked.
    for (const each of this.#credentials) if (value.includes(each)) return MASK;
    return this.#isMask(value) ? value : this.#call.maskOf(value, rule);
  }

  #hitsIn(reading: Reading, at: Position): Hit[] {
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
      (hit) => !this.#isExempt(hit, text) && !(isResult && isOthers(hit, reading)),
    );
  }

  /** Whether a built-in form stands under a name that says it is ordinary or revealed. */
  #isExempt({ rule, found, start, value = "" }: Hit, text: string): boolean {
    if (!rule.isBuiltIn || found !== Found.byShape) return false;
    NAME_BEFORE.lastIndex = start;
    const name = NAME_BEFORE.exec(text)?.[1];
    const verdict = name === undefined ? undefined : this.#rules.judge(name);
    return (
      this.#shown.has(value) || verdict === "shown" || (verdict === "serial" && /^\d/.test(value))
    );
  }

  #recurringIn(text: string, at: Position): Hit[] {
    if (this.#rules.audience === "result") return this.#recurring.hitsIn(text, at);
    return this.#recurring.hitsIn(text).concat(this.#borrowed?.hitsIn(text) ?? []);
  }

  /** What is masked with no name beside it: recurring values, patterns and what detectors find. */
  #scan(written: string, at: Position): Hit[] {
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
    if (at.exempt !== "serial" || !/^[\w-]+$/.test(text)) return hits;
    return hits.filter(({ rule, found }) => !rule.isBuiltIn || found !== Found.byShape);
  }
}

const isLong = (value: unknown): boolean => typeof value === "string" && value.length > 1000;
