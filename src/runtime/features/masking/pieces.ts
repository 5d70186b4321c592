// A long text is read in pieces, since parsing it whole would hold up every other call and take
// many times its size in memory.
import type { NameRules } from "../../../wire/field-names.js";
import { CHARACTERS_PER_STEP } from "./survey.js";

/** A stretch of a text, from `start` on. What comes before `start` gives it its context. */
export interface Piece {
  text: string;
  start: number;
}

const CONTEXT = 1000;
const MAX_SEARCH = 20_000;
/** Where a record ends, best first: in a table of HTML, in lines, in JSON, in XML and in prose. */
const BREAKS = [/<\/tr>/gi, /\n/g, /[}\]],(?=\s*[{["])/g, /<\/[^<>]+>(?=<[^/])/g, /[。.;；] ?/g];
/** A line or a row that has no long number, and so may be a heading. */
const HEADING = /<tr\b(?:(?!<\/tr>|\d{4})[^]){1,4000}<\/tr>|^(?:(?!\d{4})[^\n<]){1,4000}\n/gim;

/** The first break after `from` that is inside no quoted cell and no PEM block. `start` is an earlier break. */
function breakAfter(text: string, start: number, from: number): number {
  if (from >= text.length) return text.length;
  const ahead = text.slice(from, from + MAX_SEARCH);
  for (const pattern of BREAKS) {
    let tries = 0;
    for (const { 0: found, index } of ahead.matchAll(pattern)) {
      const end = from + index + found.length;
      const before = text.slice(start, end);
      const isQuoted = found === "\n" && before.split('"').length % 2 === 0 && ++tries < 20;
      if (!isQuoted && before.lastIndexOf("-----BEGIN") <= before.lastIndexOf("-----END"))
        return end;
    }
  }
  return from + MAX_SEARCH < text.length ? breakAfter(text, start, from + MAX_SEARCH) : text.length;
}

/** Each piece is led by the start of the text, the latest heading with a masked name, and the records just before it. */
export function* piecesOf(text: string, rules: NameRules): Generator<Piece> {
  // Base64 is judged as a whole.
  if (text.length <= 2 * CHARACTERS_PER_STEP || /^[\w+/\r\n-]+$/.test(text.slice(100, CONTEXT)))
    return yield { text, start: 0 };
  const top = text.slice(0, Math.min(breakAfter(text, 0, CONTEXT), MAX_SEARCH));
  let [lead, heading] = ["", ""];
  for (let start = 0; start < text.length;) {
    const last = breakAfter(text, start, start + CHARACTERS_PER_STEP);
    const end = breakAfter(text, last, last + CONTEXT);
    const own = text.slice(start, end);
    yield { text: lead + own, start: lead.length };
    if (rules.mayName(own)) {
      const isHeading = (line: string): boolean =>
        /[,;|\t<]/.test(line) && !/[:：=]\s*[^"\s]/.test(line) && rules.mayName(line);
      heading = own.match(HEADING)?.findLast(isHeading) ?? heading;
    }
    lead = top + (top.includes(heading) ? "" : heading) + text.slice(last, end).slice(-MAX_SEARCH);
    start = end;
  }
}
