import { words } from "../../../base/case.js";
import { type Fields, isFields, isScalar } from "../../../base/fields.js";
import { NO_FILTER } from "../../../wire/filter-names.js";
import { isKeyName, plainName } from "../../../wire/paging-fields.js";

export interface Filter {
  /** As the caller knows it. */
  argument: string;
  /** As the API knows it. */
  name: string;
  value: unknown;
  /** The values that its schema lists. */
  choices: unknown[] | undefined;
}

export interface Rows {
  stored: Fields[];
  /** The same rows as the caller may see them. */
  shown: () => Fields[];
}

/** A filter on a node of a tree, by its id or its path, also gives the rows of the nodes below it. */
const TREE =
  /(?:dep(?:artmen)?t|org|categor|region|district|group|team|branch|office|部门|机构|组织|分类|区域|地区|科室).*(?:ids?|codes?|编码)$|parent|folder|directory|path|location|area/;
/** The value is a bound, which a row need not equal. */
const BOUND = /^(?:start|begin|end|from|to|since|until|before|after|at|period)$|开始|结束|起|止/;
/** A number for one of these may be the least or the most that is wanted. */
const MEASURE =
  /rating|score|stars|price|amount|budget|distance|days|hours|duration|capacity|guests|seats|rooms|quantity|priority|level|severity|金额|价格|评分|级别/;
/** `archived=true` often means "archived ones too". */
const ALSO = /archiv|delet|hidden|private|draft|inactive|disabled|expired|closed|template|all$/;
const WILDCARD =
  /^(?:|all(?:[_ ].*)?|any|every\w*|both|none|null|default|latest|current|me|self|mine|my\w*|全部|所有|不限)$/;
const OPERATOR = /[*%<>!~^$?]|^[-@=[(]|\.\.|^(?:eq|neq?|[gl]te?|in|not|i?like)[.:]/;
const TIME = /^(?:date|time|day)$|时间|日期/;
const DATE = /^\d{4}-\d\d(?:-\d\d|$)/;
/** The other values that a word may stand for. */
const BROAD: [word: RegExp, covers: RegExp][] = [
  [/^open$/, /new|progress|review|todo|assigned|draft|pending/],
  [/^closed$/, /merged|resolved|done|complete|cancel|reject/],
  [/^active$/, /trial|running|progress|enabled|open/],
  [/^inactive$/, /^(?!active)/],
  [/^(?:trace|debug|info|warn(?:ing)?|error)$/, /^(?:debug|info|warn|error|fatal|critical)/],
];
/** A value is no part of its opposite, as `paid` is not of `unpaid`, nor `male` of `female`. */
const NEGATION = /(?:^(?:un|in|non|not|dis|fe|wo)|[未不非无待])$/;

const plain = (value: unknown): string =>
  String(value).normalize("NFKD").replace(/\p{M}/gu, "").trim().toLowerCase();

/** Codes of different forms, such as `1` and `启用`, may be one value in two vocabularies. */
function formOf(text: string): string {
  if (/^(?:true|false)$/i.test(text)) return "flag";
  if (/\d/.test(text)) return /^[-+\d. ]+x?$/i.test(text) ? "number" : "mixed";
  if (/\p{Script=Han}/u.test(text)) return "han";
  return /^(?:[A-Z]{1,3}|[a-z]{1,2})$/.test(text) ? "short" : "word";
}

/** Whether some row plainly is not what the filter asks for. Where that is in doubt, it is not. */
export function isContradicted(filter: Filter, rows: Rows): boolean {
  const name = filter.name.replace(/^\w+[.[](?=\w)|\[\]$|\]$/g, "");
  const key = plainName(name);
  const given = [filter.value].flat();
  if (NO_FILTER.test(key) || TREE.test(key) || !given.every(isScalar)) return false;
  const columns = [...new Set(rows.stored.flatMap((row) => Object.keys(row)))];
  const columnFor = (wanted: string): string | undefined =>
    columns.find((each) => plainName(each) === wanted);
  const column = [/^$/, /(?:es|list)$/, /s$/, /^is/]
    .map((affix) => columnFor(key.replace(affix, "")))
    .find(Boolean);
  if (column === undefined) return isOutOfRange(key, Number(filter.value), columnFor, rows);

  const written = given.flatMap((value) => String(value).split(/\s*[,|;，]\s*/));
  const wanted = written.map(plain);
  const isOpen = wanted.length === 0 || wanted.some((it) => WILDCARD.test(it) || OPERATOR.test(it));
  if (isOpen || words(name).some((word) => BOUND.test(word))) return false;
  if (filter.value === true && ALSO.test(key)) return false;
  const cells = rows.stored.map((row) => valuesIn(row[column], wanted));
  const matches = (cell: string[]): boolean => cell.some((it) => wanted.includes(plain(it)));
  if (cells.every(matches) || cells.every((cell) => cell.length === 0)) return false;

  const hasMatch = cells.some(matches);
  // Many services take 0 for "any".
  if (!hasMatch && wanted.includes("0")) return false;
  const isNumeric = rows.stored.some((row) => typeof row[column] === "number");
  const isIsoDate = wanted.some((it) => DATE.test(it));
  // A time in any other form, such as `7d`, cannot be compared.
  if (!isIsoDate && words(name).some((word) => TIME.test(word))) return false;
  const isDate = isIsoDate && !/birth|dob|出生|生日/.test(key);
  if (isDate || (isNumeric && MEASURE.test(key) && !filter.choices))
    return isOnBothSides(rows.shown(), column, isDate ? wanted : wanted.map(Number));

  const choices = filter.choices?.map(plain);
  const differs = (asWritten: string, asStored: string): boolean => {
    const [value, cell] = [plain(asWritten), plain(asStored)];
    if (cell === "" || value === cell || Number(value) === Number(cell)) return false;
    if (BROAD.some(([word, covers]) => word.test(value) && covers.test(cell))) return false;
    if (choices?.includes(cell)) return true;
    if (!hasMatch && (choices || formOf(asWritten) !== formOf(asStored))) return false;
    // Part of a number is no match, but part of a text of digits, such as a phone number, is.
    return (isNumeric && formOf(value) === "number") || !isPartialMatch(value, cell);
  };
  // A search in a tree also gives the ancestors of what it found.
  const parents = new Set(rows.stored.map((row) => row.parentId ?? row.parent_id));
  return rows.shown().some((shown, index) => {
    const row = rows.stored[index]!;
    const cell = cells[index]!;
    const isEmptyList = Array.isArray(row[column]) && row[column].length === 0;
    if ((cell.length === 0 && !isEmptyList) || cell.some((it) => it.includes("**"))) return false;
    // A hidden value is compared only whole, or a caller could spell it out by partial matches.
    if (JSON.stringify(shown[column]) !== JSON.stringify(row[column]))
      return wanted.every((value) =>
        cell.every((it) => it.length === value.length && plain(it) !== value),
      );
    if (row.id != null && parents.has(row.id)) return false;
    const isOther = written.every((value) => cell.every((it) => differs(value, it)));
    return isOther && !wanted.some((value) => isHeldElsewhere(shown, column, value));
  });
}

/** Whether a text holds each word of a value, or is the value without its ending, as `上海` is `上海市`. */
function isPartialMatch(value: string, cell: string): boolean {
  const [whole, text] = [plainName(value), plainName(cell)];
  if (text.length > 1 && !/\d/.test(whole) && whole.startsWith(text)) return true;
  return value.split(/\s+/).every((word) => {
    const at = text.indexOf(plainName(word));
    return at >= 0 && !NEGATION.test(text.slice(0, at));
  });
}

/** What a field holds. A record in it, such as a label, stands for those of its keys that could be meant. */
function valuesIn(cell: unknown, wanted: string[]): string[] {
  return [cell].flat().flatMap((item) => {
    if (!isFields(item)) return isScalar(item) ? String(item) : [];
    const keys = Object.entries(item).filter(([name, key]) => isKeyName(name) && isScalar(key));
    const isNumber = (text: string): boolean => formOf(text) === "number";
    return keys
      .map(([, key]) => String(key))
      .filter((key) => isNumber(key) === wanted.every(isNumber));
  });
}

/** A search may cover further fields, such as a nickname, and a row's children. */
function isHeldElsewhere(node: unknown, column: string, value: string): boolean {
  const isShort = /^(?:\d{1,3}|[a-z]{1,3}|true|false)$/.test(value);
  return Object.entries(node as Fields).some(([key, member]) => {
    if (isFields(member) || Array.isArray(member)) return isHeldElsewhere(member, column, value);
    if (isShort) return key === column && plain(member) === value;
    return plain(member).includes(value) && isPartialMatch(value, plain(member));
  });
}

/** A date or `rating=4` may be a lower or an upper bound, but not both. Two may be a range. */
function isOnBothSides(rows: Fields[], column: string, bounds: (string | number)[]): boolean {
  const cells = rows.map((row) => row[column]).filter((it) => typeof it === typeof bounds[0]);
  const values = cells as typeof bounds;
  const isAfter = (value: string | number, bound: string | number): boolean =>
    value > bound && !(typeof value === "string" && value.startsWith(String(bound)));
  return (
    values.some((value) => bounds.every((bound) => value < bound)) &&
    values.some((value) => bounds.every((bound) => isAfter(value, bound)))
  );
}

/** Whether a row's number is beyond a filter such as `minAmount` or `amount_lte`. */
function isOutOfRange(
  key: string,
  bound: number,
  columnFor: (name: string) => string | undefined,
  rows: Rows,
): boolean {
  const [, before, rest = "", after] = /^(min|max)?(.+?)(min|max|gte?|lte?)?$/.exec(key) ?? [];
  const side = before ?? after;
  const column = side && columnFor(rest);
  if (!column || !bound) return false;
  const isBeyond = ({ [column]: cell }: Fields): boolean =>
    typeof cell === "number" && (/min|g/.test(side) ? cell < bound : cell > bound);
  return rows.stored.some(isBeyond) && rows.shown().some(isBeyond);
}
