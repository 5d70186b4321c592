import type { JsonObject } from "../../../base/json.js";
import { ToolError } from "../../../base/errors.js";
import type { Part } from "../../base/content.js";
import { MIB, memoryLimits, pause } from "../../base/memory.js";
import type { Cell, Sheet, Workbook } from "../../base/workbook.js";
import type { CallState } from "../../core/call.js";
import type { Feature } from "../../core/feature.js";
import type { FeatureHost } from "../../core/capabilities/host.js";
import type { Platform } from "../../core/platform.js";
import type { Outcome } from "../../shape/outcome.js";
import { decodeBody } from "../../upstream/reply/decode.js";
import { looksBinary } from "../../upstream/reply/file-type.js";
import type { Csv } from "./csv.js";
import { type Table, letterOf, tablesOf } from "./table.js";

const ZIP = "PK\x03\x04";
const COMPOUND_FILE = "\xd0\xcf\x11\xe0";
const NOT_A_TABLE = "it is not an .xlsx, .xls or CSV file";
/** A workbook within these limits does not wait its turn as large work. */
const SMALL = { cells: 50_000, unpackedBytes: 2 * MIB };
/** How a sentence starts or ends, or goes on in lower case after a comma. A heading such as `No.` does not. */
const SENTENCE =
  /^(?:[Ss]orry|[Pp]lease|Error:)|^\p{Lu}\p{Ll}+(?: \p{Ll}+)+, \p{Ll}| \p{Ll}+ \S+\.$|[!。！，]|(?:失败|错误|异常|超时|抱歉), |, 请[^假求款]/u;
const MAX_DOUBTS = 10;
/** Masking reads further down the grid only if it holds a label there, since the records are masked by their keys. */
const TOP_LINES = 40;

/** Reads each spreadsheet or CSV part as `{ rows }`. Any other file stays as it is, with a note. */
export function rows({ platform }: FeatureHost): Feature {
  return {
    parse: (outcome, call, wanted) => (wanted.rows ? withRows(outcome, call, platform) : outcome),
  };
}

async function withRows(outcome: Outcome, call: CallState, platform: Platform): Promise<Outcome> {
  const parts: Part[] = [];
  const messages: string[] = [];
  for (const part of outcome.parts) {
    const file = part.kind === "json" ? undefined : await read(part, call, platform);
    const found = typeof file === "object" ? await rowsOf(file, call) : file;
    parts.push(typeof found === "object" ? { kind: "json", value: found.value } : part);
    if (typeof found === "object") messages.push(...found.doubts.slice(0, MAX_DOUBTS));
    if (typeof found !== "string") continue;
    const message = `The reply was not read as rows: ${found}.`;
    if (part.kind === "binary" && call.masking.refusesBinary) {
      throw new ToolError("FORBIDDEN", `${message} It is withheld, since it cannot be masked.`, {
        hint: "Do not repeat the call. The operator can set redact.allowBinary in mcp.yaml.",
      });
    }
    messages.push(message);
  }
  const message = messages.join(" ");
  return { ...outcome, parts, ...(message && { notes: { ...outcome.notes, _rows: { message } } }) };
}

/** The bytes decide, since services put Excel's label on any export. A string says why there are no sheets. */
async function read(
  part: Exclude<Part, { kind: "json" }>,
  call: CallState,
  platform: Platform,
): Promise<Csv | string> {
  const start = part.kind === "binary" ? String.fromCharCode(...part.bytes.subarray(0, 4)) : "";
  if (part.kind === "binary" && (start === ZIP || start === COMPOUND_FILE)) {
    const workbook = await readWorkbook(part.bytes, call, platform);
    return withinLimits(workbook) ?? "it is damaged, has a password, or is not an Excel workbook";
  }
  if (part.kind === "binary" && looksBinary(part.bytes)) return NOT_A_TABLE;
  const text =
    part.kind === "text" ? part.text : await decodeBody(part.bytes, platform, part.charset);
  if (/^\s*(?:<[!?a-z]|[[{]\s*["{[])/i.test(text)) return NOT_A_TABLE;
  const { readCsv } = await import("./csv.js");
  const csv = withinLimits(readCsv(text, memoryLimits().cells));
  return csv ?? "a quote in it is not closed where its cell ends";
}

/** A file's size does not tell what it unpacks to, so a short one is first tried as small. */
async function readWorkbook(
  bytes: Uint8Array,
  call: CallState,
  platform: Platform,
): Promise<Workbook> {
  if (bytes.length < MIB / 4) {
    const workbook = await platform.readWorkbook({ bytes, ...SMALL }, call);
    if (!workbook.limit) return workbook;
  }
  const { cells, unpackedBytes, replyBytes } = memoryLimits();
  await call.hold(replyBytes);
  return platform.readWorkbook({ bytes, cells, unpackedBytes }, call);
}

function withinLimits(file: Csv): Csv | undefined {
  if (!file.limit) return file.sheets && file;
  const message = `The file is too large to read as rows: the limit is ${file.limit}.`;
  throw new ToolError("TOO_LARGE", message, {
    hint: "Narrow the export with its arguments, or get the file with rows: false.",
  });
}

/** A string says why there are none. */
async function rowsOf(
  { sheets = [], typeOf }: Csv,
  { masking }: CallState,
): Promise<{ value: JsonObject; doubts: string[] } | string> {
  const covers = (name: string): boolean => masking.covers(name);
  const tables: (Table & { sheet: Sheet })[] = [];
  for (const sheet of sheets.toSorted((a, b) => Number(!!a.isHidden) - Number(!!b.isHidden))) {
    await pause();
    for (const table of await tablesOf(sheet, { typeOf, covers })) tables.push({ ...table, sheet });
  }
  // A cover or a page of notes may come first.
  const first = tables.find((table) => !table.sheet.isHidden && !isCover(table)) ?? tables[0];
  const isMessage = first && isProse(first);
  if (isMessage && typeOf) return "it is a message, not a table";
  if (masking.refusesBinary && tables.some(({ headings }) => !headings))
    return "it has no headings, which masking needs";
  // A label may also stand beside its value, or head a second table further down.
  const isLabel = (cell: Cell): boolean => typeof cell === "string" && covers(cell);
  for (const { grid } of sheets) {
    await pause();
    const goesOn = grid.slice(TOP_LINES).some((line) => line.some(isLabel));
    masking.observeParts([{ kind: "json", value: goesOn ? grid : grid.slice(0, TOP_LINES) }]);
  }

  // A long export goes on in further sheets, under the same headings.
  const headings = JSON.stringify(first?.headings);
  const main = tables.filter(
    (table) =>
      table === first ||
      (table.headings && !table.sheet.isHidden && JSON.stringify(table.headings) === headings),
  );
  const others = tables.filter((table) => !main.includes(table));
  const value = {
    ...recordsOf(main),
    ...(main.length > 1 && {
      fromSheets: main.map(({ sheet, rows }) => ({ name: sheet.name, count: rows.length })),
    }),
    ...(others.length > 0 && {
      otherSheets: others.map((table) => ({ name: table.sheet.name, ...recordsOf([table]) })),
    }),
  };
  const doubts = [...sheets.flatMap(doubtsAbout), ...tables.flatMap((table) => table.doubts)];
  if (isMessage) doubts.unshift(`The workbook has no table, only: ${first.headings?.join(", ")}`);
  if (others.some(({ sheet }) => sheet === first?.sheet))
    doubts.unshift("A further table stands on the same sheet, and is in `otherSheets`.");
  else if (
    others.some(({ rows, sheet }) => !sheet.isHidden && rows.length > (first?.rows.length ?? 0))
  )
    doubts.unshift("A table with more rows than `rows` is in `otherSheets`.");
  return { value, doubts };
}

function isCover({ headings = [], rows }: Table): boolean {
  return (
    headings.length === 1 &&
    rows.length < 10 &&
    rows.every((row) => typeof Object.values(row)[0] === "string")
  );
}

/** An export with no rows still has headings, but they are several, and no sentence. */
function isProse({ headings = [], rows }: Table): boolean {
  if (headings.length === 1 && rows.length === 0) return true;
  const isShort = rows.length === 0 ? headings.length <= 4 : headings.length === 1;
  return isShort && SENTENCE.test(headings.join(", "));
}

function doubtsAbout({ name, isHidden, valueless = [] }: Sheet): string[] {
  const cells = valueless.slice(0, 5).map(({ row, column }) => `${letterOf(column)}${row + 1}`);
  const hidden = `The sheet ${name} is hidden, so its rows are not joined to those of another sheet.`;
  const formulas = `In the sheet ${name}, ${valueless.length} formulas have an error or no saved value, and read as null: ${cells.join(", ")}.`;
  return [...(isHidden ? [hidden] : []), ...(cells.length > 0 ? [formulas] : [])];
}

function recordsOf(tables: Table[]): JsonObject {
  const around = {
    totals: tables.flatMap(({ totals }) => totals),
    above: tables[0]?.above ?? [],
    below: tables.flatMap(({ below }) => below),
  };
  return {
    rows: tables.flatMap(({ rows }) => rows),
    ...Object.fromEntries(Object.entries(around).filter(([, lines]) => lines.length > 0)),
  };
}
