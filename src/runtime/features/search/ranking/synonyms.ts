import { wordsInAnyScript } from "../../../../base/case.js";
import { isChinese } from "../../../../base/lexicon/lexicon.js";
import { stem, termsOf } from "./words.js";

/** A project's own sets of words with one meaning. Each entry is split into its words. */
export type Synonyms = string[][][];

export function readSynonyms(sets: string[][]): Synonyms {
  return sets.map((set) => set.map(wordsOf).filter((words) => words.length > 0));
}

/** For each set that the text has an entry of, the terms of each of its entries. */
export function synonymsIn(text: string, synonyms: Synonyms): string[][][] {
  const said = spelt(wordsOf(text));
  return synonyms
    .filter((set) => set.some((words) => said.includes(spelt(words))))
    .map((set) => set.map((words) => words.flatMap(termsOf)));
}

function wordsOf(text: string): string[] {
  return wordsInAnyScript(text).map(stem);
}

/** English matches by whole words, and Chinese anywhere, since it has no spaces. */
function spelt(words: string[]): string {
  return words.map((word) => (isChinese(word) ? word : ` ${word} `)).join("");
}
