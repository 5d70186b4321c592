import { ToolError } from "../../../base/errors.js";
import type { Feature, FeatureHost } from "../../core/feature.js";
import type { Part } from "../../base/content.js";
import type { UpstreamPlatform } from "../../upstream/platform.js";
import { textOf } from "../../upstream/reply/decode.js";
import { looksBinary } from "../../upstream/reply/file-type.js";
import type { CallMasking } from "../../base/masking.js";
import type { JsonObject, Outcome } from "../../shape/outcome.js";
import { readCsv } from "./csv.js";
import type { Sheet } from "./sheet.js";
import { type Table, tableOf } from "./table.js";

const ZIP = "PK\x03\x04";
const COMPOUND_FILE = "\xd0\xcf\x11\xe0";
const NOT_A_TABLE = "it is not an .xlsx, .xls or CSV file";

/** Reads each spreadsheet or CSV part as `{ rows }`. Any other file stays as it is, with a note. */
export function rows({ platform }: FeatureHost): Feature {
  return {
    parse: (outcome, { masking }, wanted) =>
      wanted.rows ? withRows(outcome, masking, platform) : outcome,
  };
}

async function withRows(
  outcome: Outcome,
  masking: CallMasking,
  platform: UpstreamPlatform,
): Promise<Outcome> {
  const parts: Part[] = [];
  let { notes } = outcome;
  for (const part of outcome.parts) {
    const read = part.kind === "json" ? undefined : await rowsOf(part, masking, platform);
    parts.push(typeof read === "object" ? { kind: "json", value: read } : part);
    if (typeof read !== "string") continue;
    const message = `The reply was not read as rows: ${read}.`;
    if (part.kind === "binary" && masking.refusesBinary) {
      throw new ToolError("FORBIDDEN", `${message} It is withheld, since it cannot be masked.`, {
        hint: "Do not repeat the call. The operator can set redact.allowBinary in mcp.yaml.",
      });
    }
    notes = { ...notes, _rows: { message } };
  }
  return { ...outcome, parts, notes };
}

/** A string says why there are none. */
async function rowsOf(
  part: Exclude<Part, { kind: "json" }>,
  masking: CallMasking,
  platform: UpstreamPlatform,
): Promise<JsonObject | string> {
  const sheets = part.kind === "text" ? csvSheets(part.text) : await fileSheets(part, platform);
  if (typeof sheets === "string") return sheets;
  const tables = sheets
    .map(({ name, grid }) => ({ name, grid, ...tableOf(grid) }))
    .filter(({ headings, rows }) => headings?.length || rows.length > 0);
  if (masking.refusesBinary && tables.some(({ headings }) => !headings))
    return "it has no headings, which masking needs";
  // A label may also stand beside its value, or head a second table further down.
  masking.observeParts(tables.map(({ grid }) => ({ kind: "json", value: grid })));

  // A long export goes on in further sheets, under the same headings.
  const headings = JSON.stringify(tables[0]?.headings);
  const isMain = (table: Table, index: number): boolean =>
    index === 0 || (table.headings !== undefined && JSON.stringify(table.headings) === headings);
  const main = tables.filter(isMain);
  const others = tables.filter((table, index) => !isMain(table, index));
  return {
    ...recordsOf(main),
    ...(main.length > 1 && {
      fromSheets: main.map(({ name, rows }) => ({ name, count: rows.length })),
    }),
    ...(others.length > 0 && {
      otherSheets: others.map((table) => ({ name: table.name, ...recordsOf([table]) })),
    }),
  };
}

function recordsOf(tables: Table[]): JsonObject {
  const totals = tables.flatMap((table) => table.totals);
  const above = tables[0]?.above ?? [];
  return {
    rows: tables.flatMap(({ rows }) => rows),
    ...(totals.length > 0 && { totals }),
    ...(above.length > 0 && { above }),
  };
}

/** The bytes decide, since services put Excel's label on any export. */
async function fileSheets(
  { bytes, charset }: Extract<Part, { kind: "binary" }>,
  platform: UpstreamPlatform,
): Promise<Sheet[] | string> {
  const start = String.fromCharCode(...bytes.subarray(0, 4));
  if (start !== ZIP && start !== COMPOUND_FILE)
    return looksBinary(bytes) ? NOT_A_TABLE : csvSheets(await textOf(bytes, platform, charset));
  const { readXlsSheets, readXlsxSheets } = await import("./workbook.js");
  try {
    return start === ZIP ? await readXlsxSheets(bytes) : readXlsSheets(bytes);
  } catch (error) {
    if (error instanceof ToolError) throw error;
    return "it is damaged, has a password, or is not an Excel workbook";
  }
}

function csvSheets(text: string): Sheet[] | string {
  if (/^\s*(?:<[!?a-z]|[[{]\s*["{[])/i.test(text)) return NOT_A_TABLE;
  const sheet = readCsv(text);
  return sheet ? [sheet] : "a quote in it is not closed where its cell ends";
}
