import { isDeepStrictEqual } from "node:util";
import {
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  parseDocument,
  type Pair,
  type YAMLMap,
  Document,
  visit,
  type YAMLSeq,
} from "yaml";
import { type JsonObject, isObject } from "../../../base/json.js";
import { fail } from "../../diagnostics/diagnostic.js";
import { indented } from "../print.js";

const PARSING = { merge: true, uniqueKeys: false, logLevel: "silent" } as const;

/**
 * A manifest's text with edits pending. Edits are splices at the parser's offsets, because printing
 * the document again would change bytes that are the user's.
 */
export class ManifestText {
  readonly text: string;
  readonly root: unknown;
  /** What the text should mean afterwards. Each edit changes this to match its splices. */
  readonly expected: JsonObject;
  /** One level of indentation, as this file writes it. */
  readonly step: number;
  readonly #splices: { start: number; end: number; text: string }[] = [];

  constructor(text: string) {
    const document = parseDocument(text, PARSING);
    this.text = text;
    this.root = document.contents;
    this.expected = meaningOf(document) ?? refuse("read the manifest");
    const nested = isMap(this.root)
      ? this.root.items.find(({ value }) => isBlockMap(value))
      : undefined;
    this.step = nested ? this.column(startOf(nested.value)) - this.column(startOf(nested)) : 2;
  }

  splice(start: number, end: number, text: string): void {
    const eol = /\r?\n/.exec(this.text)?.[0] ?? "\n";
    this.#splices.push({ start, end, text: text.replace(/\r?\n/g, eol) });
  }

  insert(offset: number, text: string): void {
    this.splice(offset, offset, text);
  }

  /** The edited text. Stops if it would mean anything but `expected`, as anchors can make it. */
  finish(purpose: string): string {
    let result = "";
    let position = 0;
    for (const { start, end, text } of this.#splices.toSorted((a, b) => a.start - b.start)) {
      result += this.text.slice(position, start) + text;
      position = end;
    }
    result += this.text.slice(position);
    const meaning = meaningOf(parseDocument(result, PARSING));
    return isDeepStrictEqual(meaning, plain(this.expected)) ? result : refuse(purpose);
  }

  lineStart(offset: number): number {
    const start = this.text.slice(0, offset).lastIndexOf("\n") + 1;
    return start === 0 && this.text.startsWith("\uFEFF") ? 1 : start;
  }

  /** The offset of the line break. */
  lineEnd(offset: number): number {
    const lineBreak = /\r?\n|$/g;
    lineBreak.lastIndex = offset;
    return lineBreak.exec(this.text)?.index ?? this.text.length;
  }

  column(offset: number): number {
    return offset - this.lineStart(offset);
  }

  /** The indentation of the line that `offset` is on. */
  indent(offset: number): number {
    return this.text.slice(this.lineStart(offset), offset + 1).search(/[^ ]|$/);
  }

  /** Where a node's own text ends. The parser's ranges also take in what follows it. */
  endOf(node: unknown): number {
    if (isPair(node)) return this.endOf(isBlank(node.value) ? node.key : node.value);
    if (isCollection(node) && !node.flow) return this.endOf(node.items.at(-1));
    const [start = 0, end = 0] = (isNode(node) && node.range) || [];
    const source = this.text.slice(start, end);
    const keepsBlankLines = /^[|>]\d?\+/.test(source);
    return start + (keepsBlankLines ? source.replace(/\r?\n$/, "") : source.trimEnd()).length;
  }

  /** The end of a node's last line, and of the comment lines below it that reach `indent`. */
  endOfLines(node: unknown, indent: number): number {
    const comments = new RegExp(`(?:\\r?\\n {${indent},}#[^\\r\\n]*)*`, "y");
    comments.lastIndex = this.lineEnd(this.endOf(node));
    comments.exec(this.text);
    return comments.lastIndex;
  }
}

export function startOf(node: unknown): number {
  if (isPair(node)) return startOf(node.key);
  return (isNode(node) && node.range?.[0]) || 0;
}

export function pairOf(map: unknown, key: string): Pair | undefined {
  if (!isMap(map)) return undefined;
  return map.items.find((pair) => isScalar(pair.key) && String(pair.key.value) === key);
}

export function isBlockMap(node: unknown): node is YAMLMap & { flow?: false } {
  return isMap(node) && !node.flow;
}

/** Nothing at all follows the key. */
function isBlank(node: unknown): boolean {
  return node === null || (isScalar(node) && node.range?.[0] === node.range?.[1]);
}

function meaningOf(document: Document): JsonObject | undefined {
  if (document.errors.length > 0 || !isMap(document.contents)) return undefined;
  try {
    return plain(document.toJS({ maxAliasCount: 10_000 }) as JsonObject);
  } catch {
    // An alias has lost its anchor.
    return undefined;
  }
}

/** A copy in which aliases share nothing, and an empty section is the same as none. */
function plain(data: JsonObject): JsonObject {
  const entries = Object.entries(data).filter(
    ([, value]) => !["null", "{}", "[]"].includes(JSON.stringify(value)),
  );
  return JSON.parse(JSON.stringify(Object.fromEntries(entries))) as JsonObject;
}

function refuse(purpose: string): never {
  return fail({
    code: "manifest-not-editable",
    message: `Cannot ${purpose} without changing what the rest of the file means. YAML anchors and aliases are the usual cause.`,
    fix: "Make this change by hand, then run the command again.",
    location: { file: "mcp.yaml" },
  });
}

/** Items for a collection, in both notations, since the file decides which one is needed. */
export interface Addition {
  /** Lines without indentation. */
  block: string;
  /** Items with commas between them, and no brackets. */
  flow: string;
}

/** Short lists, and maps of scalars from `flowDepth` down, stay on one line. */
export function printBlock(value: unknown, step: number, flowDepth = 3): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      // As a block scalar, its leading or trailing space would depend on the lines around it.
      if (typeof node.value === "string" && /^\s|\n\s+$/.test(node.value))
        node.type = "QUOTE_DOUBLE";
    },
    Collection(_, node, path) {
      const depth = path.filter(isCollection).length;
      const values = isMap(node) ? node.items.map((pair) => pair.value) : node.items;
      const isFlat = values.every((each) => isScalar(each) && !String(each.value).includes("\n"));
      node.flow = isFlat && depth >= (isMap(node) ? flowDepth : 1);
    },
  });
  return document.toString({ indent: step, lineWidth: 0 }).replace(/\n$/, "");
}

/** JSON is YAML's flow style. */
export function printFlow(value: unknown): string {
  if (!isObject(value)) return JSON.stringify(value);
  return `{ ${printFlowPairs(value)} }`;
}

export function printFlowPairs(map: JsonObject): string {
  const pairs = Object.entries(map).map(([key, value]) => {
    const isPlain = /^(?!(?:true|false|null)$)[a-z_]\w*$/i.test(key);
    return `${isPlain ? key : JSON.stringify(key)}: ${printFlow(value)}`;
  });
  return pairs.join(", ");
}

/** Adds items at the end of the collection under `key`, which may be empty or missing. */
export function appendUnder(
  file: ManifestText,
  parent: YAMLMap,
  key: string,
  items: Addition,
  brackets: "{}" | "[]",
): void {
  const pair = pairOf(parent, key);
  const flow = brackets === "{}" ? `{ ${items.flow} }` : `[${items.flow}]`;
  if (!pair) {
    const gap = parent === file.root ? "\n" : "";
    const block = `${gap}${key}:\n${indented(items.block, file.step)}`;
    append(file, parent, { block, flow: `${key}: ${flow}` });
  } else if (isCollection(pair.value) && pair.value.items.length > 0) {
    append(file, pair.value, items);
  } else if (parent.flow) {
    file.splice(startOf(pair.value), file.endOf(pair.value), flow);
  } else {
    fill(file, pair, items.block);
  }
}

export function append(file: ManifestText, collection: YAMLMap | YAMLSeq, items: Addition): void {
  const last = collection.items.at(-1);
  if (collection.flow) {
    const indent = file.indent(startOf(collection)) + file.step;
    const flow = items.flow.replaceAll("\n", `\n${" ".repeat(indent)}`);
    const isOnOwnLine = last && file.lineStart(startOf(last)) > startOf(collection);
    const gap = isOnOwnLine ? `\n${" ".repeat(file.indent(startOf(last)))}` : " ";
    if (last) file.insert(file.endOf(last), `,${flow.startsWith("\n") ? "" : gap}${flow}`);
    else file.insert(startOf(collection) + 1, flow);
    return;
  }
  const indent = file.indent(startOf(collection));
  // An unindented comment may belong to the next key, so the items go before it.
  const end = file.endOfLines(last, Math.max(indent, 1));
  file.insert(end, `\n${indented(items.block, indent)}`);
}

/** Puts a block under a key that has nothing, `null`, `{}` or `[]`. Comments stay. */
export function fill(file: ManifestText, pair: Pair, block: string): void {
  const indent = file.column(startOf(pair));
  if (!isBlank(pair.value) && !isBlockMap(pair.value)) {
    const start = startOf(pair.value);
    const end = file.endOf(pair.value);
    const comments = /\s*#[^]*(?=[\]}]$)/.exec(file.text.slice(start, end))?.[0] ?? "";
    file.splice(file.text.slice(0, start).replace(/ +$/, "").length, end, comments);
  }
  file.insert(file.endOfLines(pair, indent + 1), `\n${indented(block, indent + file.step)}`);
}
