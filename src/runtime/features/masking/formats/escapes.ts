// What is written with escapes: JSON, the parameters of URLs and forms, entities and base64.
import { decodeHTMLStrict } from "entities/decode";
import { createScanner, type Node, parseTree } from "jsonc-parser";
import {
  decodedExcerpt,
  type Excerpt,
  excerpt,
  MAX_DEPTH,
  type Span,
  type TextField,
  Unreadable,
  whole,
} from "../reading.js";

const JSON_ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;
export const ENTITY = /&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,31});/g;
/** One character of UTF-8. */
const PERCENT_ESCAPE = /%(?:[0-7][\da-fA-F]|[c-fC-F][\da-fA-F](?:%[89abAB][\da-fA-F]){1,3})/g;
const INVISIBLE = /[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]/g;
const ANY_ESCAPE = new RegExp(
  [JSON_ESCAPE, ENTITY, PERCENT_ESCAPE, INVISIBLE].map(({ source }) => source).join("|"),
  "g",
);

/** The character that one escape of JSON, HTML or a URL stands for. */
export function decodeEscape(written: string): string {
  if (written.startsWith("\\")) return JSON.parse(`"${written}"`) as string;
  if (written.startsWith("&")) return decodeHTMLStrict(written);
  return written.startsWith("%") ? (new URLSearchParams(`v=${written}`).get("v") ?? written) : "";
}

/** The text with one level of escapes decoded, if it has any. */
export function unescaped(text: string): Excerpt | undefined {
  if (text.search(ANY_ESCAPE) < 0) return undefined;
  const plain = decodedExcerpt(text, whole(text), ANY_ESCAPE, decodeEscape);
  return plain.shifts.length > 0 ? plain : undefined;
}

const BASE64 = /^(?:data:[\w/+.;=-]*;base64,)?([\w+/-]{16}[\w+/\r\n-]*)={0,2}\s*$/;

/** The UTF-8 text that a whole value holds as base64, as a file's content or a cursor does. */
export function textInBase64(value: string): string | undefined {
  const digits = BASE64.exec(value)?.[1]?.replace(/\s/g, "");
  if (digits === undefined || digits.length % 4 === 1) return undefined;
  const binary = atob(digits.replaceAll("-", "+").replaceAll("_", "/"));
  if (/[^\t\n\r -\xff]/.test(binary)) return undefined;
  const text = new TextDecoder().decode(Uint8Array.from(binary, (byte) => byte.charCodeAt(0)));
  return text.includes("\ufffd") ? undefined : text;
}

/** A parameter follows `?` or `&`, or starts a form that has a second one. */
const PARAMETER =
  /(?:(?<=[?&])|^(?=[^\s&]*&))([^\s?&=#"'<>]{1,200})=((?:[^\s&#"<>\\，。；）']|(?<!\w)'|'(?=[\w&%]))*)/dg;
const ESCAPE = new RegExp(`${PERCENT_ESCAPE.source}|\\+`, "g");

/** The parameters of the URLs and forms in a text. */
export function readQueries(text: string): TextField[] {
  if (!text.includes("=")) return [];
  return Array.from(text.matchAll(PARAMETER), ({ 1: key = "", indices }) => {
    const [start = 0, end = 0] = indices?.[2] ?? [];
    const decode = (written: string): string => (written === "+" ? " " : decodeEscape(written));
    const place = decodedExcerpt(text, { start, end }, ESCAPE, decode);
    const [name] = new URLSearchParams(key).keys();
    return { name, text: place.text, place, quoteAs: encodeURIComponent };
  });
}

const quoteAs = (quote: string): string => JSON.stringify(quote).slice(1, -1);

export function isJson(text: string): boolean {
  if (!/^\s*["[{]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The JSON in a text: all of it, lines of it, or part of a sentence. It may be cut short. */
export function readJsonFields(text: string, isWhole: boolean): TextField[] {
  const start = isWhole ? /\S/g : /(?:\[\s*){0,8}\{\s*"|(?:\[\s*){1,8}"/g;
  const fields: TextField[] = [];
  for (let match = start.exec(text); match; match = start.exec(text)) {
    start.lastIndex = endOfValue(text, match.index);
    const tree = parseTree(text.slice(match.index, start.lastIndex));
    if (tree) fields.push(toField(tree, text, match.index, fields));
  }
  return fields;
}

function endOfValue(text: string, start: number): number {
  const scanner = createScanner(text, true);
  scanner.setPosition(start);
  let depth = 0;
  do {
    scanner.scan();
    const first = text.charAt(scanner.getTokenOffset());
    if (first === "{" || first === "[") depth++;
    else if (first === "}" || first === "]") depth--;
    if (depth > MAX_DEPTH) throw new Unreadable();
  } while (depth > 0 && scanner.getPosition() < text.length);
  return scanner.getPosition();
}

/** A key with escapes goes to `keys`, since a map may be keyed by what is masked. */
function toField(node: Node, text: string, offset: number, keys: TextField[]): TextField {
  const span: Span = { start: offset + node.offset, end: offset + node.offset + node.length };
  if (node.type === "null") return {};
  if (node.type === "string") {
    const isClosed = node.length > 1 && text[span.end - 1] === '"';
    const inside = { start: span.start + 1, end: isClosed ? span.end - 1 : span.end };
    const place = decodedExcerpt(text, inside, JSON_ESCAPE, decodeEscape);
    return { text: place.text, place, quoteAs };
  }
  const place = excerpt(text, span);
  if (!node.children) return { text: place.text, place, isBare: true, quoteAs };
  const fields = node.children.flatMap((child) => {
    if (child.type !== "property") return toField(child, text, offset, keys);
    const [key, value] = (child.children ?? []).map((each) => toField(each, text, offset, keys));
    if (key?.place?.shifts.length) keys.push(key);
    return { ...value, name: key?.text };
  });
  return { fields, isList: node.type === "array", place, isBare: true };
}
