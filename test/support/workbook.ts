import { strToU8, zipSync } from "fflate";

type Grid = (string | number | bigint | null)[][];

const RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

function sheetData(grid: Grid): string {
  const rows = grid.map((row, y) => {
    const cells = row.map((value, x) => {
      const at = `r="${String.fromCharCode(65 + x)}${y + 1}"`;
      if (typeof value === "string") return `<c ${at} t="inlineStr"><is><t>${value}</t></is></c>`;
      return value === null ? "" : `<c ${at}><v>${value}</v></c>`;
    });
    return `<row r="${y + 1}">${cells.join("")}</row>`;
  });
  return rows.join("");
}

/** A sheet is its cells, or its XML. Workbooks that Apache POI wrote are read in the Spring suite. */
export function workbookOf(...sheets: (Grid | string)[]): Uint8Array {
  const each = (write: (n: number) => string) => sheets.map((_, n) => write(n)).join("");
  const parts = {
    "xl/workbook.xml": `<workbook xmlns:r="${RELATION}"><sheets>${each((n) => `<sheet name="S${n}" sheetId="${n + 1}" r:id="r${n}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${each((n) => `<Relationship Id="r${n}" Type="${RELATION}/worksheet" Target="s${n}.xml"/>`)}</Relationships>`,
    ...Object.fromEntries(
      sheets.map((it, n) => [
        `xl/s${n}.xml`,
        `<worksheet><sheetData>${typeof it === "string" ? it : sheetData(it)}</sheetData></worksheet>`,
      ]),
    ),
  };
  return zipSync(
    Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])),
  );
}
