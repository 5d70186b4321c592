import { wordsInAnyScript } from "../../../../base/case.js";
import { isChinese } from "../../../../base/lexicon/lexicon.js";
import { type Action, intentOf, isPlainVerb } from "./intent.js";
import type { Postings } from "./postings.js";
import {
  joinPhrases,
  segment,
  stem,
  type Synonyms,
  synonymsIn,
  entriesFor,
  isKnown,
  isStopWord,
  relatedTo,
  termsOf,
} from "./thesaurus.js";

/** One way in which a tool may put an idea. It needs all of the terms. */
interface Wording {
  terms: string[];
  nearness: number;
}

/** One idea of a query. A tool scores once for it, by its best wording. */
export interface Concept {
  weight: number;
  wordings: Wording[];
}

export interface Query {
  intent: Action[];
  concepts: Concept[];
  /** The words that it has in the plural, each as its singular. */
  plurals?: string[];
}

/** The intent already accounts for such a verb. */
const PLAIN_VERB = 0.25;
const OPPOSITE = 0.7;
const SINGLE_CHARACTER = 0.9;
const MINOR = 0.4;
const MINOR_WORDS =
  /^(?:my|our|i|me|who|all|every|detail|info|information|data|\d+|\p{Script=Han}|所有|全部|信息|数据)$/u;

const particles = entriesFor("search.particle");
const valueMarkers = entriesFor("search.valueMarker");

export function parseQuery(
  text: string,
  postings: Postings,
  synonyms: Synonyms,
  names: string[] = [],
): Query {
  const words = withParticle(joinPhrases(segment(text)));
  const values = startOfValues(words);
  const concepts = words.flatMap((word, index) => {
    if (isStopWord(word) || words.indexOf(word) < index) return [];
    const weight = weightOf(word) * (index > values ? MINOR : 1);
    return { weight, wordings: wordingsOf(word, postings) };
  });

  // Chinese pairs that straddle a cut find the words that the cut got wrong.
  const within = new Set(words.flatMap(termsOf));
  const pairs = new Set(wordsInAnyScript(text).filter(isChinese).flatMap(termsOf));
  for (const pair of pairs)
    if (!within.has(pair))
      concepts.push({ weight: MINOR, wordings: [{ terms: [pair], nearness: 1 }] });
  // A name may still be a word of the API, so it counts a little, and only as it is spelt.
  for (const word of new Set(names.flatMap(segment)))
    if (!isStopWord(word) && !words.includes(word))
      concepts.push({ weight: MINOR, wordings: [{ terms: termsOf(word), nearness: 1 }] });
  for (const set of synonymsIn([text, ...names].join(" "), synonyms))
    concepts.push({ weight: 1, wordings: set.map((terms) => ({ terms, nearness: 1 })) });
  const plurals = wordsInAnyScript(text).flatMap((word) => (stem(word) === word ? [] : stem(word)));
  return { intent: intentOf(words), concepts, plurals };
}

/** In "details about an order" the subject is still to come, so that marker does not count. */
function startOfValues(words: string[]): number {
  const subject = words.findIndex((word) => weightOf(word) === 1);
  const index = words.findIndex((word, at) => at > subject && valueMarkers.has(word));
  return index < 0 ? Infinity : index;
}

/** Reads "turn the alert off" as "turn off the alert". */
function withParticle(words: string[]): string[] {
  const [verb, ...rest] = words;
  const particle = rest.find((word) => particles.has(word) && isKnown(`${verb} ${word}`));
  // "In" and "on" before a noun are prepositions.
  if (particle === undefined || (/^[io]n$/.test(particle) && rest.at(-1) !== particle))
    return words;
  return [`${verb} ${particle}`, ...rest];
}

function weightOf(word: string): number {
  if (isStopWord(word)) return 0;
  if (isPlainVerb(word)) return PLAIN_VERB;
  if (word.length === 1 && isChinese(word) && isKnown(word)) return SINGLE_CHARACTER;
  return MINOR_WORDS.test(word) ? MINOR : 1;
}

function wordingsOf(entry: string, postings: Postings): Wording[] {
  const wordings: Wording[] = [];
  const add = (found: [string, number][], scale = 1): void => {
    for (const [term, nearness] of found)
      wordings.push({ terms: [term], nearness: nearness * scale });
  };
  for (const [phrase, nearness] of relatedTo(entry).set(entry, 1)) {
    const words = phrase.split(" ");
    // Stop words are not indexed, so `log in` matches no tool, rather than all about logs.
    wordings.push({ terms: words.flatMap(termsOf), nearness });
    if (words.length > 1 || isPlainVerb(phrase)) continue;
    add(postings.inflections(phrase), nearness);
    // A translation stands for the word itself. A synonym's lookalikes would be too far from it.
    if (phrase === entry || (isChinese(entry) && !isChinese(phrase)))
      add(postings.lookalikes(phrase), nearness);
  }
  // To unassign is to delete what assigning made.
  if (/^un[a-z]{3}/.test(entry) && intentOf([entry, "it"]).includes("delete"))
    wordings.push(
      ...wordingsOf(entry.slice(2), postings).map(({ terms, nearness }) => ({
        terms,
        nearness: nearness * OPPOSITE,
      })),
    );
  return wordings;
}

// A request in a user's own words may name things, and may ask for several.

const QUOTED = /"[^"]+"|“[^”]+”|「[^」]+」|《[^》]+》|(?<!\w)'[^']+'(?!\w)/g;
/** Capitalised words inside a sentence, a handle such as #general, or an email address. */
const PROPER =
  /(?<=[\p{L}\d,]\s+)\p{Lu}\p{Ll}[\p{L}\d]*(?: \p{Lu}[\p{L}\d]*)*|(?<![\w/])[#@][\w-]+|\S+@\S+\.\w+/gu;
const BETWEEN_PARTS =
  /[;；]|[.?!]\s+|,?\s+(?:and\s+then|and|then|after\s+that)\s+|,\s+|然后|并且|接着/i;

interface Request {
  /** The text without the names in it. */
  text: string;
  names: string[];
  /** Its clauses, when it has several. */
  parts: string[];
}

/** `isOfApi` tells a product's own capitalised words, such as Pull Requests, from names. */
export function readRequest(given: string, isOfApi: (name: string) => boolean): Request {
  const names: string[] = [];
  const take = (name: string): string => {
    names.push(name);
    return " ";
  };
  const text = given
    .replace(QUOTED, take)
    .replace(PROPER, (name) => (isOfApi(name) ? name : take(name)));
  const parts = text.split(BETWEEN_PARTS).filter((part) => /\p{L}/u.test(part));
  return { text, names, parts: parts.length > 1 ? parts : [] };
}
