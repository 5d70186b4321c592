import { words } from "../../../base/case.js";
import { type Fields, isFields } from "../../../base/fields.js";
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

/** Arguments that shape a reply, although a row may have a field of the same name. */
const NO_FILTER =
  /^(?:sort\w*|order(?:by)?|direction|fields?|select|expand|include\w*|exclude\w*|format|view|mode|lang|locale|time?zone|units?|version|ref|depth|q|query|search|keywords?|callback|size|width|height|count|limit|page|token|lat|lng|lon|latitude|longitude|radius|排序)$/;
/** A filter on a node of a tree also gives the rows of the nodes below it. */
const TREE =
  /dep(?:artmen)?t|org(?!in)|categor|region|area|district|parent|folder|directory|path|group|team|branch|office|location|部门|机构|组织|分类|区域|地区|科室/;
/** The value is a bound or a period, which a row need not equal. */
const BOUND =
  /^(?:start|begin|end|from|to|since|until|before|after|date|time|at|day|period|level|severity)$/;
/** Fields that hold one of a few codes, of which no part is a match: `male` is not `female`. */
const CODE = /^(?:status|state|type|kind|gender|sex|role|flag|id|year|month)$|(?:状态|类型|性别)$/;
/** `archived=true` often means "archived ones too". */
const ALSO = /archiv|delet|hidden|private|draft|inactive|disabled|expired|closed|all$/;
const WILDCARD =
  /^(?:|all|any|both|none|null|default|latest|current|me|self|mine|my\w*|全部|所有|不限)$/;
const OPERATOR =
  /[*%<>!~^$?]|^[-@=[(]|\.\.|^(?:eq|neq?|[gl]te?|in|not|i?like)[.:]|^\d{4}-\d\d(?:-\d\d|$)/;
/** A word that may stand for several states is contradicted only by its opposites. */
const BROAD = new Map([
  ["open", /^(?:closed|merged|resolved|done)$/],
  ["closed", /^open(?:ed)?$/],
  [
    "active",
    /^(?:inactive|disabled|deleted|archived|suspended|locked|blocked|banned|terminated|cancell?ed|expired)$/,
  ],
  ["inactive", /^active$/],
]);

const isScalar = (value: unknown): boolean => /^(?:string|number|boolean)$/.test(typeof value);

const plain = (value: unknown): string =>
  String(value).normalize("NFKD").replace(/\p{M}/gu, "").trim().toLowerCase();

/** Codes of different forms, such as `1` and `启用`, may be one value in two vocabularies. */
function formOf(text: string): string {
  if (/^(?:true|false)$/.test(text)) return "flag";
  if (/\d/.test(text)) return /^[-+\d. ]+x?$/.test(text) ? "number" : "mixed";
  if (/\p{Script=Han}/u.test(text)) return "han";
  return text.length <= 3 ? "short" : "word";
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
  const column =
    columnFor(key) ??
    columnFor(key.replace(/(?:es|list)$/, "")) ??
    columnFor(key.replace(/s$/, ""));
  if (column === undefined) return isOutOfRange(key, Number(filter.value), columnFor, rows);

  const wanted = given.flatMap((value) => plain(value).split(/\s*[,|;，]\s*/));
  const isOpen = wanted.length === 0 || wanted.some((it) => WILDCARD.test(it) || OPERATOR.test(it));
  if (isOpen || words(name).some((word) => BOUND.test(word)) || /时间|日期/.test(key)) return false;
  if (filter.value === true && ALSO.test(key)) return false;
  const cells = rows.stored.map((row) => valuesIn(row[column], wanted));
  const matches = (cell: string[]): boolean => cell.some((it) => wanted.includes(it));
  if (cells.every(matches) || cells.every((cell) => cell.length === 0)) return false;

  const isCode = filter.choices !== undefined || CODE.test(words(column).at(-1) ?? key);
  const choices = filter.choices?.map(plain);
  const hasMatch = cells.some(matches);
  // Many services take 0 for "any".
  if (!hasMatch && wanted.includes("0")) return false;
  const isMeasure = !isCode && rows.stored.some((row) => typeof row[column] === "number");
  if (isMeasure && !/(?:no|number|code)$/.test(key))
    return isOnBothSides(
      rows.shown().map((row) => row[column]),
      wanted,
    );

  const differs = (value: string, cell: string): boolean => {
    if (cell === "" || value === cell || Number(value) === Number(cell)) return false;
    if (BROAD.has(value)) return BROAD.get(value)!.test(cell);
    if (choices?.includes(cell)) return true;
    if (!hasMatch && (choices !== undefined || formOf(value) !== formOf(cell))) return false;
    if (isCode) return formOf(value) !== "word" || !plainName(cell).startsWith(plainName(value));
    const text = plainName(cell);
    return !value
      .split(/\s+/)
      .some((word) => text.includes(plainName(word)) || plainName(word).includes(text));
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
        cell.every((it) => it.length === value.length && it !== value),
      );
    if (row.id != null && parents.has(row.id)) return false;
    const isOther = wanted.every((value) => cell.every((it) => differs(value, it)));
    return isOther && !wanted.some((value) => isHeldElsewhere(shown, column, value, isCode));
  });
}

/** What a field holds. A record in it, such as a label, stands for those of its keys that could be meant. */
function valuesIn(cell: unknown, wanted: string[]): string[] {
  return [cell].flat().flatMap((item) => {
    if (!isFields(item)) return isScalar(item) ? plain(item) : [];
    const keys = Object.entries(item).filter(([name, key]) => isKeyName(name) && isScalar(key));
    const isNumber = (text: string): boolean => formOf(text) === "number";
    return keys
      .map(([, key]) => plain(key))
      .filter((key) => isNumber(key) === wanted.every(isNumber));
  });
}

/** A search may cover further fields, such as a nickname, and a row's children. */
function isHeldElsewhere(node: unknown, column: string, value: string, isCode: boolean): boolean {
  const isDistinct = !/^(?:\d{0,3}|true|false)$/.test(value);
  return Object.entries(node as Fields).some(([key, member]) => {
    if (isFields(member) || Array.isArray(member))
      return isHeldElsewhere(member, column, value, isCode);
    const text = plain(member);
    return (
      (key === column || isDistinct) &&
      (isCode || value.length < 2 ? text === value : text.includes(value))
    );
  });
}

/** A number such as `rating=4` may be a lower or an upper bound, but not both. Two may be a range. */
function isOnBothSides(cells: unknown[], wanted: string[]): boolean {
  const [values, bounds] = [cells.filter((it) => typeof it === "number"), wanted.map(Number)];
  return (
    values.some((it) => it < Math.min(...bounds)) && values.some((it) => it > Math.max(...bounds))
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
