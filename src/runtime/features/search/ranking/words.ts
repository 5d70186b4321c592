import { singular } from "../../../../base/singular.js";

const WORD =
  /\p{Script=Han}+|\p{Lu}{2,}s?(?!\p{Ll})\d*|\p{Lu}?[\p{Ll}\p{M}]+\d*|\p{Lu}\d*|\d+|(?:(?!\p{Script=Han})[\p{L}\p{M}])+/gu;
const ASCII_WORD = /[A-Z]{2,}s?(?![a-z])\d*|[A-Z]?[a-z]+\d*|[A-Z]\d*|\d+/g;
const NOT_ASCII = /[\u0080-\uffff]/;
const HAN = /^\p{Script=Han}/u;
const NOT_PLURAL = /^(?:has|was|does|this|its|his)$/;
/** Such as `ids` and `apis`, which tool names keep as they are. */
const ABBREVIATED_PLURAL = /^(?:.[^su]|.*[^s]i)s$/;

/** Lower-case words, with identifiers taken apart. A run of Chinese stays whole. */
export function splitWords(text: string): string[] {
  const found = NOT_ASCII.test(text) ? text.normalize("NFKC").match(WORD) : text.match(ASCII_WORD);
  return found?.map((word) => word.toLowerCase()) ?? [];
}

export function isChinese(word: string): boolean {
  return word.charCodeAt(0) > 0xff && HAN.test(word);
}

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
