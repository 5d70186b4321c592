import type { ToolListing } from "../../../../contract/catalog.js";
import { type PostingList, Postings } from "./postings.js";
import { priorsOf } from "./prior.js";
import { fieldsOf, type Profile, profileOf } from "./profile.js";
import { rankTools } from "./steps.js";
import { readSynonyms } from "./synonyms.js";

export interface SearchIndex {
  /** The names of the matching tools that `accept` lets through, best first. */
  search: (query: string, accept: (name: string) => boolean) => string[];
}

/** An index as plain data, which a build can store. */
export interface IndexData {
  profiles: Profile[];
  postings: PostingList;
  priors: number[];
}

/** Indexes tools, after those that `earlier` holds. */
export function indexTools(listings: ToolListing[], earlier?: IndexData): IndexData {
  if (earlier && listings.length === 0) return earlier;
  const postings = new Postings(earlier?.postings);
  const profiles = [...(earlier?.profiles ?? [])];
  for (const listing of listings) {
    const profile = profileOf(listing);
    postings.add(profiles.length, fieldsOf(listing, profile));
    profiles.push(profile);
  }
  return { profiles, postings: postings.list(), priors: priorsOf(profiles) };
}

export function openIndex(data: IndexData, synonyms: string[][] = []): SearchIndex {
  const { profiles, priors } = data;
  const corpus = {
    profiles,
    priors,
    postings: new Postings(data.postings),
    byName: new Map(profiles.map((profile) => [profile.name, profile])),
    synonyms: readSynonyms(synonyms),
  };
  return {
    search(query, accept) {
      const exact = query.trim();
      const isExact = ({ name, route }: Profile): boolean => name === exact || route === exact;
      const first = profiles.filter((profile) => isExact(profile) && accept(profile.name));
      const ranked = rankTools(query, { ...corpus, accept });
      return [...new Set([...first, ...ranked].map(({ name }) => name))];
    },
  };
}
