import { distance } from "fastest-levenshtein";
import { stemmer } from "stemmer";
import type { WeightedText } from "./profile.js";
import { isStopWord, termsOf } from "./thesaurus.js";
import { wordsInAnyScript } from "../../../../base/case.js";
import { memoizeByText } from "../../../../base/lazy.js";
import { isChinese } from "../../../../base/lexicon/lexicon.js";

/** How strongly each tool matches, by its place in the list. */
export type Matches = Map<number, number>;

interface Posting {
  tools: number[];
  /** For each of `tools`. */
  weights: number[];
  best: number;
}

export type PostingList = [term: string, posting: Posting][];

const SAME_STEM = 0.85;
const PART_OF_WORD = 0.55;
const MISSPELT = 0.6;
const SHARED_CHARACTER = 0.3;
const SHORTEST_PART = 4;
const SHORTEST_MISSPELT = 5;
/** A term in a field of at least this weight says what a tool is. */
const PROMINENT = 0.8;

/** An inverted index that keeps, for each term and tool, the weight of the best field. */
export class Postings {
  readonly #postings: Map<string, Posting>;
  // Large APIs repeat the same words hundreds of times, so each is looked into once.
  readonly #postingsOf = memoizeByText((word) =>
    indexedTerms(word).map((term) => this.#postingOf(term)),
  );

  constructor(list: PostingList = []) {
    this.#postings = new Map(list);
  }

  list(): PostingList {
    return [...this.#postings];
  }

  /** Indexes one tool. Each call must give a higher `tool` than the one before. */
  add(tool: number, fields: WeightedText[]): void {
    for (const [text, weight] of fields)
      for (const word of wordsInAnyScript(text))
        for (const posting of this.#postingsOf(word)) record(posting, tool, weight);
  }

  /** The tools that have every one of the terms. */
  matching([first = "", ...rest]: string[]): Matches {
    const posting = this.#postings.get(first);
    const matches: Matches = new Map(
      posting?.tools.map((tool, at) => [tool, posting.weights[at] ?? 0]),
    );
    if (rest.length === 0) return matches;
    const others = this.matching(rest);
    const both: Matches = new Map();
    for (const [tool, weight] of matches) {
      const other = others.get(tool);
      if (other !== undefined) both.set(tool, Math.min(weight, other));
    }
    return both;
  }

  /** Whether each word of a text says what some tool is. */
  isProminent(text: string): boolean {
    const terms = wordsInAnyScript(text).flatMap(termsOf);
    return terms.every((term) => (this.#postings.get(term)?.best ?? 0) >= PROMINENT);
  }

  /** The indexed terms with the same stem, as `closed` has with `close`. */
  inflections(term: string): [term: string, nearness: number][] {
    if (isChinese(term)) return [];
    const stem = stemmer(term);
    const start = stem.slice(0, Math.max(2, stem.length - 1));
    return [...this.#postings.keys()]
      .filter((other) => other.startsWith(start) && stemmer(other) === stem)
      .map((other) => [other, SAME_STEM]);
  }

  /** Abbreviations and compounds of a term and, if nothing has it, what it may be a slip for. */
  lookalikes(term: string): [term: string, nearness: number][] {
    if (isChinese(term)) return this.#sharingCharacter(term);
    if (term.length < SHORTEST_PART) return [];
    const maySlip = term.length >= SHORTEST_MISSPELT && !this.#postings.has(term);
    const stem = stemmer(term);
    const start = stem.length < SHORTEST_PART || !/(?:ed|ing)$/.test(term) ? term : stem;
    const found: [string, number][] = [];
    for (const [other, { best }] of this.#postings) {
      if (best < PROMINENT || other.length < SHORTEST_PART) continue;
      if (other.startsWith(start) || other.endsWith(term) || term.startsWith(other))
        found.push([other, PART_OF_WORD]);
      else if (maySlip && other[0] === term[0] && distance(other, term) === 1)
        found.push([other, MISSPELT]);
    }
    return found;
  }

  /** Chinese words that mean much the same often share a character, as 休假 and 请假 do. */
  #sharingCharacter(word: string): [term: string, nearness: number][] {
    if (word.length > 2 || (word.length === 2 && this.#postings.has(word))) return [];
    const characters = Array.from(word);
    const found: [string, number][] = [];
    for (const [other, { best }] of this.#postings)
      if (best >= PROMINENT && characters.some((each) => other.includes(each)))
        found.push([other, SHARED_CHARACTER]);
    return found;
  }

  #postingOf(term: string): Posting {
    let posting = this.#postings.get(term);
    if (!posting) this.#postings.set(term, (posting = { tools: [], weights: [], best: 0 }));
    return posting;
  }
}

/** Tools are indexed in order, so one that is already there is the last. */
function record(posting: Posting, tool: number, weight: number): void {
  const last = posting.tools.length - 1;
  const at = posting.tools[last] === tool ? last : last + 1;
  posting.tools[at] = tool;
  posting.weights[at] = Math.max(posting.weights[at] ?? 0, weight);
  posting.best = Math.max(posting.best, weight);
}

function indexedTerms(word: string): string[] {
  if (isStopWord(word)) return [];
  // `order2` is still an order.
  const bare = /^([a-z]{3,})\d+$/.exec(word)?.[1];
  return bare ? [word, ...termsOf(bare)] : termsOf(word);
}
