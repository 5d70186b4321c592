import { type JsonObject, isObject } from "./outcome.js";

/** Past this many gaps in an object, the rest of it is given whole, which repeats some fields. */
const MAX_RANGES = 10;
const LAST_INDEX = 2 ** 32 - 1;
/** JavaScript puts keys that are integers first, in numeric order, and jq does not. */
const IN_OUR_ORDER = `sort_by(.key|if test("^(0|[1-9][0-9]*)$") then [tonumber,${LAST_INDEX}]|min else ${LAST_INDEX} end)|`;
const ENDS_IN_SLICE = /^((?:[^#]*\|)?\s*\.[\w.]*)\[(\d+):\]$/;

/**
 * The jq filter that gives what `shown` lacks of `whole`. `source` is the filter that gives `whole`,
 * and is empty for the input itself. Several gaps come as one object, keyed by their paths.
 */
export function filterForRest(source: string, whole: unknown, shown: unknown): string | undefined {
  const gaps = gapsIn(whole, shown, "");
  const [first] = gaps;
  if (!first) return undefined;
  if (gaps.length > 1) {
    const members = gaps.map(({ path, rest }) => `${JSON.stringify(path || ".")}:(${rest})`);
    return piped(source, `{${members.join(",")}}`);
  }
  // Slices add up, so the filter stays as short on the hundredth call as on the first.
  const [, start] = /^\.\[(\d+):\]$/.exec(first.rest) ?? [];
  if (start === undefined) return piped(source, first.rest);
  const [, before, earlier] = ENDS_IN_SLICE.exec(source) ?? [];
  if (before !== undefined) return `${before}[${Number(earlier) + Number(start)}:]`;
  return /^\.\w+$/.test(source) ? `${source}[${start}:]` : piped(source, first.rest);
}

function piped(source: string, next: string): string {
  return source === "" ? next : `${source} | ${next}`;
}

function gapsIn(whole: unknown, shown: unknown, path: string): { path: string; rest: string }[] {
  if (whole === shown) return [];
  const at = path || ".";
  // jq counts code points, and the last one shown is the ellipsis.
  if (typeof shown === "string") return [{ path, rest: `${at}[${Array.from(shown).length - 1}:]` }];
  if (Array.isArray(whole) && Array.isArray(shown)) {
    const inside = shown.flatMap((item, index) => gapsIn(whole[index], item, `${at}[${index}]`));
    const after = shown.length < whole.length ? [{ path, rest: `${at}[${shown.length}:]` }] : [];
    return [...inside, ...after];
  }
  if (!isObject(whole) || !isObject(shown)) return [];
  const inside = Object.keys(shown).flatMap((key) => {
    const step = /^[A-Za-z_]\w*$/.test(key) ? `${path}.${key}` : `${at}[${JSON.stringify(key)}]`;
    return gapsIn(whole[key], shown[key], step);
  });
  const rest = droppedFields(whole, shown);
  return rest === undefined ? inside : [...inside, { path, rest: piped(path, rest) }];
}

/** By position, since a map's names may be as long as the result itself. */
function droppedFields(whole: JsonObject, shown: JsonObject): string | undefined {
  const keys = Object.keys(whole);
  const isDropped = keys.map((key) => !Object.hasOwn(shown, key));
  const slices: string[] = [];
  for (let start = isDropped.indexOf(true); start >= 0;) {
    const end = slices.length < MAX_RANGES ? isDropped.indexOf(false, start) : -1;
    slices.push(`.[${start}:${end < 0 ? "" : end}]`);
    start = end < 0 ? -1 : isDropped.indexOf(true, end);
  }
  if (slices.length === 0) return undefined;
  const order = /^\d+$/.test(keys[0] ?? "") ? IN_OUR_ORDER : "";
  return `to_entries|${order}${slices.join("+")}|from_entries`;
}
