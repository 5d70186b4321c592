import { type Fields, isScalar } from "../../../base/fields.js";
import { compareText } from "../../../base/order.js";
import { NO_FILTER, SEARCH_ARGUMENT } from "../../../wire/filter-names.js";
import { pagingRoleOf, plainName } from "../../../wire/paging-fields.js";
import { categoryOf } from "../../../wire/private-names.js";
import { isMasked, isToken, rowKey, rowsIn } from "../answer.js";
import {
  absentValue,
  asArgument,
  boundOf,
  dateTargetOf,
  type Leaf,
  partnerOf,
  stemOf,
  withArgument,
} from "../arguments.js";
import type { Run } from "../run.js";
import { type Baseline, type Column, columnOf, reportIgnored } from "./listing.js";

/** Values of which at least one must change the rows, if the argument filters at all. */
interface Challenge {
  values: unknown[];
  /** The other end of a range, since some services use neither end without the other. */
  partner?: [Leaf, unknown];
  /** The rows cannot show that these values exclude them, so the server's own judgement must. */
  needsContradiction?: boolean;
}

/** These say how another argument searches. */
const SEARCH_OPTION = /^(?:search|query|filter)(?:type|fields?|mode|by|in|scope|column|key)$/;

/** Tries whether each filter filters. One is called ignored only if values that exclude rows change nothing. */
export async function probeFilters(run: Run, baseline: Baseline): Promise<void> {
  const { tool, args, rows } = baseline;
  const leaves = run.values.leaves(tool);
  for (const leaf of leaves) {
    const isOther =
      dateTargetOf(leaf, tool, run.project.server) ??
      (tool.operation?.data.paging && pagingRoleOf(leaf.name));
    if (leaf.required || !/query|body/.test(leaf.place) || isOther) continue;
    const column = fieldOf(leaf, rows) ?? (boundOf(leaf) && columnOf(stemOf(leaf), rows));
    const challenge = challengeFor(run, leaf, leaves, rows, column);
    if (!challenge?.values.length) continue;

    // An argument such as a currency keeps the rows and changes their field.
    const print = (some: Fields[] = []): string =>
      JSON.stringify(some.map((row) => [rowKey(row), column?.(row)]));
    const [other, otherValue] = challenge.partner ?? [];
    const base = other ? withArgument(args, other.path, otherValue) : args;
    let [isSame, isProved] = [true, !challenge.needsContradiction];
    for (const value of challenge.values) {
      const answer = await run.call(tool, withArgument(base, leaf.path, value));
      isSame = answer.ok && print(rowsIn(answer, tool)) === print(rows);
      isProved ||= answer.notes._ignored?.includes(leaf.argument) === true;
      if (!isSame) break;
    }
    if (isSame && isProved)
      reportIgnored(run, tool, leaf, "values that rule rows out gave the same rows");
  }
}

/** The field that an argument must equal: the one of its name, or else one that holds its enum's words. */
function fieldOf({ name, item }: Leaf, rows: Fields[]): Column | undefined {
  const words =
    item.kind === "enum" ? item.values.filter((value) => /\p{L}/u.test(String(value))) : [];
  const key = Object.keys(rows[0] ?? {}).find(
    (each) =>
      rows.every((row) => words.includes(row[each])) &&
      new Set(rows.map((row) => row[each])).size > 1,
  );
  return columnOf(name, rows) ?? (key === undefined ? undefined : (row) => row[key]);
}

function challengeFor(
  run: Run,
  leaf: Leaf,
  leaves: Leaf[],
  rows: Fields[],
  column?: Column,
): Challenge | undefined {
  const { schemas } = run.project.server;
  const name = plainName(leaf.name);
  const fitting = (values: unknown[]): unknown[] =>
    values
      .flatMap((value) => (isToken(value) ? [value] : [asArgument(value, leaf, schemas)]))
      .filter((it) => it !== undefined);
  const absent = absentValue(leaf, schemas);

  if (!column) {
    const isSearch = SEARCH_ARGUMENT.test(leaf.name) || /^关键[字词]$/.test(leaf.name);
    if (
      !isSearch ||
      absent === undefined ||
      leaves.some((each) => SEARCH_OPTION.test(plainName(each.name)))
    )
      return undefined;
    const isRare = (text: unknown): boolean =>
      typeof text === "string" &&
      !isMasked(text) &&
      !rows.every((row) => JSON.stringify(row).includes(text));
    const named = Object.entries(rows[0] ?? {}).filter(([key]) => /name|title|名|题/i.test(key));
    return {
      values: [absent, ...fitting(named.map(([, text]) => text).filter(isRare)).slice(0, 1)],
    };
  }
  if (NO_FILTER.test(name)) return undefined;

  const cells = rows.map((row) => [column(row)].flat().filter(isScalar));
  const order = (a: unknown, b: unknown): number =>
    Number(a) - Number(b) || compareText(String(a), String(b));
  const rare = [...new Set(cells.flat())]
    .filter((value) => !cells.every((cell) => cell.includes(value)))
    .sort(order);
  // A secret is not sent back in a URL, and what has been masked cannot be.
  const isSecret = /password|secret/.test(categoryOf(leaf.name)?.category ?? "");
  if (cells.flat().some((cell) => isSecret || (isMasked(cell) && !isToken(cell))))
    return { values: absent === undefined ? [] : [absent] };

  const real = fitting(rare);
  const ends = [...new Set([real[0], real.at(-1)])].filter((value) => value !== undefined);
  if (!fieldOf(leaf, rows)) {
    const other = partnerOf(leaf, leaves);
    // Many services take 0 for "any".
    const [value] = boundOf(leaf) === "lower" ? ends.toReversed() : ends;
    const isRange = ends.length === 2 && Number(value) > 0;
    return isRange ? { values: [value], partner: other && [other, value] } : undefined;
  }
  const { item } = leaf;
  const choices =
    item.kind === "enum" ? item.values : item.kind === "boolean" ? [true, false] : undefined;
  if (choices && ends.length < 2)
    return { values: fitting(choices).slice(0, 4), needsContradiction: true };
  // A search in a tree gives ancestors and descendants too, but none for a value that no row has.
  return {
    values:
      ends.length > 0 && absent !== undefined ? [...ends, absent] : ends.length > 1 ? ends : [],
  };
}
