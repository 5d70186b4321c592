// The way into the lexicon. A server loads it only with search.

import { lazy, memoizeByText } from "../lazy.js";
import { MEANINGS, PATH_MEANINGS } from "./meanings.js";
import { SPOKEN } from "./spoken.js";
import { USES } from "./uses.js";

export type WordUse = keyof typeof USES;

/** `words` mean the same or, where `suggests` is present, each of them suggests those. */
export interface Meaning {
  words: string[];
  suggests?: string[];
}

const CHINESE = /\p{Script=Han}+/gu;

const tagged = memoizeByText(
  (use) => new Set(USES[use as WordUse].split(/\s+/).map((word) => word.replaceAll("_", " "))),
);

/** The uses whose tags start with this part. */
export function usesUnder(part: string): WordUse[] {
  return Object.keys(USES).filter((use): use is WordUse => use.startsWith(`${part}.`));
}

/** The words that have any of these uses. */
export function wordsFor(...uses: WordUse[]): string[] {
  return uses.flatMap((use) => [...tagged(use)]);
}

export function hasUse(word: string | undefined, ...uses: WordUse[]): boolean {
  return word !== undefined && uses.some((use) => tagged(use).has(word));
}

/** A group for a regular expression that matches the Chinese words of these uses, the longest first. */
export function chineseFor(...uses: WordUse[]): string {
  const words = wordsFor(...uses).filter(isChinese);
  return `(?:${words.sort((a, b) => b.length - a.length).join("|")})`;
}

export function isChinese(word: string): boolean {
  return word.charCodeAt(0) > 0xff && word.search(CHINESE) === 0;
}

export function searchMeanings(): Meaning[] {
  return meaningsIn(`${MEANINGS.replaceAll("*", "")}${SPOKEN}`);
}

/** Puts English for each run of Chinese whose words are all known. Part of a run could mean the opposite. */
export function translatePath(text: string): string {
  return text.replace(CHINESE, (run) => ` ${translate(run)?.join(" ") ?? run} `);
}

const englishFor = lazy(() => {
  const entries = meaningsIn(`${MEANINGS}${PATH_MEANINGS}`).flatMap(({ words }) => {
    const [english = "", ...chinese] = words
      .filter((word) => word.endsWith("*"))
      .map((word) => word.slice(0, -1));
    return chinese.map((word) => [word, english] as const);
  });
  return new Map(entries);
});

function translate(run: string): string[] | undefined {
  const words: string[] = [];
  for (let rest = run; rest !== "";) {
    let length = rest.length;
    while (length > 0 && !englishFor().has(rest.slice(0, length))) length--;
    if (length === 0) return undefined;
    words.push(englishFor().get(rest.slice(0, length)) ?? "");
    rest = rest.slice(length);
  }
  return words;
}

function meaningsIn(text: string): Meaning[] {
  return text
    .trim()
    .split(/\n+/)
    .map((line) => {
      const [words = [], suggests] = line.split(">").map((side) => side.trim().split(/\s*,\s*/));
      return { words, suggests };
    });
}
