import { stemmer } from "stemmer";
import { ACTIONS } from "./vocabulary/actions.js";
import { BUSINESS } from "./vocabulary/business.js";
import {
  COMMAND_WORDS,
  OPENERS,
  OTHER_VERBS,
  PLAIN_VERBS,
  QUESTION_WORDS,
  STOP_WORDS,
} from "./vocabulary/grammar.js";
import { SOFTWARE } from "./vocabulary/software.js";
import { SPOKEN } from "./vocabulary/spoken.js";
import { isChinese, stem } from "./words.js";

const SYNONYM = 0.75;
const TRANSLATION = 0.85;
const SUGGESTION = 0.65;
/** A spoken word is seldom in a tool's text, so what it suggests is as good as a synonym. */
const FORMAL = 0.8;

/** The entries of a list with commas or line breaks between them, as `segment` would spell them. */
export function entriesOf(list: string): string[] {
  return list
    .trim()
    .split(/\s*[,\n]\s*/)
    .map((entry) => entry.split(" ").map(stem).join(" "));
}

interface Line {
  targets: string[];
  isOneWay: boolean;
}

// In `a, b, c` each stands for the others. In `a, b > c`, a query's a or b suggests c, and not the reverse.
const linesByEntry = new Map<string, Line[]>();
for (const text of [ACTIONS, SOFTWARE, BUSINESS, SPOKEN].flatMap((part) =>
  part.trim().split(/\n+/),
)) {
  const [sources = [], targets] = text.split(">").map(entriesOf);
  const line = { targets: targets ?? sources, isOneWay: targets !== undefined };
  for (const entry of sources) linesByEntry.set(entry, [...(linesByEntry.get(entry) ?? []), line]);
}

const stopWords = new Set(entriesOf(STOP_WORDS));
const grammar = new Set(
  [
    STOP_WORDS,
    QUESTION_WORDS,
    OPENERS,
    COMMAND_WORDS,
    ...Object.values(PLAIN_VERBS),
    ...Object.values(OTHER_VERBS),
  ].flatMap(entriesOf),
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
