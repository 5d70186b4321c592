import { type Fields, isFields, isScalar } from "../../../base/fields.js";
import { compareText } from "../../../base/order.js";
import type { ToolPlan } from "../../../compiler/plan/server.js";
import { NO_FILTER, SEARCH_ARGUMENT } from "../../../wire/filter-names.js";
import { pagingRoleOf, plainName } from "../../../wire/paging-fields.js";
import { categoryOf } from "../../../wire/private-names.js";
import { type ToolAnswer, isMasked, isToken, rowKey, rowsIn } from "../answer.js";
import type { Mend } from "../result.js";
import type { Run } from "../run.js";
import {
  absentValue,
  asArgument,
  boundOf,
  dateTargetOf,
  type Leaf,
  partnerOf,
  type Specimen,
  stemOf,
  withArgument,
} from "../values.js";

/** A call that gave rows, with which the calls of a probe are compared. */
export interface Baseline extends Specimen {
  rows: Fields[];
}

/** Enough rows that they differ, where a default page may hold only one kind. */
const LARGE_PAGE = 50;

/** The tool's list, with a larger page and without the optional arguments of `--set`, if that gives more rows. */
export async function baselineOf(run: Run, specimen: Specimen): Promise<Baseline | undefined> {
  const { tool, answer } = specimen;
  const rows = answer.ok && !tool.handler ? rowsIn(answer, tool) : undefined;
  if (!rows) return undefined;
  const { sizeArgument, size = LARGE_PAGE } = tool.operation?.data.paging || {};
  let { args } = specimen;
  for (const leaf of run.values.leaves(tool)) {
    if (answer.notes._paging && leaf.argument === [sizeArgument].flat().join("."))
      args = withArgument(
        args,
        leaf.path,
        asArgument(Math.min(size, LARGE_PAGE), leaf, run.project.server.schemas),
      );
    else if (!leaf.required && run.values.given(leaf) !== undefined)
      args = withArgument(args, leaf.path, undefined);
  }
  const wider = args === specimen.args ? answer : await run.call(tool, args);
  const all = (wider.ok && rowsIn(wider, tool)) || [];
  if (all.length > rows.length) return { tool, args, answer: wider, rows: all };
  return rows.length > 0 ? { ...specimen, rows } : undefined;
}

/** What identifies each row of an answer. A failure has none. */
export function keysIn(answer: ToolAnswer, tool: ToolPlan): string[] {
  return (answer.ok && rowsIn(answer, tool)?.map(rowKey)) || [];
}

/** Undefined for an argument that the entry fills or requires, since hiding would change what is sent. */
export function hiding(run: Run, tool: ToolPlan, { argument, required }: Leaf): Mend[] | undefined {
  if (required || tool.operation?.data.fallbacks?.[argument] !== undefined) return undefined;
  if (run.project.manifest.tools[tool.name]?.args?.[argument]?.hidden === false) return undefined;
  return [{ path: ["tools", tool.name, "args", argument], value: { hidden: true } }];
}

export function reportIgnored(run: Run, tool: ToolPlan, leaf: Leaf, proof: string): void {
  run.report({
    code: "ignored-argument",
    tool: tool.name,
    argument: leaf.argument,
    message: `The API ignores ${leaf.argument}: ${proof}.`,
    fix: "Hide it with hidden: true under the tool's args, or the model will take every row for a match.",
    mends: hiding(run, tool, leaf),
  });
}

type Column = (row: Fields) => unknown;

/** The field of a row that an argument is named for. `deptId` may be the `id` of a row's `dept`. */
export function columnOf(argument: string, rows: Fields[]): Column | undefined {
  const columns = new Map<string, Column>();
  for (const [key, cell] of rows.flatMap((row) => Object.entries(row))) {
    if (!isFields(cell)) columns.set(plainName(key), (row) => row[key]);
    for (const inner of isFields(cell) ? Object.keys(cell) : []) {
      const name = plainName(key + inner);
      if (!columns.has(name)) columns.set(name, (row) => (row[key] as Fields | null)?.[inner]);
    }
  }
  const name = plainName(argument.replace(/^\w+\[(?=\w)/, ""));
  const names = [
    name,
    ...[/(?:list|es)$/, /s$/, /^is/, /(?:like|contains|eq|in)$/].map((affix) =>
      name.replace(affix, ""),
    ),
  ];
  return [...names, `${name}s`, `is${name}`].map((form) => columns.get(form)).find(Boolean);
}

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
