import type { ApiOperation } from "../../api/api.js";
import type { Schema } from "../../api/schema/schema.js";
import type { ToolEntry } from "../../manifest/manifest.js";

const WORKBOOK_TYPE = /spreadsheetml|excel|[/-]xlsx?\b/i;
const VAGUE_TYPE = /^\*\/\*$|octet-stream|download/;
const WORKBOOK_WORD = /excel(?!len)|xlsx?|spreadsheet/i;
/** A template is wanted as a file, to be filled in. */
const NOT_AN_EXPORT = /template|模[板版]|import(?!ed)|upload|导入|上传/i;

/** A new entry for a spreadsheet download reads it as rows. Many specs only say so in words. */
export function draftRows({
  reply,
  path,
  operationId,
  summary,
}: ApiOperation): Pick<ToolEntry, "rows"> {
  const { mediaTypes, schema } = reply;
  const words = [path, operationId, summary].join(" ");
  const isWorkbook =
    mediaTypes.some((type) => WORKBOOK_TYPE.test(type)) ||
    (!schema && mediaTypes.every((type) => VAGUE_TYPE.test(type)) && WORKBOOK_WORD.test(words));
  const offersJson = schema !== undefined && mediaTypes.some((type) => type.includes("json"));
  return isWorkbook && !offersJson && !NOT_AN_EXPORT.test(words) ? { rows: true } : {};
}

/** The schema of a result that is read as rows. Only the file knows its headings. */
export function rowsSchema(pointer: string): Schema {
  const schema: Schema = { kind: "array", pointer, items: { kind: "any", pointer } };
  return {
    kind: "object",
    pointer,
    properties: [{ name: "rows", required: false, schema }],
    additional: { kind: "any", pointer },
  };
}
