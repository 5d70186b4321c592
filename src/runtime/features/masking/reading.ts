import type { Match, NameRules } from "../../../wire/field-names.js";
import { kindOf } from "../../../wire/private-names.js";
import type { Excerpt, Span } from "./excerpt.js";
import { type Field, MAX_DEPTH } from "./field.js";
import { Found, type Hit } from "./hits.js";
import { labelledValues } from "./prose/labels.js";

/** A value that stands under a masked name. */
export interface NamedValue extends Match {
  text: string;
  /** It is one part of a masked record. */
  isPart: boolean;
}

/** What a text holds under masked names, and the texts that are written inside it. */
export interface Reading {
  text: string;
  hits: Hit[];
  values: NamedValue[];
  inner: (Pick<Field, "isBare" | "quoteAs"> & { place: Excerpt; reading: Reading })[];
  /** What the whole text says, if it is base64. */
  encoded?: Reading;
  /** The rows or items of the lists in it. */
  lists?: RecordList[];
}

/** The records of one list in a text, in order, each with those of its masked values that are not unique. */
export interface RecordList {
  records: (Span & { values: string[] })[];
  values: Set<string>;
}

/** Whether a recurring value stands in another record than the ones that have it. */
export function isOthers({ found, start, value = "" }: Hit, { lists = [] }: Reading): boolean {
  if (found !== Found.byRecurring) return false;
  return lists.some(({ records, values }) => {
    if (!values.has(value)) return false;
    let [low, high] = [0, records.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((records[middle]?.end ?? 0) <= start) low = middle + 1;
      else high = middle;
    }
    const record = records[low];
    return record !== undefined && record.start <= start && !record.values.includes(value);
  });
}

/** The parts of a masked record that only classify it. */
export const CLASSIFYING =
  /(?:type|kind|status|gender|country|currency|use|类型|状态|性别)$|^xmlns|:nil$|^(?:class|style|id)$/i;

/** Reads a text as running text and nothing else, which needs no library. */
export function readProse(text: string, rules: NameRules): Reading {
  const reading: Reading = { text, hits: [], values: [], inner: [] };
  if (/[:：=＝】是为]|\d{3}| is /.test(text)) addProse(reading, rules, false);
  return reading;
}

/** While a text has escapes, only a value's own quotes can tell where it ends. */
export function addProse(
  { text, hits, values }: Reading,
  rules: NameRules,
  hasEscapes: boolean,
): void {
  for (const { start, end, quote, isEnclosed, match } of labelledValues(text, rules)) {
    if (hasEscapes && !isEnclosed) continue;
    const value = text.slice(start, end);
    hits.push({ start, end, quote, value, rule: match.rule, found: Found.byName });
    values.push({ ...match, text: value, isPart: false });
  }
}

/** The values in a masked field. A part's own name says best what kind it is. */
export function* namedValues(
  field: Field,
  match: Match,
  isPart = false,
  depth = 0,
): Generator<NamedValue> {
  if (field.text) yield { ...match, text: field.text, isPart };
  for (const each of (depth < MAX_DEPTH && field.fields) || []) {
    const { name = "value" } = each;
    if (CLASSIFYING.test(name)) continue;
    const own = kindOf(name);
    const isGeneric =
      own === "other" ||
      (match.kind === "address" && own === "person" && !/^name$|人|姓名/i.test(name));
    const kind = isGeneric || match.kind === "secret" ? match.kind : own;
    yield* namedValues(each, { ...match, kind }, isPart || name !== "value", depth + 1);
  }
}
