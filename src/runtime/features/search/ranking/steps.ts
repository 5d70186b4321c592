import type { Postings } from "./postings.js";
import type { Profile } from "./profile.js";
import { parseQuery, type Query } from "./query.js";
import { readRequest } from "./request.js";
import { matchesOf, scoreTools } from "./score.js";
import type { Synonyms } from "./synonyms.js";

export interface Corpus {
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

function raise(shares: Shares, profile: Profile, share: number): void {
  shares.set(profile, Math.max(shares.get(profile) ?? 0, share));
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
