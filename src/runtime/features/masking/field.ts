import type { Match } from "../../../contract/redaction.js";
import type { Excerpt } from "./excerpt.js";

/** One value of a record, a list or a table. Every format is read into these. */
export interface Field {
  /** Its key, tag, attribute or parameter. */
  name?: string;
  /** Its value, decoded. A record or a list has `fields` instead. */
  text?: string;
  fields?: Field[];
  isList?: boolean;
  /** Its format marks it as a heading, as `<th>` does. */
  isHeading?: boolean;
  /** Where it was written, when it was read from a text. */
  place?: Excerpt;
  /** It is a number, a list or a record in JSON, so its mask needs quotes. */
  isBare?: boolean;
  /** Set when its text may hold a format of its own. It writes a quote as its own format does. */
  quoteAs?: (quote: string) => string;
  /** The rule that masks it, once the record has been labelled. */
  match?: Match;
  /** It may be a masked field's value, or another's. */
  isInDoubt?: boolean;
}

export interface Table {
  /** A cell that spans rows or columns stands in each of its places. */
  rows: Field[][];
  /** It may be no table at all, as with a sentence that has commas. */
  isGuess?: (row: Field[]) => boolean;
}

/** What a format's reader found in a text. */
export interface Content {
  fields: Field[];
  tables: Table[];
}

export const MAX_DEPTH = 500;

/** Content that is too deep or too tangled to be read in good time. */
export class Unreadable extends Error {}

/** A JSON value as a field. */
export function fieldOf(value: unknown, name?: string, depth = 0): Field {
  if (value == null) return { name };
  if (typeof value !== "object") return { name, text: String(value as string) };
  if (depth > MAX_DEPTH) return { name, isInDoubt: true };
  if (Array.isArray(value)) {
    return { name, isList: true, fields: value.map((item) => fieldOf(item, undefined, depth + 1)) };
  }
  return {
    name,
    fields: Object.entries(value).map(([key, item]) => fieldOf(item, key, depth + 1)),
  };
}
