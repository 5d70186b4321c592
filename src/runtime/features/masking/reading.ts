// What a reader makes of a value: its fields, where each was written, and the stretches to hide.
import type { NameRule, Match } from "../../../wire/field-names.js";
import { privateKindOf } from "../../../wire/private-names.js";
import { MASK, WITHHELD } from "./tokens.js";

/** A stretch of a text, from `start` up to `end`. */
export interface Span {
  start: number;
  end: number;
}

/** A stretch of the source that reads as something else, as an escape or a tag does. */
export interface Replacement extends Span {
  text: string;
}

/** Part of a source as it reads. Masking works on `text`, and changes only the source behind a value. */
export interface Excerpt extends Span {
  text: string;
  /** The replacements, each with its place in `text`. */
  shifts: readonly (Replacement & { at: number })[];
}

/** `replacements` lie within the span, in order. */
export function excerpt(
  source: string,
  { start, end }: Span,
  replacements: Iterable<Replacement> = [],
): Excerpt {
  const shifts: (Replacement & { at: number })[] = [];
  let text = "";
  let copied = start;
  for (const each of replacements) {
    text += source.slice(copied, each.start);
    shifts.push({ start: each.start, end: each.end, text: each.text, at: text.length });
    text += each.text;
    copied = each.end;
  }
  return { start, end, text: text + source.slice(copied, end), shifts };
}

/** What `decode` makes of each match of a global pattern within the span, where it differs. */
export function* matchesDecoded(
  source: string,
  { start, end }: Span,
  pattern: RegExp,
  decode: Decode,
): Generator<Replacement> {
  for (const { 0: written, index } of source.slice(start, end).matchAll(pattern)) {
    const text = decode(written);
    if (text !== written) yield { start: start + index, end: start + index + written.length, text };
  }
}

type Decode = (written: string) => string;

/** The span as it reads once each match of the pattern is decoded. */
export function decodedExcerpt(
  source: string,
  span: Span,
  pattern: RegExp,
  decode: Decode,
): Excerpt {
  return excerpt(source, span, matchesDecoded(source, span, pattern, decode));
}

export const whole = (text: string): Span => ({ start: 0, end: text.length });

/** Where a stretch of an excerpt's text was written. */
export function inSource(part: Excerpt, { start, end }: Span): Span {
  return { start: characterAt(part, start).start, end: characterAt(part, end - 1).end };
}

/** How many items of a sorted list pass a test that only its first ones pass. */
export function countLeading<Item>(
  items: readonly Item[],
  passes: (item: Item) => boolean,
): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function characterAt({ start, shifts }: Excerpt, index: number): Span {
  const shift = shifts[countLeading(shifts, ({ at }) => at <= index) - 1];
  if (shift && index < shift.at + shift.text.length) return shift;
  const at = shift ? shift.end + index - shift.at - shift.text.length : start + index;
  return { start: at, end: at + 1 };
}

export function trimmed(source: string, { start, end }: Span): Span {
  const text = source.slice(start, end);
  const from = start + text.length - text.trimStart().length;
  return { start: from, end: from + text.trim().length };
}

/** How a value was found. Where two ways find the same stretch, the first of these decides its mask. */
export const Found = { byName: 0, byRecurring: 1, byShape: 2, inDoubt: 3 } as const;

/** A stretch of text to hide. */
export interface Hit extends Span {
  found: number;
  rule: NameRule;
  /** What it holds, decoded. It is absent for a whole record. */
  value?: string;
  /** It goes around the mask, where JSON had a bare value. */
  quote?: string;
}

/** The text after `from`, with each hit replaced by its mask and every other character as it was. */
export function hide(text: string, hits: Hit[], maskOf: (hit: Hit) => string, from = 0): string {
  hits.sort((a, b) => a.start - b.start || b.end - a.end || a.found - b.found);
  let result = "";
  let position = from;
  for (let index = 0, hit; (hit = hits[index]);) {
    let { end, quote = "" } = hit;
    for (let next; (next = hits[++index]) && next.start < end;) {
      if (next.start === hit.start && next.end === hit.end) quote ||= next.quote ?? "";
      end = Math.max(end, next.end);
    }
    if (end <= from) continue;
    // Hits that only overlap are no one value, so they have no token and no partial form.
    const mask = hit.found === Found.inDoubt ? WITHHELD : end > hit.end ? MASK : maskOf(hit);
    result += text.slice(position, hit.start) + quote + mask + quote;
    position = end;
  }
  return result + text.slice(position);
}

/** What a heading or a label says of a field. */
export interface Label {
  match?: Match;
  /** The label stands beside it, so the pair is one field of a larger record. */
  isBeside?: boolean;
  /** It may be a masked field's value, or another's. */
  isInDoubt?: boolean;
}

/** One value of a record, a list or a table. Every format is read into these. */
export interface TextField extends Label {
  /** Its key, tag, attribute or parameter. */
  name?: string;
  /** Its value, decoded. A record or a list has `fields` instead. */
  text?: string;
  fields?: TextField[];
  isList?: boolean;
  /** Its format marks it as a heading, as `<th>` does. */
  isHeading?: boolean;
  /** Where it was written, when it was read from a text. */
  place?: Excerpt;
  /** It is a number, a list or a record in JSON, so its mask needs quotes. */
  isBare?: boolean;
  /** Set when its text may hold a format of its own. It writes a quote as its own format does. */
  quoteAs?: (quote: string) => string;
}

export interface TextTable {
  /** A cell that spans rows or columns stands in each of its places. */
  rows: TextField[][];
  /** It may be no table at all, as with a sentence that has commas. */
  isGuess?: (row: TextField[]) => boolean;
}

/** What a format's reader found in a text. */
export interface TextContent {
  fields: TextField[];
  tables: TextTable[];
}

/** Work that pauses now and then, so that whoever runs it can let other calls go first. */
export type Work<Result = void> = Generator<void, Result, void>;

/** Work pauses after about this many values, or this many characters. */
export const VALUES_PER_STEP = 256;
export const CHARACTERS_PER_STEP = 65_536;

export function finish<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

export const MAX_DEPTH = 500;

/** Content that is too deep or too tangled to be read in good time. */
export class Unreadable extends Error {}

/** The labels in a JSON value, by the object or array that holds the field and by its key. */
export type Labels = Map<object, Record<string, Label>>;

/** A JSON value as a field. Only the members that are looked at become fields too. */
export class JsonField implements TextField {
  readonly name: string | undefined;
  readonly text: string | undefined;
  readonly isList: boolean;
  readonly isBare: boolean;
  match?: Match;
  readonly #holder: object | undefined;
  #members: JsonField[] | undefined;

  constructor(value: unknown, name?: string) {
    this.name = name;
    this.isList = Array.isArray(value);
    this.isBare = typeof value !== "string";
    if (typeof value === "object") this.#holder = value ?? undefined;
    else if (value !== undefined) this.text = String(value as string);
  }

  get fields(): JsonField[] | undefined {
    const holder = this.#holder;
    return (this.#members ??= Array.isArray(holder)
      ? holder.map((item) => new JsonField(item))
      : holder && Object.entries(holder).map(([key, item]) => new JsonField(item, key)));
  }

  /** Records the labels that its members were given. An earlier label stays. */
  saveLabels(labels: Labels): void {
    const holder = this.#holder;
    if (!holder) return;
    this.#members?.forEach((member: JsonField & Label, index) => {
      const { match, isBeside, isInDoubt, name = index } = member;
      if (match || isInDoubt) {
        if (!labels.has(holder)) labels.set(holder, Object.create(null) as Record<string, Label>);
        labels.get(holder)![name] ??= { match, isBeside, isInDoubt };
      }
      member.saveLabels(labels);
    });
  }
}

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
  inner: (Pick<TextField, "isBare" | "quoteAs"> & { place: Excerpt; reading: Reading })[];
  /** What the whole text says, if it is base64. */
  encoded?: Reading;
  /** The rows or items of the lists in it. */
  lists?: RecordList[];
}

/** The records of one list in a text, in order, each with those of its masked values that are not unique. */
interface RecordList {
  records: (Span & { values: string[] })[];
  values: Set<string>;
}

/** The parts of a masked record that only classify it. */
export const CLASSIFYING =
  /(?:type|kind|status|gender|country|currency|use|类型|状态|性别)$|^xmlns|:nil$|^(?:class|style|id)$/i;

/** The values in a masked field. A part's own name says best what kind it is. */
export function* namedValues(
  field: TextField,
  match: Match,
  isPart = false,
  depth = 0,
): Generator<NamedValue> {
  if (field.text) yield { ...match, text: field.text, isPart };
  for (const each of (depth < MAX_DEPTH && field.fields) || []) {
    const { name = "value" } = each;
    if (CLASSIFYING.test(name)) continue;
    const own = privateKindOf(name);
    const isGeneric =
      own === "other" ||
      (match.kind === "address" && own === "person" && !/^name$|人|姓名/i.test(name));
    const kind = isGeneric || match.kind === "secret" ? match.kind : own;
    yield* namedValues(each, { ...match, kind }, isPart || name !== "value", depth + 1);
  }
}
