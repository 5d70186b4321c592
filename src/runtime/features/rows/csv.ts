import { dsvFormat } from "d3-dsv";
import { type Cell, type Sheet, checkCells } from "./sheet.js";

const DELIMITERS = [",", "\t", ";", "|"];
const SAMPLE_LENGTH = 20_000;
/** Excel reads this first line as the delimiter. */
const STATED_DELIMITER = /^sep=(.)\r?\n/;
/** Exports write `="007"` so that Excel keeps the digits. */
const TEXT_FORMULA = /^="([^"]*)"$/;

/** Cells stay text, since CSV cannot tell an amount from a code. Undefined if a quote is not closed. */
export function readCsv(given: string): Sheet | undefined {
  const whole = given.replace(/^\uFEFF/, "");
  const text = whole.replace(STATED_DELIMITER, "");
  const delimiter = STATED_DELIMITER.exec(whole)?.[1] ?? likelyDelimiter(text);
  if (hasStrayQuote(text, delimiter)) return undefined;
  let width = 0;
  const grid = dsvFormat(delimiter).parseRows(text, (row, index) => {
    width = Math.max(width, row.length);
    checkCells(width * index);
    return row.map(cellOf);
  });
  return { name: "", grid };
}

function cellOf(text: string): Cell {
  return text.trim().replace(TEXT_FORMULA, "$1") || null;
}

/** The one that splits the most lines into the same number of cells, and then into the most cells. */
function likelyDelimiter(text: string): string {
  const sample = text.slice(0, SAMPLE_LENGTH);
  const scored = DELIMITERS.map((delimiter) => {
    const lines = new Map<number, number>();
    for (const { length } of dsvFormat(delimiter).parseRows(sample))
      if (length > 1) lines.set(length, (lines.get(length) ?? 0) + 1);
    const [width = 0, count = 0] = [...lines].toSorted((a, b) => b[1] - a[1])[0] ?? [];
    return { delimiter, width, count };
  });
  return scored.toSorted((a, b) => b.count - a.count || b.width - a.width)[0]?.delimiter ?? ",";
}

/** The parser would put every later row into that one cell. */
function hasStrayQuote(text: string, delimiter: string): boolean {
  const isEdge = (index: number): boolean => `${delimiter}\r\n`.includes(text.charAt(index));
  for (let at = text.indexOf('"'); at >= 0; at = text.indexOf('"', at + 1)) {
    if (!isEdge(at - 1)) continue;
    at = text.indexOf('"', at + 1);
    while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
    if (at < 0 || !isEdge(at + 1)) return true;
  }
  return false;
}
