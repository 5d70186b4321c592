import { strToU8, zipSync } from "fflate";

/** A cell is its value, or a number with its format, or a formula that has no saved value. */
type Cell =
  | string
  | number
  | bigint
  | null
  | { value: number; format: string }
  | { formula: string };
type Sheet = Cell[][] | string | { grid: Cell[][]; merges?: string[]; hidden?: boolean };

const RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const relation = (id: string, type: string, target: string): string =>
  `<Relationship Id="${id}" Type="${RELATION}/${type}" Target="${target}"/>`;

function sheetXml(sheet: Sheet, formats: string[]): string {
  if (typeof sheet === "string") return `<sheetData>${sheet}</sheetData>`;
  const { grid, merges = [] } = Array.isArray(sheet) ? { grid: sheet } : sheet;
  const rows = grid.map((row, y) => {
    const cells = row.map((cell, x) => {
      const at = `r="${String.fromCharCode(65 + x)}${y + 1}"`;
      if (typeof cell === "string") return `<c ${at} t="inlineStr"><is><t>${cell}</t></is></c>`;
      if (typeof cell !== "object") return `<c ${at}><v>${cell}</v></c>`;
      if (cell === null) return "";
      if ("formula" in cell) return `<c ${at}><f>${cell.formula}</f></c>`;
      return `<c ${at} s="${formats.push(cell.format)}"><v>${cell.value}</v></c>`;
    });
    return `<row r="${y + 1}">${cells.join("")}</row>`;
  });
  const merged = merges.map((range) => `<mergeCell ref="${range}"/>`).join("");
  return `<sheetData>${rows.join("")}</sheetData><mergeCells>${merged}</mergeCells>`;
}

/** A sheet is its cells, or its XML. Workbooks that Apache POI wrote are read in the Spring suite. */
export function workbookOf(...sheets: Sheet[]): Uint8Array {
  const formats: string[] = [];
  const each = (write: (n: number) => string) => sheets.map((_, n) => write(n)).join("");
  const state = (n: number) => ((sheets[n] as { hidden?: boolean }).hidden ? 'state="hidden"' : "");
  const parts = {
    "[Content_Types].xml": "<Types/>",
    "_rels/.rels": `<Relationships>${relation("w", "officeDocument", "xl/workbook.xml")}</Relationships>`,
    "xl/workbook.xml": `<workbook xmlns:r="${RELATION}"><sheets>${each((n) => `<sheet name="S${n}" sheetId="${n + 1}" r:id="r${n}" ${state(n)}/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${relation("s", "styles", "styles.xml")}${each((n) => relation(`r${n}`, "worksheet", `s${n}.xml`))}</Relationships>`,
    ...Object.fromEntries(
      sheets.map((it, n) => [`xl/s${n}.xml`, `<worksheet>${sheetXml(it, formats)}</worksheet>`]),
    ),
    "xl/styles.xml": `<styleSheet><numFmts>${formats.map((code, n) => `<numFmt numFmtId="${n + 164}" formatCode="${code.replaceAll('"', "&quot;")}"/>`).join("")}</numFmts><cellXfs><xf numFmtId="0"/>${formats.map((_, n) => `<xf numFmtId="${n + 164}"/>`).join("")}</cellXfs></styleSheet>`,
  };
  return zipSync(
    Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])),
  );
}
