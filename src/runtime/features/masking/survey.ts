// The first look at a JSON value. Most values hold nothing to mask, and this is all that they cost.
import type { NameRules } from "../../../wire/field-names.js";
import { FORM_CUE } from "./detectors.js";
import { JsonField, type Labels, MAX_DEPTH, type Work } from "./field.js";
import { MAX_LABEL_DEPTH, labelMembers } from "./records.js";
import { namedBy } from "./tables.js";

/** Escaped Chinese, and characters that are invisible or wide. Each may disguise a name or a number. */
const DISGUISE =
  /\\u[4-9f]|%[Ee][4-9Ff]|&#(?:\d{5}|x[4-9])|[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff０-９Ａ-Ｚａ-ｚ]/;
const CUE = new RegExp(`${FORM_CUE.source}|${DISGUISE.source}`);
/** A text that is no longer than this has no room for a name and a value. */
const MIN_CUE_LENGTH = 3;
/** Work pauses after about this many values, or this many characters. */
export const VALUES_PER_STEP = 256;
export const CHARACTERS_PER_STEP = 65_536;
/** A number that is shorter is too likely to be an amount or a count. */
export const MIN_RECURRING_NUMBER = 1e7;

/** False if a text has no masked name and no built-in form, and so need not be read. */
export const isSuspect = (text: string, rules: NameRules): boolean =>
  rules.mayName(text) || CUE.test(text);

export class Survey {
  readonly labels: Labels = new Map();
  /** Some field has a masked name or a label. */
  hasNames = false;
  hasSuspectText = false;
  /** The spellings of the credentials that occur in the value. */
  readonly credentials = new Set<string>();
  readonly #rules: NameRules;
  readonly #findCredentials: ((text: string) => string[]) | undefined;
  /** The texts since the last pause. One search of them all costs less than a search of each. */
  #texts = "";
  #count = 0;

  constructor(rules: NameRules, findCredentials?: (text: string) => string[]) {
    this.#rules = rules;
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
    const count = (keys ?? (holder as unknown[])).length;
    let nearest = Infinity;
    for (let index = 0; index < count; index++) {
      const key = keys?.[index];
      const value = (holder as Record<string, unknown>)[key ?? index];
      if (key !== undefined) {
        this.hasNames ||= this.#rules.find(key) !== undefined;
        if (isDataKey(key)) this.#addKey(key);
      }
      if (typeof value === "string") {
        if (this.#addText(value)) nearest = 1;
      } else if (typeof value === "number") {
        if (value >= MIN_RECURRING_NUMBER && this.#findCredentials) this.#texts += `${value}\n`;
      } else if (typeof value === "object" && value !== null) {
        if (depth > MAX_DEPTH) this.hasNames = true;
        else nearest = Math.min(nearest, 1 + (yield* this.#holder(value, depth + 1)));
      }
      const isStepOver =
        ++this.#count % VALUES_PER_STEP === 0 || this.#texts.length > CHARACTERS_PER_STEP;
      if (isStepOver) yield this.#searchTexts();
    }
    if (depth > 0 && nearest <= (keys ? MAX_LABEL_DEPTH + 1 : 2)) {
      const field = new JsonField(holder);
      yield* labelMembers(field, this.#rules);
      field.saveLabels(this.labels);
      this.hasNames ||= this.labels.size > 0;
    }
    return nearest;
  }

  /** Gives whether the text is a masked name. */
  #addText(text: string): boolean {
    if (text.length > CHARACTERS_PER_STEP) {
      // A long text is read in pieces later, so here it is searched only for credentials.
      this.hasSuspectText = true;
      for (const each of this.#findCredentials?.(text) ?? []) this.credentials.add(each);
      return false;
    }
    if (this.#findCredentials) this.#texts += `${text}\n`;
    if (text.length > MIN_CUE_LENGTH) this.hasSuspectText ||= CUE.test(text);
    if (!this.#rules.mayName(text)) return false;
    this.hasSuspectText ||= text.length > MIN_CUE_LENGTH;
    return namedBy({ text }, this.#rules) !== undefined;
  }

  #addKey(key: string): void {
    this.hasSuspectText ||= FORM_CUE.test(key);
    this.#texts += `${key}\n`;
  }

  #searchTexts(): void {
    const texts = this.#texts;
    this.#texts = "";
    for (const each of this.#findCredentials?.(texts) ?? []) this.credentials.add(each);
  }
}

/** A map may be keyed by ID number or by name. A key that reads as a field's name is no data. */
export const isDataKey = (key: string): boolean =>
  /\d{3}|@.+\.|[\u3400-\u9fff]|\w \w|.{24}/.test(key);
