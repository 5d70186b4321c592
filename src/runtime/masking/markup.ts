import type { NameRules } from "./names.js";
import type { Span } from "./spans.js";

const OPENING_TAG = /<([\p{L}_][^\s<>/]*)(\s[^<>]*)?>/gu;
const NAMING_ATTRIBUTE = /\b(?:name|key|field|id)=["']([^"']*)["']/g;
const VALUE_ATTRIBUTE = /\b(?:value|content)=(["'])(.*?)\1/ds;
const DELIMITERS = [",", "\t", ";", "|"];
const MAX_HEADING_LENGTH = 64;

/** The content of `<idCard>`, and the content or value of `<field name="idCard">`. */
export function elementSpans(text: string, rules: NameRules): Span[] {
  if (!text.includes("<")) return [];
  const spans: Span[] = [];
  const unclosed = new Set<string>();
  for (const match of text.matchAll(OPENING_TAG)) {
    const [tag, name = "", attributes = ""] = match;
    if (match.index < (spans.at(-1)?.end ?? 0)) continue;
    const names = [name, ...[...attributes.matchAll(NAMING_ATTRIBUTE)].map(([, n = ""]) => n)];
    if (!names.some((each) => rules.matches(each))) continue;
    const value = VALUE_ATTRIBUTE.exec(tag)?.indices?.[2];
    if (value) spans.push({ start: match.index + value[0], end: match.index + value[1] });
    if (tag.endsWith("/>") || unclosed.has(name)) continue;
    const start = match.index + tag.length;
    const end = text.indexOf(`</${name}>`, start);
    if (end > start) spans.push({ start, end });
    else if (end < 0) unclosed.add(name);
  }
  return spans;
}

/** The cells under a masked heading, in CSV, TSV and Markdown tables. */
export function columnSpans(text: string, rules: NameRules): Span[] {
  if (!text.includes("\n")) return [];
  const spans: Span[] = [];
  const cell = ({ start, end }: Span): string => text.slice(start, end);
  for (const delimiter of DELIMITERS) {
    // Text with no delimiter at all may still be a CSV file of one column.
    if (delimiter !== "," && !text.includes(delimiter)) continue;
    let columns: number[] = [];
    let width = 0;
    for (const row of rowsOf(text, delimiter)) {
      if (columns.length > 0 && (row.length > 1 || width === 1)) {
        const cells = columns.flatMap((column) => row[column] ?? []);
        spans.push(...cells.filter((span) => /[^\s:-]/.test(cell(span))));
      } else if (row.length > 1 || width === 0) {
        width = row.length;
        columns = row.flatMap((span, index) => (isMaskedHeading(cell(span), rules) ? index : []));
      } else if (row.some((span) => span.end > span.start)) columns = [];
    }
  }
  return spans;
}

function isMaskedHeading(heading: string, rules: NameRules): boolean {
  // A long number or a colon belongs to data or prose.
  const isName = heading.length <= MAX_HEADING_LENGTH && !/\d{4}|[:=：]/.test(heading);
  return isName && rules.matches(heading);
}

/** Rows of cells, each without its padding and quotes. A quoted cell may span lines. */
function* rowsOf(text: string, delimiter: string): Generator<Span[]> {
  const quoted = ' *"((?:[^"]|""){0,10000})" *';
  const cell = new RegExp(`(?:${quoted}|([^${delimiter}\\n]*))([${delimiter}]|\\r?\\n|$)`, "dy");
  let row: Span[] = [];
  for (let match = cell.exec(text); match; match = cell.exec(text)) {
    const value = match[1] ?? match[2] ?? "";
    const [from = 0] = match.indices?.[1] ?? match.indices?.[2] ?? [];
    const start = from + value.length - value.trimStart().length;
    row.push({ start, end: start + value.trim().length });
    if (match[3] === delimiter) continue;
    yield row;
    row = [];
    if (match[3] === "") return;
  }
}
