export const MASK = "[redacted]";

/** A stretch of text to hide. `quote` goes around the mask, where JSON had a bare value. */
export interface Span {
  start: number;
  end: number;
  quote?: string;
}

export function hideSpans(text: string, spans: Span[]): string {
  if (spans.length === 0) return text;
  spans.sort((a, b) => a.start - b.start || b.end - a.end);
  let result = "";
  let position = 0;
  for (const { start, end, quote = "" } of spans) {
    if (start >= position) result += text.slice(position, start) + quote + MASK + quote;
    position = Math.max(position, end);
  }
  return result + text.slice(position);
}

export function patternSpans(text: string, patterns: readonly RegExp[]): Span[] {
  return patterns.flatMap((pattern) =>
    [...text.matchAll(pattern)]
      .filter((match) => match[0] !== "")
      .map((match) => ({ start: match.index, end: match.index + match[0].length })),
  );
}
