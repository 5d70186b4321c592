import { cpus, loadavg, totalmem } from "node:os";
import { type Row, SUBJECTS, type Subject } from "../measures/measure.js";

export function describeMachine(): string {
  const cores = cpus();
  return [
    `Node ${process.versions.node} on ${process.platform}`,
    `${cores.length} cores of ${cores[0]?.model.trim()}`,
    `${Math.round(totalmem() / 2 ** 30)} GB`,
    `load ${loadavg()[0]?.toFixed(2)} before the run`,
  ].join(", ");
}

/** Counts are exact. Other figures get no more digits than they can bear. */
export function formatValue(value: number, unit: Row["unit"]): string {
  if (unit === "tokens") return `${value.toLocaleString("en")} ${unit}`;
  if (value < 10) return `${value.toFixed(2)} ${unit}`;
  return `${value.toLocaleString("en", { maximumSignificantDigits: 3 })} ${unit}`;
}

function ratioOf({ values: { ours, generator } }: Row): number | undefined {
  return ours === undefined || generator === undefined ? undefined : ours / generator;
}

function verdict(row: Row): string {
  const { target, unit, values } = row;
  if (target === undefined) return "";
  const [reached = NaN, limit, shown] =
    "ratio" in target
      ? [ratioOf(row), target.ratio, String(target.ratio)]
      : [values.ours, target.value, formatValue(target.value, unit)];
  return `${shown}: ${reached <= limit ? "met" : "**missed**"}`;
}

/** Markdown, padded to be read in a terminal too. */
export function formatTable(rows: Row[]): string {
  const subjects = Object.keys(SUBJECTS) as Subject[];
  const header = ["Measure", ...Object.values(SUBJECTS), "Ratio", "At most"];
  const body = rows.map((row) => [
    row.label,
    ...subjects.map((subject) => {
      const value = row.values[subject];
      return value === undefined ? "" : formatValue(value, row.unit);
    }),
    ratioOf(row)?.toPrecision(2) ?? "",
    verdict(row),
  ]);
  const widths = header.map((_, column) =>
    Math.max(...[header, ...body].map((cells) => cells[column]?.length ?? 0)),
  );
  return [header, widths.map((width) => "-".repeat(width)), ...body]
    .map((cells) => cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)))
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}
