import { nearest } from "../../base/nearest.js";
import { someOf } from "../../base/plural.js";

const MOST_LISTED = 12;

/** A fix for a name that is not known: the nearest candidate, or else a list of them. */
export function suggest(name: string, candidates: Iterable<string>): string | undefined {
  const all = [...candidates];
  const best = nearest(name, all);
  if (best !== undefined) return `Did you mean "${best}"?`;
  if (all.length === 0) return undefined;
  return `Use one of: ${someOf(all, MOST_LISTED)}.`;
}
