import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { type ConfigEdit, edited, type Format, SyntaxFault } from "./edits.js";

/** JSON with comments. jsonc-parser's own edits drop or displace comments, so only its tree is used. */
export const json: Format = {
  parse(text) {
    const root = treeOf(text);
    return root ? getNodeValue(root) : {};
  },

  edit(text, edit) {
    const root = treeOf(text);
    if (!root) return json.edit(`${text}${/(^|\n)$/.test(text) ? "" : "\n"}{}\n`, edit);
    const node = findNodeAtLocation(root, edit.path);
    if (!node) return insert(text, root, edit);
    if (edit.value === undefined) return remove(text, node.parent ?? node);
    return splice(text, node.offset, endOf(node), print(edit.value, text, indentAt(text, node)));
  },
};

function treeOf(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return root;
  const line = text.slice(0, first.offset).split("\n").length;
  throw new SyntaxFault(printParseErrorCode(first.error), line);
}

function insert(text: string, root: Node, { path, value }: ConfigEdit): string {
  const parent = findNodeAtLocation(root, path.slice(0, -1));
  if (parent?.type !== "object") {
    const wrapped = edited({}, { path: path.slice(-1), value });
    return json.edit(text, { path: path.slice(0, -1), value: wrapped });
  }
  const last = parent.children?.at(-1);
  const outer = indentAt(text, parent);
  const isOnOwnLine = last && text.slice(parent.offset, last.offset).includes("\n");
  const indent = isOnOwnLine ? indentAt(text, last) : outer + stepOf(text);
  const close = endOf(parent) - 1;
  // Insert after any trailing comment, which belongs to the value before it.
  const end = text.slice(0, close).trimEnd().length;
  const eol = eolOf(text);
  const property = `${eol}${indent}${JSON.stringify(path.at(-1))}: ${print(value, text, indent)}`;
  const tail = text.slice(end, close).includes("\n") ? text.slice(end, close) : eol + outer;
  const longer = splice(text, end, close, property + tail);
  const needsComma = last && commaIn(text, endOf(last), close) === undefined;
  return needsComma ? splice(longer, endOf(last), endOf(last), ",") : longer;
}

function remove(text: string, property: Node): string {
  const siblings = property.parent?.children ?? [];
  const index = siblings.indexOf(property);
  const [previous, next] = [siblings[index - 1], siblings[index + 1]];
  const end = endOf(property);
  const after = commaIn(text, end, next?.offset ?? endOf(property.parent ?? property));
  const before = previous && commaIn(text, endOf(previous), property.offset);
  const rest = text.slice(end, after ?? end) + text.slice(after === undefined ? end : after + 1);
  const head = text.slice(0, property.offset);
  const shorter = (/^[ \t]*\r?\n/.test(rest) ? head.trimEnd() : head) + rest;
  return after === undefined && before !== undefined
    ? splice(shorter, before, before + 1, "")
    : shorter;
}

/** The comma between two values, and not one inside a comment. */
function commaIn(text: string, start: number, end: number): number | undefined {
  const gap = text
    .slice(start, end)
    .replace(/\/\/.*|\/\*[^]*?\*\//g, (comment) => " ".repeat(comment.length));
  return gap.includes(",") ? start + gap.indexOf(",") : undefined;
}

function print(value: unknown, text: string, indent: string): string {
  return JSON.stringify(value, undefined, stepOf(text)).replaceAll("\n", eolOf(text) + indent);
}

function indentAt(text: string, { offset }: Node): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
}

const stepOf = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
const eolOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");
const endOf = ({ offset, length }: Node): number => offset + length;
const splice = (text: string, start: number, end: number, insertion: string): string =>
  text.slice(0, start) + insertion + text.slice(end);
