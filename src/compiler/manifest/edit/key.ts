import { isDeepStrictEqual } from "node:util";
import { isCollection, isMap, isSeq, type Pair, type YAMLMap } from "yaml";
import { nestedAt } from "../../../base/dotted-path.js";
import { isObject, type JsonObject, listOf, ownMember } from "../../../base/json.js";
import {
  append,
  fill,
  isBlockMap,
  ManifestText,
  pairOf,
  printBlock,
  printFlow,
  printFlowPairs,
  startOf,
} from "./manifest-text.js";

/** Sets a key at any depth, under a comment that says why. A map is merged into the one that is there. */
export function setKey(text: string, path: string[], value: unknown, reason?: string): string {
  const { expected } = new ManifestText(text);
  const isMerged = isObject(value) && isObject(path.reduce(ownMember, expected));
  const settings = isMerged
    ? Object.entries(value).map(([key, inner]) => [[...path, key], inner] as const)
    : [[path, value] as const];
  const edited = settings.reduce(
    (result, [at, inner]) => (inner === undefined ? result : put(result, at, inner)),
    text,
  );
  return explain(edited, path, reason);
}

/** Adds an item to a list at any depth, unless the list has it. */
export function addToList(text: string, path: string[], item: unknown, reason?: string): string {
  const file = new ManifestText(text);
  const items = listOf(path.reduce(ownMember, file.expected));
  if (items.some((each) => isDeepStrictEqual(each, item))) return text;
  const list = path.reduce((node, key) => pairOf(node, key)?.value, file.root);
  if (!isSeq(list) || items.length === 0)
    return explain(put(text, path, [...items, item]), path, reason, true);
  items.push(item);
  append(file, list, { block: printBlock([item], file.step, 1), flow: printFlow(item) });
  return explain(file.finish(`add to ${path.join(".")}`), path, reason, true);
}

function put(text: string, path: readonly string[], value: unknown): string {
  const file = new ManifestText(text);
  let [map, holder, depth] = [file.root as YAMLMap, file.expected, 0];
  for (const key of path.slice(0, -1)) {
    const inner = pairOf(map, key)?.value;
    if (!isMap(inner) || inner.items.length === 0) break;
    [map, holder] = [inner, holder[key] as JsonObject];
    depth++;
  }
  const [key = "", ...rest] = path.slice(depth);
  const earlier = holder[key];
  // An entry's short form is its operation.
  const kept = typeof earlier === "string" && depth === 1 ? { operation: earlier } : earlier;
  const whole =
    rest.length > 0 && isObject(kept)
      ? { ...kept, ...(nestedAt(rest, value) as object) }
      : nestedAt(rest, value);
  holder[key] = whole;

  const pair = pairOf(map, key);
  if (!pair) {
    const gap = map === file.root ? "\n" : "";
    const block = gap + printBlock({ [key]: whole }, file.step, 1);
    append(file, map, { block, flow: printFlowPairs({ [key]: whole }) });
  } else if (!map.flow && (rest.length > 0 || earlier == null) && typeof whole === "object") {
    fill(file, pair, printBlock(whole, file.step, 1));
  } else {
    file.splice(file.endOf(pair.key), file.endOf(pair), `: ${printFlow(whole)}`);
  }
  return file.finish(`set ${path.join(".")}`);
}

/** Puts a comment above the innermost key of a path that starts a line, or above its list's last item. */
function explain(text: string, path: string[], reason: string | undefined, isItem = false): string {
  const file = new ManifestText(text);
  let pair: Pair | undefined;
  for (const key of path) {
    const map: unknown = pair ? pair.value : file.root;
    if (isBlockMap(map)) pair = pairOf(map, key) ?? pair;
    else break;
  }
  const list = isItem && isCollection(pair?.value) && !pair.value.flow ? pair.value : undefined;
  if (!reason || !pair) return text;
  const start = startOf(list?.items.at(-1) ?? pair);
  file.insert(file.lineStart(start), `${" ".repeat(file.indent(start))}# ${reason}\n`);
  return file.finish(`explain ${path.join(".")}`);
}
