import type { ToolListing } from "../../../../contract/catalog.js";
import { Postings } from "./postings.js";
import { priorsOf } from "./prior.js";
import { fieldsOf, type Profile, profileOf } from "./profile.js";
import { parseQuery } from "./query.js";
import { scoreTools } from "./score.js";

export interface SearchIndex {
  /** The names of the matching tools that `accept` lets through, best first. */
  search(query: string, accept: (name: string) => boolean): string[];
}

export function createSearchIndex(listings: ToolListing[]): SearchIndex {
  const postings = new Postings();
  const profiles: Profile[] = [];
  for (const listing of listings) {
    const profile = profileOf(listing);
    postings.add(profiles.length, fieldsOf(listing, profile));
    profiles.push(profile);
  }
  const priors = priorsOf(profiles);

  return {
    search(query, accept) {
      const scores = scoreTools(parseQuery(query, postings), postings, profiles);
      const exact = query.trim();
      return profiles
        .map(({ name, route }, tool) => ({
          name,
          score:
            name === exact || route === exact
              ? Number.MAX_VALUE
              : (scores.get(tool) ?? 0) * (priors[tool] ?? 1),
        }))
        .filter(({ name, score }) => score > 0 && accept(name))
        .sort((a, b) => b.score - a.score)
        .map(({ name }) => name);
    },
  };
}
