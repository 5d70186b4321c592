import type { Rule } from "../../../contract/redaction.js";
import type { Span } from "./excerpt.js";
import { MASK, WITHHELD } from "./styles.js";

/** How a value was found. Where two ways find the same stretch, the first of these decides its mask. */
export const Found = { byName: 0, byRecurring: 1, byShape: 2, inDoubt: 3 } as const;

/** A stretch of text to hide. */
export interface Hit extends Span {
  found: number;
  rule: Rule;
  /** What it holds, decoded. It is absent for a whole record. */
  value?: string;
  /** It goes around the mask, where JSON had a bare value. */
  quote?: string;
}

/** Replaces each hit by its mask, and leaves every other character as it was. */
export function hide(text: string, hits: Hit[], maskOf: (hit: Hit) => string): string {
  hits.sort((a, b) => a.start - b.start || b.end - a.end || a.found - b.found);
  let result = "";
  let position = 0;
  for (let index = 0, hit; (hit = hits[index]);) {
    let { end, quote = "" } = hit;
    for (let next; (next = hits[++index]) && next.start < end;) {
      if (next.start === hit.start && next.end === hit.end) quote ||= next.quote ?? "";
      end = Math.max(end, next.end);
    }
    // Hits that only overlap are no one value, so they have no token and no partial form.
    const mask = hit.found === Found.inDoubt ? WITHHELD : end > hit.end ? MASK : maskOf(hit);
    result += text.slice(position, hit.start) + quote + mask + quote;
    position = end;
  }
  return result + text.slice(position);
}
