import {
  DESCRIPTIVE,
  type Match,
  type NameRules,
  partOf,
  surer,
} from "../../../wire/field-names.js";
import { comparableName } from "../../../wire/private-names.js";
import { type TextField, type Work, finish } from "./reading.js";
import { Fit, fit, proves } from "./kinds.js";
import { doubted, labelTable, markBeside, namedBy } from "./tables.js";

/** `{ field: "idCard", rejectedValue: "…" }` names its field in a value. */
const NAMING_KEY =
  /(?:name|key|field|label|title|caption|id|prop(?:erty)?|path|slug|prompt|header|param(?:eter)?|column|attr(?:ibute)?|item|question|desc|definition|concept|^text|^display|^[kn]|名称?|字段|项目?|标[签题]|问题)$/i;
/** These may name the value, or only say what sort of record this is. */
const TYPE_KEY = /(?:^|(.*?))_?(?:type|code|coding|class|kind|system|url|类型|类别)$/i;
/** These hold the named field's value, whatever it looks like. */
const VALUE_KEY =
  /(?:values?|^val|^v|^words|^answers?|值|答案|[改更][前后])$|^value_?(?:string|text|integer|date|address|human)|^(?:old|new|before|after|from|to|prev(?:ious)?|current|original|was|now|added|removed|[lr]hs|left|right)(?:_?(?:val|string))?$/i;
/** These may hold it, or something about it. */
const CONTENT_KEY =
  /(?:^|_)(?:text|content|data|result|response|reply|entry|cell|changes|input|old|new|before|after|from|to|no|num|number)$|(?:内容|结果|号码?|前|后)$/;
/** These hold a number of their own, whatever label stands beside them. */
const OWN_NUMBER = /(?:id|no|number|sku|code|price|amount|total|cents|size|stamp|ts|ms|ed|at)$/i;
const HEADINGS_KEY = /col(?:umn)?|head|^(?:fields|titles?|names|questions)$|表头|列名?$/i;
const NAME_MAP = /^(?:columns|names|titles|labels|表头)$/i;
/** What a column is known by in its rows, and the field by which a cell refers to its column. */
const COLUMN_KEY = /^(?:key|field|prop|dataIndex|name|id|code|value)$/i;
const COLUMN_REFERENCE = /^(?:col(?:umn)?|field|question|attr(?:ibute)?|link)_?(?:id|key|code)?$/i;
/** The private parts of a JSON Web Key, by RFC 7518. */
const PRIVATE_KEY_PART = /^(?:[dpqk]|d[pq]|qi|oth)$/;
/** A label is looked for only in an object or a list with this many members at most. */
const SMALL = 16;
const MAX_COLUMNS = 1000;
/** How many levels below a record its label or its headings may stand. */
export const MAX_LABEL_DEPTH = 4;

/** Marks each field of a record that a rule masks: by its own name, a label or a heading. */
export function labelRecord(record: TextField, rules: NameRules): void {
  const { name, fields } = record;
  const verdict = name === undefined ? undefined : rules.judge(name);
  const match = surer(record.match, typeof verdict === "object" ? verdict : undefined);
  record.match = verdict === "revealed" && match?.rule.isBuiltIn ? undefined : match;
  checkProof(record);
  if (!fields || record.match) return;
  finish(labelMembers(record, rules));
  for (const field of fields) {
    if (match) field.match ??= partOf(match, field.name);
    labelRecord(field, rules);
  }
}

/** Takes back a mark that the field's value does not bear out. */
export function checkProof(field: TextField): void {
  const { match, text } = field;
  if (!match?.proof) return;
  field.isInDoubt = false;
  if (text === undefined || !proves(text, match)) field.match = undefined;
}

/** Marks the members of a record or a list that another member labels or heads. */
export function* labelMembers({ fields = [], isList }: TextField, rules: NameRules): Work {
  if (isList) return yield* labelList(fields, rules);
  const key = fields.some(({ name }) => name === "kty") ? rules.find("privateKey") : undefined;
  for (const field of fields)
    if (key && PRIVATE_KEY_PART.test(field.name ?? "")) field.match ??= key;
  labelPair(fields, rules);
  yield* labelColumns(fields, rules);
}

/** The masked name that a field gives, itself or in a small object such as `{ coding: [{ display }] }`. */
function labelIn(field: TextField, rules: NameRules, depth = 1): Match | undefined {
  const { fields } = field;
  if (!fields) return namedBy(field, rules);
  if (depth === MAX_LABEL_DEPTH || fields.length > SMALL) return undefined;
  // An object that has a value of its own is a whole pair, and says nothing of its neighbours.
  if (fields.some(({ name }) => name !== undefined && VALUE_KEY.test(name))) return undefined;
  // A path is a list of names, and a caption may be given in several languages.
  if (field.isList && /path$/i.test(field.name ?? "")) return namedBy(fields.at(-1) ?? {}, rules);
  return fields
    .filter(({ name, fields: inner }) => (name ? isLabelKey(name) || LANGUAGE.test(name) : inner))
    .map((each) => labelIn(each, rules, depth + 1))
    .find(Boolean);
}

const LANGUAGE = /^(?:en|zh)(?:[_-]\w+)?$/;
const isLabelKey = (name: string): boolean => NAMING_KEY.test(name) || TYPE_KEY.test(name);

function labelPair(fields: TextField[], rules: NameRules): void {
  for (const label of fields) {
    const { name } = label;
    if (name === undefined || (label.isList && !isLabelKey(name))) continue;
    const named = labelIn(label, rules);
    if (!named) continue;
    const match = NAMING_KEY.test(name) ? named : asType(named, name);
    for (const field of fields) {
      const found = field === label ? undefined : valueOf(field, match, label, fields.length);
      if (found && couldBe(field, found)) markBeside(field, found);
    }
  }
}

/** `encounterType: "Phone"` only equals a masked name, so what stands beside it must look like a phone number. */
function asType(match: Match, key: string): Match {
  const isPlainType = TYPE_KEY.test(key) && !TYPE_KEY.exec(key)?.[1];
  const hasForm =
    !["person", "address", "other"].includes(match.kind) || match.rule.categories.includes("email");
  if (isPlainType && !hasForm) return match;
  return doubted(match);
}

/** A count is no phone number, name or address, and neither are words a number. */
function couldBe({ text = "", isBare }: TextField, { kind, rule }: Match): boolean {
  if (kind === "secret" || (kind === "other" && rule.categories.length === 0)) return true;
  if (isBare && /^-?\d{1,4}$|^-?\d+\.\d+$/.test(text)) return kind === "date";
  return kind !== "number" || /\d/.test(text) || !/ |\p{sc=Han}{3}/u.test(text);
}

function valueOf(
  field: TextField,
  match: Match,
  label: TextField,
  count: number,
): Match | undefined {
  const { name: labelKey = "" } = label;
  // An element's content has no name.
  const { name = "value", text } = field;
  const { kind } = match;
  // The options of a list, as in `{ label: "Password", value: "password" }`.
  if (kind === "secret" && match.proof && /^(?:password|token|secret|api_?key)$/i.test(text ?? ""))
    return undefined;
  // `source: "phone"` is seldom a label, so only a number that is plainly the value goes with it.
  const isLabel = isLabelKey(labelKey) || count === 2 || label.fields !== undefined;
  if (VALUE_KEY.test(name)) return isLabel || kind === "number" ? match : undefined;
  // `certType` speaks of `certNo`, and not of `orderNo`.
  const subject = TYPE_KEY.exec(labelKey)?.[1];
  if (subject && !name.startsWith(subject) && !/^(?:no|number|号码)$/.test(name)) return undefined;
  if (!isLabel) return undefined;
  const isContent = CONTENT_KEY.test(comparableName(name));
  if (text === undefined) {
    // `change: { from, to }` holds nothing but values.
    const { fields = [] } = field;
    const isValues = fields.length > 1 && fields.every((each) => VALUE_KEY.test(each.name ?? ""));
    return isValues ? match : isContent && kind !== "secret" ? doubted(match) : undefined;
  }
  if (!isContent) {
    // Under any other name, it must plainly be such a value.
    const isPair = count === 2 && !isLabelKey(name) && (!match.proof || isLabelKey(labelKey));
    const isOwn = OWN_NUMBER.test(name) || DESCRIPTIVE.test(comparableName(name));
    const isNumber = kind === "number" && !isOwn && NAMING_KEY.test(labelKey) && count <= SMALL;
    return (isPair || isNumber) && fit(text, kind) === Fit.clear ? match : undefined;
  }
  const isShort = text.length <= 40 && !/[。，；]/.test(text);
  const isText = kind !== "number" && isShort && /text|content|内容/i.test(name);
  if (kind === "secret" && match.proof) return /title/i.test(labelKey) ? undefined : doubted(match);
  return isText || fit(text, kind) > Fit.unknown ? match : undefined;
}

function* labelList(items: TextField[], rules: NameRules): Work {
  const rows = items.flatMap((item) => (item.isList && item.fields ? [item.fields] : []));
  if (rows.length > 0) return yield* labelTable({ rows }, rules);
  const [first] = items;
  if (!first?.fields) return yield* labelTable({ rows: [items], isGuess: () => true }, rules);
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

/** The lists among some fields, and in the small objects among them. */
function listsIn(fields: TextField[], depth = 1): TextField[] {
  return fields.flatMap((field) => {
    if (field.isList) return field;
    const { fields: inner = [] } = field;
    return depth < MAX_LABEL_DEPTH - 1 && inner.length <= SMALL ? listsIn(inner, depth + 1) : [];
  });
}

/**
 * Columns that are declared apart from their rows: as names, as records such as `{ title, key }`, or
 * as a map of keys to names. Rows give their cells by those keys, or else by position.
 */
function* labelColumns(fields: TextField[], rules: NameRules): Work {
  const lists = listsIn(fields);
  const maps = fields.filter(({ name = "", isList }) => !isList && NAME_MAP.test(name));
  for (const headings of [...lists, ...maps]) {
    const { name = "", fields: columns = [] } = headings;
    const isDeclared = HEADINGS_KEY.test(name);
    const byKey = new Map<string, Match>();
    for (const [x, column] of columns.length <= MAX_COLUMNS ? columns.entries() : []) {
      const parts = column.fields ?? [column];
      const named = isDeclared
        ? parts.map((part) => namedBy(part, rules)).find(Boolean)
        : column.isList || labelIn(column, rules);
      if (typeof named !== "object") continue;
      const keys = parts.filter((part) => COLUMN_KEY.test(part.name ?? "")).map(({ text }) => text);
      for (const key of [...keys, column.name])
        if (key && !rules.find(key)) byKey.set(key, isDeclared ? named : doubted(named));

      for (const list of headings.isList ? lists.filter((each) => each !== headings) : []) {
        const { fields: items = [] } = list;
        // A list of plain values beside a list of names is a single row.
        const isRow = items.length === columns.length && items.every((item) => !item.fields);
        const isSure = isRow ? VALUE_KEY.test(list.name ?? "") : isDeclared || items[0]?.isList;
        let misses = 0;
        for (const row of isRow ? [list] : items) {
          const cell = cellAt(row, x, headings, isDeclared);
          if (!cell && !isDeclared && ++misses > SMALL) break;
          const isHeading = cell?.text && parts.some(({ text }) => text === cell.text);
          if (cell && !isHeading && !referenceIn(cell) && (!isRow || couldBe(cell, named)))
            cell.match ??= isSure ? named : doubted(named);
          yield;
        }
      }
    }
    if (byKey.size > 0) yield* markKeyed({ fields }, byKey, headings);
  }
}

const referenceIn = ({ fields }: TextField): string | undefined =>
  fields?.find(({ name = "" }) => COLUMN_REFERENCE.test(name))?.text;

/** Marks the cells that have a column's key as their name, or refer to it: `{ columnId, value }`. */
function* markKeyed(
  record: TextField,
  byKey: Map<unknown, Match>,
  headings: TextField,
  depth = 0,
): Work {
  const referred = byKey.get(referenceIn(record));
  for (const field of record.fields ?? []) {
    const match = byKey.get(field.name) ?? (VALUE_KEY.test(field.name ?? "") && referred);
    if (match) field.match ??= match;
    else if (field !== headings && field.fields && depth <= MAX_LABEL_DEPTH)
      yield* markKeyed(field, byKey, headings, depth + 1);
  }
  yield;
}

/** A row is a list or wraps one, and a cell is a value or wraps one: `{ f: [{ v: "gout" }] }`. */
function cellAt(
  row: TextField,
  x: number,
  headings: TextField,
  isDeclared: boolean,
): TextField | undefined {
  const isAsWide = (list: TextField): boolean =>
    list.isList === true && list.fields?.length === headings.fields?.length;
  const candidates = row.isList ? [row] : (row.fields ?? []);
  const lists = row.isList && isDeclared ? candidates : candidates.filter(isAsWide);
  // `metricHeaders` head a row's `metricValues`, and not its other list.
  const cells =
    lists.find(({ name }) => name?.slice(0, 4) === headings.name?.slice(0, 4)) ?? lists[0];
  const cell = cells?.fields?.[x];
  return cell?.fields?.length === 1 ? cell.fields[0] : cell;
}
