import { isCollection, isMap, isScalar, isSeq, stringify, type Pair, type YAMLMap } from "yaml";
import type { Section } from "../manifest.js";
import { isObject, type JsonObject, ownMember } from "../../../base/json.js";
import { oneLine } from "../../../base/line.js";
import { indented } from "../print.js";
import {
  appendUnder,
  printBlock,
  printFlow,
  printFlowPairs,
  ManifestText,
  pairOf,
  startOf,
} from "./manifest-text.js";

export interface EntryName {
  section: Section;
  name: string;
}

export interface Repointing extends EntryName {
  /** The entry's operation or, with `inUses`, another that it names. */
  reference: string;
  inUses: boolean;
  route: string;
}

export function repointEntries(text: string, edits: Repointing[]): string {
  if (edits.length === 0) return text;
  const file = new ManifestText(text);
  for (const { section, name, reference, inUses, route } of edits) {
    const entry = ownMember(file.expected[section], name);
    const others = inUses && isObject(entry) ? otherReferences(entry) : undefined;
    const places = others ?? [isObject(entry) ? ["operation"] : []];
    for (const place of places) {
      const path = [section, name, ...place];
      const key = path.pop() ?? "";
      const holder = path.reduce<unknown>(ownMember, file.expected) as JsonObject | undefined;
      if (!holder || (others && holder[key] !== reference)) continue;
      holder[key] = route;
      const parent = path.reduce((node, step) => pairOf(node, step)?.value, file.root);
      const node = isSeq(parent) ? parent.items[Number(key)] : pairOf(parent, key)?.value;
      replaceScalar(file, node, route, isCollection(parent) && parent.flow);
    }
  }
  return file.finish(edits.map(({ name, route }) => `point ${name} at ${route}`).join(", "));
}

/** The places in an entry that may name an operation besides its own. */
function otherReferences({ args, uses }: JsonObject): string[][] {
  return [
    ["mergeFrom"],
    ["mergeFrom", "operation"],
    ...Object.keys(args ?? {}).map((key) => ["args", key, "enumFrom", "operation"]),
    ...Object.keys(uses ?? []).map((index) => ["uses", index]),
  ];
}

/** Adds `args`, turning an entry in short form into the long one. Name each entry once. */
export function addArguments(text: string, edits: (EntryName & { args: JsonObject })[]): string {
  if (edits.length === 0) return text;
  const file = new ManifestText(text);
  for (const { section, name, args } of edits) {
    const map = pairOf(file.root, section)?.value as YAMLMap;
    const pair = pairOf(map, name);
    const entries = file.expected[section] as JsonObject;
    const entry = entries[name];
    const long = isObject(entry) ? entry : { operation: entry };
    entries[name] = { ...long, args: { ...(long.args as JsonObject | undefined), ...args } };
    if (isMap(pair?.value)) {
      const items = { block: printBlock(args, file.step, 1), flow: printFlowPairs(args) };
      appendUnder(file, pair.value, "args", items, "{}");
    } else if (pair && !isObject(entry)) {
      expandShortForm(file, map, pair, args);
    }
  }
  return file.finish(
    edits.map(({ name, args }) => `add ${printFlow(args)} to the args of ${name}`).join(", "),
  );
}

/** Turns entries into comments, under a note that says why. Name each entry once. */
export function commentOutEntries(text: string, edits: (EntryName & { note: string })[]): string {
  if (edits.length === 0) return text;
  const file = new ManifestText(text);
  for (const { section, name, note } of edits) {
    const map = pairOf(file.root, section)?.value as YAMLMap;
    const pair = pairOf(map, name);
    delete (file.expected[section] as JsonObject)[name];
    if (!pair) continue;
    if (map.flow) commentOutOfFlow(file, map, pair, oneLine(note));
    else commentOutOfBlock(file, pair, oneLine(note));
  }
  return file.finish(`comment out ${edits.map(({ name }) => name).join(", ")}`);
}

function replaceScalar(file: ManifestText, node: unknown, value: string, inFlow = false): void {
  if (node === undefined) return;
  const style = isScalar(node) ? node.type : undefined;
  const isPlain = stringify(value, { lineWidth: 0 }) === `${value}\n`;
  let text = JSON.stringify(value);
  if (style === "QUOTE_SINGLE") text = `'${value.replaceAll("'", "''")}'`;
  else if (style !== "QUOTE_DOUBLE" && isPlain && !(inFlow && /[,[\]{}]/.test(value))) text = value;
  file.splice(startOf(node), file.endOf(node), text);
}

function expandShortForm(file: ManifestText, map: YAMLMap, pair: Pair, args: JsonObject): void {
  const start = startOf(pair.value);
  if (map.flow) {
    file.insert(start, "{ operation: ");
    file.insert(file.endOf(pair.value), `, args: ${printFlow(args)} }`);
    return;
  }
  const isBelowKey = file.lineStart(start) > startOf(pair);
  const indent = isBelowKey ? file.column(start) : file.column(startOf(pair)) + file.step;
  if (isBelowKey) {
    file.insert(start, "operation: ");
  } else {
    const afterColon = file.text.indexOf(":", file.endOf(pair.key)) + 1;
    file.insert(afterColon, `\n${indented("operation:", indent)}`);
  }
  const block = printBlock({ args }, file.step, 2);
  file.insert(file.lineEnd(file.endOf(pair)), `\n${indented(block, indent)}`);
}

function commentOutOfBlock(file: ManifestText, pair: Pair, note: string): void {
  const start = file.lineStart(startOf(pair));
  const indent = file.indent(startOf(pair));
  const end = file.endOfLines(pair, indent + 1);
  const margin = new RegExp(`(?<=^|\\n) {0,${indent}}(?=[^\\r\\n])`, "g");
  const lines = file.text.slice(start, end).replace(margin, "$&# ");
  file.splice(start, end, `${indented(`# ${note}`, indent)}\n${lines}`);
}

function commentOutOfFlow(file: ManifestText, map: YAMLMap, pair: Pair, note: string): void {
  const [start, end] = [startOf(pair), file.endOf(pair)];
  const comma = /^(?:\s|#[^\n]*\n)*,/.exec(file.text.slice(end))?.[0] ?? "";
  const lines = `${note}\n${file.text.slice(start, end)}${comma}`.replace(/^|(?<=\n)/g, "# ");
  const indent = file.indent(startOf(map)) + file.step;
  file.splice(start, end + comma.length, `\n${indented(lines, indent)}\n${" ".repeat(indent)}`);
}
