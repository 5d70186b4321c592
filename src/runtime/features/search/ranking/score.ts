import { fitOf } from "./intent.js";
import type { Matches, Postings } from "./postings.js";
import type { Profile } from "./profile.js";
import type { Concept, Query } from "./query.js";
import { isChinese } from "../../../../base/lexicon/lexicon.js";
import { termsOf } from "./words.js";

/** What is left of the score of a tool whose own words the query does not mention at all. */
const UNFOCUSED = 0.4;
/** Chinese summaries have many formal words that nobody says. */
const UNFOCUSED_CHINESE = 0.7;
const SHARES = { summary: 0.4, path: 0.3, object: 0.3 };

/** Scores every tool that matches: how much of the query it covers, times how much of it the query covers. */
export function scoreTools(query: Query, postings: Postings, profiles: Profile[]): Matches {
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
    scores.set(tool, score * focus * fitOf(query.intent, profile.actions));
  }
  return scores;
}

export function matchesOf({ wordings }: Concept, postings: Postings): Matches {
  const best: Matches = new Map();
  for (const { terms, nearness } of wordings)
    for (const [tool, weight] of postings.matching(terms))
      best.set(tool, Math.max(best.get(tool) ?? 0, weight * nearness));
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
    for (const term of terms)
      mentioned.set(term, Math.max(mentioned.get(term) ?? 0, Math.sqrt(nearness)));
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
    SHARES.summary * share(profile.summary) +
    SHARES.path * share(profile.path) +
    SHARES.object * share(profile.object);
  // The author has said that these words mean this tool.
  return Math.max(own, ...profile.keywords.map(share));
}
