// Tells the lines that sum others from the rows. A label only makes a line a candidate, since a payee
// may be named Total: its numbers, or the cells that it leaves blank, have to show what it is.
import type { Cell } from "../../base/workbook.js";

/** What stands in brackets or after a colon, as in `合计（元）` or `Total: 3 claims`. */
const ASIDE = String.raw`\s*(?:[(（][^)）]*[)）])?\s*(?:[:：].*)?$`;
const endingIn = (words: string): RegExp => new RegExp(`(?:${words})${ASIDE}`, "i");
/** Nobody is called this. */
const CERTAIN = endingIn(String.raw`[合总小共總]\s*[计計]|^汇\s*总|(?:grand|sub)[ -]?totals?`);
const BARE = endingIn("^totals?|^sum");
const STATISTIC = endingIn(
  "^(?:average|avg|mean|median|minimum|maximum|count|平均.?|均值|最[大小高低].?)",
);
const POSSIBLE =
  /[合总小共累總]\s*[计計]|汇\s*总|总(?:.?[额数量和价]|费用|收入|支出)|\b(?:sub-?)?totals?\b|^sum\b/i;
const AMOUNT = /^[-+(]?[$¥￥€£]?\s*-?\d[\d,.\s]*[)元]?$/;
/** How many earlier totals a group may start at. */
const MAX_GROUPS = 1000;
/** A column is required if this share of the rows fill it. */
const REQUIRED = 0.9;

/** A cell's number, in a sheet or in text. A comma before the last one or two digits is a decimal one. */
export function amountOf(cell: Cell | undefined): number | undefined {
  if (typeof cell !== "string") return typeof cell === "number" ? cell : undefined;
  if (!AMOUNT.test(cell)) return undefined;
  const digits = /,\d\d?$/.test(cell) ? cell.replaceAll(".", "").replace(",", ".") : cell;
  return Number(digits.replace(/^\(/, "-").replace(/[^\d.-]/g, ""));
}

const isBlank = (cell: Cell | undefined): boolean => !/[\p{L}\p{N}]/u.test(String(cell ?? ""));
const isWords = (cell: Cell | undefined): boolean =>
  typeof cell === "string" && !isBlank(cell) && !AMOUNT.test(cell);
const labelIn = (line: Cell[], label: RegExp): number =>
  line.findIndex((cell) => typeof cell === "string" && label.test(cell));

/** The sum of each column over the first `count` rows. */
interface Sums {
  count: number;
  columns: number[];
}

/** What is known of the rows before a line. */
interface Before extends Sums {
  /** How many of them fill each column. */
  filled: number[];
  row: Cell[];
  /** The sums as they stood at each total, where a group starts. */
  groups: Sums[];
}

interface Totals {
  totals: Set<Cell[]>;
  /** The label of a last line that is kept as a row, but may be a total that does not add up. */
  doubtful?: Cell;
}

export function totalsIn(lines: Cell[][]): Totals {
  const { totals, doubtful } = totalsUnderRows(lines);
  if (labelIn(lines[0] ?? [], POSSIBLE) < 0) return { totals, doubtful };
  // A table that starts with a total may have each of them above its rows.
  const above = totalsUnderRows(lines.filter((line) => !totals.has(line)).toReversed());
  return { totals: new Set([...totals, ...above.totals]), doubtful };
}

function totalsUnderRows(lines: Cell[][]): Totals {
  const found: Totals = { totals: new Set() };
  const before: Before = { count: 0, columns: [], filled: [], row: lines[1] ?? [], groups: [] };
  lines.forEach((line, index) => {
    const kind = kindOf(line, before, index === lines.length - 1);
    if (kind === "total") {
      found.totals.add(line);
      before.groups.push({ count: before.count, columns: [...before.columns] });
      return;
    }
    if (kind === "doubtful") found.doubtful = line[labelIn(line, BARE)];
    before.count++;
    before.row = line;
    line.forEach((cell, x) => {
      before.columns[x] = (before.columns[x] ?? 0) + (amountOf(cell) ?? 0);
      if (cell !== null) before.filled[x] = (before.filled[x] ?? 0) + 1;
    });
  });
  return found;
}

function kindOf(line: Cell[], before: Before, isLast: boolean): "row" | "total" | "doubtful" {
  const { row, count, columns, filled, groups } = before;
  const followsTotal = groups.at(-1)?.count === count;
  const at = labelIn(line, POSSIBLE);
  const statistic = at < 0 && followsTotal ? labelIn(line, STATISTIC) : -1;
  if (at < 0 && statistic < 0 && !isLast) return "row";
  const label = String(line[at] ?? "");
  // A total has no words of its own, although it may repeat those of its group.
  const own = line.flatMap((cell, x) =>
    x !== Math.max(at, statistic) && isWords(cell) && cell !== row[x] ? x : [],
  );
  const isPlain = own.length === 0;
  // Where rows have words, a total may have their count.
  const hasGap = row.some(
    (cell, x) =>
      (filled[x] ?? 0) >= count * REQUIRED &&
      !isBlank(cell) &&
      (isBlank(line[x]) || (isWords(cell) && amountOf(line[x]) === count)),
  );
  const sumsAtLeast = (rows: number): boolean =>
    [{ count: 0, columns: [] }, ...groups.slice(-MAX_GROUPS)].some(
      (start) => count - start.count >= rows && addsUp(line, at, before, start),
    );

  if (statistic >= 0) return isPlain ? "total" : "row";
  if (at < 0) {
    // With no label, only a last line of nothing but sums is a total.
    const lacksWords = !line.some(isWords) && row.some((cell, x) => isWords(cell) && !line[x]);
    return lacksWords && sumsAtLeast(2) ? "total" : "row";
  }
  if (CERTAIN.test(label)) return isPlain || sumsAtLeast(2) ? "total" : "row";
  // A date or a reference of its own, written as in the row before, makes it a record.
  const formOf = (cell: Cell | undefined): string => String(cell).replace(/\d+/g, "0");
  if (!hasGap && own.some((x) => formOf(line[x]) === formOf(row[x]))) return "row";
  // Two payments are often equal, so the sum of one row needs a further sign.
  const namesGroup = row.some((cell) => isWords(cell) && label.startsWith(String(cell)));
  const isExpected = hasGap || namesGroup || groups.length > 0 || (isLast && BARE.test(label));
  if (sumsAtLeast(isPlain && isExpected ? 1 : 2)) return "total";
  if (!isPlain || !BARE.test(label)) return "row";

  // A bare "Total" that is no sum may have no saved value, or cover more rows than the file has.
  const amounts = line.map((cell, x) => (x > at ? amountOf(cell) : undefined));
  if (amounts.every((amount) => amount === undefined)) return "total";
  if (hasGap && (isLast || groups.length > 0)) return "total";
  // A total is not less than its parts.
  const isLargest = amounts.some((amount, x) => amount && amount >= (columns[x] ?? Infinity));
  return isLast && isLargest ? "doubtful" : "row";
}

/** Whether half of a line's numbers, after its label, are sums. The others may be rates or balances. */
function addsUp(line: Cell[], label: number, whole: Sums, start: Sums): boolean {
  const rounding = Math.min((whole.count - start.count) * 0.005, 0.5);
  const matches = line.flatMap((cell, x) => {
    const amount = x > label ? amountOf(cell) : undefined;
    const sum = (whole.columns[x] ?? 0) - (start.columns[x] ?? 0);
    return amount ? Math.abs(amount - sum) <= rounding : [];
  });
  return matches.includes(true) && matches.filter(Boolean).length * 2 >= matches.length;
}
