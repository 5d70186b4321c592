// Reads .xlsx and .xls with hucre. This file is built with its libraries into `#workbook`, which a
// thread can load on its own, so it imports nothing else.
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { type Sheet as Worksheet, dateToSerial, formatValue, readXls, readXlsx } from "hucre";

export type Cell = string | number | boolean | null;

export interface Sheet {
  name: string;
  grid: Cell[][];
  merges?: { startRow: number; endRow: number; startCol: number; endCol: number }[];
  isHidden?: boolean;
  /** The cells that hold an error, or a formula whose value was never saved. */
  valueless?: { row: number; column: number }[];
}

export interface WorkbookJob {
  bytes: Uint8Array;
  cells: number;
  unpackedBytes: number;
}

/** `limit` names the one that the file is over. With neither, it could not be read. */
export type Workbook = { sheets?: Sheet[]; limit?: string };

class OverLimit extends Error {}

const SECONDS = { h: 3600, m: 60, s: 1 };
const ERROR = /^#(?:NULL!|DIV\/0!|VALUE!|REF!|NAME\?|NUM!|N\/A|SPILL!|CALC!)$/;
const EMPTY_CELL = /<c\s[^<>]*\br="[^<>]*(?:\/>|><\/c>)/g;
const ADDRESS = /<(?:\w+:)?c\s[^<>]*?\br\s*=\s*["']([A-Z]+)(\d+)/g;
const LONG_INTEGER = /<c(\s(?![^<>]*\bt="[^n])[^<>]*)><v>(-?\d{16,})</g;

export async function readWorkbook(job: WorkbookJob): Promise<Workbook> {
  try {
    const { sheets, dateSystem } = await (job.bytes[0] === 0x50 ? openXlsx(job) : openXls(job));
    const cells = sheets.map(({ rows }) => rows.length * (rows.find(Boolean)?.length ?? 0));
    if (cells.reduce((a, b) => a + b, 0) > job.cells) return { limit: `${job.cells} cells` };
    return { sheets: sheets.map((sheet) => sheetOf(sheet, dateSystem === "1904")) };
  } catch (error) {
    return error instanceof OverLimit ? { limit: error.message } : {};
  }
}

/** The library would unpack up to 2 GB, fill in every cell up to the farthest one, and round long ids. */
function openXlsx({ bytes, cells, unpackedBytes }: WorkbookJob): ReturnType<typeof readXlsx> {
  let [size, extent, readStyles] = [0, 0, false];
  const parts = unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (!/\.(?:xml|rels)$/.test(name)) return false;
      if ((size += originalSize) <= unpackedBytes) return true;
      throw new OverLimit(`${Math.floor(unpackedBytes / 2 ** 20)} MB unpacked`);
    },
  });
  for (const [name, part] of Object.entries(parts)) {
    const xml = strFromU8(part);
    // Styles take more memory than values, so they are read only where one changes a value.
    if (name.endsWith("styles.xml"))
      readStyles = /numFmtId="4[5-7]"/.test(xml) || formatsIn(xml).some(isShownAsText);
    const sheet = xml
      .replace(EMPTY_CELL, "")
      .replace(LONG_INTEGER, (cell, attributes: string, digits: string) =>
        Number.isSafeInteger(Number(digits))
          ? cell
          : `<c${attributes.replace(' t="n"', "")} t="str"><v>${digits}<`,
      );
    if ((extent += extentOf(sheet)) > cells) throw new OverLimit(`${cells} cells`);
    if (sheet !== xml) parts[name] = strToU8(sheet);
  }
  return readXlsx(zipSync(parts, { level: 0 }), { readStyles });
}

function formatsIn(styles: string): string[] {
  return Array.from(styles.matchAll(/formatCode="([^"]*)"/g), ([, code = ""]) =>
    code.replaceAll("&quot;", '"'),
  );
}

/** The size of the rectangle that holds a sheet's values. */
function extentOf(xml: string): number {
  let [rows, last] = [0, ""];
  for (const [, letters = "", number] of xml.matchAll(ADDRESS)) {
    rows = Math.max(rows, Number(number));
    if (letters.padStart(last.length) > last.padStart(letters.length)) last = letters;
  }
  return rows * last.split("").reduce((sum, letter) => sum * 26 + parseInt(letter, 36) - 9, 0);
}

/** The library passes over hidden sheets and East Asian dates, which the first records declare. */
async function openXls({ bytes: given, unpackedBytes }: WorkbookJob): ReturnType<typeof readXls> {
  const most = unpackedBytes / 2;
  if (given.length > most) throw new OverLimit(`${Math.floor(most / 2 ** 20)} MB`);
  const [BOF, EOF, SHEET, STYLE] = ["0908100000060500", 0x0a, 0x85, 0xe0];
  const bytes = Buffer.from(given);
  const hidden: boolean[] = [];
  let at = bytes.indexOf(BOF, 0, "hex");
  for (; at >= 0 && at + 24 < bytes.length; at += 4 + bytes.readUInt16LE(at + 2)) {
    const [type, format] = [bytes.readUInt16LE(at), bytes.readUInt16LE(at + 6)];
    if (type === EOF) break;
    if (type === SHEET) hidden.push(bytes[at + 8] !== 0);
    const isDate = (format >= 27 && format <= 36) || (format >= 50 && format <= 58);
    if (type === STYLE && bytes[at + 2] === 20 && isDate) bytes.writeUInt16LE(14, at + 6);
  }
  const { sheets } = await readXls(bytes);
  return { sheets: sheets.map((sheet, index) => ({ ...sheet, hidden: hidden[index] })) };
}

function sheetOf(sheet: Worksheet, is1904: boolean): Sheet {
  const valueless: NonNullable<Sheet["valueless"]> = [];
  const grid = Array.from(sheet.rows, (values: Worksheet["rows"][number] | undefined, row) =>
    (values ?? []).map((value, column): Cell => {
      const details = sheet.cells?.get(`${row},${column}`);
      const format = details?.style?.numFmt;
      if (value instanceof Date) return timeOf(value, format, is1904);
      if (typeof value === "number") {
        if (format && isShownAsText(format)) return formatValue(value, format);
        // A spreadsheet shows 15 digits, and what lies beyond them is the error of its arithmetic.
        return Number.isInteger(value) ? value : Number(value.toPrecision(15));
      }
      const isError = typeof value === "string" && ERROR.test(value);
      if (isError || (value === null && details?.formula !== undefined))
        valueless.push({ row, column });
      return isError ? null : typeof value === "string" ? value.trim() || null : value;
    }),
  );
  const { name, merges, hidden, veryHidden } = sheet;
  return { name, grid, merges, isHidden: hidden || veryHidden, valueless };
}

/** A duration, or a code that is padded with zeros, such as `00000` or `000-00-0000`. */
function isShownAsText(format: string): boolean {
  const bare = bareOf(format);
  return isDuration(format) || (/0.*0/.test(bare) && /^[0\s()/-]+$/.test(bare));
}

const isDuration = (format: string): boolean =>
  /\[(?:h+|m+|s+)\]|^m+:s+(?:\.0+)?$/i.test(bareOf(format));

/** The part of a format for positive numbers, without its literal text, colour, locale or condition. */
const bareOf = (format: string): string =>
  format.replace(/"[^"]*"|[\\_*].|;.*|\[(?![hms]+\])[^\]]*\]/gi, "");

function timeOf(date: Date, format: string | undefined, is1904: boolean): string | null {
  const days = dateToSerial(date, is1904);
  if (format && isDuration(format)) return durationOf(days, format);
  // An .xls gives no formats. Its dates in 1900 are durations, except the first, which stands for no date.
  if (!format && days > 1 && days < 366) return durationOf(days, "[h]:mm:ss");
  // A sheet's times have no zone, and are fractions of a day, which can fall just short of the second.
  const time = new Date(Math.round(date.getTime() / 1000) * 1000).toJSON() as string | null;
  if (time === null) return null;
  return days < 1 ? time.slice(11, 19) : time.replace(/(?:T00:00:00)?\.000Z$/, "");
}

/** The library takes the minutes of `[h]"小时"mm"分"` for a month. A unit in brackets does not wrap around. */
function durationOf(days: number, format: string): string {
  const decimals = /\.(0+)/.exec(bareOf(format))?.[1]?.length ?? 0;
  const [seconds, fraction] = (Math.abs(days) * 86_400).toFixed(decimals).split(".");
  const shown = format.replace(
    /"([^"]*)"|\\(.)|(\[?)(h+|m+|s+)\]?|(\.0+)|\[[^\]]*\]|[_*].|;.*/gi,
    (_, quoted?: string, escaped?: string, bracket?: string, unit?: string, point?: string) => {
      if (!unit) return quoted ?? escaped ?? (point ? `.${fraction}` : "");
      const size = SECONDS[unit.charAt(0).toLowerCase() as keyof typeof SECONDS];
      const count = Math.floor(Number(seconds) / size);
      return String(bracket ? count : count % 60).padStart(unit.length, "0");
    },
  );
  return days < 0 ? `-${shown}` : shown;
}
