import { Document, isCollection, isMap, isScalar, visit } from "yaml";
import type { Pair, YAMLMap, YAMLSeq } from "yaml";
import { isObject, type JsonObject } from "../../../base/json.js";
import { isBlank, isBlockMap, pairOf, startOf, type ManifestText } from "./manifest-text.js";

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

export function indented(lines: string, indent: number): string {
  return lines.replace(/(^|\n)(?=[^\n])/g, `$1${" ".repeat(indent)}`);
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
    file.splice(startOf(pair.value), startOf(pair.value) + lengthOf(file, pair.value), flow);
  } else {
    fill(file, pair, items.block);
  }
}

function append(file: ManifestText, collection: YAMLMap | YAMLSeq, items: Addition): void {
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
function fill(file: ManifestText, pair: Pair, block: string): void {
  const indent = file.column(startOf(pair));
  if (!isBlank(pair.value) && !isBlockMap(pair.value)) {
    const start = startOf(pair.value);
    const end = file.endOf(pair.value);
    const comments = /\s*#[^]*(?=[\]}]$)/.exec(file.text.slice(start, end))?.[0] ?? "";
    file.splice(file.text.slice(0, start).replace(/ +$/, "").length, end, comments);
  }
  file.insert(file.endOfLines(pair, indent + 1), `\n${indented(block, indent + file.step)}`);
}

function lengthOf(file: ManifestText, node: unknown): number {
  return file.endOf(node) - startOf(node);
}
