/** A stretch of a text, from `start` up to `end`. */
export interface Span {
  start: number;
  end: number;
}

/** A stretch of the source that reads as something else, as an escape or a tag does. */
export interface Replacement extends Span {
  text: string;
}

/** Part of a source as it reads. Masking works on `text`, and changes only the source behind a value. */
export interface Excerpt extends Span {
  text: string;
  /** The replacements, each with its place in `text`. */
  shifts: readonly (Replacement & { at: number })[];
}

/** `replacements` lie within the span, in order. */
export function excerpt(
  source: string,
  { start, end }: Span,
  replacements: Iterable<Replacement> = [],
): Excerpt {
  const shifts: (Replacement & { at: number })[] = [];
  let text = "";
  let copied = start;
  for (const each of replacements) {
    text += source.slice(copied, each.start);
    shifts.push({ start: each.start, end: each.end, text: each.text, at: text.length });
    text += each.text;
    copied = each.end;
  }
  return { start, end, text: text + source.slice(copied, end), shifts };
}

/** What `decode` makes of each match of a global pattern within the span, where it differs. */
export function* matchesDecoded(
  source: string,
  { start, end }: Span,
  pattern: RegExp,
  decode: (written: string) => string,
): Generator<Replacement> {
  for (const { 0: written, index } of source.slice(start, end).matchAll(pattern)) {
    const text = decode(written);
    if (text !== written) yield { start: start + index, end: start + index + written.length, text };
  }
}

export const whole = (text: string): Span => ({ start: 0, end: text.length });

/** Where a stretch of an excerpt's text was written. */
export function inSource(part: Excerpt, { start, end }: Span): Span {
  return { start: characterAt(part, start).start, end: characterAt(part, end - 1).end };
}

function characterAt({ start, shifts }: Excerpt, index: number): Span {
  let [low, high] = [0, shifts.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((shifts[middle]?.at ?? 0) <= index) low = middle + 1;
    else high = middle;
  }
  const shift = shifts[low - 1];
  if (shift && index < shift.at + shift.text.length) return shift;
  const at = shift ? shift.end + index - shift.at - shift.text.length : start + index;
  return { start: at, end: at + 1 };
}

export function trimmed(source: string, { start, end }: Span): Span {
  const text = source.slice(start, end);
  const from = start + text.length - text.trimStart().length;
  return { start: from, end: from + text.trim().length };
}

const WIDE = /[０-９Ａ-Ｚａ-ｚ＋－＠．＝\u00a0\u3000]/g;

/** Full-width digits and letters, and wide spaces, as ASCII. Every character keeps its place. */
export function narrowed(text: string): string {
  return text.search(WIDE) < 0 ? text : text.replace(WIDE, (wide) => wide.normalize("NFKC"));
}
