// A first look at a JSON value. Most values hold nothing to mask, and this is all that they cost.
import { memoize, memoizeByText } from "../../../base/lazy.js";
import type { NameRules } from "../../../wire/field-names.js";
import { FORM_CUE } from "./detectors.js";
import {
  CHARACTERS_PER_STEP,
  JsonField,
  type Labels,
  MAX_DEPTH,
  VALUES_PER_STEP,
  type Work,
} from "./reading.js";
import { MAX_LABEL_DEPTH, labelMembers } from "./records.js";
import { namedBy } from "./tables.js";

/** Each English name that a built-in mask covers has one of these in it, once its separators are gone. */
const STEMS =
  "pass pwd answ psw psk cont senh mima kty gove shen hkid nino cpf dni bsn pers iddo basi otp pin cvv cvc salt ryco upco secr key toke jwt auth sess cook cred bear eyj base card pan ccno ccnu prim ssn soci nati resi citi sfz zjhm nric aadh idno idnu iden cert";
/** Escaped Chinese, and characters that are invisible or wide. Each may disguise a name or a number. */
const DISGUISE =
  /\\u[4-9f]|%[Ee][4-9Ff]|&#(?:\d{5}|x[4-9])|[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff０-９Ａ-Ｚａ-ｚ]/;
const CUE = new RegExp(`${FORM_CUE.source}|${DISGUISE.source}`);
/** A built-in form has a sign, this many digits in groups, or this many letters and digits in a row. */
const FORM_DIGITS = 9;
const FORM_RUN = 16;

const LETTER = 1;
const DIGIT = 2;
const SIGN = 3;
const GAP = 4;
/** A letter is five bits of its code, in either case. */
const THREE_LETTERS = 0x7fff;
const FOUR_LETTERS = 0xfffff;

/** What a text may hold: nothing, only a built-in form, or also a masked name, a tag or an escape. */
export type Suspicion = "none" | "form" | "any";

/** The class of each character, and the stems as codes. All rules add to the same tables. */
const CLASSES = new Uint8Array(0x10000);
const STEM_CODES = new Set<number>();
const STEM_ENDINGS = new Uint8Array(THREE_LETTERS + 1);

/** Gives a test that rules most texts out in one pass, several times faster than the patterns would. */
export const screenFor = memoize((rules: NameRules): ((text: string) => Suspicion) => {
  if (!rules.isEmpty) return () => "any";
  CLASSES.fill(LETTER, 0x41, 0x5b).fill(LETTER, 0x61, 0x7b).fill(DIGIT, 0x30, 0x3a);
  CLASSES.fill(SIGN, 0x200b, 0x2010).fill(SIGN, 0x202a, 0x202f).fill(SIGN, 0xff10, 0xff5b);
  CLASSES[0x20] = CLASSES[0x2d] = GAP;
  const chinese = (rules.mentions.source + rules.describedNames.join("")).replace(/[ -~]/g, "");
  for (const each of `$@<%&\\\u00ad\u2060\ufeff${chinese}`) CLASSES[each.charCodeAt(0)] = SIGN;
  for (const stem of [
    ...STEMS.split(" "),
    // A stem has three letters or four, so `pw` is listed after each letter, and after none.
    ...Array.from("`abcdefghijklmnopqrstuvwxyz", (before) => `${before}pw`),
    ...rules.describedNames.map((name) => name.slice(0, 4)),
  ]) {
    const code = Array.from(stem).reduce((sum, each) => (sum << 5) | (each.charCodeAt(0) & 31), 0);
    STEM_CODES.add(code);
    STEM_ENDINGS[code & THREE_LETTERS] = 1;
  }
  return screen;
});

function screen(text: string): Suspicion {
  let letters = 0;
  let digits = 0;
  let run = 0;
  let mayHoldForm = false;
  for (let at = 0, { length } = text; at < length; at++) {
    const code = text.charCodeAt(at);
    const type = CLASSES[code];
    if (type === LETTER) {
      digits = 0;
      letters = ((letters << 5) | (code & 31)) & FOUR_LETTERS;
      const last = letters & THREE_LETTERS;
      if (STEM_ENDINGS[last] === 1 && (STEM_CODES.has(letters) || STEM_CODES.has(last)))
        return "any";
    } else if (type === DIGIT) {
      // An SSN has gaps, and a resident ID is long enough to count as a run.
      if (++digits >= FORM_DIGITS && digits > run + 1) mayHoldForm = true;
    } else if (type === SIGN) return "any";
    else {
      run = -1;
      if (type !== GAP) digits = 0;
    }
    if (++run === FORM_RUN) mayHoldForm = true;
  }
  return mayHoldForm ? "form" : "none";
}

/** Whether a text may hold a built-in form, or a disguised name. */
export const hasCue = (text: string): boolean => CUE.test(text);

/** A number that is shorter is too likely to be an amount or a count. */
export const MIN_RECURRING_NUMBER = 1e7;

export class Survey {
  readonly labels: Labels = new Map();
  /** The objects and arrays that have a masked name or a suspect text somewhere in them. */
  readonly marked = new Set<object>();
  /** The keys of the texts that the screen did not rule out. An item of a list has none. */
  readonly screened = new Set<string | undefined>();
  /** How many such names and texts there are. */
  finds = 0;
  /** Some text must be read, and not only searched. */
  hasSuspectText = false;
  /** The spellings of the credentials that occur in the value. */
  readonly credentials = new Set<string>();
  readonly #rules: NameRules;
  readonly #screen: (text: string) => Suspicion;
  readonly #findCredentials: ((text: string) => string[]) | undefined;
  /** The texts since the last pause. One search of them all costs less than a search of each. */
  #texts: (string | number)[] = [];
  #length = 0;
  #count = 0;
  /** The latest record at each depth that held nothing to mask. */
  readonly #plainAt: { keys: string[]; values: unknown[] }[] = [];

  constructor(rules: NameRules, findCredentials?: (text: string) => string[]) {
    this.#rules = rules;
    this.#screen = screenFor(rules);
    this.#findCredentials = findCredentials;
  }

  *of(value: unknown): Work<this> {
    yield* this.#holder([value], 0);
    this.#searchTexts();
    return this;
  }

  /** Gives how many levels down the nearest value lies that is a masked name. */
  *#holder(holder: object, depth: number): Work<number> {
    const keys = Array.isArray(holder) ? undefined : Object.keys(holder);
    const values: unknown[] = keys ? Object.values(holder) : (holder as unknown[]);
    // The records of a list have the same keys and many of the same values, which need no second look.
    const earlier = this.#plainAt[depth];
    const { finds } = this;
    let nearest = Infinity;
    for (let index = 0; index < values.length; index++) {
      const key = keys?.[index];
      const value = values[index];
      const isKnownKey = key !== undefined && key === earlier?.keys[index];
      if (isKnownKey && value === earlier.values[index]) continue;
      if (key !== undefined && !isKnownKey) {
        if (this.#rules.find(key) || key === "kty") this.finds++;
        if (key === "kty") nearest = 1;
        if (isDataKey(key)) this.#addText(key);
      }
      if (typeof value === "string") {
        if (this.#addText(value, key)) nearest = 1;
      } else if (typeof value === "number") {
        if (value >= MIN_RECURRING_NUMBER) this.#texts.push(value);
      } else if (typeof value === "object" && value !== null) {
        if (depth > MAX_DEPTH) this.finds++;
        else nearest = Math.min(nearest, 1 + (yield* this.#holder(value, depth + 1)));
      }
      const isStepOver =
        ++this.#count % VALUES_PER_STEP === 0 || this.#length > CHARACTERS_PER_STEP;
      if (isStepOver) yield this.#searchTexts();
    }
    if (depth > 0 && nearest <= (keys ? MAX_LABEL_DEPTH + 1 : 2)) {
      const field = new JsonField(holder);
      yield* labelMembers(field, this.#rules);
      field.saveLabels(this.labels);
    }
    if (this.finds > finds) this.marked.add(holder);
    else if (keys) this.#plainAt[depth] = { keys, values };
    return nearest;
  }

  /** Gives whether the text is a masked name. */
  #addText(text: string, key?: string): boolean {
    if (text.length > CHARACTERS_PER_STEP) {
      // A long text is read in pieces later, so here it is searched only for credentials.
      this.hasSuspectText = true;
      this.finds++;
      this.screened.add(key);
      for (const each of this.#findCredentials?.(text) ?? []) this.credentials.add(each);
      return false;
    }
    if (this.#findCredentials) this.#texts.push(text);
    this.#length += text.length;
    const suspicion = this.#screen(text);
    if (suspicion === "none") return false;
    this.screened.add(key);
    const mayName = suspicion === "any" && this.#rules.mayName(text);
    if (!mayName && !hasCue(text)) return false;
    this.hasSuspectText = true;
    this.finds++;
    return mayName && namedBy({ text }, this.#rules) !== undefined;
  }

  #searchTexts(): void {
    for (const each of this.#findCredentials?.(this.#texts.join("\n")) ?? [])
      this.credentials.add(each);
    this.#texts = [];
    this.#length = 0;
  }
}

/** A map may be keyed by ID number or by name. A key that reads as a field's name is no data. */
export const isDataKey = memoizeByText((key) =>
  /\d{3}|@.+\.|[\u3400-\u9fff]|\w \w|.{24}/.test(key),
);
