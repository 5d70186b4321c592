import type { Cell } from "../../base/workbook.js";

/** What stands in brackets or after a colon, as in `合计（元）` or `Total: 3 claims`. */
const ASIDE = String.raw`\s*(?:[(（][^)）]*[)）])?\s*(?:[:：].*)?$`;
/** Nobody is called this. */
const CERTAIN = new RegExp(
  String.raw`(?:[合总小共總]\s*[计計]|^汇\s*总|(?:grand|sub)[ -]?totals?)${ASIDE}`,
  "i",
);
const BARE = new RegExp(String.raw`^(?:totals?|sum)${ASIDE}`, "i");
const POSSIBLE = /[合总小共累總]\s*[计計]|汇\s*总|总[额数和]|\b(?:sub-?)?totals?\b|^sum\b/i;
const AMOUNT = /^[-+(]?[$¥￥€£]?\s*-?\d[\d,.\s]*[)元]?$/;
/** How many earlier totals a group may start at. */
const MAX_GROUPS = 1000;

/** A cell's number, in a sheet or in text. A comma before the last one or two digits is a decimal one. */
export function amountOf(cell: Cell | undefined): number | undefined {
  if (typeof cell !== "string") return typeof cell === "number" ? cell : undefined;
  if (!AMOUNT.test(cell)) return undefined;
  const digits = /,\d\d?$/.test(cell) ? cell.replaceAll(".", "").replace(",", ".") : cell;
  return Number(digits.replace(/^\(/, "-").replace(/[^\d.-]/g, ""));
}

/** The sums of each column, over the first `count` rows. */
interface Sums {
  count: number;
  columns: number[];
}

/**
 * Tells the lines that sum others from the rows. A label only makes a line a candidate, since a payee
 * may be named Total: its numbers have to be the sums of rows. `doubtful` is a last line that is kept
 * as a row, but may be a total that does not add up.
 */
export function totalsIn(lines: Cell[][]): { totals: Set<Cell[]>; doubtful?: Cell } {
  const totals = new Set<Cell[]>();
  const running: Sums = { count: 0, columns: [] };
  const starts: Sums[] = [{ count: 0, columns: [] }];
  let doubtful: Cell | undefined;
  let previous: Cell[] = [];

  lines.forEach((line, index) => {
    const at = line.findIndex((cell) => typeof cell === "string" && POSSIBLE.test(cell));
    const isLast = index === lines.length - 1;
    if (at >= 0 || isLast) {
      const label = String(line[at] ?? "");
      const neighbour = index === 0 ? (lines[1] ?? []) : previous;
      // A row has words of its own. A total has none, or repeats those of its group.
      const isPlain = line.every((cell, x) => x === at || !isWords(cell) || cell === neighbour[x]);
      const hasGap = neighbour.some((cell, x) => isWords(cell) && line[x] == null);
      const sums = (whole: Sums, start: Sums): boolean =>
        whole.count - start.count >= (isPlain && at >= 0 ? 1 : 2) && addsUp(line, at, whole, start);
      const isSum =
        index === 0
          ? at >= 0 && sums(sumsOf(lines.slice(1)), running)
          : [starts[0], ...starts.slice(-MAX_GROUPS)].some(
              (start) => start && sums(running, start),
            );
      const isEmpty = !line.some((cell, x) => x > at && amountOf(cell) !== undefined);
      const isTotal =
        at < 0
          ? isSum && hasGap && !line.some(isWords)
          : isSum ||
            (isPlain && (CERTAIN.test(label) || (BARE.test(label) && (hasGap || isEmpty))));
      if (isTotal) {
        totals.add(line);
        return void starts.push({ count: running.count, columns: [...running.columns] });
      }
      // A total is not less than one of its parts.
      const isLargest = line.some(
        (cell, x) => x > at && (amountOf(cell) ?? 0) >= (running.columns[x] ?? Infinity),
      );
      if (isLast && isPlain && isLargest && BARE.test(label)) doubtful = label;
    }
    add(running, line);
    previous = line;
  });
  return { totals, doubtful };
}

const isWords = (cell: Cell): boolean =>
  typeof cell === "string" && /[\p{L}\p{N}]/u.test(cell) && !AMOUNT.test(cell);

function add(sums: Sums, line: Cell[]): Sums {
  sums.count++;
  line.forEach((cell, x) => (sums.columns[x] = (sums.columns[x] ?? 0) + (amountOf(cell) ?? 0)));
  return sums;
}

const sumsOf = (lines: Cell[][]): Sums => lines.reduce(add, { count: 0, columns: [] });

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
