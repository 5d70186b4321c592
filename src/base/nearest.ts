import { distance } from "fastest-levenshtein";

const simplify = (name: string): string => name.toLowerCase().replace(/[-_\s]/g, "");

/** The candidate that `name` is most likely a slip for, if any is close enough to suggest. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = simplify(name);
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(wanted.length / 3)) + 1;
  for (const candidate of candidates) {
    const other = simplify(candidate);
    const isPart =
      Math.min(wanted.length, other.length) > 1 &&
      (other.includes(wanted) || wanted.includes(other));
    const gap = Math.min(distance(wanted, other), isPart ? 2.5 : Infinity);
    if (gap < bestDistance) [best, bestDistance] = [candidate, gap];
  }
  return best;
}
