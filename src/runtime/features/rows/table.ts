import type { JsonObject } from "../../shape/outcome.js";
import type { Cell } from "./sheet.js";

/** A sheet's records, apart from what surrounds them. */
export interface Table {
  /** Absent when the first row is data, and columns are known by their letters. */
  headings?: string[];
  rows: JsonObject[];
  /** The lines above the headings, such as a title. */
  above: Cell[][];
  /** Lines that sum others, which a sum over `rows` must not count again. */
  totals: JsonObject[];
}

const MAX_TITLE_LINES = 20;
const TOTAL_LABEL = /^(?:合\s*计|总\s*计|小\s*计|(?:grand |sub-?)?totals?)\s*[:：]?$/i;
/** A year or a month may head a column, and an amount or an ID number does not. */
const VALUE = /\d{9}|^-?\d+\.\d+$/;

const isFilled = (cell: Cell | undefined): boolean => cell != null;
const filled = (row: Cell[]): Cell[] => row.filter(isFilled);
const isValue = (cell: Cell): boolean => VALUE.test(String(cell));

export function tableOf(grid: Cell[][]): Table {
  const lines = grid.filter((row) => row.some(isFilled));
  const columns = new Set<number>();
  for (const row of lines) row.forEach((cell, index) => isFilled(cell) && columns.add(index));

  const top = lines.slice(0, MAX_TITLE_LINES);
  const widest = Math.max(...top.map((row) => filled(row).length));
  const start = top.findIndex((row) => !isTitle(filled(row), widest));
  const [first = [], second] = lines.slice(start);
  const levels = first.some(isValue)
    ? []
    : second && isSubheading(first, second)
      ? [first, second]
      : [first];
  const keys = keysOf(
    levels,
    [...columns].toSorted((a, b) => a - b),
  );

  const table: Table = { rows: [], above: lines.slice(0, start).map(filled), totals: [] };
  if (levels.length > 0) table.headings = keys.map(([, key]) => key);
  for (const row of lines.slice(start + levels.length)) {
    const record = Object.fromEntries(keys.map(([index, key]) => [key, row[index] ?? null]));
    (isTotal(filled(row)) ? table.totals : table.rows).push(record);
  }
  return table;
}

/** A title fills one cell, and a line such as "Exported by:, Li" fills few and has a colon. */
function isTitle(cells: Cell[], widest: number): boolean {
  if (cells.length === widest) return false;
  return cells.length === 1 || cells.some((cell) => /[:：]/.test(String(cell)));
}

/** A heading that spans columns leaves gaps to its right, and the next line names those columns. */
function isSubheading(first: Cell[], second: Cell[]): boolean {
  const start = first.findIndex(isFilled);
  const fillsGap = second.some(
    (cell, index) => index > start && isFilled(cell) && !isFilled(first[index]),
  );
  const isText = filled(second).every(
    (cell) => typeof cell === "string" && !/^[\d\s.:/-]+$/.test(cell) && !isValue(cell),
  );
  const hasOwnGap = first.some((cell, index) => isFilled(cell) && !isFilled(second[index]));
  return fillsGap && isText && (hasOwnGap || filled(first).length * 2 <= filled(second).length);
}

function isTotal([label, ...others]: Cell[]): boolean {
  return TOTAL_LABEL.test(String(label)) && others.every((cell) => !/\p{L}{2}/u.test(String(cell)));
}

/** A repeated heading gets its column's letter in front, as `D.phone`, which masking still reads as `phone`. */
function keysOf(levels: Cell[][], columns: number[]): [number, string][] {
  const taken = new Set<string>();
  return columns.map((index) => {
    const cell = levels.findLast((row) => isFilled(row[index]))?.[index];
    let key = String(cell ?? letterOf(index)).replace(/\s+/g, " ");
    while (taken.has(key)) key = `${letterOf(index)}.${key}`;
    taken.add(key);
    return [index, key];
  });
}

function letterOf(index: number): string {
  return (
    (index < 26 ? "" : letterOf(Math.floor(index / 26) - 1)) +
    String.fromCharCode(65 + (index % 26))
  );
}
