import type { ApiOperation } from "../../api/api.js";
import { MAX_NAME_LENGTH, RESERVED_TOOL_NAMES } from "../../manifest/names.js";
import { words } from "../../../base/case.js";
import { memoize } from "../../../base/lazy.js";
import { groupBy, sortedBy } from "../../../base/order.js";
import { baseWords, methodVerb, pathParameters, withoutPrefix } from "./name-words.js";
import { hasUse } from "../../../base/lexicon/lexicon.js";
import { plainPath } from "./path-parts.js";
import { singular } from "../../../base/singular.js";

export interface NamingOptions {
  taken?: Iterable<string>;
  prefix?: string | undefined;
  /** Words to leave off the start of each name that can spare them. */
  without?: string[] | undefined;
}

/** What to add to an operation's name to tell it from the others that want the same one. */
type Distinction = (operation: ApiOperation, clashing: ApiOperation[], base: string[]) => string[];

const pathWords = memoize((operation: ApiOperation): string[] =>
  words(
    plainPath(operation)
      .replace(/\{[^}]*\}/g, " ")
      .replaceAll("*", " any "),
  ),
);

const ownPathWords: Distinction = (operation, clashing, base) => {
  const shared = (word: string): boolean =>
    clashing.length > 1 && clashing.every((other) => pathWords(other).includes(word));
  const said = base.map(singular);
  return [...new Set(pathWords(operation))].filter(
    (word) => !shared(word) && !said.includes(singular(word)),
  );
};

const ownParameters: Distinction = (operation, clashing) => {
  const own = pathParameters(operation).filter(
    (name) =>
      clashing.length === 1 || !clashing.every((other) => pathParameters(other).includes(name)),
  );
  return own.length > 0 ? ["by", ...own.flatMap(words)] : [];
};

const ownMethod: Distinction = ({ method }, clashing) =>
  clashing.length > 1 && clashing.every((other) => other.method === method) ? [] : words(method);

const DISTINCTIONS: Distinction[][] = [
  [],
  [ownPathWords],
  [ownParameters],
  [ownMethod],
  [ownPathWords, ownParameters],
  [ownPathWords, ownMethod],
  [ownPathWords, ownParameters, ownMethod],
];

/**
 * The names of new entries, by route. A name that the spec states comes first. Where operations of
 * several APIs want one name, each gets its API's name in front.
 */
export function nameEntries(
  operations: ApiOperation[],
  options: NamingOptions = {},
): Map<string, string> {
  const names = new Map<string, string>();
  const taken = new Set([...RESERVED_TOOL_NAMES, ...(options.taken ?? [])]);
  const assign = (route: string, name: string): void => {
    names.set(route, name);
    taken.add(name);
  };
  for (const { route, curation } of sortedBy(operations, (each) => each.route)) {
    if (curation?.name === undefined) continue;
    const name = [...words(options.prefix ?? ""), ...words(curation.name)].join("_");
    const isUsable = /^[a-z][a-z\d_]*$/.test(name) && name.length <= MAX_NAME_LENGTH;
    if (isUsable && words(curation.name).length > 0 && !taken.has(name)) assign(route, name);
  }

  const unnamed = (): Map<string, ApiOperation[]> =>
    groupBy(
      operations.filter(({ route }) => !names.has(route)),
      ({ api = "" }) => api,
    );
  const wishes = [...unnamed()].flatMap(([api, own]) =>
    // A named API says which it is, instead of working around a name that is in use.
    Array.from(nameOperations(own, { ...options, taken: api ? [] : taken }), ([route, name]) => ({
      api,
      route,
      name,
    })),
  );
  for (const [name, rivals] of groupBy(wishes, (wish) => wish.name)) {
    const winner = rivals.length === 1 ? rivals[0] : rivals.find(({ api }) => api === "");
    if (winner && !taken.has(name)) assign(winner.route, name);
  }
  for (const [api, own] of unnamed()) {
    const prefix = `${options.prefix ?? ""} ${api}`;
    for (const [route, name] of nameOperations(own, { ...options, taken, prefix }))
      assign(route, name);
  }
  return names;
}

/** A unique name for each operation, by route. The order of `operations` makes no difference. */
export function nameOperations(
  operations: ApiOperation[],
  options: NamingOptions = {},
): Map<string, string> {
  const taken = new Set([...RESERVED_TOOL_NAMES, ...(options.taken ?? [])]);
  const prefix = words(options.prefix ?? "");
  const names = new Map<string, string>();
  const assign = (operation: ApiOperation, name: string): void => {
    names.set(operation.route, name);
    taken.add(name);
  };

  const bases = new Map(
    sortedBy(operations, ({ route }) => route).map((each) => [
      each,
      withoutPrefix(baseWords(each), options.without ?? []),
    ]),
  );
  const families = groupBy([...bases.keys()], (each) => fit(prefix, bases.get(each) ?? [], []));
  for (const distinctions of DISTINCTIONS) {
    for (const clashing of families.values()) {
      if (clashing.every(({ route }) => names.has(route))) continue;
      const proposals = groupBy(
        clashing.filter(({ route }) => !names.has(route)),
        (operation) => {
          const base = bases.get(operation) ?? [];
          return fit(
            prefix,
            base,
            distinctions.flatMap((distinction) => distinction(operation, clashing, base)),
          );
        },
      );
      // If this distinction leaves a clash, wait for a later round that combines it with another.
      const settlesAll = [...proposals.values()].every((alike) => alike.length === 1);
      if (!settlesAll && distinctions.length === 1 && distinctions[0] !== ownPathWords) continue;
      for (const [name, [only, other]] of proposals)
        if (only && !other && !taken.has(name)) assign(only, name);
    }
  }

  for (const operation of bases.keys()) {
    if (names.has(operation.route)) continue;
    const whole = [methodVerb(operation), ...words(plainPath(operation))];
    let name = fit(prefix, whole, []);
    for (let count = 2; taken.has(name); count++) name = fit(prefix, whole, [String(count)]);
    assign(operation, name);
  }
  return names;
}

/** Joins words within the length limit. Fillers and repeats go first, then words from the middle. */
function fit(prefix: string[], base: string[], suffix: string[]): string {
  let [body, tail] = [base, suffix];
  const join = (): string => [...prefix, ...body, ...tail].join("_").replace(/^(?![a-z])/, "call_");
  const isLong = (): boolean => join().length > MAX_NAME_LENGTH;
  if (!isLong()) return join();

  body = body.filter((word, index) => index === 0 || !hasUse(word, "name.filler"));
  if (isLong()) {
    const stems = body.map(singular);
    body = body.filter((word, index) => stems.indexOf(singular(word)) === index);
  }
  // The verb comes first or, after a category as in `repos/get-content`, second.
  const head = body.findIndex((word) => hasUse(word, "name.keptVerb")) + 1 || 1;
  while (isLong() && body.length > head + 1) body = body.toSpliced(head, 1);
  while (isLong() && body.length > 2) body = body.slice(1);
  while (isLong() && tail.length > 1) tail = tail.slice(1);
  const ending = tail
    .map((word) => `_${word}`)
    .join("")
    .slice(0, MAX_NAME_LENGTH / 2);
  if (!isLong()) return join();
  tail = [];
  return (
    join()
      .slice(0, MAX_NAME_LENGTH - ending.length)
      .replace(/_+$/, "") + ending
  );
}
