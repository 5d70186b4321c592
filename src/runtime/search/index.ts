import MiniSearch from "minisearch";
import type { ToolListing } from "../catalog.js";

export interface SearchIndex {
  /** The names of the matching tools that `accept` lets through, best first. */
  search(query: string, accept: (name: string) => boolean): string[];
}

const segmenter = new Intl.Segmenter("zh", { granularity: "word" });

/** Splits identifiers into words, and Chinese too, which has no spaces. */
function tokenize(text: string): string[] {
  const runs = text.replace(/([a-z\d])([A-Z])/g, "$1 $2").match(/[\p{L}\p{N}]+/gu) ?? [];
  return runs.flatMap((run) =>
    /^\w+$/.test(run) ? run : [...segmenter.segment(run)].map(({ segment }) => segment),
  );
}

export function createSearchIndex(listings: ToolListing[]): SearchIndex {
  const index = new MiniSearch({
    idField: "name",
    fields: ["name", "title", "description", "route", "tags", "keywords"],
    tokenize,
    searchOptions: { boost: { name: 3, title: 2, keywords: 3 }, prefix: (term) => term.length > 3 },
  });
  index.addAll(
    listings.map(({ definition: { name, title, description }, route, tags, keywords }) => ({
      name,
      title,
      description,
      route,
      tags: tags?.join(" "),
      keywords: keywords?.join(" "),
    })),
  );
  return {
    search: (query, accept) =>
      index
        .search(query)
        .map(({ id }) => String(id))
        .filter(accept),
  };
}
