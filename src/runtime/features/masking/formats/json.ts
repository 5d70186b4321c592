import { type Node, createScanner, parseTree } from "jsonc-parser";
import { type Span, excerpt, matchesDecoded } from "../excerpt.js";
import { type Field, MAX_DEPTH, Unreadable } from "../field.js";
import { JSON_ESCAPE, decodeEscape } from "./escapes.js";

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
export function readJson(text: string, isWhole: boolean): Field[] {
  const start = isWhole ? /\S/g : /(?:\[\s*){0,8}\{\s*"|(?:\[\s*){1,8}"/g;
  const fields: Field[] = [];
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
function toField(node: Node, text: string, offset: number, keys: Field[]): Field {
  const span: Span = { start: offset + node.offset, end: offset + node.offset + node.length };
  if (node.type === "null") return {};
  if (node.type === "string") {
    const isClosed = node.length > 1 && text[span.end - 1] === '"';
    const inside = { start: span.start + 1, end: isClosed ? span.end - 1 : span.end };
    const place = excerpt(text, inside, matchesDecoded(text, inside, JSON_ESCAPE, decodeEscape));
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
