import { Parser } from "htmlparser2";
import {
  decodedExcerpt,
  type Excerpt,
  excerpt,
  inSource,
  matchesDecoded,
  MAX_DEPTH,
  type Replacement,
  type Span,
  type TextContent,
  type TextField,
  type TextTable,
  trimmed,
  Unreadable,
  whole,
} from "../reading.js";
import { decodeEscape, ENTITY } from "./escapes.js";

const TAG = /<\/[\p{L}_]|<[\p{L}_][^<>]*(?:\/>|=["'][^<>]*>)|<(?:br|t[dh])>|^\s*<[\p{L}_]/u;
/** HTML leaves out closing tags. Its parser cannot read XML's other tags, such as Chinese ones. */
const HTML = /<(?:html|table|tr|td|br|li|dd|div|input|meta)[\s/>]/i;
const XML = /^\s*<\?xml(?![^]*<html)|<\P{ASCII}[^<>\s]*>/u;
const INLINE = /^(?:a|b|i|u|s|em|strong|span|font|small|sub|sup|mark|code|abbr|wbr)$/;
const LABEL = /^(?:dt|label)$/;
const ROW = /^(?:\w+:)?(?:tr|row)$/;
const CELL = /^t[dh]$/;
/** Only the table can say which cell a name stands for, so as text, one cell never leads to the next. */
const CELL_BREAK = "\n¶\n";
const ROW_GROUP = /^t(?:head|body|foot)$/;
const MAX_SPAN = 1000;

const quoteAs = (quote: string): string => quote.replaceAll('"', "&quot;");

interface Element extends Span {
  /** In lower case. */
  tag: string;
  name: string;
  attributes: TextField[];
  children: Element[];
  isClosed: boolean;
  /** The index of its first replacement, and of the one after its last. */
  first: number;
  last: number;
}

/** XML and HTML: elements as records, tables as tables, and the whole as the text that it shows. */
export function readMarkup(source: string): TextContent | undefined {
  if (!source.includes("<") || !TAG.test(source)) return undefined;
  const { root, replacements, comments } = parse(source);
  const shown = (element: Element): Excerpt =>
    excerpt(source, element, replacements.slice(element.first, element.last));
  const content = (element: Element): TextField => {
    const inside = shown(element);
    const text = inside.text.trim();
    if (text === "") return {};
    const span = inSource(inside, trimmed(inside.text, whole(inside.text)));
    return { text, place: { ...span, text, shifts: [] } };
  };

  function toField(element: Element): TextField {
    const { name, attributes, children, isClosed } = element;
    const isLeaf = children.every(
      (child) => INLINE.test(child.tag) && child.attributes.length === 0,
    );
    const hasOneWord = /^[^\s<]+$/.test(source.slice(element.start, element.end));
    // `List<Phone> is empty` has no element, whereas `<phone>1381` was only cut short.
    const own = isLeaf && (isClosed || hasOneWord) ? [content(element)] : [];
    if (isLeaf && attributes.length === 0) return { ...own[0], name };
    const place = isLeaf || !isClosed ? undefined : excerpt(source, trimmed(source, element));
    return { name, fields: [...attributes, ...(isLeaf ? own : children.map(toField))], place };
  }

  const page = shown(root);
  return {
    fields: [
      { fields: root.children.map(toField) },
      { text: page.text, place: page, quoteAs: (quote) => quote },
      ...comments.map((place) => ({ text: place.text, place, quoteAs: (quote: string) => quote })),
    ],
    tables: tablesIn(root).map((rows) => ({ rows: grid(rows, content, source.length) })),
  };
}

/** `replacements` turn the source into what it shows: tags into line breaks, entities into text. */
function parse(source: string): {
  root: Element;
  replacements: Replacement[];
  comments: Excerpt[];
} {
  const replacements: Replacement[] = [];
  const comments: Excerpt[] = [];
  const empty = { tag: "", name: "", attributes: [], isClosed: true, first: 0, last: Infinity };
  const root: Element = { ...empty, ...whole(source), children: [] };
  const open = [root];
  let attributes: TextField[] = [];
  let isCdata = false;
  let position = 0;
  /** Replaces everything between the last piece of text and `end`. */
  const skipTo = (end: number, text: string): void => {
    if (end > position) replacements.push({ start: position, end, text });
    position = Math.max(position, end);
  };
  const isHtml = HTML.test(source) && !XML.test(source);

  const parser: Parser = new Parser(
    {
      onattribute(name, value, quote) {
        const end = parser.endIndex - (quote ? 1 : 0);
        const span = { start: end - value.length, end };
        const place = decodedExcerpt(source, span, ENTITY, decodeEscape);
        attributes.push({
          name: name.replace(/^data-(?=.)/, ""),
          text: place.text,
          place,
          quoteAs,
        });
      },
      onopentag(name) {
        if (open.length > MAX_DEPTH) throw new Unreadable();
        const tag = name.toLowerCase();
        const followsTag = source[parser.startIndex - 1] === ">";
        const start = parser.endIndex + 1;
        const gap = CELL.test(tag) ? CELL_BREAK : "\n";
        skipTo(start, INLINE.test(tag) ? (followsTag ? " " : "") : gap);
        const first = replacements.length;
        const element = { tag, name, attributes, children: [], isClosed: false };
        const placed = { ...element, start, end: start, first, last: first };
        open.at(-1)?.children.push(placed);
        open.push(placed);
        attributes = [];
      },
      onclosetag(name, isImplied) {
        const element = open.at(-1);
        if (element?.name !== name) return;
        open.pop();
        const isEmpty = parser.endIndex < element.start;
        Object.assign(element, {
          end: Math.max(element.start, position),
          last: replacements.length,
          isClosed: !isImplied || isEmpty || isHtml,
        });
        if (isImplied) return;
        const isBareLabel =
          LABEL.test(element.tag) && !/[:：]\s*$/.test(source.slice(position - 2, position));
        skipTo(parser.endIndex + 1, INLINE.test(element.tag) ? "" : isBareLabel ? ":\n" : "\n");
      },
      oncdatastart: () => void (isCdata = true),
      oncdataend() {
        isCdata = false;
        skipTo(parser.endIndex + 1, "");
      },
      ontext(text) {
        const end = parser.endIndex + 1 - (isCdata ? "]]>".length : 0);
        const span = { start: end - text.length, end };
        skipTo(span.start, "");
        if (!isCdata)
          for (const each of matchesDecoded(source, span, ENTITY, decodeEscape))
            replacements.push(each);
        position = end;
      },
      oncomment(text) {
        const start = source.indexOf(text, parser.startIndex);
        if (start >= 0) comments.push(excerpt(source, { start, end: start + text.length }));
      },
    },
    {
      xmlMode: !isHtml,
      decodeEntities: false,
      lowerCaseAttributeNames: false,
      recognizeCDATA: true,
      recognizeSelfClosing: true,
    },
  );
  parser.end(source);
  return { root, replacements, comments };
}

/** The rows of each table: HTML's, and those of formats that copy it, as Word's and Excel's do. */
function tablesIn(element: Element): Element[][] {
  const children = element.children.flatMap((each) =>
    ROW_GROUP.test(each.tag) ? each.children : each,
  );
  const rows = children.filter(({ tag }) => ROW.test(tag));
  return [...(rows.length > 0 ? [rows] : []), ...children.flatMap(tablesIn)];
}

function grid(
  rows: Element[],
  content: (cell: Element) => TextField,
  size: number,
): TextTable["rows"] {
  const result: TextField[][] = rows.map(() => []);
  let places = 0;
  rows.forEach((row, y) => {
    let x = 0;
    for (const cell of row.children) {
      const field = { ...content(cell), isHeading: cell.tag === "th" };
      const [across, down] = [spanOf(cell, "colspan"), spanOf(cell, "rowspan")];
      if ((places += across * down) > size + MAX_SPAN ** 2) throw new Unreadable();
      while (result[y]?.[x]) x++;
      for (const covered of result.slice(y, y + down))
        for (let at = x; at < x + across; at++) covered[at] = field;
    }
  });
  return result.map((row) => Array.from(row, (cell) => cell ?? {}));
}

function spanOf({ attributes }: Element, name: string): number {
  const given = attributes.find((each) => each.name?.toLowerCase() === name)?.text ?? "";
  return Math.min(Math.max(Number.parseInt(given, 10) || 1, 1), MAX_SPAN);
}
