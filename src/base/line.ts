/** Text as one line with no control characters, fit for a terminal, a comment or a table cell. */
export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ").trim();
}

/** Cuts text to `limit` UTF-16 units, at a word where one is near, and marks the cut. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const head = text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, "");
  return `${head.replace(/\s+\S{0,20}$/, "")}…`;
}
