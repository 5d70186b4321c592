import { stemmer } from "stemmer";
import { wordsInAnyScript } from "../../../../base/case.js";
import {
  isChinese,
  searchMeanings,
  type WordUse,
  wordsFor,
} from "../../../../base/lexicon/lexicon.js";
import { singular } from "../../../../base/singular.js";

const NOT_PLURAL = /^(?:has|was|does|this|its|his)$/;
/** Such as `ids` and `apis`, which tool names keep as they are. */
const ABBREVIATED_PLURAL = /^(?:.[^su]|.*[^s]i)s$/;

/** Removes only the plural. A full stemmer would turn `settings` into `set`, and `customer` into `custom`. */
export function stem(word: string): string {
  if (!word.endsWith("s") || NOT_PLURAL.test(word)) return word;
  return ABBREVIATED_PLURAL.test(word) ? word.slice(0, -1) : singular(word);
}

/** What stands for a word in the index. Chinese goes by overlapping pairs, which no wrong cut can hide. */
export function termsOf(word: string): string[] {
  if (!isChinese(word)) return [stem(word)];
  const characters = Array.from(word);
  if (characters.length === 1) return characters;
  return characters.slice(1).map((second, index) => `${characters[index]}${second}`);
}

const SYNONYM = 0.75;
const TRANSLATION = 0.85;
const SUGGESTION = 0.65;
/** A spoken word is seldom in a tool's text, so what it suggests is as good as a synonym. */
const FORMAL = 0.8;

export const ACTIONS = ["read", "create", "update", "delete"] as const;

/** The words that have these uses, as `segment` would spell them. */
export function entriesFor(...uses: Extract<WordUse, `search.${string}`>[]): Set<string> {
  return new Set(wordsFor(...uses).map(spelt));
}

function spelt(entry: string): string {
  return entry.split(" ").map(stem).join(" ");
}

type Line = { targets: string[]; isOneWay: boolean };

const linesByEntry = new Map<string, Line[]>();
for (const { words, suggests } of searchMeanings()) {
  const sources = words.map(spelt);
  const line = { targets: suggests?.map(spelt) ?? sources, isOneWay: suggests !== undefined };
  for (const entry of sources) linesByEntry.set(entry, [...(linesByEntry.get(entry) ?? []), line]);
}

const stopWords = entriesFor("search.stop");
const grammar = entriesFor(
  "search.stop",
  "search.question",
  "search.opener",
  "search.command",
  ...ACTIONS.flatMap((action) => [`search.${action}`, `search.other.${action}`] as const),
);

export function isStopWord(word: string): boolean {
  return stopWords.has(word);
}

export function isKnown(entry: string): boolean {
  return linesByEntry.has(entry) || grammar.has(entry);
}

/** What a tool may say where a query says `entry`, each with how near it is, from 0 to 1. */
export function relatedTo(entry: string): Map<string, number> {
  const related = new Map<string, number>();
  for (const { targets, isOneWay } of linesOf(entry)) {
    for (const target of targets) {
      const alike = isChinese(target) === isChinese(entry) ? SYNONYM : TRANSLATION;
      const suggested = isChinese(target) && isChinese(entry) ? FORMAL : SUGGESTION;
      related.set(target, Math.max(related.get(target) ?? 0, isOneWay ? suggested : alike));
    }
  }
  return related;
}

function linesOf(entry: string): Line[] {
  const own = linesByEntry.get(entry);
  if (own || !/(?:ed|ing)$/.test(entry)) return own ?? [];
  const stem = stemmer(entry);
  return [...linesByEntry].flatMap(([other, lines]) =>
    other[0] === entry[0] && stemmer(other) === stem ? lines : [],
  );
}

/** A project's own sets of words with one meaning. Each entry is split into its words. */
export type Synonyms = string[][][];

export function readSynonyms(sets: string[][]): Synonyms {
  return sets.map((set) => set.map(wordsOf).filter((words) => words.length > 0));
}

/** For each set that the text has an entry of, the terms of each of its entries. */
export function synonymsIn(text: string, synonyms: Synonyms): string[][][] {
  const said = runOf(wordsOf(text));
  return synonyms
    .filter((set) => set.some((words) => said.includes(runOf(words))))
    .map((set) => set.map((words) => words.flatMap(termsOf)));
}

function wordsOf(text: string): string[] {
  return wordsInAnyScript(text).map(stem);
}

/** English matches by whole words, and Chinese anywhere, since it has no spaces. */
function runOf(words: string[]): string {
  return words.map((word) => (isChinese(word) ? word : ` ${word} `)).join("");
}

const LONGEST_CHINESE = 5;
const LONGEST_PHRASE = 4;

let segmenter: Intl.Segmenter | undefined;

/** The words of a text, English in the singular and Chinese cut apart. */
export function segment(text: string): string[] {
  return wordsInAnyScript(text).flatMap((word) =>
    isChinese(word) ? cutChinese(word) : stem(word),
  );
}

/** Joins the words of each phrase that the vocabulary has, such as `sign in`. */
export function joinPhrases(words: string[]): string[] {
  const joined: string[] = [];
  for (let start = 0; start < words.length;) {
    const length = longestKnown(words, start, LONGEST_PHRASE, " ") ?? 1;
    joined.push(words.slice(start, start + length).join(" "));
    start += length;
  }
  return joined;
}

/** The vocabulary goes first, because the general dictionary cuts trade words such as 下单 in two. */
function cutChinese(run: string): string[] {
  const characters = Array.from(run);
  const words: string[] = [];
  let unknown = "";
  for (let start = 0; start < characters.length;) {
    const length = longestKnown(characters, start, LONGEST_CHINESE, "");
    if (length === undefined) {
      unknown += characters[start++];
      continue;
    }
    words.push(...byDictionary(unknown), characters.slice(start, start + length).join(""));
    unknown = "";
    start += length;
  }
  return [...words, ...byDictionary(unknown)];
}

function byDictionary(text: string): string[] {
  if (text.length < 2) return text ? [text] : [];
  segmenter ??= new Intl.Segmenter("zh", { granularity: "word" });
  return Array.from(segmenter.segment(text), (part) => part.segment);
}

function longestKnown(
  parts: string[],
  start: number,
  most: number,
  joint: string,
): number | undefined {
  for (let length = Math.min(most, parts.length - start); length > 1; length--)
    if (isKnown(parts.slice(start, start + length).join(joint))) return length;
  return undefined;
}
