// The first look at a JSON value. Most values hold nothing to mask, and this is all that they cost.
import { memoizeByText } from "../../../base/lazy.js";
import type { NameRules } from "../../../wire/field-names.js";
import { type Suspicion, hasCue, screenFor } from "./cues.js";
import { JsonField, type Labels, MAX_DEPTH, type Work } from "./field.js";
import { MAX_LABEL_DEPTH, labelMembers } from "./records.js";
import { namedBy } from "./tables.js";

/** Work pauses after about this many values, or this many characters. */
export const VALUES_PER_STEP = 256;
export const CHARACTERS_PER_STEP = 65_536;
/** A number that is shorter is too likely to be an amount or a count. */
export const MIN_RECURRING_NUMBER = 1e7;

export class Survey {
  readonly labels: Labels = new Map();
  /** The objects and arrays that have a masked name or a suspect text somewhere in them. */
  readonly marked = new Set<object>();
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
  readonly #keysAt: string[][] = [];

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
    const count = (keys ?? (holder as unknown[])).length;
    // The records of a list have the same keys, which then need no second look.
    const earlier = this.#keysAt[depth];
    const { finds } = this;
    let nearest = Infinity;
    for (let index = 0; index < count; index++) {
      const key = keys?.[index];
      const value = (holder as Record<string, unknown>)[key ?? index];
      if (key !== undefined && key !== earlier?.[index]) {
        if (this.#rules.find(key)) this.finds++;
        if (isDataKey(key)) this.#addText(key);
      }
      if (typeof value === "string") {
        if (this.#addText(value)) nearest = 1;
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
    else if (keys) this.#keysAt[depth] = keys;
    return nearest;
  }

  /** Gives whether the text is a masked name. */
  #addText(text: string): boolean {
    if (text.length > CHARACTERS_PER_STEP) {
      // A long text is read in pieces later, so here it is searched only for credentials.
      this.hasSuspectText = true;
      this.finds++;
      for (const each of this.#findCredentials?.(text) ?? []) this.credentials.add(each);
      return false;
    }
    this.#texts.push(text);
    this.#length += text.length;
    const suspicion = this.#screen(text);
    if (suspicion === "none") return false;
    const mayName = suspicion === "any" && this.#rules.mayName(text);
    if (!mayName && !hasCue(text)) return false;
    this.hasSuspectText = true;
    this.finds++;
    return mayName && namedBy({ text }, this.#rules) !== undefined;
  }

  #searchTexts(): void {
    for (const each of this.#findCredentials?.(this.#texts.join("\n")) ?? []) this.credentials.add(each);
    this.#texts = [];
    this.#length = 0;
  }
}

/** A map may be keyed by ID number or by name. A key that reads as a field's name is no data. */
export const isDataKey = memoizeByText((key) =>
  /\d{3}|@.+\.|[\u3400-\u9fff]|\w \w|.{24}/.test(key),
);
