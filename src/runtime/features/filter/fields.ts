// Finds the fields that a filter reads and that no row has. Reading a field is syntax in jq, and cannot
// be redefined, so each `x.name` is rewritten as `(x | _field(...)).name`, which reports what it meets.
import { isObject } from "../../../base/json.js";
import { cached } from "../../../base/lazy.js";
import { parseJson } from "../../../wire/long-numbers.js";

const NAME = String.raw`[\p{L}_][\p{L}\p{N}_]*`;
const QUOTED = String.raw`"(?:[^"\\]|\\[^(])*"`;
/** From a quote, or from the end of an interpolation, to the closing quote or the next interpolation. */
const TEXT = /[")](?:[^"\\]|\\[^(])*(?:"|\\\()/y;
const TOKEN = new RegExp(
  [
    String.raw`(?<space>\s+|#.*)`,
    String.raw`\.(?<name>${NAME})`,
    String.raw`(?:\.|\.?\[\s*(?=${QUOTED}\s*\]))(?<quoted>${QUOTED})(?:(?<=\[\s*${QUOTED})\s*\])?`,
    String.raw`(?:has|getpath)\(\s*\[?(?<asked>${QUOTED})\]?\s*\)`,
    String.raw`(?<decimal>\d*\.\d+(?:[eE][+-]?\d+)?)`,
    String.raw`\.\.|[$@]?[\p{L}\p{N}_]+|[^]`,
  ].join("|"),
  "uy",
);
const KEYWORD = /^(?:and|as|catch|def|elif|else|foreach|if|label|or|reduce|then|try)$/;
/** What follows a field that is being set, which need not be there yet. */
const ASSIGNMENT = /^(?:\.[\p{L}\p{N}_]+|\[[^\]]*\])*\s*(?:[|+]|\/\/)?=(?!=)/u;

interface Level {
  /** The bracket that opened it, or `"` for an interpolation. */
  opener: string;
  /** The index of that opener among the pieces. */
  start: number;
  /** The index among the pieces at which the current term starts. Absent between terms. */
  term?: number;
}

interface Probed {
  program: string;
  /** The field that each site reads. */
  names: string[];
}

/** Adds a probe before each field and each slice. What it cannot read, it leaves for jq to refuse. */
export function withProbes(filter: string): Probed {
  const pieces: string[] = [];
  const names: string[] = [];
  const outer: Level[] = [];
  let level: Level = { opener: "", start: 0 };
  let previous = "";

  const probeOf = (name: string): string => `_field("${names.push(name) - 1}"; ${name})`;
  /** Sends the term that ends before `pieces[at]` through `probe`. */
  function insert(probe: string, { term }: Level, at: number): void {
    if (term === undefined || term === at) pieces[at] = `(${probe})${pieces[at]}`;
    else [pieces[term], pieces[at]] = [`(${pieces[term]}`, ` | ${probe})${pieces[at]}`];
  }
  function open(opener: string, start: number): void {
    outer.push(level);
    level = { opener, start };
  }

  for (let from = 0; from < filter.length;) {
    TEXT.lastIndex = TOKEN.lastIndex = from;
    const isText = filter[from] === '"' || (filter[from] === ")" && level.opener === '"');
    // With no term before it, `["a"]` is a list.
    const isList = filter[from] === "[" && level.term === undefined;
    const match = isList ? null : (isText ? TEXT : TOKEN).exec(filter);
    const token = match?.[0] ?? filter.charAt(from);
    const { space, name, quoted, asked, decimal } = match?.groups ?? {};
    const rest = filter.slice((from += token.length));
    const at = pieces.push(token) - 1;
    if (space) continue;

    const isShorthand = level.opener === "{" && /^[{,]$/.test(previous) && /^\s*[,}]/.test(rest);
    if (isShorthand && /^[\p{L}_"]/u.test(token)) {
      const key = isText ? token : `"${token}"`;
      pieces[at] = `${key}: (${probeOf(key)})[${key}]`;
    } else if (name || quoted) {
      const key = quoted ?? `"${name}"`;
      // jq itself takes only ASCII after a dot, which rules out `.金额`.
      if (name) pieces[at] = `.${key}`;
      if (!ASSIGNMENT.test(rest)) insert(probeOf(key), level, at);
      level.term ??= at;
    } else if (isText) {
      if (token.startsWith(")")) level = outer.pop() ?? level;
      else if (previous !== ".") level.term = at;
      if (token.endsWith("\\(")) open('"', at);
    } else if (/^[([{]$/.test(token)) {
      level.term ??= at;
      open(token, at);
    } else if (/^[)\]}]$/.test(token)) {
      level = outer.pop() ?? level;
    } else if (KEYWORD.test(token) || !/^[$@.?\p{L}\p{N}_]/u.test(token)) {
      const around = outer.at(-1);
      const isSlice = token === ":" && level.opener === "[" && around?.term !== level.start;
      if (isSlice && around) insert("_read", around, level.start);
      level.term = undefined;
    } else {
      // jq would work out `0.1 + 0.2` as it compiles, with its own arithmetic.
      if (decimal) pieces[at] = `(${token} | _same)`;
      if (asked) pieces[at] = `(${probeOf(asked)} | ${token})`;
      level.term ??= at;
    }
    previous = token;
  }
  return { program: pieces.join(""), names: names.map((key) => String(parseJson(key))) };
}

/**
 * The fields that were never found. A report is a site's number, followed on a miss by the first keys
 * of the object that lacked the field.
 */
export function unmatchedFields(names: string[], reports: string[], data: unknown): string[] {
  const lines = new Set(reports);
  const missed = new Map<number, string>();
  for (const line of lines) {
    const [, site, keys = ""] = /^(\d+)(\[.*\])$/s.exec(line) ?? [];
    if (site && !lines.has(site)) missed.set(Number(site), keys);
  }
  const unmatched = [...missed].flatMap(([site, keys]) => {
    const name = names[site];
    return name === undefined || isOptional(name, keys, [data]) ? [] : name;
  });
  return [...new Set(unmatched)];
}

/** Whether some row has the field, at the same place in the data as an object with `keys`. */
function isOptional(name: string, keys: string, values: unknown[]): boolean {
  const objects = values.flat(2).filter(isObject);
  const hasKeys = (object: object): boolean =>
    JSON.stringify(Object.keys(object).slice(0, 20)) === keys;
  if (objects.some((object) => Object.hasOwn(object, name)) && objects.some(hasKeys)) return true;
  const children = new Map<string, unknown[]>();
  for (const object of objects) {
    for (const [key, value] of Object.entries(object)) {
      if (typeof value !== "object" || value === null) continue;
      // The keys of a map of records are their ids.
      const place = /\d/.test(key) ? "" : key;
      cached(children, place, () => []).push(value);
    }
  }
  return [...children.values()].some((each) => isOptional(name, keys, each));
}
