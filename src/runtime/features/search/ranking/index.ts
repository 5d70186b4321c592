import type { ToolListing } from "../../../../contract/catalog.js";
import { type PostingList, Postings } from "./postings.js";
import { weightedTextsOf, type Profile, profileOf } from "./profile.js";
import { rankTools } from "./steps.js";
import { readSynonyms } from "./thesaurus.js";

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
    postings.add(profiles.length, weightedTextsOf(listing, profile));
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

const HUB_BONUS = 0.04;
const DEPTH_COST = 0.06;
const DEPRECATED = 0.7;

/**
 * How likely each tool is to be wanted, before any query. A basic operation has a short path, and
 * many others are built below it.
 */
function priorsOf(profiles: Profile[]): number[] {
  const paths = profiles.map(({ route = "" }) =>
    route
      .replace(/\{[^}]*\}/g, "{}")
      .split("/")
      .slice(1),
  );
  const below = new Map<string, number>();
  for (const path of paths) {
    let prefix = "";
    for (const part of path) {
      prefix += `/${part}`;
      below.set(prefix, (below.get(prefix) ?? 0) + 1);
    }
  }
  return profiles.map(({ path: words, isDeprecated }, index) => {
    const own = `/${paths[index]?.join("/")}`.replace(/(?:\/\{\})+$/, "");
    const hub = 1 + HUB_BONUS * Math.log2(below.get(own) ?? 1);
    return (hub / (1 + DEPTH_COST * words.length)) * (isDeprecated ? DEPRECATED : 1);
  });
}
