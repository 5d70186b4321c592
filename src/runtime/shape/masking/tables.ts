import type { NameRules } from "../../../contract/field-names.js";
import type { Span } from "./spans.js";

const DELIMITERS = [",", "\t", ";", "|"];
const MAX_HEADING_LENGTH = 64;
const LONG_NUMBER = /\d{6}/;
const SENTENCE = /[。，；：！？]|[.:!?](?:\s|$)/;
const MARKDOWN_RULE = /^:?-{3,}:?$/;
const HTML_TABLE_TAG = /<(\/?)(t[dhr]|table)\b[^<>]*>/gi;
const HEADINGS_KEY = /^(?:col(?:umn)?s|column_?names|head(?:er)?s?|fields|titles)$/i;

/** The masked cells of CSV, TSV, Markdown and HTML tables. */
export function tableSpans(text: string, rules: NameRules): Span[] {
  const textOf = ({ start, end }: Span): string => text.slice(start, end);
  const shownIn = (span: Span): string =>
    textOf(span)
      .replace(/<[^<>]*>/g, "")
      .trim();
  const inHtml = /<t[dh]\b/i.test(text)
    ? htmlTables(text).flatMap((rows) => maskedCells(rows, shownIn, rules))
    : [];
  if (!text.includes("\n")) return inHtml;
  // Text with no delimiter at all may still be a CSV file of one column.
  const used = DELIMITERS.filter((delimiter) => delimiter === "," || text.includes(delimiter));
  const inList = ({ start }: Span): boolean => /^[,;] $/.test(text.slice(start - 2, start));
  return inHtml.concat(
    used.flatMap((delimiter) => maskedCells(rowsOf(text, delimiter), textOf, rules, inList)),
  );
}

/** The masked cells of a JSON table: a list of rows, or `{ columns, rows }`. */
export function tableValues(value: object, rules: NameRules): unknown[] {
  const textOf = (cell: unknown): string =>
    typeof cell === "object" ? "" : String(cell as string);
  if (Array.isArray(value)) {
    return Array.isArray(value[0]) ? maskedCells(value.filter(Array.isArray), textOf, rules) : [];
  }
  const fields = value as Record<string, unknown>;
  const headings = Object.keys(fields)
    .filter((key) => Array.isArray(fields[key]) && HEADINGS_KEY.test(key))
    .flatMap((key) => fields[key]);
  // A heading may be an object, such as `{ name, type }`.
  const columns = headings.flatMap((heading, index) => {
    const names: unknown[] = typeof heading === "object" ? Object.values(heading ?? {}) : [heading];
    return names.some((name) => typeof name === "string" && rules.matches(name)) ? index : [];
  });
  if (columns.length === 0) return [];
  const rows: unknown[][] = Object.values(fields).flat().filter(Array.isArray);
  return rows.flatMap((row) => columns.map((column) => row[column]));
}

/**
 * The cells under a masked heading, and those to the right of a masked label.
 * `inList` tells a heading that may only be a word in a sentence's list.
 */
function maskedCells<Cell>(
  rows: Iterable<Cell[]>,
  textOf: (cell: Cell) => string,
  rules: NameRules,
  inList: (cell: Cell) => boolean = () => false,
): Cell[] {
  const found: Cell[] = [];
  let columns: number[] = [];
  let width = 0;
  /** What a cell of those columns must hold to be masked. */
  let content = /./;
  let isPastHeading = false;
  for (const row of rows) {
    const texts = row.map(textOf);
    const [first = ""] = texts;
    const isValue = (text: string, at: number): boolean =>
      at > 0 &&
      (isPastHeading ? text !== "" : LONG_NUMBER.test(text)) &&
      isMaskedName(texts[at - 1] ?? "", rules);
    const values = texts.flatMap((text, at) => (isValue(text, at) ? at : []));
    const isHidden = (at: number): boolean =>
      values.includes(at) || (columns.includes(at) && content.test(texts[at] ?? ""));

    if (row.length === 1 && (width > 1 || (width === 1 && SENTENCE.test(first)))) {
      // A line of text ends a table, and a blank one ends only Markdown's.
      isPastHeading = false;
      if (first !== "") columns = [];
      continue;
    }
    found.push(...row.filter((_, at) => isHidden(at)));
    if (columns.length > 0 || (row.length === 1 && width > 0)) continue;
    width = row.length;
    isPastHeading ||= texts.some((text) => MARKDOWN_RULE.test(text));
    columns = texts.flatMap((text, at) => (isMaskedName(text, rules) ? at : []));
    // What may be a label, or a word in a sentence, heads a column of long numbers at most.
    content = values.length > 0 || row.some(inList) ? LONG_NUMBER : /[^\s:-]/;
  }
  return found;
}

function isMaskedName(text: string, rules: NameRules): boolean {
  // A long number or a colon belongs to data or prose.
  const isName = text.length <= MAX_HEADING_LENGTH && !/\d{4}|[:=：]/.test(text);
  return isName && rules.matches(text);
}

/** A cell ends at the next table tag, since HTML lets its own closing tag be left out. */
function htmlTables(text: string): Span[][][] {
  const tables: Span[][][] = [[]];
  let start: number | undefined;
  for (const { 0: tag, 1: closing, 2: name = "", index } of text.matchAll(HTML_TABLE_TAG)) {
    if (start !== undefined) tables.at(-1)?.at(-1)?.push({ start, end: index });
    start = !closing && /^t[dh]$/i.test(name) ? index + tag.length : undefined;
    if (!closing && /^table$/i.test(name)) tables.push([]);
    if (!closing && /^tr$/i.test(name)) tables.at(-1)?.push([]);
  }
  return tables;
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
