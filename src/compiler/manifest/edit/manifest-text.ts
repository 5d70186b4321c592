import { isDeepStrictEqual } from "node:util";
import { isCollection, isMap, isNode, isPair, isScalar, parseDocument } from "yaml";
import type { Document, Pair, YAMLMap } from "yaml";
import { fail } from "../../diagnostics/diagnostic.js";
import type { JsonObject } from "../../../base/json.js";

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
export function isBlank(node: unknown): boolean {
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
