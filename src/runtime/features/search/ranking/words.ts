const WORD =
  /\p{Script=Han}+|\p{Lu}{2,}s?(?!\p{Ll})\d*|\p{Lu}?[\p{Ll}\p{M}]+\d*|\p{Lu}\d*|\d+|(?:(?!\p{Script=Han})[\p{L}\p{M}])+/gu;
const ASCII_WORD = /[A-Z]{2,}s?(?![a-z])\d*|[A-Z]?[a-z]+\d*|[A-Z]\d*|\d+/g;
const NOT_ASCII = /[\u0080-\uffff]/;
const HAN = /^\p{Script=Han}/u;

/** Lower-case words, with identifiers taken apart. A run of Chinese stays whole. */
export function splitWords(text: string): string[] {
  const found = NOT_ASCII.test(text) ? text.normalize("NFKC").match(WORD) : text.match(ASCII_WORD);
  return found?.map((word) => word.toLowerCase()) ?? [];
}

export function isChinese(word: string): boolean {
  return word.charCodeAt(0) > 0xff && HAN.test(word);
}

/** Only the plural goes here. A stemmer would also turn `settings` into `set`, and `customer` into `custom`. */
export function singular(word: string): string {
  if (word.length < 3 || !word.endsWith("s")) return word;
  if (/(?:ss|us|sis)$|^(?:has|was|does|this|its|his|alias|news|series)$/.test(word)) return word;
  if (/(?:ss|x|[^a]ch|sh|status|alias)es$/.test(word)) return word.slice(0, -2);
  return word.replace(/ies$/, "y").replace(/s$/, "");
}

/** What stands for a word in the index. Chinese goes by overlapping pairs, which no wrong cut can hide. */
export function termsOf(word: string): string[] {
  if (!isChinese(word)) return [singular(word)];
  const characters = Array.from(word);
  if (characters.length === 1) return characters;
  return characters.slice(1).map((second, index) => `${characters[index]}${second}`);
}
