import type { Matches, Postings } from "./postings.js";
import type { Profile } from "./profile.js";
import { parseQuery, type Query } from "./query.js";
import { readRequest } from "./request.js";
import { matchesOf, scoreTools } from "./score.js";

export interface Corpus {
  postings: Postings;
  profiles: Profile[];
  priors: number[];
  accept: (name: string) => boolean;
}

/** Tools with their share of the best score, best first. */
type Ranking = [profile: Profile, share: number][];

const E = (k: string, v: number): number => +(process.env[k] ?? v);
const SHARES = { part: E("PART",0.9), rest: E("REST",0.6), lookup: E("LK",0.9), plain: E("PL",0.5), nextLookup: E("NL",0.5), nextHit: E("NH",0.8), twin: E("TW",0.8) };
const CONSIDERED = 10;

export function rankTools(given: string, corpus: Corpus): Profile[] {
  const { text, names, parts } = readRequest(given);
  const query = parseQuery(text, corpus.postings, names);
  const whole = rank(query, corpus);
  const isTask = names.length > 0 || parts.length > 0 || query.concepts.some((each) => /^[a-z]{3}/.test(each.wordings.at(-1)?.terms[0] ?? "") && each.weight === 1 && matchesOf(each, corpus.postings).size === 0);

  const steps = new Map<Profile, number>();
  const add = (ranking: Ranking, scale: number): void =>
    ranking.slice(0, CONSIDERED).forEach(([profile, share], place) =>
      steps.set(profile, Math.max(steps.get(profile) ?? 0, scale * share * SHARES.nextHit ** place)));
  add(whole, 1);
  for (const part of parts) add(rank(parseQuery(part, corpus.postings), corpus), SHARES.part);
  if (isTask && whole[0]) {
    const best = corpus.profiles.indexOf(whole[0][0]);
    const concepts = query.concepts.filter((each) => (matchesOf(each, corpus.postings).get(best) ?? 0) < E("COV",0.6));
    if (concepts.some(({ weight }) => weight === 1)) add(rank({ intent: [], concepts }, corpus), SHARES.rest);
  }

  const relevance = new Map(whole);
  const byName = new Map(corpus.profiles.map((profile) => [profile.name, profile]));
  const visit = (profile: Profile, share: number, depth: number): void => {
    for (const names of profile.lookups) {
      const lookups = names.filter(corpus.accept).flatMap((name) => byName.get(name) ?? []);
      lookups.forEach((lookup, place) => {
        const own = share * SHARES.nextLookup ** place * (1 + E("REL",0.5) * (relevance.get(lookup) ?? 0));
        const before = steps.get(lookup) ?? 0;
        steps.set(lookup, Math.max(before, own) + E("ACC",0.2) * Math.min(before, own));
        if (depth > 1) visit(lookup, own * E("DEEP",0.8), depth - 1);
      });
    }
  };
  for (const [profile, share] of [...steps]) visit(profile, share * (isTask ? SHARES.lookup : SHARES.plain), 2);

  const kept = whole.slice(0, isTask ? E("KT",5) : E("KP",5)).map(([profile]) => profile);
  const ordered = [...steps].sort(([, a], [, b]) => b - a).map(([profile]) => profile);
  return [...kept, ...ordered, ...whole.map(([profile]) => profile)];
}

function rank(query: Query, { postings, profiles, priors, accept }: Corpus): Ranking {
  const scores: Matches = scoreTools(query, postings, profiles);
  const byScore = (a: Ranking[number], b: Ranking[number]): number => b[1] - a[1];
  const scored = profiles.flatMap((profile, tool): Ranking => {
    const score = (scores.get(tool) ?? 0) * (priors[tool] ?? 1);
    return score > 0 && accept(profile.name) ? [[profile, score]] : [];
  }).sort(byScore);
  const seen = new Map<string, number>();
  const best = scored[0]?.[1] ?? 1;
  return scored.map(([profile, score]): Ranking[number] => {
    const key = `${profile.summary.join()} ${profile.actions[0]}`;
    const twins = seen.get(key) ?? 0;
    seen.set(key, twins + 1);
    return [profile, (score / best) * SHARES.twin ** twins];
  }).sort(byScore);
}
