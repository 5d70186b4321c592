import { stemmer } from "stemmer";
import { isChinese, searchMeanings, type Use, wordsFor } from "../../../../base/lexicon/lexicon.js";
import { stem } from "./words.js";

const SYNONYM = 0.75;
const TRANSLATION = 0.85;
const SUGGESTION = 0.65;
/** A spoken word is seldom in a tool's text, so what it suggests is as good as a synonym. */
const FORMAL = 0.8;

export const ACTIONS = ["read", "create", "update", "delete"] as const;

/** The words that have these uses, as `segment` would spell them. */
export function entriesFor(...uses: Extract<Use, `search.${string}`>[]): Set<string> {
  return new Set(wordsFor(...uses).map(spelt));
}

function spelt(entry: string): string {
  return entry.split(" ").map(stem).join(" ");
}

interface Line {
  targets: string[];
  isOneWay: boolean;
}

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
