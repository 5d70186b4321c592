import { cached } from "../../../base/lazy.js";
import { groupBy } from "../../../base/order.js";
import { ERASED, type Match, type NameRules } from "../../../wire/field-names.js";
import { readAligned, readDelimited, readTuples } from "./formats/delimited.js";
import { isJson, readJsonFields, readQueries, textInBase64, unescaped } from "./formats/escapes.js";
import { readMarkup } from "./formats/markup.js";
import { bare, Fit, fit, reachOf } from "./kinds.js";
import { readProse } from "./prose/labels.js";
import {
  CLASSIFYING,
  finish,
  Found,
  type Hit,
  namedValues,
  type Reading,
  type TextContent,
  type TextField,
  Unreadable,
} from "./reading.js";
import { checkProof, labelRecord } from "./records.js";
import { labelTable } from "./tables.js";

/** A text with none of these has no structure, no escape and no label. */
const SYNTAX =
  /[:：=＝】<{["\\%&\n\r\t,;|\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]|[\d０-９]{3}|^[\w+/-]{16}/;
const MAX_NESTING = 16;
/** How many times its own length may be read of a text and of those inside it. */
const MAX_WORK = 50;
/** A reading takes many times the memory of its text, so only this many characters' worth are kept. */
const MAX_REMEMBERED = 200_000;

/** Reads texts into records, however their formats are nested. One serves one call. */
export class TextReader {
  readonly #rules: NameRules;
  readonly #readings = new Map<string, Reading>();
  #workLeft = 0;
  #remembered = 0;

  constructor(rules: NameRules) {
    this.#rules = rules;
  }

  read(text: string): Reading {
    this.#workLeft = MAX_WORK * text.length;
    if ((this.#remembered += text.length) > MAX_REMEMBERED) {
      this.#readings.clear();
      this.#remembered = 0;
    }
    try {
      return this.#read(text, 0);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      const reading = this.#readProse(text, MAX_NESTING);
      const isNamed = (each: Reading): boolean =>
        each.hits.length > 0 ||
        this.#mentions(each.text) ||
        each.inner.some((part) => isNamed(part.reading));
      if (isNamed(reading) && (!this.#rules.isEmpty || this.#rules.audience === "log"))
        reading.hits.push({ start: 0, end: text.length, found: Found.inDoubt, rule: ERASED });
      this.#readings.set(text, reading);
      return reading;
    }
  }

  #mentions(text: string): boolean {
    return text.search(this.#rules.mentions) >= 0;
  }

  #read(text: string, nesting: number): Reading {
    if (!SYNTAX.test(text) && !this.#mentions(text))
      return { text, hits: [], values: [], inner: [] };
    return cached(this.#readings, text, () => {
      if (nesting > MAX_NESTING || (this.#workLeft -= text.length) < 0) throw new Unreadable();
      return this.#readFormats(text, nesting + 1);
    });
  }

  /** Only JSON proves its format. Any other text is read as every format that it could hold. */
  #readFormats(text: string, nesting: number): Reading {
    const reading: Reading = { text, hits: [], values: [], inner: [] };
    const add = ({ fields = [], tables = [] }: Partial<TextContent>): void => {
      for (const table of tables) finish(labelTable(table, this.#rules));
      for (const field of fields) labelRecord(field, this.#rules);
      const marked = tables.flatMap(({ rows }) => rows.flat().filter(({ match }) => match));
      marked.forEach(checkProof);
      const cells = marked.filter(({ match }) => match);
      if (!this.#rules.isEmpty) {
        for (const { rows } of cells.length > 1 ? tables : []) addList(rows.map(asRecord), reading);
        addLists(fields, reading);
      }
      for (const field of new Set([...fields, ...cells])) this.#collect(field, reading, nesting);
    };
    if (isJson(text)) {
      add({ fields: readJsonFields(text, true) });
      return reading;
    }
    const [markup, json] = [readMarkup(text), readJsonFields(text, false)];
    add({ ...markup });
    add({ fields: json });
    // The text that markup shows is read on its own, and has any table that its lines make.
    if (!markup || !/^\s*</.test(text)) {
      add(readDelimited(text));
      if (/[\n，]/.test(text) && this.#mentions(text)) add({ tables: readAligned(text) });
    }
    const isStructured = markup !== undefined || json.length > 0 || reading.hits.length > 0;
    add({ fields: readQueries(text), tables: readTuples(text) });

    const place = unescaped(text);
    const prose = readProse(text, this.#rules, place !== undefined);
    reading.hits = reading.hits.concat(prose.hits);
    reading.values = reading.values.concat(prose.values);
    if (place) {
      // Decoding a format's own escapes would turn its values into syntax.
      const inner = isStructured
        ? this.#readProse(place.text, MAX_NESTING)
        : this.#read(place.text, nesting);
      reading.inner.push({ place, reading: inner });
    }
    const isRead = !this.#rules.isEmpty || this.#rules.audience === "log";
    const encoded = isRead ? textInBase64(text) : undefined;
    if (encoded !== undefined) reading.encoded = this.#read(encoded, nesting);
    return reading;
  }

  #readProse(text: string, levels: number): Reading {
    const place = levels > 0 ? unescaped(text) : undefined;
    const reading = readProse(text, this.#rules, place !== undefined);
    if (place) reading.inner.push({ place, reading: this.#readProse(place.text, levels - 1) });
    return reading;
  }

  #collect(field: TextField, reading: Reading, nesting: number): void {
    const { match, text, place, fields, isBare, quoteAs } = field;
    if (match) {
      if (!field.isInDoubt)
        for (const value of namedValues(field, match)) reading.values.push(value);
      for (const hit of hitsOf(field, match)) reading.hits.push(hit);
    } else if (text && place && quoteAs) {
      reading.inner.push({ place, isBare, quoteAs, reading: this.#read(text, nesting) });
    }
    // A masked element's attributes are not all hidden with it, so they are read too.
    for (const each of fields ?? [])
      if (!match || (!isBare && each.quoteAs)) this.#collect(each, reading, nesting);
  }
}

const asRecord = (fields: TextField[]): TextField => ({ fields });

/** A whole record has one mask, except in a style that stands for a single value. */
function* hitsOf(field: TextField, match: Match): Generator<Hit> {
  const { text, place, fields, isBare, isInDoubt } = field;
  const { rule, kind } = match;
  const isWhole = !fields || rule.style === "full";
  if (place && isWhole && text !== "" && place.end > place.start) {
    const found = isInDoubt ? Found.inDoubt : Found.byName;
    const quote = isBare ? '"' : undefined;
    yield { start: place.start, end: place.end, value: text, rule, found, quote };
    if (isBare) return;
  }
  const hasContent = fields?.some((each) => !each.quoteAs && (each.text ?? each.fields));
  for (const each of fields ?? []) {
    const isAttribute = !isBare && each.quoteAs !== undefined;
    const isKept =
      isAttribute &&
      (CLASSIFYING.test(each.name ?? "") || (hasContent && fit(each.text, kind) <= Fit.unknown));
    if (!isKept) yield* hitsOf(each, match);
  }
}

/** Notes the lists in some fields: those of JSON, and elements of one name that follow each other. */
function addLists(fields: TextField[], reading: Reading): void {
  const records = fields.filter((field) => field.fields && !field.match);
  for (const [name, items] of groupBy(records, (record) => record.name))
    if (name !== "name") addList(items, reading);
  for (const record of records) addLists(record.fields ?? [], reading);
}

/** Items count as separate records only if several have a masked field. The rows of a form do not. */
function addList(items: TextField[], reading: Reading): void {
  if (items.length < 2) return;
  const valuesIn = (field: TextField): string[] => {
    if (!field.match) return field.fields?.flatMap(valuesIn) ?? [];
    return Array.from(field.isBeside ? [] : namedValues(field, field.match))
      .filter(({ text, kind, isPart }) => reachOf(bare(text), kind, isPart) !== "everywhere")
      .flatMap(({ text }) => [text, bare(text)]);
  };
  const records = items.flatMap((item) => {
    const places = item.place
      ? [item.place]
      : (item.fields ?? []).flatMap(({ place }) => place ?? []);
    const [start, end] = [places[0]?.start, places.at(-1)?.end];
    return start === undefined || end === undefined ? [] : { start, end, values: valuesIn(item) };
  });
  if (records.filter(({ values }) => values.length > 0).length < 2) return;
  (reading.lists ??= []).push({
    records,
    values: new Set(records.flatMap(({ values }) => values)),
  });
}
