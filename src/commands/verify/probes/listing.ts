import { type Fields, isFields } from "../../../base/fields.js";
import type { ToolPlan } from "../../../compiler/plan/server.js";
import { plainName } from "../../../wire/paging-fields.js";
import { type Answer, rowKey, rowsIn } from "../answer.js";
import { asArgument, type Leaf, withArgument } from "../arguments.js";
import type { Mend } from "../result.js";
import type { Run } from "../run.js";
import type { Specimen } from "../values.js";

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
export function keysIn(answer: Answer, tool: ToolPlan): string[] {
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

export type Column = (row: Fields) => unknown;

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
