import { isChinese } from "../../../../base/lexicon/lexicon.js";
import { fitOf } from "./intent.js";
import type { Postings, Matches } from "./postings.js";
import type { Profile } from "./profile.js";
import { parseQuery, type Query, readRequest, type Concept } from "./query.js";
import { type Synonyms, termsOf } from "./thesaurus.js";

interface Corpus {
  postings: Postings;
  profiles: Profile[];
  byName: Map<string, Profile>;
  priors: number[];
  synonyms: Synonyms;
  accept: (name: string) => boolean;
}

/** Tools, each with its share of the best score. */
type Shares = Map<Profile, number>;

/** How much a tool counts as a step, beside the best match of the whole request. */
const SHARES = {
  part: 0.9,
  /** A match for the words that the best tool leaves unexplained. */
  remainder: 0.6,
  lookupOfTask: 0.9,
  lookup: 0.5,
  nextLookup: 0.35,
  nextMatch: 0.9,
  /** A lookup that matches the request itself is the likelier one. */
  relevance: 0.5,
  /** Each further tool with the same summary, which would otherwise crowd out the rest. */
  twin: 0.8,
};
/** So many best matches come first, before any step. */
const KEPT = { task: 5, plain: 9 };
const CONSIDERED = 10;
const LOOKUP_DEPTH = 2;
const EXPLAINED = 0.6;

/** The best matches, then the other steps that the request needs, then the remaining matches. */
export function rankTools(given: string, corpus: Corpus): Profile[] {
  const { postings, synonyms } = corpus;
  const { text, names, parts } = readRequest(given, (name) => postings.isProminent(name));
  const query = parseQuery(text, postings, synonyms, names);
  const whole = rank(query, corpus);
  const matches = [...whole.keys()];
  const isTask = names.length > 0 || parts.length > 0 || hasForeignWord(query, postings);

  const steps: Shares = new Map();
  addBest(steps, whole, 1);
  for (const part of parts)
    addBest(steps, rank(parseQuery(part, postings, synonyms), corpus), SHARES.part);
  if (isTask && matches[0])
    addBest(steps, rank(remainderOf(query, matches[0], corpus), corpus), SHARES.remainder);

  const addLookups = (profile: Profile, share: number, depth: number): void => {
    for (const givers of profile.lookups) {
      const lookups = givers.filter(corpus.accept).flatMap((name) => corpus.byName.get(name) ?? []);
      for (const [place, lookup] of lookups.entries()) {
        const relevance = 1 + SHARES.relevance * (whole.get(lookup) ?? 0);
        const own = share * SHARES.nextLookup ** place * relevance;
        raise(steps, lookup, own);
        if (depth < LOOKUP_DEPTH) addLookups(lookup, own, depth + 1);
      }
    }
  };
  for (const [profile, share] of Array.from(steps))
    addLookups(profile, share * (isTask ? SHARES.lookupOfTask : SHARES.lookup), 1);

  const kept = matches.slice(0, isTask ? KEPT.task : KEPT.plain);
  return [...kept, ...bestFirst(steps).keys(), ...matches];
}

/** An English word that no tool has is most likely the name of a thing, which must be looked up. */
function hasForeignWord({ concepts }: Query, postings: Postings): boolean {
  return concepts.some(
    (concept) =>
      concept.weight === 1 &&
      /^[a-z]{3}/.test(concept.wordings.at(-1)?.terms[0] ?? "") &&
      matchesOf(concept, postings).size === 0,
  );
}

function remainderOf(query: Query, best: Profile, { postings, profiles }: Corpus): Query {
  const tool = profiles.indexOf(best);
  const left = query.concepts.filter(
    (concept) => (matchesOf(concept, postings).get(tool) ?? 0) < EXPLAINED,
  );
  return { intent: [], concepts: left.some(({ weight }) => weight === 1) ? left : [] };
}

function addBest(steps: Shares, ranking: Shares, scale: number): void {
  for (const [place, [profile, share]] of [...ranking].slice(0, CONSIDERED).entries())
    raise(steps, profile, scale * share * SHARES.nextMatch ** place);
}

/** Keeps the higher of a key's value and this one. */
function raise<Key>(values: Map<Key, number>, key: Key, value: number): void {
  values.set(key, Math.max(values.get(key) ?? 0, value));
}

function bestFirst(shares: Shares): Shares {
  return new Map([...shares].sort(([, a], [, b]) => b - a));
}

function rank(query: Query, { postings, profiles, priors, accept }: Corpus): Shares {
  const matches = scoreTools(query, postings, profiles);
  const scores: Shares = new Map();
  for (const [tool, profile] of profiles.entries()) {
    const score = (matches.get(tool) ?? 0) * (priors[tool] ?? 1);
    if (score > 0 && accept(profile.name)) scores.set(profile, score);
  }
  const best = Math.max(...scores.values());
  const seen = new Map<string, number>();
  for (const [profile, score] of bestFirst(scores)) {
    const key = `${profile.summary.join()} ${profile.actions[0]}`;
    const twins = seen.get(key) ?? 0;
    seen.set(key, twins + 1);
    scores.set(profile, (score / best) * SHARES.twin ** twins);
  }
  return bestFirst(scores);
}

/** What is left of the score of a tool whose own words the query does not mention at all. */
const UNFOCUSED = 0.4;
/** Chinese summaries have many formal words that nobody says. */
const UNFOCUSED_CHINESE = 0.7;
const ONE_FOR_MANY = 0.75;
const FIELD_SHARES = { summary: 0.4, path: 0.3, object: 0.3 };

/** Scores every tool that matches: how much of the query it covers, times how much of it the query covers. */
function scoreTools(query: Query, postings: Postings, profiles: Profile[]): Matches {
  const scores: Matches = new Map();
  for (const concept of query.concepts) {
    const matches = matchesOf(concept, postings);
    const weight = concept.weight * rarity(matches, profiles.length);
    for (const [tool, strength] of matches)
      scores.set(tool, (scores.get(tool) ?? 0) + weight * strength);
  }

  const mentioned = mentionedTerms(query, postings);
  for (const [tool, score] of scores) {
    const profile = profiles[tool];
    if (!profile) continue;
    const floor = profile.summary.some(isChinese) ? UNFOCUSED_CHINESE : UNFOCUSED;
    const focus = floor + (1 - floor) * focusOf(profile, mentioned);
    scores.set(
      tool,
      score * focus * fitOf(query.intent, profile.actions) * numberFit(query, profile),
    );
  }
  return scores;
}

/** A query about "runs" is less likely to want the read of one run. */
function numberFit({ plurals }: Query, { route, actions, object }: Profile): number {
  const readsOne = route?.endsWith("}") && actions[0] === "read";
  return readsOne && plurals?.includes(object.at(-1) ?? "") ? ONE_FOR_MANY : 1;
}

function matchesOf({ wordings }: Concept, postings: Postings): Matches {
  const best: Matches = new Map();
  for (const { terms, nearness } of wordings)
    for (const [tool, weight] of postings.matching(terms)) raise(best, tool, weight * nearness);
  return best;
}

/** Inverse document frequency, of the whole concept, so that a rare synonym cannot outscore the word itself. */
function rarity(matches: Matches, tools: number): number {
  let frequency = 0;
  for (const strength of matches.values()) frequency += strength;
  return Math.log(1 + tools / (frequency + 1 + tools / 100));
}

function mentionedTerms({ concepts }: Query, postings: Postings): Map<string, number> {
  const mentioned = new Map<string, number>();
  for (const { terms, nearness } of concepts.flatMap(({ wordings }) => wordings)) {
    if (postings.matching(terms).size === 0) continue;
    for (const term of terms) raise(mentioned, term, Math.sqrt(nearness));
  }
  return mentioned;
}

/** "Update an issue" is all about issues, and "Update an issue comment" only half. */
function focusOf(profile: Profile, mentioned: Map<string, number>): number {
  const credit = (word: string): number =>
    Math.max(...termsOf(word).map((term) => mentioned.get(term) ?? 0));
  const share = (words: string[]): number =>
    words.reduce((sum, word) => sum + credit(word), 0) / Math.max(words.length, 1);
  const own =
    FIELD_SHARES.summary * share(profile.summary) +
    FIELD_SHARES.path * share(profile.path) +
    FIELD_SHARES.object * share(profile.object);
  // The author has said that these words mean this tool.
  return Math.max(own, ...profile.keywords.map(share));
}
