import { isChinese } from "../../../../base/lexicon/lexicon.js";
import { singular } from "../../../../base/singular.js";

const NOT_PLURAL = /^(?:has|was|does|this|its|his)$/;
/** Such as `ids` and `apis`, which tool names keep as they are. */
const ABBREVIATED_PLURAL = /^(?:.[^su]|.*[^s]i)s$/;

/** Removes only the plural. A full stemmer would turn `settings` into `set`, and `customer` into `custom`. */
export function stem(word: string): string {
  if (!word.endsWith("s") || NOT_PLURAL.test(word)) return word;
  return ABBREVIATED_PLURAL.test(word) ? word.slice(0, -1) : singular(word);
}

/** What stands for a word in the index. Chinese goes by overlapping pairs, which no wrong cut can hide. */
export function termsOf(word: string): string[] {
  if (!isChinese(word)) return [stem(word)];
  const characters = Array.from(word);
  if (characters.length === 1) return characters;
  return characters.slice(1).map((second, index) => `${characters[index]}${second}`);
}
