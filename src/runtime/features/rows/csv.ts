import { dsvFormat } from "d3-dsv";
import type { Cell, Workbook } from "../../base/workbook.js";

const DELIMITERS = [",", "\t", ";", "|"];
const SAMPLE_LENGTH = 20_000;
/** Excel reads this first line as the delimiter. */
const STATED_DELIMITER = /^"?sep=(.)"?\r?\n/;
/** Exports write `="007"` so that Excel keeps the digits. */
const TEXT_FORMULA = /^="([^"]*)"$/;
const WITH_POINT =
  /^[-+]?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+|(?=\.))(?:\.\d+(?:E-\d+|E\+0?\d)?)?$/;
const WITH_COMMA = /^[-+]?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[. \u00a0\u202f]\d{3})+)(?:,\d+)?$/;
/** Whole numbers that all have this many digits, or more, are phone numbers or ids. */
const ID_DIGITS = 11;

export interface Csv extends Workbook {
  /** Gives the reader for the cells of a column. */
  typeOf?: (column: Cell[]) => (cell: Cell) => Cell;
}

/** Every cell is still text. With neither `sheets` nor `limit`, a quote is not closed. */
export function readCsv(given: string, maxCells: number): Csv {
  const whole = given.replace(/^\uFEFF/, "");
  const text = whole.replace(STATED_DELIMITER, "");
  const delimiter = STATED_DELIMITER.exec(whole)?.[1] ?? likelyDelimiter(text);
  if (hasStrayQuote(text, delimiter)) return {};
  let [width, cells] = [0, 0];
  const grid = dsvFormat(delimiter).parseRows(text, (row, index) => {
    width = Math.max(width, row.length);
    cells = width * (index + 1);
    return cells > maxCells ? null : row.map((cell) => cell.trim() || null);
  });
  if (cells > maxCells) return { limit: `${maxCells} cells` };
  return { sheets: [{ name: "", grid }], typeOf: (column) => readerFor(column, delimiter) };
}

/** A column holds numbers only if each of its cells is one, so that no code loses its zeros or digits. */
function readerFor(column: Cell[], delimiter: string): (cell: Cell) => Cell {
  const texts = column.filter((cell) => typeof cell === "string").map(plainly);
  const asText = (cell: Cell): Cell =>
    typeof cell === "string" ? cell.replace(TEXT_FORMULA, "$1") || null : cell;
  const { length } = texts[0] ?? "";
  const isId =
    texts.some(isTooLong) ||
    (length >= ID_DIGITS && texts.every((text) => text.length === length && /^\+?\d+$/.test(text)));
  if (isId || texts.length === 0) return asText;

  const hasPoints = texts.every((text) => WITH_POINT.test(text));
  // `1,234` may be a thousand, a fraction or a list, unless a decimal point in the column settles it.
  const [commas, points] = [",", "."].map((mark) => texts.some((text) => text.includes(mark)));
  if (hasPoints && commas && !points) return asText;
  if (!hasPoints && (delimiter === "," || !texts.every((text) => WITH_COMMA.test(text))))
    return asText;
  const [form, grouping] = hasPoints ? [WITH_POINT, /,/g] : [WITH_COMMA, /[.\s]/g];
  return (cell) =>
    typeof cell === "string" && form.test(plainly(cell))
      ? Number(plainly(cell).replace(grouping, "").replace(",", "."))
      : asText(cell);
}

/** More than 15 digits are lost in a number, unless a program printed them from one. */
function isTooLong(text: string): boolean {
  if (text.length <= 15 || text.replace(/\D/g, "").length <= 15) return false;
  return !text.includes(".") || String(Number(text)) !== text;
}

/** A numeral in ASCII with its sign in front, from full-width digits or an accountant's `(3.25)` or `3.25-`. */
function plainly(text: string): string {
  if (text.length > 24 || !/[−０-９]|[)-]$/.test(text)) return text;
  const ascii = text.normalize("NFKC").replace("−", "-");
  return ascii.replace(/^\(([\d.,]+[.,]\d+)\)$|^([\d.,]+)-$/, "-$1$2");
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
