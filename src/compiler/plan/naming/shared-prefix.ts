import type { ApiOperation } from "../../api/api.js";
import { baseWords } from "./name-words.js";
import { ACTION_VERBS, FILLERS, GENERIC_VERBS } from "./vocabulary.js";

const isVerb = (word: string): boolean => GENERIC_VERBS.has(word) || ACTION_VERBS.has(word);

/** The words that start every one of these operations' names, and that all of them can spare. */
export function sharedPrefix(operations: ApiOperation[]): string[] {
  const names = operations.map(baseWords);
  const [first = []] = names;
  const end = first.findIndex(
    (word, index) => isVerb(word) || names.some((name) => name[index] !== word),
  );
  for (let length = end; length > 0; length--) {
    const prefix = first.slice(0, length);
    if (names.every((name) => withoutPrefix(name, prefix) !== name)) return prefix;
  }
  return [];
}

/** The name itself, unless it has the prefix and a verb and a noun after it. */
export function withoutPrefix(name: string[], prefix: string[]): string[] {
  const rest = name.slice(prefix.length);
  const hasNoun = rest.some(
    (word, index) => index !== rest.findIndex(isVerb) && !FILLERS.has(word),
  );
  const canSpare = rest.some(isVerb) && hasNoun && /^[a-z]/.test(rest[0] ?? "");
  return canSpare && prefix.every((word, index) => name[index] === word) ? rest : name;
}
