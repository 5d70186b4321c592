import { type Fields, isFields } from "../../../base/fields.js";
import type { ToolPlan } from "../../../compiler/plan/server.js";
import { plainName } from "../../../wire/paging-fields.js";
import { type Answer, rowKey, rowsIn } from "../answer.js";
import { type Leaf, withArgument } from "../arguments.js";
import type { Mend } from "../result.js";
import type { Run } from "../run.js";
import type { Specimen } from "../values.js";

/** A call that gave rows, with which the calls of a probe are compared. */
export interface Baseline extends Specimen {
  rows: Fields[];
}

/** The tool's list, without the optional arguments of `--set` where it has more rows that way. */
export async function baselineOf(run: Run, specimen: Specimen): Promise<Baseline | undefined> {
  const { tool, answer } = specimen;
  const rows = answer.ok && !tool.handler ? rowsIn(answer, tool) : undefined;
  if (!rows) return undefined;
  const narrowing = run.values
    .leaves(tool)
    .filter((leaf) => !leaf.required && run.values.given(leaf) !== undefined);
  if (narrowing.length > 0) {
    const args = narrowing.reduce(
      (rest, { path }) => withArgument(rest, path, undefined),
      specimen.args,
    );
    const whole = await run.call(tool, args);
    const all = rowsIn(whole, tool) ?? [];
    if (whole.ok && all.length > rows.length) return { tool, args, answer: whole, rows: all };
  }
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
