import type { ToolListing } from "../../../../contract/catalog.js";
import { Postings } from "./postings.js";
import { priorsOf } from "./prior.js";
import { fieldsOf, type Profile, profileOf } from "./profile.js";
import { rankTools } from "./steps.js";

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
      const exact = query.trim();
      const isExact = ({ name, route }: Profile): boolean => name === exact || route === exact;
      const ranked = rankTools(query, { postings, profiles, priors, accept });
      const first = profiles.filter((profile) => isExact(profile) && accept(profile.name));
      return [...new Set([...first, ...ranked].map(({ name }) => name))];
    },
  };
}
