import { nearest } from "../contract/nearest.js";

const MOST_LISTED = 12;

/** A fix for a name that is not known: the nearest candidate, or else a list of them. */
export function suggest(name: string, candidates: Iterable<string>): string | undefined {
  const all = [...candidates];
  const best = nearest(name, all);
  if (best !== undefined) return `Did you mean "${best}"?`;
  if (all.length === 0) return undefined;
  const more = all.length > MOST_LISTED ? ` and ${all.length - MOST_LISTED} more` : "";
  return `Use one of: ${all.slice(0, MOST_LISTED).join(", ")}${more}.`;
}
