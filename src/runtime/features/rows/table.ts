import type { JsonObject } from "../../../base/json.js";
import { groupBy } from "../../../base/order.js";
import { pause } from "../../base/memory.js";
import type { Cell, Sheet } from "../../base/workbook.js";
import type { Csv } from "./csv.js";
import { amountOf, totalsIn } from "./totals.js";

/** One table of a sheet: its records, apart from what surrounds them. */
export interface Table {
  /** Absent when the first row is data, and columns are known by their letters. */
  headings?: string[];
  rows: JsonObject[];
  /** Lines that sum others, which a sum over `rows` must not count again. */
  totals: JsonObject[];
  /** The lines above the headings, such as a title. */
  above: Cell[][];
  /** Remarks between and under the rows. They keep their keys, by which masking knows them. */
  below: JsonObject[];
  /** What a sum or a count over the rows could get wrong. */
  doubts: string[];
}

interface Reading {
  typeOf?: Csv["typeOf"];
  /** Whether masking knows a heading, which must then be in the key of each column under it. */
  covers: (heading: string) => boolean;
}

const MAX_TITLE_LINES = 30;
const MAX_HEADING_LINES = 3;
const MAX_TABLES = 20;
/** A year or a month may head a column, and an amount or an ID number does not. */
const VALUE = /\d{9}|^-?\d+[.,]\d+$/;
const DATE = /^\d[\d\s.:/T-]+$/;
const PLACEHOLDER = /^(?:n\/?a|null|none|tb[ad]|pending|unknown|[-—/]+|无|待定|未知)$/i;
/** A name for the value beside it, as in `Account:`. */
const CAPTION = /\p{L}\s*[:：]$/u;
/** A caption with its value, as in `制表人：李四`. */
const CAPTIONED = /\p{L}\s*(?:：|:\s|:$)|\p{sc=Han}:/u;
const REMARK = /\p{L}\s*[:：]|^[#*-]|^共.*[条笔]|。$|(?: \S+){3}\.$/u;

const isFilled = (cell: Cell | undefined): boolean => cell != null;
const filled = (line: Cell[]): Cell[] => line.filter(isFilled);
const isValue = (cell: Cell): boolean => VALUE.test(String(cell));
const isFigure = (cell: Cell | undefined): boolean =>
  amountOf(cell) !== undefined || DATE.test(String(cell));
const isLabels = (line: Cell[]): boolean =>
  filled(line).length > 1 &&
  !filled(line).some((cell) => isFigure(cell) || isValue(cell) || PLACEHOLDER.test(String(cell)));

/** A sheet's lines that are not blank, with what its layout says about them. */
interface Layout {
  lines: Cell[][];
  afterBlank: Set<Cell[]>;
  /** The merges that start in each line. */
  merges: Map<Cell[], NonNullable<Sheet["merges"]>>;
  grid: Cell[][];
}

export async function tablesOf({ grid, merges = [] }: Sheet, reading: Reading): Promise<Table[]> {
  const byLine = groupBy(merges, ({ startRow }) => grid[startRow] ?? []);
  const layout: Layout = { lines: [], afterBlank: new Set(), merges: byLine, grid };
  grid.forEach((line, y) => {
    if (!line.some(isFilled)) return;
    if (y > 0 && layout.lines.at(-1) !== grid[y - 1]) layout.afterBlank.add(line);
    layout.lines.push(line);
  });

  const tables: Table[] = [];
  while (layout.lines.length > 0)
    tables.push(await takeTable(layout, reading, tables.length < MAX_TABLES));
  return tables;
}

/** Reads the first table of the layout, and leaves there the lines of any further ones. */
async function takeTable(
  layout: Layout,
  { typeOf, covers }: Reading,
  maySplit: boolean,
): Promise<Table> {
  const { lines, afterBlank } = layout;
  const start = headingIndex(layout);
  const levels = lines[start]?.some(isValue) ? [] : lines.slice(start, start + 1);
  while (levels.length > 0 && levels.length < MAX_HEADING_LINES) {
    if (!isSubheading(start + levels.length, layout, levels.length === 1)) break;
    levels.push(lines[start + levels.length] ?? []);
  }
  // A printed report repeats its headings on each page.
  const isHeading = (line: Cell[]): boolean =>
    levels.some((level) => line.every((cell, x) => cell === (level[x] ?? null)));
  const rest = lines.slice(start + levels.length).filter((line) => !isHeading(line));
  const next = rest.findIndex(
    (line, y) => maySplit && afterBlank.has(line) && y > 0 && startsTable(rest, y),
  );
  layout.lines = next < 0 ? [] : rest.splice(next);

  const used = new Set<number>();
  for (const line of [...levels, ...rest]) line.forEach((cell, x) => isFilled(cell) && used.add(x));
  const columns = [...used].toSorted((a, b) => a - b);
  const keys = keysOf(levels, columns, layout, covers);
  const remarks = remarksIn(rest, columns.length, layout);
  if (levels.length > 0 && isUnits(rest)) remarks.add(rest[0] ?? []);
  const body = rest.filter((line) => !remarks.has(line));
  const repeated = repeatMerged(body, layout);
  await pause();
  const { totals, doubtful } = totalsIn(body);
  const rows = body.filter((line) => !totals.has(line));

  await pause();
  const readers = columns.map((x) => typeOf?.(rows.map((line) => line[x] ?? null)));
  const recordOf = (line: Cell[]): JsonObject =>
    Object.fromEntries(
      columns.map((x, index) => {
        const cell = line[x] ?? null;
        return [keys[index], readers[index] ? readers[index](cell) : cell];
      }),
    );
  await pause();
  // A number in the first column is the key of its group, which nobody adds up.
  repeated.delete(columns[0] ?? 0);
  const doubts = [...repeated].map(
    (x) =>
      `The numbers under ${keys[columns.indexOf(x)]} are merged over rows and repeat in each, so a sum counts them more than once.`,
  );
  if (doubtful)
    doubts.push(`The last row is labelled ${doubtful}, but is not the sum of the others.`);
  return {
    headings: levels.length > 0 ? keys : undefined,
    rows: rows.map(recordOf),
    totals: [...totals].map(recordOf),
    above: lines.slice(0, start).map(filled),
    below: [...remarks].map(recordOf),
    doubts,
  };
}

/** The first line that is no title, unless a later one has more of the signs of a heading. */
function headingIndex(layout: Layout): number {
  const { lines, afterBlank } = layout;
  const top = lines.slice(0, MAX_TITLE_LINES);
  const widths = top.map((line) => filled(line).length);
  const widest = Math.max(...widths);
  // A title fills one cell, and a line such as "Exported by:, Li" has captions.
  const isTitle = (line: Cell[], y: number): boolean => {
    const [left, right] = filled(line).map((cell) => CAPTION.test(String(cell)));
    if (left && right === false) return true;
    return widths[y] !== widest && (widths[y] === 1 || /[:：]/.test(line.join("")));
  };
  const first = Math.max(
    top.findIndex((line, y) => !isTitle(line, y)),
    0,
  );
  // Headings may name several periods, but a single date or year is that of the report.
  const isDated = top[first]?.filter((cell) => /\b(?:19|20)\d\d\b/.test(String(cell))).length === 1;
  const later = top.findIndex((line, y) => {
    if (y <= first || !isLabels(line) || isSubheading(y, layout, y === first + 1)) return false;
    // A block with figures under its labels is a table of its own, unless it is the shorter one.
    if (headsFigures(lines, first, y) && y - first > lines.length - y) return false;
    const isWider = filled(line).length > Math.max(...widths.slice(0, y));
    const isApart = afterBlank.has(line) || (isDated && y === first + 1);
    return [isWider, isApart, headsFigures(lines, y)].filter(Boolean).length >= 2;
  });
  return later < 0 ? first : later;
}

/** Whether some label in a line has only numbers or dates under it, as far as `end`. */
function headsFigures(lines: Cell[][], y: number, end = y + 6): boolean {
  const under = lines.slice(y + 1, end);
  return (lines[y] ?? []).some((cell, x) => {
    const cells = filled(under.map((line) => line[x] ?? null));
    return isFilled(cell) && !isFigure(cell) && cells.length > 0 && cells.every(isFigure);
  });
}

/** Whether a line, or the one under it if it is a title, has labels where the rows above have figures. */
function startsTable(lines: Cell[][], y: number): boolean {
  const at = filled(lines[y] ?? []).length === 1 ? y + 1 : y;
  const [before = [], line = []] = [lines[y - 1], lines[at]];
  return before.some(isFigure) && isLabels(line) && headsFigures(lines, at);
}

/** A heading that spans columns leaves gaps to its right, and the next line names those columns. */
function isSubheading(
  y: number,
  { lines, merges, afterBlank }: Layout,
  mayGuess: boolean,
): boolean {
  const [upper = [], line = []] = [lines[y - 1], lines[y]];
  const spans = merges.get(upper)?.filter(({ startCol, endCol }) => endCol > startCol) ?? [];
  const start = upper.findIndex(isFilled);
  const fillsGap = line.some((cell, x) => x > start && isFilled(cell) && !isFilled(upper[x]));
  if (!fillsGap || afterBlank.has(line) || filled(line).some(isValue)) return false;
  const hasOwnGap = upper.some((cell, x) => isFilled(cell) && !isFilled(line[x]));
  // Years may be headings, which only the merges around them can show.
  if (filled(line).some(isFigure))
    return (
      spans.length > 0 && !!merges.get(upper)?.some(({ startRow, endRow }) => endRow > startRow)
    );
  if (spans.length > 0 && (hasOwnGap || headsFigures(lines, y))) return true;
  return mayGuess && (hasOwnGap || filled(upper).length * 2 <= filled(line).length);
}

/** Whether the first line has only labels, such as `(USD)`, and only over columns of figures. */
function isUnits([line = [], next]: Cell[][]): boolean {
  const isOverFigures = line.every(
    (cell, x) => !isFilled(cell) || (!isFigure(cell) && isFigure(next?.[x])),
  );
  return isOverFigures && !!next?.some((cell) => isFilled(cell) && !isFigure(cell));
}

/** Lines that span the table, and the short ones at its end that are apart or read as a remark. */
function remarksIn(lines: Cell[][], width: number, { merges, afterBlank }: Layout): Set<Cell[]> {
  const spansTable = (line: Cell[]): boolean =>
    !!merges.get(line)?.some(({ startCol, endCol }) => endCol - startCol + 1 >= width) &&
    filled(line).length === 1;
  const isRemark = (line: Cell[]): boolean => {
    const cells = filled(line);
    const [first] = cells;
    if (typeof first !== "string" || isFigure(first)) return false;
    if (totalsIn([line]).totals.size > 0) return false;
    if (cells.length === 1) return REMARK.test(first) || afterBlank.has(line);
    const captioned = cells.map((cell) => CAPTIONED.test(String(cell)));
    return cells.length < width ? !!captioned[0] : !captioned.includes(false);
  };
  const end = lines.findLastIndex((line) => !isRemark(line)) + 1;
  return new Set(width > 1 ? lines.filter((line, y) => y >= end || spansTable(line)) : []);
}

/** Repeats each cell that is merged downwards, and gives the columns in which that repeats a number. */
function repeatMerged(body: Cell[][], { merges, grid }: Layout): Set<number> {
  const columns = new Set<number>();
  for (const line of body) {
    for (const { startRow, endRow, startCol } of merges.get(line) ?? []) {
      const cell = line[startCol] ?? null;
      for (const lower of grid.slice(startRow + 1, endRow + 1)) {
        if (!lower.some(isFilled)) continue;
        lower[startCol] = cell;
        if (typeof cell === "number") columns.add(startCol);
      }
    }
  }
  return columns;
}

/**
 * A column's key is its lowest heading. The headings above it go in front, as in `Phone.Home`, where
 * masking needs them or where the key would repeat. Failing that, its letter does, as in `D.phone`.
 */
function keysOf(
  levels: Cell[][],
  columns: number[],
  { merges }: Layout,
  covers: Reading["covers"],
): string[] {
  const paths = columns.map((x) =>
    levels.flatMap((level, depth) => {
      const span = merges.get(level)?.find(({ startCol, endCol }) => startCol <= x && x <= endCol);
      // Without merges, as in CSV, an upper heading reaches as far as the next.
      const reaches = !merges.has(level) && levels.slice(depth + 1).some((it) => isFilled(it[x]));
      const cell = reaches ? level.slice(0, x + 1).findLast(isFilled) : level[span?.startCol ?? x];
      if (cell == null) return [];
      return `${cell}`.replace(/\s+/g, " ").replace(/^="(.*)"$/, "$1");
    }),
  );
  const namesakes = groupBy(paths, (path) => path.at(-1));
  const taken = new Set<string>();
  return paths.map((path, index) => {
    const letter = letterOf(columns[index] ?? 0);
    const needsPath = namesakes.get(path.at(-1))?.length !== 1 || path.slice(0, -1).some(covers);
    let key = (needsPath ? path.join(".") : path.at(-1)) || letter;
    while (taken.has(key)) key = `${letter}.${key}`;
    taken.add(key);
    return key;
  });
}

export function letterOf(index: number): string {
  return (
    (index < 26 ? "" : letterOf(Math.floor(index / 26) - 1)) +
    String.fromCharCode(65 + (index % 26))
  );
}
