import { isObject, type JsonObject, pointerKeys } from "../../../base/json.js";
import { percentDecoded } from "../../input/url.js";
import { isRef } from "../walk.js";
import { splitRef } from "./resolver.js";

/** A value, and the whole of the file that holds it. */
interface Found {
  value: unknown;
  file: unknown;
}

/**
 * Whether following the `$ref` in `start` leads through other refs back to `start`. `files` holds
 * the files read so far, by absolute address, so a cycle across files is found when the last of
 * them is read.
 */
export function leadsToItself(
  start: JsonObject,
  home: unknown,
  files: ReadonlyMap<string, unknown>,
): boolean {
  const open = new Set<unknown>();
  let isLoop = false;

  const follow = (from: Found): Found | undefined => {
    const chain: unknown[] = [];
    let at: Found | undefined = from;
    while (at && isRef(at.value)) {
      isLoop ||= at.value === start && open.has(start);
      if (open.has(at.value)) return undefined;
      open.add(at.value);
      chain.push(at.value);
      at = lookUp(at.value.$ref, at.file);
    }
    for (const node of chain) open.delete(node);
    return at;
  };

  const lookUp = (ref: string, own: unknown): Found | undefined => {
    const [address, fragment] = splitRef(ref);
    const file = address === "" ? own : files.get(address);
    let at: Found | undefined = { value: file, file };
    for (const key of pointerKeys(percentDecoded(fragment)).filter(Boolean)) {
      // A pointer may pass through a ref on its way.
      if (memberOf(at.value, key) === undefined) at = follow(at);
      if (!at) return undefined;
      at = { value: memberOf(at.value, key), file: at.file };
    }
    return at;
  };

  follow({ value: start, file: home });
  return isLoop;
}

function memberOf(value: unknown, key: string): unknown {
  return isObject(value) || Array.isArray(value) ? (value as JsonObject)[key] : undefined;
}
