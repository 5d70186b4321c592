import { isMap, isSeq, type YAMLMap, isScalar, parseDocument } from "yaml";
import { isObject, type JsonObject } from "../../../base/json.js";
import { oneLine } from "../../../base/line.js";
import { groupBy } from "../../../base/order.js";
import { fail } from "../../diagnostics/diagnostic.js";
import type { Section } from "../manifest.js";
import { indented, yamlText } from "../print.js";
import {
  appendUnder,
  printBlock,
  printFlowPairs,
  isBlockMap,
  ManifestText,
  pairOf,
  startOf,
} from "./manifest-text.js";

export interface NewEntry {
  name: string;
  value: string | JsonObject;
  /** It goes under the comment `# <tag>`, which is added if there is none. */
  tag?: string;
}

export interface NewSkip {
  selector: string;
  reason: string;
}

/** Adds a capability. Like every edit of the manifest, it keeps all other bytes as they are. */
export function addEntry(
  text: string,
  section: Section,
  name: string,
  value: string | JsonObject,
  options: { tag?: string } = {},
): string {
  return addEntries(text, section, [{ name, value, tag: options.tag }]);
}

export function addEntries(text: string, section: Section, entries: NewEntry[]): string {
  if (entries.length === 0) return text;
  const file = new ManifestText(text);
  const existing = file.expected[section];
  const expected = new Map(Object.entries(isObject(existing) ? existing : {}));
  for (const entry of entries) {
    if (expected.has(entry.name)) {
      fail({
        code: "duplicate-name",
        message: `"${entry.name}" is already under ${section}.`,
        fix: "Choose another name.",
        location: { file: "mcp.yaml" },
      });
    }
    expected.set(entry.name, entry.value);
  }
  file.expected[section] = Object.fromEntries(expected);

  const map = pairOf(file.root, section)?.value;
  const blocks: string[] = [];
  for (const [tag, group] of groupBy(entries, (entry) => oneLine(entry.tag ?? ""))) {
    const block = printBlock(byName(group), file.step);
    const end = tag && isBlockMap(map) ? endOfGroup(file, section, map, tag) : undefined;
    if (end !== undefined) file.insert(end, `\n${indented(block, file.indent(startOf(map)))}`);
    else blocks.push(tag ? `# ${tag}\n${block}` : block);
  }
  if (blocks.length > 0) {
    // Without a gap, they would seem to belong to the last group.
    const isGrouped = (): boolean =>
      blocks[0]?.startsWith("#") || /^\s*#/m.test(sectionText(file, section));
    const gap = isMap(map) && map.items.length > 0 && isGrouped() ? "\n" : "";
    const items = { block: gap + blocks.join("\n\n"), flow: printFlowPairs(byName(entries)) };
    appendUnder(file, file.root as YAMLMap, section, items, "{}");
  }
  return file.finish(`add ${entries.map(({ name }) => name).join(", ")} to ${section}`);
}

export function addSkips(text: string, skips: NewSkip[]): string {
  if (skips.length === 0) return text;
  const file = new ManifestText(text);
  const existing: unknown[] = Array.isArray(file.expected.skip) ? file.expected.skip : [];
  const selectors = skips.map(({ selector }) => selector);
  file.expected.skip = [...existing, ...selectors];
  const block = skips.map(({ selector, reason }) => {
    const item = selector.includes("\n")
      ? `- ${JSON.stringify(selector)}`
      : printBlock([selector], 2);
    return `${item} # ${oneLine(reason)}`;
  });
  const flow = skips.map(
    ({ selector, reason }) => `\n# ${oneLine(reason)}\n${JSON.stringify(selector)}`,
  );
  const items = { block: block.join("\n"), flow: flow.join(",") };
  appendUnder(file, file.root as YAMLMap, "skip", items, "[]");
  return file.finish(`add ${selectors.join(", ")} to skip`);
}

/** Takes the selectors that `matches` out of `skip`, each with the comment on its line. */
export function removeSkips(text: string, matches: (selector: string) => boolean): string {
  const file = new ManifestText(text);
  const list = pairOf(file.root, "skip")?.value;
  const selectors = file.expected.skip;
  if (!isSeq(list) || !Array.isArray(selectors)) return text;
  file.expected.skip = selectors.filter((selector, index) => {
    if (!matches(String(selector))) return true;
    const [start, end] = [startOf(list.items[index]), file.endOf(list.items[index])];
    if (list.flow)
      file.splice(start, end + (/^\s*,\s*/.exec(text.slice(end))?.[0].length ?? 0), "");
    else file.splice(file.lineStart(start), text.indexOf("\n", end) + 1 || text.length, "");
    return false;
  });
  return file.finish("take an operation out of skip");
}

function byName(entries: NewEntry[]): JsonObject {
  return Object.fromEntries(entries.map(({ name, value }) => [name, value]));
}

function sectionText(file: ManifestText, section: Section): string {
  const pair = pairOf(file.root, section);
  return file.text.slice(startOf(pair), file.endOf(pair));
}

/** A group runs from its `# <tag>` line to the next comment that follows a blank line. */
function endOfGroup(
  file: ManifestText,
  section: Section,
  map: YAMLMap,
  tag: string,
): number | undefined {
  const indent = file.indent(startOf(map));
  let position = file.lineEnd(startOf(pairOf(file.root, section)));
  let end: number | undefined;
  for (const pair of map.items) {
    let gap = file.text.slice(position, startOf(pair));
    if (end === undefined) {
      const heading = [...gap.matchAll(/^ *#([^\r\n]*)/gm)].find((line) => line[1]?.trim() === tag);
      if (heading) end = position + heading.index + heading[0].length;
      gap = file.text.slice(end ?? startOf(pair), startOf(pair));
    }
    if (/\n\s*\n\s*#/.test(gap)) break;
    position = file.endOfLines(pair, indent + 1);
    if (end !== undefined) end = position;
  }
  return end;
}

/** Sets one text value outside the three sections. Where the key exists, every other byte is kept. */
export function setSetting(
  text: string,
  path: readonly (string | number)[],
  value: string,
): string {
  const document = parseDocument(text);
  const node = document.getIn(path, true);
  const parent = document.getIn(path.slice(0, -1), true);
  if (isScalar(node) && node.range && !node.type?.startsWith("BLOCK") && node.value !== null) {
    const written = isMap(parent) && parent.flow ? JSON.stringify(value) : yamlText(value);
    return text.slice(0, node.range[0]) + written + text.slice(node.range[1]);
  }

  const first = isMap(parent) && node === undefined ? parent.items[0]?.key : undefined;
  if (isMap(parent) && isScalar(first) && first.range) {
    const [start] = first.range;
    const lineStart = text.slice(text.lastIndexOf("\n", start) + 1, start);
    const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
    const added = parent.flow
      ? `${JSON.stringify(value)}, `
      : `${yamlText(value)}${lineEnd}${lineStart}`;
    return `${text.slice(0, start)}${path.at(-1)}: ${added}${text.slice(start)}`;
  }
  document.setIn(path, value);
  return document.toString({ lineWidth: 0 });
}
