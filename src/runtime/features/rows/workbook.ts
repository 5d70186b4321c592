import { unzipSync, zipSync } from "fflate";
import readXlsx from "read-excel-file/universal";
import { CellError, readXls } from "xls-reader";
import { type Cell, type Sheet, checkCells, tooLargeForRows } from "./sheet.js";

const MAX_UNPACKED_MB = 128;
const MAX_ROW_NUMBER = 1_048_576;
const XML_PART = /\.(?:xml|rels)$/;
const ADDRESS = /<(?:\w+:)?(?:c|row)\s(?:[^<>]*?\s)?r\s*=\s*["']([A-Z]*)(\d+)["'][^<>]*?(\/?)>/g;

export async function readXlsxSheets(bytes: Uint8Array): Promise<Sheet[]> {
  // The library would unpack any size, and fill in every cell up to the farthest one.
  let size = 0;
  const parts = unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (!XML_PART.test(name)) return false;
      size += originalSize;
      if (size > MAX_UNPACKED_MB * 2 ** 20) throw tooLargeForRows(`${MAX_UNPACKED_MB} MB unpacked`);
      return true;
    },
  });
  checkCells(Object.values(parts).reduce((sum, part) => sum + extentOf(part), 0));
  const sheets = await readXlsx(zipSync(parts, { level: 0 }), { parseNumber });
  return sheets.map(({ sheet, data }) => ({
    name: sheet,
    grid: data.map((row) => row.map(cellOf)),
  }));
}

export function readXlsSheets(bytes: Uint8Array): Sheet[] {
  const { sheets } = readXls(bytes);
  checkCells(sheets.reduce((sum, { rows }) => sum + rows.length * (rows[0]?.length ?? 0), 0));
  return sheets.map(({ name, rows }) => ({ name, grid: rows.map((row) => row.map(cellOf)) }));
}

/** The size of the rectangle that holds a sheet's values. */
function extentOf(part: Uint8Array): number {
  let [rows, columns] = [0, 0];
  for (const [, letters = "", number, isEmpty] of new TextDecoder()
    .decode(part)
    .matchAll(ADDRESS)) {
    if (Number(number) > MAX_ROW_NUMBER) return Infinity;
    if (isEmpty || letters === "") continue;
    rows = Math.max(rows, Number(number));
    columns = Math.max(
      columns,
      letters.split("").reduce((sum, it) => sum * 26 + parseInt(it, 36) - 9, 0),
    );
  }
  return rows * columns;
}

function parseNumber(written: string): number | string {
  const number = Number(written);
  return /^-?\d+$/.test(written) && !Number.isSafeInteger(number) ? written : number;
}

function cellOf(value: unknown): Cell {
  if (value instanceof CellError) return null;
  if (typeof value === "string") return value.trim() || null;
  if (!(value instanceof Date)) return value as Cell;
  // A sheet's times have no zone, and are fractions of a day, which can fall just short of the second.
  const time = new Date(Math.round(value.getTime() / 1000) * 1000).toJSON() as string | null;
  return time?.replace(/(?:T00:00:00)?\.000Z$|^1899-12-3[01]T/g, "") ?? null;
}
