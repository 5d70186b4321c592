import type { NameRules } from "../../../wire/field-names.js";
import type { Match } from "../../../contract/redaction.js";
import type { Field } from "./field.js";
import { Fit, fit } from "./kinds.js";
import { labelTable, namedBy } from "./tables.js";

/** `{ field: "idCard", rejectedValue: "…" }` names its field in a value. */
const NAMING_KEY =
  /(?:name|key|field|label|title|caption|code|type|id|class|system|property|path|param|column|attr(?:ibute)?|item|question|desc|^[kn]|名称?|字段|项目?|标[签题]|类型)$/i;
/** These hold the named field's value, whatever it looks like. */
const VALUE_KEY = /(?:values?|^val|^v|^words|^answer|值)$|^value(?:string|text|integer)$/i;
/** These may hold it, or something about it. */
const CONTENT_KEY =
  /(?:text|content|data|result|old|new|before|after|from|to|no|number|内容|结果|前|后)$/i;
const HEADINGS_KEY =
  /^(?:col(?:umn)?s|column_?(?:names|list)|head(?:er|ing)?s?|fields|titles?|表头|列名?)$/i;
const COLUMN_KEY = /^(?:key|field|prop|dataIndex|name|id|code)$/i;

/** Marks each field of a record that a rule masks: by its own name, a sibling's value, or a heading. */
export function labelRecord(record: Field, rules: NameRules): void {
  const { name, fields } = record;
  if (name !== undefined) record.match ??= rules.find(name);
  if (!fields || record.match) return;
  if (record.isList) labelList(fields, rules);
  else {
    labelPair(fields, rules);
    labelColumns(fields, rules);
  }
  for (const field of fields) labelRecord(field, rules);
}

function labelPair(fields: Field[], rules: NameRules): void {
  for (const label of fields) {
    const isNaming =
      label.name !== undefined && (fields.length === 2 || NAMING_KEY.test(label.name));
    const match = isNaming ? namedBy(label, rules) : undefined;
    if (!match) continue;
    const values = fields.filter(
      (field) => field !== label && isValueOf(field, match, fields.length),
    );
    for (const value of values) value.match ??= match;
  }
}

function isValueOf(field: Field, { kind }: Match, siblings: number): boolean {
  // An element's content has no name.
  const { name = "value", text } = field;
  if (VALUE_KEY.test(name)) return true;
  if (!CONTENT_KEY.test(name))
    return siblings === 2 && !NAMING_KEY.test(name) && fit(text, kind) === Fit.clear;
  const isShort = text !== undefined && text.length <= 40 && !/[。，；]/.test(text);
  return (
    fit(text, kind) > Fit.unknown ||
    (kind !== "number" && isShort && /text|content|内容/i.test(name))
  );
}

function labelList(items: Field[], rules: NameRules): void {
  const rows = items.flatMap(({ isList, fields }) => (isList && fields ? [fields] : []));
  if (rows.length > 0) return labelTable({ rows }, rules);
  const [first] = items;
  if (!first?.fields) return labelTable({ rows: [items], isGuess: () => true }, rules);
  // A sheet that was read with no heading has its heading as the first record.
  const isHeading = first.fields.every(({ text }) => text !== undefined && !/\d{2}/.test(text));
  for (const title of isHeading ? first.fields : []) {
    const match = namedBy(title, rules);
    if (!match) continue;
    const column = items
      .slice(1)
      .flatMap(({ fields = [] }) => fields.filter(({ name }) => name === title.name));
    if (column.some(({ text }) => fit(text, match.kind) === Fit.clear))
      for (const cell of column) cell.match ??= match;
  }
}

/** `{ columns, rows }`, where a column is a name, or a record such as `{ title, key }`. */
function labelColumns(fields: Field[], rules: NameRules): void {
  for (const headings of fields) {
    if (!headings.isList || !HEADINGS_KEY.test(headings.name ?? "")) continue;
    const rows = fields.flatMap((each) =>
      each !== headings && each.isList ? (each.fields ?? []) : [],
    );
    headings.fields?.forEach((heading, x) => {
      const parts = heading.fields ?? [heading];
      const match = parts.map((part) => namedBy(part, rules)).find(Boolean);
      if (!match) return;
      const keys = parts.filter(({ name = "" }) => COLUMN_KEY.test(name)).map(({ text }) => text);
      for (const { isList, fields: cells = [] } of rows) {
        const cell = isList ? cells[x] : cells.find(({ name }) => keys.includes(name));
        if (cell) cell.match ??= match;
      }
    });
  }
}
