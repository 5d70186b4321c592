import type { Match, NameRules } from "../../../wire/field-names.js";
import { kindOf } from "../../../wire/private-names.js";
import type { Excerpt, Span } from "./excerpt.js";
import { type Field, MAX_DEPTH, CHARACTERS_PER_STEP } from "./field.js";
import { Found, type Hit } from "./hits.js";
import { labelledValues } from "./prose/labels.js";

/** A value that stands under a masked name. */
export interface NamedValue extends Match {
  text: string;
  /** It is one part of a masked record. */
  isPart: boolean;
}

/** What a text holds under masked names, and the texts that are written inside it. */
export interface Reading {
  text: string;
  hits: Hit[];
  values: NamedValue[];
  inner: (Pick<Field, "isBare" | "quoteAs"> & { place: Excerpt; reading: Reading })[];
  /** What the whole text says, if it is base64. */
  encoded?: Reading;
  /** The rows or items of the lists in it. */
  lists?: RecordList[];
}

/** The records of one list in a text, in order, each with those of its masked values that are not unique. */
export interface RecordList {
  records: (Span & { values: string[] })[];
  values: Set<string>;
}

/** Whether a recurring value stands in another record than the ones that have it. */
export function isOthers({ found, start, value = "" }: Hit, { lists = [] }: Reading): boolean {
  if (found !== Found.byRecurring) return false;
  return lists.some(({ records, values }) => {
    if (!values.has(value)) return false;
    let [low, high] = [0, records.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((records[middle]?.end ?? 0) <= start) low = middle + 1;
      else high = middle;
    }
    const record = records[low];
    return record !== undefined && record.start <= start && !record.values.includes(value);
  });
}

/** The parts of a masked record that only classify it. */
export const CLASSIFYING =
  /(?:type|kind|status|gender|country|currency|use|类型|状态|性别)$|^xmlns|:nil$|^(?:class|style|id)$/i;

/** Reads a text as running text and nothing else, which needs no library. */
export function readProse(text: string, rules: NameRules): Reading {
  const reading: Reading = { text, hits: [], values: [], inner: [] };
  if (/[:：=＝】是为]|\d{3}| is /.test(text)) addProse(reading, rules, false);
  return reading;
}

/** While a text has escapes, only a value's own quotes can tell where it ends. */
export function addProse(
  { text, hits, values }: Reading,
  rules: NameRules,
  hasEscapes: boolean,
): void {
  for (const { start, end, quote, isEnclosed, match } of labelledValues(text, rules)) {
    if (hasEscapes && !isEnclosed) continue;
    const value = text.slice(start, end);
    hits.push({ start, end, quote, value, rule: match.rule, found: Found.byName });
    values.push({ ...match, text: value, isPart: false });
  }
}

/** The values in a masked field. A part's own name says best what kind it is. */
export function* namedValues(
  field: Field,
  match: Match,
  isPart = false,
  depth = 0,
): Generator<NamedValue> {
  if (field.text) yield { ...match, text: field.text, isPart };
  for (const each of (depth < MAX_DEPTH && field.fields) || []) {
    const { name = "value" } = each;
    if (CLASSIFYING.test(name)) continue;
    const own = kindOf(name);
    const isGeneric =
      own === "other" ||
      (match.kind === "address" && own === "person" && !/^name$|人|姓名/i.test(name));
    const kind = isGeneric || match.kind === "secret" ? match.kind : own;
    yield* namedValues(each, { ...match, kind }, isPart || name !== "value", depth + 1);
  }
}

/**
 * A long text is read in pieces, since parsing it whole would hold up every other call and take many
 * times its size in memory. What comes before `start` only gives the piece its context.
 */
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
