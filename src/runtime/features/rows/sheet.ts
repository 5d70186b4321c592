import { ToolError } from "../../../base/errors.js";

export type Cell = string | number | boolean | null;

export interface Sheet {
  name: string;
  grid: Cell[][];
}

/** Counted over the whole rectangle of each sheet, since every row gets every column. */
const MAX_CELLS = 3_000_000;

export function tooLargeForRows(limit: string): ToolError {
  return new ToolError(
    "UPSTREAM_ERROR",
    `The file is too large to read as rows: the limit is ${limit}.`,
    {
      retryable: false,
      hint: "Narrow the export with its arguments, or get the file with rows: false.",
    },
  );
}

export function checkCells(count: number): void {
  if (count > MAX_CELLS) throw tooLargeForRows(`${MAX_CELLS} cells`);
}
