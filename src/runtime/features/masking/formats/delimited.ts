import { dsvFormat } from "d3-dsv";
import {
  decodedExcerpt,
  excerpt,
  type Span,
  type TextContent,
  type TextField,
  type TextTable,
  trimmed,
} from "../reading.js";

const DELIMITERS = [",", "\t", ";", "|"];
/** Cells that are set apart by Chinese commas, by two spaces, or by any. */
const LOOSE_CELLS = [/[^，]+/g, /\S+(?: \S+)*/g, /\S+/g];
const MARKDOWN_RULE = /^:?-{2,}:?$/;
const PUNCTUATION = /[。，；！？]|[.!?](?:\s|$)/;
/** SQL's `(a, b) VALUES (1, 2), (3, 4)`, and PostgreSQL's `Key (a, b)=(1, 2)`. */
const TUPLES = /\([^()\n]{1,2000}\)(?:=|\s*values\s*)(?=\()/gi;
const TUPLE = /[\s,]*\((?:'[^']*'|\([^()]*\)|[^()']){0,5000}\)/y;
const TUPLE_CELL = /(?<=^\(|,)\s*(?:N?'((?:[^']|'')*)'|((?:\([^()]*\)|[^,()])*))/dg;

const quoteAs = (quote: string): string => quote + quote;

function cellAt(text: string, span: Span): TextField {
  const place = excerpt(text, trimmed(text, span));
  return { text: place.text, place };
}

/** CSV, TSV and Markdown. A text does not say which it is, so it is read as each that it could be. */
export function readDelimited(text: string): TextContent {
  const tables = DELIMITERS.filter((each) => text.includes(each)).map((delimiter): TextTable => {
    // A stray quote would swallow the rows after it, so then quotes are read as any other character.
    const rows =
      rowsOf(text, text, delimiter) ?? rowsOf(text, text.replaceAll('"', "'"), delimiter) ?? [];
    return { rows: withoutRules(rows), isGuess: (row) => isSentence(text, row) };
  });
  const quoted = tables.flatMap(({ rows }) => rows.flat().filter((cell) => cell.quoteAs));
  return { fields: quoted, tables };
}

/** Undefined if a quote is not closed where its cell ends. */
function rowsOf(source: string, text: string, delimiter: string): TextField[][] | undefined {
  let start = text.startsWith("\ufeff") ? 1 : 0;
  const rows: TextField[][] = [];
  for (const values of dsvFormat(delimiter).parseRows(text.slice(start))) {
    const row: TextField[] = [];
    for (const value of values) {
      const isQuoted = text[start] === '"';
      const written = isQuoted ? `"${value.replaceAll('"', '""')}"` : value;
      const end = start + written.length;
      if (isQuoted) {
        const isEnded = `${delimiter}\r\n`.includes(text.charAt(end));
        if (!isEnded || !text.startsWith(written, start)) return undefined;
        const inside = { start: start + 1, end: end - 1 };
        const place = decodedExcerpt(text, inside, /""/g, () => '"');
        row.push({ text: place.text, place, quoteAs });
      } else row.push(cellAt(source, { start, end }));
      start = end + (text.startsWith("\r\n", end) ? 2 : 1);
    }
    rows.push(row);
  }
  return rows;
}

function withoutRules(rows: TextField[][]): TextField[][] {
  return rows.filter(
    (row) =>
      !row.some(({ text = "" }) => MARKDOWN_RULE.test(text) && text.length > 2) ||
      !row.every(({ text }) => !text || MARKDOWN_RULE.test(text)),
  );
}

/** `Bring name, idCard, phone` has commas too. */
function isSentence(source: string, row: TextField[]): boolean {
  const follows = ({ place }: TextField): boolean =>
    place !== undefined && /^[,;] $/.test(source.slice(place.start - 2, place.start));
  return (
    row.some(({ text = "" }) => PUNCTUATION.test(text.replace(/[(（].*[)）]|\bNo\./gi, ""))) ||
    (row.some(follows) && row.some(({ text = "" }) => /\b[a-z]+ | [a-z]+\b/.test(text)))
  );
}

/** Lines as a table of one column, and as columns that only spaces or Chinese commas set apart. */
export function readAligned(text: string): TextTable[] {
  const lines = Array.from(text.matchAll(/^.*$/gm));
  return [/.+/g, ...LOOSE_CELLS].map((cells) => ({
    rows: lines.map(({ 0: line, index: offset }) =>
      // Where there are tabs, they alone set the cells apart.
      Array.from(/\S\t+\S/.test(line) ? [] : line.matchAll(cells), ({ 0: cell, index }) =>
        cellAt(text, { start: offset + index, end: offset + index + cell.length }),
      ),
    ),
    isGuess: () => true,
  }));
}

/** The rows that a database quotes in its errors. */
export function readTuples(text: string): TextTable[] {
  return Array.from(text.matchAll(TUPLES), ({ 0: heading, index }) => {
    const rows = [tupleCells(text, index, heading.slice(0, heading.indexOf(")") + 1))];
    TUPLE.lastIndex = index + heading.length;
    for (let match = TUPLE.exec(text); match; match = TUPLE.exec(text)) {
      const tuple = match[0].replace(/^[\s,]+/, "");
      rows.push(tupleCells(text, TUPLE.lastIndex - tuple.length, tuple));
    }
    for (const cell of rows[0] ?? []) cell.isHeading = true;
    return { rows };
  });
}

function tupleCells(text: string, offset: number, tuple: string): TextField[] {
  return Array.from(tuple.matchAll(TUPLE_CELL), ({ indices }) => {
    const [start = 0, end = 0] = indices?.[1] ?? indices?.[2] ?? [];
    return cellAt(text, { start: offset + start, end: offset + end });
  });
}
